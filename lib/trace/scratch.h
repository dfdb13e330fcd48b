/*
 * Space for data that does not fit in memory, in a file without a name under $TMPDIR. The file is
 * made when it is first needed, and space that was released is used again.
 */
#ifndef CG_SCRATCH_H
#define CG_SCRATCH_H

#include "base/text.h"

#define CG_SCRATCH_CLASSES 64
#define CG_SCRATCH_MAX_BYTES ((size_t)1 << 19) /* In one allocation. */

/* Zeroed is empty. */
struct cg_scratch {
	/* This many of the first bytes stay in memory, so that little data needs no file. It may be
	 * set before the first write. */
	size_t memory_bytes;
	char *memory;
	bool has_file;
	int fd;
	uint64_t end;
	CG_ARRAY(uint64_t) released[CG_SCRATCH_CLASSES]; /* Positions, by class of size. */
};

void cg_scratch_free(const struct cg_scratch *scratch);

/* Returns the position of `size` bytes, whose content is undefined. */
uint64_t cg_scratch_allocate(struct cg_scratch *scratch, size_t size);
/* `size` is as it was allocated. */
bool cg_scratch_release(struct cg_scratch *scratch, uint64_t position, size_t size,
			struct cgdiff_error *err);

bool cg_scratch_write(struct cg_scratch *scratch, uint64_t position, struct cg_span bytes,
		      struct cgdiff_error *err);
/* The bytes must have been written. */
bool cg_scratch_read(const struct cg_scratch *scratch, uint64_t position, char *bytes,
		     size_t length, struct cgdiff_error *err);

#endif
