#include "trace/blobs.h"

#include <zstd.h>

enum {
	IN_MEMORY_BYTES = 4 << 20,
	LEVEL = -1, /* Speed matters more than size here. */
};

bool cg_blobs_add(struct cg_blobs *blobs, struct cg_span plain, struct cgdiff_error *err)
{
	const size_t bound = ZSTD_compressBound(plain.length);
	if (!blobs->compressor && !(blobs->compressor = ZSTD_createCCtx()))
		return cg_fail_memory(err);
	if (!CG_RESERVE(blobs->stored, bound, err))
		return false;
	const size_t stored = ZSTD_compressCCtx(blobs->compressor, blobs->stored.at, bound,
						plain.at, plain.length, LEVEL);
	if (ZSTD_isError(stored) || stored > CG_SCRATCH_MAX_BYTES)
		return cg_fail_memory(err);
	blobs->scratch.memory_bytes = IN_MEMORY_BYTES;
	const struct cg_blob blob = { cg_scratch_allocate(&blobs->scratch, stored),
				      (uint32_t)stored, (uint32_t)plain.length };
	return cg_scratch_write(&blobs->scratch, blob.position,
				(struct cg_span){ blobs->stored.at, stored }, err) &&
	       CG_PUSH(blobs->list, blob, err);
}

bool cg_blobs_read(struct cg_blobs *blobs, size_t index, struct cg_text *plain,
		   struct cgdiff_error *err)
{
	const struct cg_blob *blob = &blobs->list.at[index];
	if (!blobs->decompressor && !(blobs->decompressor = ZSTD_createDCtx()))
		return cg_fail_memory(err);
	plain->count = blob->plain_bytes;
	return CG_RESERVE(*plain, plain->count + 1, err) &&
	       cg_scratch_read(&blobs->scratch, blob->position, blobs->stored.at,
			       blob->stored_bytes, err) &&
	       (ZSTD_decompressDCtx(blobs->decompressor, plain->at, plain->count, blobs->stored.at,
				    blob->stored_bytes) == plain->count ||
		cg_fail(err, CGDIFF_ERR_IO, "a scratch file was damaged"));
}

void cg_blobs_free(const struct cg_blobs *blobs)
{
	cg_scratch_free(&blobs->scratch);
	free(blobs->list.at);
	free(blobs->stored.at);
	ZSTD_freeCCtx(blobs->compressor);
	ZSTD_freeDCtx(blobs->decompressor);
}
