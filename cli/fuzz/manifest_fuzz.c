/* Any bytes as a manifest. Its paths are looked up, never opened. */
#include "batch/suite.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file file = fuzz_file_open(data, size);
	struct suite suite = { 0 };
	const bool listed = read_manifest(&suite, file.path);
	for (size_t i = 0; listed && i < suite.count; i++) {
		const struct suite_pair *pair = &suite.pairs[i];
		fuzz_require(pair->name[0] != '\0');
		fuzz_require(pair->problem ||
			     (pair->dump_path && (pair->paths[CGDIFF_A] || pair->paths[CGDIFF_B])));
		fuzz_touch(pair->paths[CGDIFF_A]);
		fuzz_touch(pair->paths[CGDIFF_B]);
		fuzz_touch(pair->problem);
	}
	suite_keep_shard(&suite, 1, 3);
	suite_free(&suite);
	fuzz_file_close(&file);
	return 0;
}
