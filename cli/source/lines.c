#include "source/lines.h"

#ifdef CLI_HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/elf_file.h"

struct line_table {
	Dwfl *session;
	Dwarf *dwarf;
	Dwarf_Die unit; /* The one that served last. */
	bool has_unit;
};

/* Takes `candidate` over. */
static int open_if_same_build(char *candidate, const char *identity, char **found)
{
	char own[CGDIFF_IDENTITY_BYTES];
	const int fd = candidate && elf_identify(candidate, own) && strcmp(own, identity) == 0
			       ? open(candidate, O_RDONLY | O_CLOEXEC)
			       : -1;
	if (fd >= 0)
		*found = candidate;
	else
		free(candidate);
	return fd;
}

/* Given a build id, libdw's standard search would go on to ask debuginfod servers. */
static int find_local_debug_file(Dwfl_Module *module, void **data, const char *name,
				 Dwarf_Addr base, const char *path, const char *link,
				 GElf_Word checksum, char **found)
{
	static const char *const places[][2] = { { "", "" },
						 { "", ".debug/" },
						 { "/usr/lib/debug", "" } };
	char identity[CGDIFF_IDENTITY_BYTES];
	const unsigned char *id;
	if (dwfl_module_build_id(module, &id, &(GElf_Addr){ 0 }) <= 0 && checksum != 0)
		return dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum,
						    found);
	int fd =
		dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
	if (fd >= 0 || !link || !path || !elf_identify(path, identity))
		return fd;
	const char *slash = strrchr(path, '/');
	for (size_t i = 0; fd < 0 && i < COUNT(places); i++)
		fd = open_if_same_build(format_string("%s%.*s%s%s", places[i][0],
						      slash ? (int)(slash + 1 - path) : 0, path,
						      places[i][1], link),
					identity, found);
	return fd;
}

/* libdw passes over a section that it cannot decompress, as if it were not there. */
static const char *find_problem(Elf *elf, bool has_dwarf)
{
	size_t names = 0;
	GElf_Shdr header;
	GElf_Chdr compression;
	bool has_sections = false;
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getchdr(section, &compression) &&
		    compression.ch_type != ELFCOMPRESS_ZLIB && elf_compress(section, 0, 0) < 0)
			return "has debug information that this libdw cannot decompress; build it "
			       "with -gz=zlib, or run objcopy --decompress-debug-sections on it";
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;
		has_sections |= name && strcmp(name, ".debug_info") == 0;
	}
	if (has_dwarf)
		return NULL;
	if (has_sections)
		return "has debug information that libdw cannot read";
	if (dwelf_elf_gnu_debuglink(elf, &(GElf_Word){ 0 }))
		return "has its debug information in a separate file, which is missing or is of "
		       "another build";
	return "has no debug information; build it with -g, and do not strip it";
}

struct line_table *line_table_open(const char *path, const char **problem)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_local_debug_file };
	struct line_table *table = checked(calloc(1, sizeof(*table)));
	*problem = "cannot be read";
	if (!table)
		return NULL;
	table->session = dwfl_begin(&callbacks);
	Dwfl_Module *module =
		table->session ? dwfl_report_elf(table->session, path, path, -1, 0, true) : NULL;
	if (module && dwfl_report_end(table->session, NULL, NULL) == 0) {
		const char *debug_file = NULL;
		table->dwarf = dwfl_module_getdwarf(module, &(Dwarf_Addr){ 0 });
		dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
		const int fd = open(debug_file ? debug_file : path, O_RDONLY | O_CLOEXEC);
		Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
		*problem = find_problem(elf, table->dwarf != NULL);
		elf_end(elf);
		close(fd);
	}
	if (!*problem)
		return table;
	line_table_close(table);
	return NULL;
}

void line_table_close(struct line_table *table)
{
	if (table)
		dwfl_end(table->session);
	free(table);
}

/* Asks each unit, since clang writes no index of addresses. */
static bool select_unit(struct line_table *table, uint64_t address)
{
	if (table->has_unit && dwarf_haspc(&table->unit, address) > 0)
		return true;
	Dwarf_CU *unit = NULL;
	table->has_unit = false;
	while (!table->has_unit &&
	       dwarf_get_units(table->dwarf, unit, &unit, NULL, NULL, &table->unit, NULL) == 0)
		table->has_unit = dwarf_haspc(&table->unit, address) > 0;
	return table->has_unit;
}

bool line_table_covers(struct line_table *table, uint64_t address)
{
	return table && select_unit(table, address);
}

/* Relative to the working folder, if it lies below that. */
static char *full_path(struct line_table *table, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(&table->unit, DW_AT_comp_dir, &attribute));
	char *path = file[0] != '/' && folder && folder[0] == '/'
			     ? format_string("%s/%s", folder, file)
			     : format_string("%s", file);
	char here[PATH_MAX];
	const size_t length = getcwd(here, sizeof(here)) ? strlen(here) : 0;
	if (path && length > 1 && strncmp(path, here, length) == 0 && path[length] == '/')
		memmove(path, path + length + 1, strlen(path + length));
	return path;
}

static bool describe(struct line_table *table, Dwarf_Line *row, struct source_line *out)
{
	int number;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	char *path = file && dwarf_lineno(row, &number) == 0 && number > 0 ? full_path(table, file)
									   : NULL;
	if (path)
		*out = (struct source_line){ path, (unsigned)number };
	return path != NULL;
}

bool line_of_instruction(struct line_table *table, uint64_t address, struct source_line *out)
{
	return table && select_unit(table, address) &&
	       describe(table, dwarf_getsrc_die(&table->unit, address), out);
}

bool line_of_function(struct line_table *table, uint64_t address, struct source_line *out)
{
	Dwarf_Lines *rows;
	size_t count;
	if (!table || !select_unit(table, address) ||
	    dwarf_getsrclines(&table->unit, &rows, &count) != 0)
		return false;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr start;
		bool ends_sequence;
		if (dwarf_lineaddr(row, &start) == 0 && start == address &&
		    dwarf_lineendsequence(row, &ends_sequence) == 0 && !ends_sequence)
			return describe(table, row, out);
	}
	return line_of_instruction(table, address, out);
}

#else

struct line_table *line_table_open(const char *path, const char **problem)
{
	(void)path;
	*problem = "cannot be read: " WITHOUT_LIBDW;
	return NULL;
}

bool line_table_covers(struct line_table *table, uint64_t address)
{
	(void)table;
	(void)address;
	return false;
}

void line_table_close(struct line_table *table)
{
	(void)table;
}

bool line_of_instruction(struct line_table *table, uint64_t address, struct source_line *out)
{
	(void)table;
	(void)address;
	(void)out;
	return false;
}

bool line_of_function(struct line_table *table, uint64_t address, struct source_line *out)
{
	return line_of_instruction(table, address, out);
}

#endif
