/* What is known of the bytes of files and streams. All but a few pages lie in a scratch file. */
#ifndef CG_CONTENT_H
#define CG_CONTENT_H

#include "base/map.h"
#include "trace/scratch.h"

#define CG_PAGE_BYTES ((size_t)1 << 16) /* At most. */

/* Zeroed, with `err` set, is empty. */
struct cg_pages {
	struct cgdiff_error *err;
	struct cg_scratch scratch;
	struct cg_map positions; /* By content and page: its position in `scratch`, plus 1. */
	size_t range_count;
};

struct cg_byte_range {
	uint64_t start, end;
};

/* Zeroed, with an id of its own below 2^24, is unknown. */
struct cg_content {
	uint32_t id;
	bool is_scattered; /* It came in too many pieces, and some were dropped. */
	CG_ARRAY(struct cg_byte_range) known; /* In order, and none touches the next. */
};

void cg_pages_free(const struct cg_pages *pages);

/* Replaces what was known of these bytes. */
bool cg_content_put(struct cg_pages *pages, struct cg_content *content, uint64_t offset,
		    struct cg_span bytes);
/* Forgets all from the offset on. */
bool cg_content_cut(struct cg_pages *pages, struct cg_content *content, uint64_t offset);
/* Lets go of the whole pages in a range, whose bytes stay known but are not read again. */
bool cg_content_release(struct cg_pages *pages, const struct cg_content *content,
			struct cg_byte_range range);
/* Whether the byte at the offset is known. That holds for all up to *end. */
bool cg_content_has(const struct cg_content *content, uint64_t offset, uint64_t *end);
/* The bytes must be known. */
bool cg_content_read(struct cg_pages *pages, const struct cg_content *content, uint64_t offset,
		     char *bytes, size_t length);

#endif
