/* A folder of logs, one for each process. A form feed starts the next log. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/fuzz.h"

enum {
	MOST_LOGS = 40 /* More than the reader keeps open. */
};

struct log_path {
	char text[40];
};

static struct log_path path_of(const char *folder, int number)
{
	struct log_path path;
	snprintf(path.text, sizeof(path.text), "%s/%d.log", folder, number);
	return path;
}

/* Returns how many. */
static int write_logs(const char *folder, const uint8_t *data, size_t size)
{
	int count = 0;
	for (size_t at = 0; at < size && count < MOST_LOGS; count++) {
		const uint8_t *end = memchr(data + at, '\f', size - at);
		const size_t length = end ? (size_t)(end - data) - at : size - at;
		FILE *file = fopen(path_of(folder, count).text, "wb");
		fuzz_require(file && fwrite(data + at, 1, length, file) == length);
		fuzz_require(fclose(file) == 0);
		at += length + 1;
	}
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char folder[] = "/tmp/cgdiff-fuzz-XXXXXX";
	const struct cgdiff_trace_options options = { .size = sizeof(options), .children = true };
	const struct cgdiff_view view = { .size = sizeof(view), .all = size & 1 };
	fuzz_require(mkdtemp(folder) != NULL);
	int count = write_logs(folder, data, size);
	fuzz_read(folder, &options, &view);
	while (count-- > 0)
		unlink(path_of(folder, count).text);
	fuzz_require(rmdir(folder) == 0);
	return 0;
}
