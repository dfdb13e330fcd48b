/* Logs of either level, through every view. A log must also be the same as itself and its dump. */
#include <stdlib.h>
#include <unistd.h>

#include "support/fuzz.h"

static void compare_with_dump(const char *path, const struct cgdiff_view *view)
{
	char dump[] = "/tmp/cgdiff-fuzz-XXXXXX";
	const struct cgdiff_compare_options options = { .size = sizeof(options), .view = view };
	struct cgdiff_trace *trace;
	fuzz_require(close(mkstemp(dump)) == 0);
	fuzz_require(cgdiff_trace_open(&trace, path, NULL, NULL) == CGDIFF_OK);
	fuzz_require(cgdiff_pack(trace, dump, NULL, NULL, NULL) == CGDIFF_OK);
	cgdiff_trace_close(trace);
	fuzz_require(fuzz_compare(path, dump, &options) == 0);
	unlink(dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file file = fuzz_file_open(data, size);
	const struct cgdiff_view view = { .size = sizeof(view),
					  .all = size & 1,
					  .syscalls = size & 2 };
	if (fuzz_read(file.path, NULL, &view) == CGDIFF_END && size % 7 == 0)
		compare_with_dump(file.path, &view);
	fuzz_file_close(&file);
	return 0;
}
