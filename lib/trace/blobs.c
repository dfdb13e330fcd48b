#include "trace/blobs.h"

#include <zstd.h>

#include "base/bytes.h"
#include "wire/packed_words.h"

enum {
	IN_MEMORY_BYTES = 4 << 20,
	LEVEL = -1,          /* Speed matters more than size here. */
	OVERREAD_BYTES = 32, /* Unpacking checks for the end once for two words. */
};

bool cg_blobs_add_stored(struct cg_blobs *blobs, struct cg_span bytes, size_t count,
			 struct cgdiff_error *err)
{
	if (bytes.length > CG_SCRATCH_MAX_BYTES)
		return cg_fail_memory(err);
	blobs->scratch.memory_bytes = IN_MEMORY_BYTES;
	const struct cg_blob blob = { cg_scratch_allocate(&blobs->scratch, bytes.length),
				      (uint32_t)bytes.length, (uint32_t)count };
	return cg_scratch_write(&blobs->scratch, blob.position, bytes, err) &&
	       CG_PUSH(blobs->list, blob, err);
}

static bool read_stored(struct cg_blobs *blobs, const struct cg_blob *blob,
			struct cgdiff_error *err)
{
	if (!CG_RESERVE(blobs->stored, (size_t)blob->stored_bytes + OVERREAD_BYTES, err))
		return false;
	memset(blobs->stored.at + blob->stored_bytes, 0, OVERREAD_BYTES);
	return cg_scratch_read(&blobs->scratch, blob->position, blobs->stored.at,
			       blob->stored_bytes, err);
}

bool cg_blobs_add(struct cg_blobs *blobs, struct cg_span plain, struct cgdiff_error *err)
{
	const size_t bound = ZSTD_compressBound(plain.length);
	if (!blobs->compressor && !(blobs->compressor = ZSTD_createCCtx()))
		return cg_fail_memory(err);
	if (!CG_RESERVE(blobs->stored, bound, err))
		return false;
	const size_t stored = ZSTD_compressCCtx(blobs->compressor, blobs->stored.at, bound,
						plain.at, plain.length, LEVEL);
	if (ZSTD_isError(stored))
		return cg_fail_memory(err);
	return cg_blobs_add_stored(blobs, (struct cg_span){ blobs->stored.at, stored },
				   plain.length, err);
}

bool cg_blobs_read(struct cg_blobs *blobs, size_t index, struct cg_text *plain,
		   struct cgdiff_error *err)
{
	const struct cg_blob *blob = &blobs->list.at[index];
	if (!blobs->decompressor && !(blobs->decompressor = ZSTD_createDCtx()))
		return cg_fail_memory(err);
	plain->count = blob->count;
	return CG_RESERVE(*plain, plain->count + 1, err) && read_stored(blobs, blob, err) &&
	       (ZSTD_decompressDCtx(blobs->decompressor, plain->at, plain->count, blobs->stored.at,
				    blob->stored_bytes) == plain->count ||
		cg_fail(err, CGDIFF_ERR_IO, "a scratch file was damaged"));
}

bool cg_blobs_add_words(struct cg_blobs *blobs, const void *words, size_t count,
			struct cgdiff_error *err)
{
	if (!CG_RESERVE(blobs->stored, CG_PACKED_BYTES(count + 1), err))
		return false;
	unsigned char *start = (unsigned char *)blobs->stored.at;
	const size_t length = (size_t)(cg_pack_words(start, words, count) - start);
	return cg_blobs_add_stored(blobs, (struct cg_span){ blobs->stored.at, length }, count, err);
}

bool cg_blobs_read_words(struct cg_blobs *blobs, size_t index, struct cg_word_array *words,
			 struct cgdiff_error *err)
{
	static const uint64_t masks[16] = {
		0,          0xff,         0xffff,         0xffffff,
		0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
		UINT64_MAX
	};
	const struct cg_blob *blob = &blobs->list.at[index];
	if (!CG_RESERVE(*words, (size_t)blob->count + 1, err) || !read_stored(blobs, blob, err))
		return false;
	const uint8_t *from = (const uint8_t *)blobs->stored.at, *end = from + blob->stored_bytes;
	uint64_t *to = words->at;
	for (const uint64_t *full = to + blob->count; from < end && to < full;) {
		const unsigned first = *from & 15U, second = *from >> 4;
		*to++ = cg_load_u64(from + 1) & masks[first];
		from += 1 + first;
		if (CG_LIKELY(second != CG_NO_SECOND_WORD)) {
			*to++ = cg_load_u64(from) & masks[second];
			from += second;
		}
	}
	words->count = (size_t)(to - words->at);
	return true;
}

void cg_blobs_free(const struct cg_blobs *blobs)
{
	cg_scratch_free(&blobs->scratch);
	free(blobs->list.at);
	free(blobs->stored.at);
	ZSTD_freeCCtx(blobs->compressor);
	ZSTD_freeDCtx(blobs->decompressor);
}
