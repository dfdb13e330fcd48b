/* A program or library on disk, through libdw: its functions, and its source lines. */
#ifndef CG_ELF_H
#define CG_ELF_H

#include "base/map.h"
#include "base/text.h"
#include "binary/source.h"
#include "cgdiff.h"

struct cg_elf_function {
	struct cgdiff_function lent;
	uint64_t local_entry; /* Where calls from the same object arrive: 8 bytes in, on ppc64le. */
};

/* Zeroed is closed. Addresses are link-time ones. */
struct cg_elf {
	const char *
		problem; /* Why it has no source lines, after its name; NULL until that is known. */
	struct cg_text build_id; /* In lower-case hex; `at` is NULL if it has none. */
	CG_ARRAY(struct cg_elf_function) functions; /* By address, then by name. */

	struct Dwfl *session;
	struct Dwfl_Module *module;
	struct Dwarf *dwarf;
	struct Dwarf_CU *unit;   /* The one that served last. */
	struct cg_strings paths; /* Of source files, */
	struct cg_map path_ids;  /* by the address of libdw's name for each. */
	struct cg_source_files sources;
	struct cg_layout *layout; /* NULL until it is asked for. */
};

/* On failure `problem` says why; `err` is set only if memory runs out. Close it either way. A
 * separate debug file is looked for only on request, and only on this machine. */
bool cg_elf_open(struct cg_elf *elf, const char *path, bool with_debug_file,
		 struct cgdiff_error *err);
void cg_elf_close(struct cg_elf *elf);
/* The first by name of the functions that start at the greatest address up to this one, or NULL. */
const struct cg_elf_function *cg_elf_function_before(const struct cg_elf *elf, uint64_t address);

/* Returns whether it has source lines. If not, `problem` says why. */
bool cg_elf_load_lines(struct cg_elf *elf);
/* Of several lines at one address, `outermost` picks the first: an inlined callee's comes last. */
struct cgdiff_line cg_elf_line(struct cg_elf *elf, uint64_t address, bool outermost);
/* The first statement that starts at this very address, if any does. */
struct cgdiff_line cg_elf_starting_line(struct cg_elf *elf, uint64_t address);

/* The calls by which the code at an address was inlined, outermost first. */
struct cg_inlined_calls {
	struct cgdiff_line calls[32];
	size_t count;
};

struct cg_inlined_calls cg_elf_inlined_calls(struct cg_elf *elf, uint64_t address);

#endif
