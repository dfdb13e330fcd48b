/*
 * The dump reader, and all that a dump's events reach. A fuzzer cannot guess checksums, so unless
 * the input is a dump already, it is a recipe for two: a byte of options, then blocks, each a byte
 * for its type and the dumps that get it, two bytes for its length, and its plain content.
 */
#include "support/forge.h"
#include "support/fuzz.h"

enum {
	RECIPE_HEAD_BYTES = 3,
	TYPE_MASK = 7,
	OPTIONAL_TYPE = 7,
	NOT_IN_A = 8,     /* The next bit is for B. */
	OLD_VERSION = 64, /* Among the options. */
};

static struct fuzz_file build_dump(const uint8_t *recipe, size_t size, int side, uint32_t version)
{
	struct forged_dump dump;
	forge_start(&dump, version);
	for (size_t at = 0; at + RECIPE_HEAD_BYTES <= size;) {
		const uint8_t *head = recipe + at;
		const uint32_t type = head[0] & TYPE_MASK;
		at += RECIPE_HEAD_BYTES;
		const size_t length = CG_MIN(head[1] | (size_t)head[2] << 8, size - at);
		if (!(head[0] & NOT_IN_A << side))
			forge_block(&dump, type == OPTIONAL_TYPE ? type | CG_OPTIONAL_BLOCK : type,
				    recipe + at, length);
		at += length;
	}
	fuzz_require(forge_end(&dump));
	const struct fuzz_file file = fuzz_file_open(dump.bytes.at, dump.bytes.count);
	forge_free(&dump);
	return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;
	const bool whole = data[0] == (uint8_t)CG_DUMP_MAGIC[0];
	const unsigned choices = whole ? 0 : data[0];
	const struct cgdiff_view view = { .size = sizeof(view),
					  .all = choices & 1,
					  .syscalls = choices & 2,
					  .own = choices & 4 };
	const struct cgdiff_compare_options options = {
		.size = sizeof(options),
		.view = &view,
		.context = 2,
		.count_entries = choices & 4,
		.extent = (enum cgdiff_extent)((choices >> 3) % 3),
	};
	struct fuzz_file files[2];
	for (int side = 0; side < 2; side++)
		files[side] = whole ? fuzz_file_open(data, size)
				    : build_dump(data + 1, size - 1, side,
						 choices & OLD_VERSION ? 2 : CG_DUMP_VERSION);
	const bool readable = fuzz_read(files[0].path, NULL, &view) == CGDIFF_END;
	const int verdict = fuzz_compare(files[0].path, files[1].path, &options);
	/* Only a shortcut by digest, which decodes nothing, may pass over a wrong event. */
	fuzz_require(readable || verdict != 0 || options.extent == CGDIFF_EXTENT_VERDICT);
	fuzz_require(!readable || fuzz_compare(files[0].path, files[0].path, &options) == 0);
	fuzz_file_close(&files[0]);
	fuzz_file_close(&files[1]);
	return 0;
}
