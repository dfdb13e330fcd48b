/* Reading the input or the output of both sides, and finding where in the runs a piece passed. */
#ifndef CG_TRANSFERS_H
#define CG_TRANSFERS_H

#include "aspects/aspect.h"
#include "formats/tracer/transfer.h"

/* How soon a program acts on its input, counted with the runtime's hidden calls: enough for fopen
 * and then perror. */
#define CG_CALLS_TO_REACT 2000

/* A transfer, and where it stands in its run. */
struct cg_io {
	struct cg_transfer transfer;
	int side;
	uint32_t lane;
	uint64_t mark; /* Its index on the side's tape, plus 1. */
	uint64_t line;
};

/* Zeroed is at the start. */
struct cg_io_reader {
	struct cg_detail_reader readers[2];
	int last_side;
	struct cg_payload payload;
};

static inline bool cg_may_have_io(const struct cg_io_reader *reader,
				  const struct cg_aspect_context *context)
{
	return cg_detail_index(&reader->readers[0]) < context->sides[0]->transfers.count ||
	       cg_detail_index(&reader->readers[1]) < context->sides[1]->transfers.count;
}

/* The next of those filed so far, from each side in turn. Valid until the next call. */
bool cg_next_io(struct cg_io_reader *reader, struct cg_aspect_context *context,
		enum cg_event_kind way, struct cg_io *io);

bool cg_was_paused(const struct cg_aspect_context *context, int side);
/* Once reading has stopped: whether the side has shown all that its run did. */
bool cg_is_whole(const struct cg_aspect_context *context, int side);

/* Whether the side reached the line before the runs parted, so that the other was there too. */
bool cg_was_in_step(const struct cg_aspect_context *context, int side, uint64_t line);

/* What only one side has under its name, to be paired in order. */
struct cg_unpaired {
	uint64_t mark;
	uint32_t id; /* The caller's. */
};

struct cg_unpaired_list {
	struct cg_unpaired *at;
	size_t count, capacity;
};

void cg_sort_unpaired(struct cg_unpaired_list unpaired[2]);

/* Where the sides meet a difference: the marks of two transfers, or 0 for a side that does not. */
struct cg_occurrence {
	uint64_t marks[2];
	size_t item; /* The caller's. */
};

/* The earliest occurrence that A has, and the earliest that only B has. Zeroed has none. */
struct cg_earliest {
	struct cg_occurrence of[2];
};

void cg_offer_occurrence(struct cg_earliest *earliest, struct cg_occurrence occurrence);
/* Starts the finding at the earlier of the two, with its places. NULL if there is none. */
const struct cg_occurrence *cg_start_at_earliest(struct cg_aspect_context *context,
						 const struct cg_earliest *earliest,
						 struct cg_finding *finding);
/* Whether both passed within one matched call. */
bool cg_passed_together(struct cg_aspect_context *context, const uint64_t marks[2]);

#endif
