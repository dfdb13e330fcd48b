/* A list of byte strings, compressed in scratch storage. */
#ifndef CG_TRACE_BLOBS_H
#define CG_TRACE_BLOBS_H

#include "trace/scratch.h"

struct cg_blob {
	uint64_t position;
	uint32_t stored_bytes, plain_bytes;
};

/* Zeroed is empty. */
struct cg_blobs {
	struct cg_scratch scratch;
	CG_ARRAY(struct cg_blob) list;
	struct cg_text stored; /* Of the one that was used last. */
	struct ZSTD_CCtx_s *compressor;
	struct ZSTD_DCtx_s *decompressor;
};

bool cg_blobs_add(struct cg_blobs *blobs, struct cg_span plain, struct cgdiff_error *err);
/* Replaces `plain`. */
bool cg_blobs_read(struct cg_blobs *blobs, size_t index, struct cg_text *plain,
		   struct cgdiff_error *err);
void cg_blobs_free(const struct cg_blobs *blobs);

#endif
