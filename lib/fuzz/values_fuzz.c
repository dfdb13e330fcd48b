/* The halves of the input are two streams of the tracer, whose values are shown and compared. */
#include "support/fuzz.h"

static void show_values(const char *path)
{
	struct cgdiff_trace *trace;
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call_values values;
	if (cgdiff_trace_open(&trace, path, NULL, NULL) == CGDIFF_OK &&
	    cgdiff_cursor_new(&cursor, trace, NULL, NULL) == CGDIFF_OK)
		while (cgdiff_cursor_next(cursor, &(struct cgdiff_call){ 0 },
					  &(struct cgdiff_thread){ 0 }, NULL) == CGDIFF_OK &&
		       cgdiff_cursor_values(cursor, &values, NULL) == CGDIFF_OK) {
			fuzz_touch(values.arguments);
			fuzz_touch(values.result);
		}
	cgdiff_cursor_free(cursor);
	cgdiff_trace_close(trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file a = fuzz_file_open(data, size / 2),
			       b = fuzz_file_open(data + size / 2, size - size / 2);
	const struct cgdiff_compare_options options = { .size = sizeof(options), .context = 3 };
	show_values(a.path);
	fuzz_compare(a.path, b.path, &options);
	fuzz_file_close(&a);
	fuzz_file_close(&b);
	return 0;
}
