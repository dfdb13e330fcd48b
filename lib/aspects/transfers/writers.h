/* Which call and which thread wrote, or read, each byte of one side's files and streams. */
#ifndef CG_WRITERS_H
#define CG_WRITERS_H

#include "aspects/transfers/transfers.h"
#include "base/map.h"

/* Bytes in a row that one call wrote. With no length, the call made, emptied or removed the file.
 */
struct cg_piece {
	uint64_t file; /* Any number that tells the side's files apart. */
	uint64_t offset, length;
	uint64_t mark; /* Of the call's transfer. */
	uint32_t lane;
	bool at_exit;
	bool is_placed;  /* The call chose its offset, so that did not depend on other writers. */
	uint64_t unused; /* A piece fills whole records of a tape. */
};

/* Zeroed, with `side` set, is empty. */
struct cg_writers {
	struct cg_side *side;
	struct cg_tape pieces;
	CG_ARRAY(struct cg_stdio_buffer) buffers;
	struct cg_map buffer_numbers; /* By process and id: the index in `buffers`, plus 1. */
	struct cg_map flushing;       /* By process: likewise, of the one that it flushed last. */
	size_t buffered_calls;        /* In all of `buffers`. */
};

void cg_writers_free(struct cg_writers *writers);

/* Takes in a CG_TRANSFER_BUFFERED or a CG_TRANSFER_FLUSH. */
bool cg_writers_follow_buffer(struct cg_writers *writers, const struct cg_io *io);
/* Gives the piece to this transfer, or to the calls that filled the buffer which it empties. */
bool cg_writers_add(struct cg_writers *writers, const struct cg_io *io, struct cg_piece piece);
/* The pieces in the order in which they came. *position starts at 0. */
bool cg_next_piece(struct cg_writers *writers, uint64_t *position, struct cg_piece *piece);

#endif
