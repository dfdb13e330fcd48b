/* What the fuzz targets share. It knows only the public header, so cli/fuzz/ may use it too. */
#ifndef FUZZ_H
#define FUZZ_H

#include "cgdiff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes a broken promise a finding. Unlike assert(), it is never compiled out. */
#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* A file in memory, open at its start. */
struct fuzz_file {
	int fd;
	char path[32]; /* Opens it anew. */
};

struct fuzz_file fuzz_file_open(const void *bytes, size_t length);
void fuzz_file_close(const struct fuzz_file *file);

/* Reads a string, which may be NULL, to its end, so that a sanitizer sees a bad pointer. */
void fuzz_touch(const char *text);

/* Pulls every call of a trace through a view. Returns CGDIFF_END, or why it could not. */
enum cgdiff_status fuzz_read(const char *path, const struct cgdiff_trace_options *options,
			     const struct cgdiff_view *view);
/* Compares two traces and explains every hunk. Returns 0 same, 1 diverged or 2 trouble. */
int fuzz_compare(const char *path_a, const char *path_b,
		 const struct cgdiff_compare_options *options);

#endif
