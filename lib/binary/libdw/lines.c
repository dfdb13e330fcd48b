/* Source lines from DWARF. */
#include "binary/elf.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include "binary/libdw/entries.h"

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

static bool find_unit(struct cg_elf *elf, uint64_t address, Dwarf_Die *entry)
{
	const struct cg_unit *unit = cg_unit_holding(elf, address, &(struct cgdiff_error){ 0 });
	if (unit)
		*entry = unit->skeleton;
	return unit;
}

size_t cg_first_row_from(Dwarf_Die *unit, uint64_t address, Dwarf_Lines **rows)
{
	Dwarf_Addr start = 0;
	size_t low = 0, high;
	if (dwarf_getsrclines(unit, rows, &high) != 0) {
		*rows = NULL;
		return 0;
	}
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		Dwarf_Line *row = dwarf_onesrcline(*rows, middle);
		bool ends_sequence = false; /* Such a row sorts before the others at its address. */
		dwarf_lineaddr(row, &start);
		dwarf_lineendsequence(row, &ends_sequence);
		if (start < address || (start == address && ends_sequence))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static Dwarf_Line *first_row_at(Dwarf_Die *unit, uint64_t address, bool only_statements)
{
	Dwarf_Lines *rows;
	Dwarf_Addr start;
	size_t i = cg_first_row_from(unit, address, &rows);
	for (Dwarf_Line *row;
	     dwarf_lineaddr(row = dwarf_onesrcline(rows, i), &start) == 0 && start == address;
	     i++) {
		bool is_statement = false;
		dwarf_linebeginstatement(row, &is_statement);
		if (is_statement || !only_statements)
			return row;
	}
	return NULL;
}

static const char *full_path(struct cg_elf *elf, Dwarf_Die *unit, const char *file)
{
	struct cgdiff_error err = { 0 };
	const char *folder = cg_entry_text(unit, DW_AT_comp_dir);
	if (file[0] == '/' || folder[0] != '/')
		return file;
	uint64_t id = cg_map_get(&elf->path_ids, (uintptr_t)file);
	if (id == 0 && cg_strings_printf(&elf->paths, &err, "%s/%s", folder, file))
		cg_map_set(&elf->path_ids, (uintptr_t)file, id = elf->paths.count, &err);
	return id > 0 ? elf->paths.at[id - 1] : file;
}

static struct cgdiff_line line_of(struct cg_elf *elf, Dwarf_Die *unit, Dwarf_Line *row)
{
	const char *file = dwarf_linesrc(row, NULL, NULL);
	int number;
	if (!file || dwarf_lineno(row, &number) != 0 || number <= 0)
		return (struct cgdiff_line){ 0 };
	return (struct cgdiff_line){ full_path(elf, unit, file), (unsigned)number };
}

struct cgdiff_line cg_elf_line(struct cg_elf *elf, uint64_t address, bool outermost)
{
	Dwarf_Die unit;
	if (!find_unit(elf, address, &unit))
		return (struct cgdiff_line){ 0 };
	Dwarf_Line *row = outermost ? first_row_at(&unit, address, false) : NULL;
	const struct cgdiff_line line =
		line_of(elf, &unit, row ? row : dwarf_getsrc_die(&unit, address));
	if (!outermost)
		return line;
	/* LLVM gives an entry no row of the function's own if inlined code starts there. */
	const struct cg_inlined_calls inlining = cg_elf_inlined_calls(elf, address);
	const struct cgdiff_line call = inlining.calls[0];
	return call.file && (!line.file || strcmp(line.file, call.file) != 0) ? call : line;
}

struct cgdiff_line cg_elf_starting_line(struct cg_elf *elf, uint64_t address)
{
	Dwarf_Die unit;
	return find_unit(elf, address, &unit)
		       ? line_of(elf, &unit, first_row_at(&unit, address, true))
		       : (struct cgdiff_line){ 0 };
}

uint64_t cg_elf_next_line_address(struct cg_elf *elf, uint64_t address)
{
	Dwarf_Die unit;
	Dwarf_Lines *rows;
	Dwarf_Addr start;
	if (!find_unit(elf, address, &unit))
		return UINT64_MAX;
	const size_t next = cg_first_row_from(&unit, address + 1, &rows);
	return dwarf_lineaddr(dwarf_onesrcline(rows, next), &start) == 0 ? start : UINT64_MAX;
}

/* How many names two paths share at their ends. */
static size_t count_shared_names(const char *a, const char *b)
{
	size_t names = 0, i = strlen(a), j = strlen(b);
	for (; i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--)
		names += a[i - 1] == '/';
	return names + ((i == 0 || a[i - 1] == '/') && (j == 0 || b[j - 1] == '/'));
}

const char *cg_elf_find_source(struct cg_elf *elf, const char *path)
{
	const char *best = NULL;
	size_t most = 0, count;
	Dwarf_Die unit;
	Dwarf_Files *files;
	for (Dwarf_CU *next = NULL;
	     cg_elf_load_lines(elf) &&
	     dwarf_get_units(elf->dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;) {
		for (size_t i = 0; dwarf_getsrcfiles(&unit, &files, &count) == 0 && i < count;
		     i++) {
			const char *name = dwarf_filesrc(files, i, NULL, NULL);
			if (!name || count_shared_names(name, path) == 0)
				continue;
			name = full_path(elf, &unit, name);
			best = count_shared_names(name, path) > most ? name : best;
			most = CG_MAX(most, count_shared_names(name, path));
		}
	}
	return best;
}

struct scope_search {
	uint64_t address;
	Dwarf_Die scope;
};

static int try_function(Dwarf_Die *function, void *context)
{
	struct scope_search *search = context;
	search->scope = *function;
	return dwarf_haspc(function, search->address) > 0 ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static bool enter_scope(struct scope_search *search)
{
	int status = dwarf_child(&search->scope, &search->scope);
	while (status == 0 && dwarf_haspc(&search->scope, search->address) <= 0)
		status = dwarf_siblingof(&search->scope, &search->scope);
	return status == 0;
}

static struct cgdiff_line call_line(struct cg_elf *elf, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	const uint64_t index = cg_entry_number(inlined, DW_AT_call_file, UINT32_MAX),
		       number = cg_entry_number(inlined, DW_AT_call_line, 0);
	Dwarf_Files *files;
	const char *file;
	if (number == 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0 ||
	    !(file = dwarf_filesrc(files, index, NULL, NULL)))
		return (struct cgdiff_line){ 0 };
	return (struct cgdiff_line){ full_path(elf, unit, file), (unsigned)number };
}

/* gcc may split off the body of a function and then inline it again, as if the declaration called
 * it. */
static bool is_rest_of(Dwarf_Die *outer, Dwarf_Die *inlined)
{
	const char *names[] = { dwarf_diename(outer), dwarf_diename(inlined) };
	int declared;
	return names[0] && names[1] && strcmp(names[0], names[1]) == 0 &&
	       dwarf_decl_line(inlined, &declared) == 0 &&
	       cg_entry_number(inlined, DW_AT_call_line, 0) == (uint64_t)declared;
}

struct cg_inlined_calls cg_elf_inlined_calls(struct cg_elf *elf, uint64_t address)
{
	struct cg_inlined_calls inlining = { 0 };
	struct scope_search search = { .address = address };
	Dwarf_Die unit;
	if (!find_unit(elf, address, &unit) || dwarf_getfuncs(&unit, try_function, &search, 0) <= 0)
		return inlining;
	Dwarf_Die innermost = search.scope;
	while (inlining.count < CG_COUNT(inlining.calls) && enter_scope(&search))
		if (dwarf_tag(&search.scope) == DW_TAG_inlined_subroutine &&
		    !is_rest_of(&innermost, &search.scope)) {
			inlining.names[inlining.count] = dwarf_diename(&search.scope);
			inlining.calls[inlining.count++] = call_line(elf, &unit, &search.scope);
			innermost = search.scope;
		}
	int declared;
	inlining.declared = dwarf_decl_line(&innermost, &declared) == 0 ? (uint32_t)declared : 0;
	return inlining;
}
