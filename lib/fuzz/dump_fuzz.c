/*
 * The dump reader, and all that a dump's events reach. A fuzzer cannot guess checksums, so unless
 * the input is a dump already, it is a recipe for two: a byte of options, then blocks, each a byte
 * for its type and the dumps that get it, two bytes for its length, and its plain content.
 */
#include <stdlib.h>
#include <xxhash.h>
#include <zstd.h>

#include "base/text.h"
#include "formats/dump/layout.h"
#include "support/fuzz.h"

enum {
	RECIPE_HEAD_BYTES = 3,
	TYPE_MASK = 7,
	OPTIONAL_TYPE = 7,
	NOT_IN_A = 8, /* The next bit is for B. */
};

struct builder {
	struct cg_text bytes;
	struct cg_text summed; /* What the file's checksum covers. */
};

static void append(struct cg_text *to, const void *bytes, size_t length)
{
	struct cgdiff_error err = { 0 };
	fuzz_require(cg_text_append(to, (struct cg_span){ bytes, length }, &err));
}

static void append_summed(struct builder *dump, const void *bytes, size_t length)
{
	append(&dump->bytes, bytes, length);
	append(&dump->summed, bytes, length);
}

static void append_block(struct builder *dump, uint32_t type, const void *plain, size_t size)
{
	const size_t bound = ZSTD_compressBound(size);
	char *block = malloc(CG_BLOCK_HEAD_BYTES + bound), checksum[CG_CHECKSUM_BYTES];
	fuzz_require(block);
	const size_t stored = ZSTD_compress(block + CG_BLOCK_HEAD_BYTES, bound, plain, size, 1);
	cg_store_u32(block, type);
	cg_store_u32(block + CG_BLOCK_STORED_AT, (uint32_t)stored);
	cg_store_u32(block + CG_BLOCK_PLAIN_AT, (uint32_t)size);
	cg_store_u64(checksum, XXH3_64bits(block, CG_BLOCK_HEAD_BYTES + stored));
	append(&dump->bytes, block, CG_BLOCK_HEAD_BYTES + stored);
	append_summed(dump, checksum, sizeof(checksum));
	free(block);
}

static void append_end(struct builder *dump)
{
	char trailer[CG_TRAILER_CHECKSUM_AT] = { 0 }, checksum[CG_CHECKSUM_BYTES];
	cg_store_u64(trailer + CG_TRAILER_DIGEST_AT,
		     XXH3_64bits(dump->bytes.at, dump->bytes.count));
	append_block(dump, CG_BLOCK_INDEX, "", 0);
	append_summed(dump, trailer, sizeof(trailer));
	cg_store_u64(checksum, XXH3_64bits(dump->summed.at, dump->summed.count));
	append(&dump->bytes, checksum, sizeof(checksum));
	append(&dump->bytes, CG_DUMP_MAGIC, CG_MAGIC_BYTES);
}

static struct fuzz_file build_dump(const uint8_t *recipe, size_t size, int side)
{
	struct builder dump = { 0 };
	uint8_t header[CG_HEADER_BYTES] = CG_DUMP_MAGIC;
	cg_store_u32(header + CG_MAGIC_BYTES, CG_DUMP_VERSION);
	append_summed(&dump, header, sizeof(header));
	for (size_t at = 0; at + RECIPE_HEAD_BYTES <= size;) {
		const uint8_t *head = recipe + at;
		const uint32_t type = head[0] & TYPE_MASK;
		at += RECIPE_HEAD_BYTES;
		const size_t length = CG_MIN(head[1] | (size_t)head[2] << 8, size - at);
		if (!(head[0] & NOT_IN_A << side))
			append_block(&dump, type == OPTIONAL_TYPE ? CG_FIRST_OPTIONAL_BLOCK : type,
				     recipe + at, length);
		at += length;
	}
	append_end(&dump);
	const struct fuzz_file file = fuzz_file_open(dump.bytes.at, dump.bytes.count);
	free(dump.bytes.at);
	free(dump.summed.at);
	return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;
	const bool whole = data[0] == (uint8_t)CG_DUMP_MAGIC[0];
	const unsigned choices = whole ? 0 : data[0];
	const struct cgdiff_view view = { sizeof(view), NULL, choices & 1, choices & 2 };
	const struct cgdiff_compare_options options = {
		.size = sizeof(options),
		.view = &view,
		.context = 2,
		.count_entries = choices & 4,
		.extent = (enum cgdiff_extent)((choices >> 3) % 3),
	};
	struct fuzz_file files[2];
	for (int side = 0; side < 2; side++)
		files[side] =
			whole ? fuzz_file_open(data, size) : build_dump(data + 1, size - 1, side);
	const bool readable = fuzz_read(files[0].path, &view) == CGDIFF_END;
	const int verdict = fuzz_compare(files[0].path, files[1].path, &options);
	/* Only a shortcut by digest, which decodes nothing, may pass over a wrong event. */
	fuzz_require(readable || verdict != 0 || options.extent == CGDIFF_EXTENT_VERDICT);
	fuzz_require(!readable || fuzz_compare(files[0].path, files[0].path, &options) == 0);
	fuzz_file_close(&files[0]);
	fuzz_file_close(&files[1]);
	return 0;
}
