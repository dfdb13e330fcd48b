/* The identity of a binary that a trace names. */
#include "cgdiff.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file file = fuzz_file_open(data, size);
	char identity[CGDIFF_IDENTITY_BYTES];
	fuzz_touch(cgdiff_identify_build(file.path, identity) ? identity : NULL);
	fuzz_file_close(&file);
	return 0;
}
