/* What lies at each address of an x86-64 binary: sections, variables, and the loader's slots. */
#ifndef CG_LAYOUT_H
#define CG_LAYOUT_H

#include "binary/elf.h"

enum cg_section_kind {
	CG_SECTION_CODE,
	CG_SECTION_STUBS, /* A procedure linkage table. */
	CG_SECTION_SLOTS, /* A global offset table. */
	CG_SECTION_CONSTANTS,
	CG_SECTION_VARIABLES,
};

struct cg_section {
	enum cg_section_kind kind;
	uint64_t address, size;
	const uint8_t *bytes; /* NULL if the file has none. */
};

/* A variable; or a slot, with the symbol that the loader stores there. */
struct cg_datum {
	uint64_t address, size;
	const char *name;  /* NULL for a slot that points into the same binary, */
	uint64_t contents; /* at this address. */
};

/* By address. */
struct cg_data {
	struct cg_datum *at;
	size_t count, capacity;
};

/* A function's index, under a hash of its plain name. */
struct cg_named_function {
	uint64_t hash;
	size_t index;
};

struct cg_layout {
	bool has_fixed_addresses; /* Its code may hold absolute ones. */
	CG_ARRAY(struct cg_section) sections;
	struct cg_data variables, slots;
	struct cg_data thread_variables; /* At their negative offsets from the thread pointer. */
	CG_ARRAY(struct cg_named_function) by_name;
};

/* Lent until the file is closed. NULL if it is not for x86-64, and on failure. */
const struct cg_layout *cg_elf_layout(struct cg_elf *elf, struct cgdiff_error *err);
void cg_layout_free(struct cg_layout *layout);

/* NULL if there is none. */
const struct cg_section *cg_section_at(const struct cg_layout *layout, uint64_t address);
/* From the address to the end of its section. Empty if the file has no such bytes. */
struct cg_span cg_bytes_at(const struct cg_layout *layout, uint64_t address);
/* How many start at the address or before it. */
size_t cg_data_up_to(const struct cg_data *data, uint64_t address);

/* A symbol without the numbers and hashes that vary from build to build: "scale.part" of
 * "scale.part.3". */
struct cg_span cg_plain_symbol(const char *name);
bool cg_same_symbol(const char *a, const char *b);
/* Yields the functions with the same plain name. *position starts as 0. */
const struct cg_elf_function *cg_next_namesake(const struct cg_elf *elf, const char *name,
					       size_t *position);

#endif
