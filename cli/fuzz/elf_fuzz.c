/* The binaries that a trace names. */
#include "source/elf_file.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file file = fuzz_file_open(data, size);
	char identity[CGDIFF_IDENTITY_BYTES];
	struct elf_file elf;
	const bool identified = elf_identify(file.path, identity);
	fuzz_require(elf_load(&elf, file.path) == identified);
	fuzz_touch(identified ? identity : NULL);
	fuzz_touch(elf.dynamic_names);
	for (size_t i = 0; i < elf.function_count; i++) {
		const uint64_t address = elf.functions[i].address;
		fuzz_touch(elf.functions[i].name);
		fuzz_require(elf_function_before(&elf, address)->address == address);
	}
	elf_free(&elf);
	fuzz_file_close(&file);
	return 0;
}
