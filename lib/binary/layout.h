/* What lies at each address of a binary: sections, variables, and the loader's slots. */
#ifndef CG_LAYOUT_H
#define CG_LAYOUT_H

#include "binary/decoder.h"
#include "binary/elf.h"

enum cg_elf_section_kind {
	CG_SECTION_CODE,
	CG_SECTION_STUBS, /* A procedure linkage table. */
	CG_SECTION_SLOTS, /* A global offset table. */
	CG_SECTION_CONSTANTS,
	CG_SECTION_VARIABLES,
};

struct cg_elf_section {
	enum cg_elf_section_kind kind;
	uint64_t address, size;
	const uint8_t *bytes; /* NULL if the file has none. */
};

/* A variable, or a slot: a word that the loader fills in with an address. */
struct cg_elf_object {
	uint64_t address, size;
	const char *name;  /* A slot has that of the symbol it points to, or NULL. */
	uint64_t contents; /* Where in the same file a slot without a name points. */
};

/* By address. */
struct cg_elf_objects {
	struct cg_elf_object *at;
	size_t count, capacity;
};

/* A function's index, under cg_hash_symbol of its name. */
struct cg_named_function {
	uint64_t hash;
	size_t index;
};

struct cg_layout {
	struct cg_decoder decoder;
	bool has_fixed_addresses; /* Its code may hold absolute ones. */
	CG_ARRAY(struct cg_elf_section) sections;
	struct cg_elf_objects variables, slots;
	struct cg_elf_objects thread_variables; /* At their offsets from the thread pointer. */
	CG_ARRAY(struct cg_named_function) by_name;
};

/* Lent until the file is closed. NULL if its instructions cannot be decoded, and on failure. */
const struct cg_layout *cg_elf_layout(struct cg_elf *elf, struct cgdiff_error *err);
void cg_layout_free(struct cg_layout *layout);

/* NULL if there is none. */
const struct cg_elf_section *cg_section_at(const struct cg_layout *layout, uint64_t address);
/* From the address to the end of its section. Empty if the file has no such bytes. */
struct cg_span cg_bytes_at(const struct cg_layout *layout, uint64_t address);
/* NULL if none contains the address. */
const struct cg_elf_object *cg_object_holding(const struct cg_elf_objects *objects,
					      uint64_t address);

/* These disregard the numbers and hashes that vary from build to build, as in "scale.part.3". */
bool cg_same_symbol(const char *a, const char *b);
uint64_t cg_hash_symbol(const char *name);
/* Yields the functions that have this name, by cg_same_symbol. *position starts as 0. */
const struct cg_elf_function *cg_next_namesake(const struct cg_elf *elf, const char *name,
					       size_t *position);

/* False if no instruction that the decoder knows starts at the address. */
static inline bool cg_decode_at(const struct cg_layout *layout, uint64_t address,
				struct cg_instruction *instruction)
{
	const struct cg_elf_section *section = cg_section_at(layout, address);
	return section && section->bytes &&
	       cg_decode(&layout->decoder,
			 (struct cg_span){ (const char *)section->bytes, (size_t)section->size },
			 (size_t)(address - section->address), address, instruction);
}

#endif
