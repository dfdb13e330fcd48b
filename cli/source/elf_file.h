/* The little that we need of an ELF file without libdw: its identity, functions and imports. */
#ifndef CLI_ELF_FILE_H
#define CLI_ELF_FILE_H

#include "cgdiff.h"

struct elf_function {
	uint64_t address, size;
	const char *name;     /* Mangled. */
	uint64_t local_entry; /* Where calls from the same object arrive, on ppc64le; else
				 `address`. */
};

/* Zeroed is empty. */
struct elf_file {
	struct elf_function *functions; /* By address. */
	size_t function_count;
	char *function_names;
	char *dynamic_names; /* Of needed libraries, imports and exports, each with a NUL. */
	size_t dynamic_names_size;
};

/* The file's build id, or a hash of its bytes. False if it is no ELF file of this byte order. */
bool elf_identify(const char *path, char identity[CGDIFF_IDENTITY_BYTES]);
/* Fails as elf_identify does, and leaves *file empty then. */
bool elf_load(struct elf_file *file, const char *path);
void elf_free(struct elf_file *file);
/* The first of the functions that start at the greatest address up to `address`, or NULL. */
const struct elf_function *elf_function_before(const struct elf_file *file, uint64_t address);

#endif
