/* A list of byte strings or of sequences of words, made smaller and kept in scratch storage. */
#ifndef CG_TRACE_BLOBS_H
#define CG_TRACE_BLOBS_H

#include "trace/scratch.h"

struct cg_blob {
	uint64_t position;
	uint32_t stored_bytes, count; /* Of its bytes or words. */
};

/* Zeroed is empty. */
struct cg_blobs {
	struct cg_scratch scratch;
	CG_ARRAY(struct cg_blob) list;
	struct cg_text stored; /* Of the one that was used last. */
	struct ZSTD_CCtx_s *compressor;
	struct ZSTD_DCtx_s *decompressor;
};

/* Zeroed is empty. */
struct cg_word_array {
	uint64_t *at;
	size_t count, capacity;
};

bool cg_blobs_add(struct cg_blobs *blobs, struct cg_span plain, struct cgdiff_error *err);
/* Replaces `plain`. */
bool cg_blobs_read(struct cg_blobs *blobs, size_t index, struct cg_text *plain,
		   struct cgdiff_error *err);

bool cg_blobs_add_words(struct cg_blobs *blobs, const void *words, size_t count,
			struct cgdiff_error *err);
/* Adds what is in its stored form already. For words, wire/packed_words.h describes that. */
bool cg_blobs_add_stored(struct cg_blobs *blobs, struct cg_span bytes, size_t count,
			 struct cgdiff_error *err);
/* Replaces `words`. If what was given as packed was damaged, so are they, but alike each time. */
bool cg_blobs_read_words(struct cg_blobs *blobs, size_t index, struct cg_word_array *words,
			 struct cgdiff_error *err);

void cg_blobs_free(const struct cg_blobs *blobs);

#endif
