/* Any bytes as an input stream: zstd, gzip, UTF-16, a nest of these, or none. */
#include "io/input.h"
#include "support/fuzz.h"

enum {
	ENOUGH_BYTES = 1 << 20 /* A few compressed bytes can stand for gigabytes. */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file file = fuzz_file_open(data, size);
	struct cgdiff_error err = { 0 };
	struct cg_input *input = cg_input_open_fd(file.fd, "input", &err);
	fuzz_require(input);
	struct cg_span line;
	for (size_t read = 0; read < ENOUGH_BYTES && cg_input_line(input, &line, &err);) {
		fuzz_require(!memchr(line.at, '\n', line.length));
		read += line.length + 1;
	}
	fuzz_require(cg_failed(&err) == (err.message[0] != '\0'));
	cg_input_close(input);
	fuzz_file_close(&file);
	return 0;
}
