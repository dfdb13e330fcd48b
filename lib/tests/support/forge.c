#include "support/forge.h"

#include <stdlib.h>
#include <xxhash.h>
#include <zstd.h>

static void append(struct forged_dump *dump, const void *bytes, size_t length)
{
	cg_text_append(&dump->bytes, (struct cg_span){ bytes, length }, &dump->err);
}

static void append_summed(struct forged_dump *dump, const void *bytes, size_t length)
{
	append(dump, bytes, length);
	cg_text_append(&dump->summed, (struct cg_span){ bytes, length }, &dump->err);
}

void forge_start(struct forged_dump *dump, uint32_t version)
{
	uint8_t header[CG_HEADER_BYTES] = CG_DUMP_MAGIC;
	cg_store_u32(header + CG_MAGIC_BYTES, version);
	*dump = (struct forged_dump){ 0 };
	append_summed(dump, header, sizeof(header));
}

void forge_block(struct forged_dump *dump, uint32_t type, const void *plain, size_t size)
{
	const size_t bound = ZSTD_compressBound(size);
	char *block = cg_allocate(CG_BLOCK_HEAD_BYTES + bound, &dump->err);
	if (!block)
		return;
	const size_t stored = ZSTD_compress(block + CG_BLOCK_HEAD_BYTES, bound, plain, size, 1);
	cg_store_u32(block, type);
	cg_store_u32(block + CG_BLOCK_STORED_AT, (uint32_t)stored);
	cg_store_u32(block + CG_BLOCK_PLAIN_AT, (uint32_t)size);
	char checksum[CG_CHECKSUM_BYTES];
	cg_store_u64(checksum, XXH3_64bits(block, CG_BLOCK_HEAD_BYTES + stored));
	append(dump, block, CG_BLOCK_HEAD_BYTES + stored);
	append_summed(dump, checksum, sizeof(checksum));
	free(block);
}

bool forge_end(struct forged_dump *dump)
{
	char trailer[CG_TRAILER_CHECKSUM_AT] = { 0 }, checksum[CG_CHECKSUM_BYTES];
	/* Not the writer's digest, but one that differs whenever the content does. */
	cg_store_u64(trailer + CG_TRAILER_DIGEST_AT,
		     XXH3_64bits(dump->bytes.at, dump->bytes.count));
	forge_block(dump, CG_BLOCK_INDEX, "", 0);
	append_summed(dump, trailer, sizeof(trailer));
	cg_store_u64(checksum, XXH3_64bits(dump->summed.at, dump->summed.count));
	append(dump, checksum, sizeof(checksum));
	append(dump, CG_DUMP_MAGIC, CG_MAGIC_BYTES);
	return !cg_failed(&dump->err);
}

void forge_free(const struct forged_dump *dump)
{
	free(dump->bytes.at);
	free(dump->summed.at);
}
