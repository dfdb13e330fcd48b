/* A program or library on disk, through libdw: its functions, and its source lines. */
#ifndef CG_ELF_H
#define CG_ELF_H

#include "base/map.h"
#include "base/text.h"
#include "binary/source.h"
#include "cgdiff.h"

enum {
	CG_LONGEST_BUILD_ID = 64
};

struct cg_elf_function {
	struct cgdiff_function lent;
	uint64_t local_entry; /* Where calls from the same object arrive: 8 bytes in, on ppc64le. */
};

/* Zeroed is closed. Addresses are link-time ones. */
struct cg_elf {
	/* Why it has no source lines, in words that follow its name. NULL until that is known. */
	const char *problem;
	bool calls_assert;
	uint16_t machine;        /* As ELF numbers them; 0 for a file that is not 64-bit. */
	struct cg_text build_id; /* In lower-case hex; `at` is NULL if it has none. */
	CG_ARRAY(struct cg_elf_function) functions; /* By address, then by name. */

	struct Dwfl *session;
	struct Dwfl_Module *module;
	struct Dwarf *dwarf;
	struct cg_strings paths; /* The full paths of source files. */
	struct cg_map path_ids;  /* From libdw's name for one to its index, plus 1. */
	struct cg_source_files sources;
	struct cg_layout *layout; /* NULL until it is asked for. */
	struct cg_units *units;   /* Likewise. */
};

/* On failure `problem` says why; `err` is set only if memory runs out. Close it either way. A
 * separate debug file is looked for only on request, and only on this machine. */
bool cg_elf_open(struct cg_elf *elf, const char *path, bool with_debug_file,
		 struct cgdiff_error *err);
void cg_elf_close(struct cg_elf *elf);
/* Copies the GNU build id of an open ELF file, and returns its length: 0 if there is none. */
size_t cg_read_build_id(int fd, uint8_t id[CG_LONGEST_BUILD_ID]);
/* Adds those that the file names in its section .comment, and that the list lacks. */
bool cg_list_compilers(const char *path, struct cg_strings *compilers, struct cgdiff_error *err);

/* The last function that starts at or before the address; the one that starts exactly there; and
 * the one that contains it. Each is NULL if there is none, and the first by name of several
 * aliases. */
const struct cg_elf_function *cg_elf_function_before(const struct cg_elf *elf, uint64_t address);
const struct cg_elf_function *cg_elf_function_at(const struct cg_elf *elf, uint64_t address);
const struct cg_elf_function *cg_elf_function_holding(const struct cg_elf *elf, uint64_t address);

/* In an array that is sorted by a uint64_t member: how many items have one that is at most `key`.
 */
#define CG_COUNT_UP_TO(array, member, key)                                                         \
	((array).count == 0 ? 0                                                                    \
			    : cg_count_up_to((array).at, (array).count, sizeof(*(array).at),       \
					     (size_t)((const char *)&(array).at->member -          \
						      (const char *)(array).at),                   \
					     key))
size_t cg_count_up_to(const void *items, size_t count, size_t item_size, size_t key_offset,
		      uint64_t key);

/* Returns whether it has source lines. If not, `problem` says why. */
bool cg_elf_load_lines(struct cg_elf *elf);
/* Of several lines at one address, `outermost` picks the first: an inlined callee's comes last. */
struct cgdiff_line cg_elf_line(struct cg_elf *elf, uint64_t address, bool outermost);
/* The first statement that starts at this very address, if any does. */
struct cgdiff_line cg_elf_starting_line(struct cg_elf *elf, uint64_t address);

/* The first address after this one at which a line starts; UINT64_MAX if there is none. */
uint64_t cg_elf_next_line_address(struct cg_elf *elf, uint64_t address);
/* Of its source files, the one whose path ends most like `path`; NULL if none has that name. */
const char *cg_elf_find_source(struct cg_elf *elf, const char *path);

/* A register or a place in memory, as of an address in the code. */
struct cg_variable_place {
	uint64_t code;
	bool in_memory;
	uint32_t number;  /* DWARF's, of the register. */
	uint64_t address; /* At link time, */
	int64_t in_frame; /* and from the frame's canonical address. */
	uint64_t size;
};

struct cg_variable {
	const char *name; /* NULL if there is none. */
	bool is_larger;   /* The place is only an element or a member of it. */
};

struct cg_variable cg_elf_variable(struct cg_elf *elf, const struct cg_variable_place *place);

/* The calls by which the code at an address was inlined, outermost first. */
struct cg_inlined_calls {
	struct cgdiff_line calls[32];
	const char *names[32]; /* Of the function that each one calls. */
	size_t count;
	uint32_t declared; /* The line on which the innermost function starts, or 0. */
};

struct cg_inlined_calls cg_elf_inlined_calls(struct cg_elf *elf, uint64_t address);

#endif
