/* JIT maps of all three kinds, read whole or as they grow. Every entry must name its range. */
#include <stdlib.h>

#include "support/fuzz.h"
#include "symbols/jit/file.h"

static bool read_on(struct cg_jit_file *file, struct cg_code_ranges *ranges, const uint8_t *data,
		    size_t size)
{
	struct cgdiff_error err = { 0 };
	const struct fuzz_file rest = fuzz_file_open(data + file->offset, size - file->offset);
	struct cg_input *input = cg_input_open_fd(rest.fd, "map", &err);
	const bool ok = input && cg_jit_file_read(file, input, ranges, &err);
	fuzz_require(ok != cg_failed(&err));
	cg_input_close(input);
	fuzz_file_close(&rest);
	return ok;
}

static void check_range(struct cg_code_ranges *ranges, struct cg_code_range range)
{
	const char *name = cg_code_ranges_find(ranges, range.last).name;
	fuzz_require(name != NULL);
	fuzz_touch(name);
	fuzz_require(cg_code_ranges_find(ranges, range.start).name != NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cg_code_ranges *ranges = calloc(1, sizeof(*ranges));
	struct cg_jit_file file = { .growing = size & 1 };
	fuzz_require(ranges != NULL);
	/* Decoded bytes can outnumber the file's. */
	if ((!file.growing || read_on(&file, ranges, data, size / 2)) && file.offset <= size)
		read_on(&file, ranges, data, size);
	for (size_t i = 0; i < CG_MIN(ranges->list.count, 100); i++)
		check_range(ranges, ranges->list.at[i]);
	cg_code_ranges_free(ranges);
	free(ranges);
	return 0;
}
