/* Source lines from DWARF. */
#include "symbols/elf.h"

#ifdef CG_HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

/* libdw passes over a section that it cannot decompress, as if it were not there. */
static const char *find_problem(Elf *file, bool has_dwarf)
{
	size_t names = 0;
	GElf_Shdr header;
	GElf_Chdr compression;
	bool has_sections = false;
	elf_getshdrstrndx(file, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
		if (gelf_getchdr(section, &compression) &&
		    compression.ch_type != ELFCOMPRESS_ZLIB && elf_compress(section, 0, 0) < 0)
			return "has debug information that this libdw cannot decompress; build it "
			       "with -gz=zlib, or run objcopy --decompress-debug-sections on it";
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(file, names, header.sh_name)
					   : NULL;
		has_sections |= name && strcmp(name, ".debug_info") == 0;
	}
	if (has_dwarf || has_sections)
		return has_dwarf ? NULL : "has debug information that libdw cannot read";
	if (dwelf_elf_gnu_debuglink(file, &(GElf_Word){ 0 }))
		return "has its debug information in a separate file, which is missing or is of "
		       "another build";
	return "has no debug information; build it with -g, and do not strip it";
}

bool cg_elf_load_lines(struct cg_elf *elf)
{
	const char *path, *debug_path;
	if (elf->dwarf || elf->problem)
		return !elf->problem;
	elf->dwarf = dwfl_module_getdwarf(elf->module, &(Dwarf_Addr){ 0 });
	dwfl_module_info(elf->module, NULL, NULL, NULL, NULL, NULL, &path, &debug_path);
	const int fd = open(debug_path ? debug_path : path, O_RDONLY | O_CLOEXEC);
	Elf *file = elf_begin(fd, ELF_C_READ, NULL);
	elf->problem = find_problem(file, elf->dwarf != NULL);
	elf_end(file);
	close(fd);
	return !elf->problem;
}

/* Asks each unit, since clang writes no index of addresses. */
static bool find_unit(struct cg_elf *elf, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_cu_info(elf->unit, NULL, NULL, unit, NULL, NULL, NULL, NULL) == 0 &&
	    dwarf_haspc(unit, address) > 0)
		return true;
	for (Dwarf_CU *next = NULL;
	     dwarf_get_units(elf->dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
		if (dwarf_haspc(unit, address) > 0) {
			elf->unit = next;
			return true;
		}
	return false;
}

static Dwarf_Line *first_row_at(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Lines *rows;
	Dwarf_Addr start = 0;
	size_t low = 0, high;
	if (dwarf_getsrclines(unit, &rows, &high) != 0)
		return NULL;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		Dwarf_Line *row = dwarf_onesrcline(rows, middle);
		bool ends_sequence = false; /* Such a row sorts before the others at its address. */
		dwarf_lineaddr(row, &start);
		dwarf_lineendsequence(row, &ends_sequence);
		if (start < address || (start == address && ends_sequence))
			low = middle + 1;
		else
			high = middle;
	}
	Dwarf_Line *row = dwarf_onesrcline(rows, low);
	return dwarf_lineaddr(row, &start) == 0 && start == address ? row : NULL;
}

static const char *full_path(struct cg_elf *elf, Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	struct cgdiff_error err = { 0 };
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	if (file[0] == '/' || !folder || folder[0] != '/')
		return file;
	uint64_t id = cg_map_get(&elf->path_ids, (uintptr_t)file);
	if (id == 0 && cg_strings_printf(&elf->paths, &err, "%s/%s", folder, file))
		cg_map_set(&elf->path_ids, (uintptr_t)file, id = elf->paths.count, &err);
	return id > 0 ? elf->paths.at[id - 1] : file;
}

struct cgdiff_line cg_elf_line(struct cg_elf *elf, uint64_t address, bool outermost)
{
	Dwarf_Die unit;
	int number;
	if (!cg_elf_load_lines(elf) || !find_unit(elf, address, &unit))
		return (struct cgdiff_line){ 0 };
	Dwarf_Line *row = outermost ? first_row_at(&unit, address) : NULL;
	row = row ? row : dwarf_getsrc_die(&unit, address);
	const char *file = dwarf_linesrc(row, NULL, NULL);
	if (!file || dwarf_lineno(row, &number) != 0 || number <= 0)
		return (struct cgdiff_line){ 0 };
	return (struct cgdiff_line){ full_path(elf, &unit, file), (unsigned)number };
}

#else

bool cg_elf_load_lines(struct cg_elf *elf)
{
	return !elf->problem;
}

struct cgdiff_line cg_elf_line(struct cg_elf *elf, uint64_t address, bool outermost)
{
	(void)elf, (void)address, (void)outermost;
	return (struct cgdiff_line){ 0 };
}

#endif
