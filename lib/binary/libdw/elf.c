#include "binary/elf.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binary/layout.h"
#include "binary/libdw/entries.h"

size_t cg_read_build_id(int fd, uint8_t id[CG_LONGEST_BUILD_ID])
{
	const void *bytes;
	elf_version(EV_CURRENT);
	Elf *file = elf_begin(fd, ELF_C_READ, NULL);
	const ssize_t length = file ? dwelf_elf_gnu_build_id(file, &bytes) : 0;
	const bool fits = length > 0 && length <= CG_LONGEST_BUILD_ID;
	if (fits)
		memcpy(id, bytes, (size_t)length);
	elf_end(file);
	return fits ? (size_t)length : 0;
}

static const Elf_Data *find_comment(Elf *file)
{
	size_t names;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL;
	     elf_getshdrstrndx(file, &names) == 0 && (section = elf_nextscn(file, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(file, names, header.sh_name)
					   : NULL;
		if (name && strcmp(name, ".comment") == 0)
			return elf_getdata(section, NULL);
	}
	return NULL;
}

bool cg_list_compilers(const char *path, struct cg_strings *compilers, struct cgdiff_error *err)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	elf_version(EV_CURRENT);
	Elf *file = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	const Elf_Data *data = file ? find_comment(file) : NULL;
	for (size_t at = 0, length; data && data->d_buf && at < data->d_size; at += length + 1) {
		const char *name = (const char *)data->d_buf + at;
		length = strnlen(name, data->d_size - at);
		if (length > 0 && at + length < data->d_size &&
		    !cg_starts_with(cg_span_of(name), "Linker:") &&
		    !cg_strings_have(compilers, name))
			cg_strings_printf(compilers, err, "%s", name);
	}
	elf_end(file);
	if (fd >= 0)
		close(fd);
	return !cg_failed(err);
}

/* Given a build id, libdw's standard search would go on to ask debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	static const char *const places[][2] = { { "", "" },
						 { "", ".debug/" },
						 { "/usr/lib/debug", "" } };
	char identity[CGDIFF_IDENTITY_BYTES], other[CGDIFF_IDENTITY_BYTES], candidate[PATH_MAX];
	const struct cg_elf *elf = *data;
	if (!elf)
		return -1;
	if (!elf->build_id.at && checksum != 0)
		return dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum,
						    found);
	const int fd =
		dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
	if (fd >= 0 || !link || !path || !cgdiff_identify_build(path, identity))
		return fd;
	const char *slash = strrchr(path, '/');
	for (size_t i = 0; i < CG_COUNT(places); i++) {
		snprintf(candidate, sizeof(candidate), "%s%.*s%s%s", places[i][0],
			 slash ? (int)(slash + 1 - path) : 0, path, places[i][1], link);
		if (cgdiff_identify_build(candidate, other) && strcmp(identity, other) == 0 &&
		    (*found = strdup(candidate)))
			return open(candidate, O_RDONLY | O_CLOEXEC);
	}
	return -1;
}

static int by_address(const void *left, const void *right)
{
	const struct cgdiff_function *a = left, *b = right;
	return a->address == b->address ? strcmp(a->name, b->name)
					: cg_order(a->address, b->address);
}

static bool load_functions(struct cg_elf *elf, struct cgdiff_error *err)
{
	const bool is_ppc64 = elf->machine == EM_PPC64;
	const int count = dwfl_module_getsymtab(elf->module);
	for (int i = 0; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name = dwfl_module_getsym_info(elf->module, i, &symbol, &address, NULL,
							   NULL, NULL);
		elf->calls_assert |= name && cg_starts_with(cg_span_of(name), "__assert_fail");
		if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
			continue;
		const struct cg_elf_function function = {
			{ name, address, symbol.st_size },
			address +
				(is_ppc64 ? (unsigned)PPC64_LOCAL_ENTRY_OFFSET(symbol.st_other) : 0)
		};
		if (!CG_PUSH(elf->functions, function, err))
			return false;
	}
	cg_sort(elf->functions.at, elf->functions.count, sizeof(*elf->functions.at), by_address);
	return true;
}

bool cg_elf_open(struct cg_elf *elf, const char *path, bool with_debug_file,
		 struct cgdiff_error *err)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	struct stat status;
	const unsigned char *id;
	void **data;
	*elf = (struct cg_elf){ .problem = "cannot be read" };
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    !(elf->session = dwfl_begin(&callbacks)) ||
	    !(elf->module = dwfl_report_elf(elf->session, path, path, -1, 0, true)) ||
	    dwfl_report_end(elf->session, NULL, NULL) != 0)
		return false;
	const Elf64_Ehdr *header =
		elf64_getehdr(dwfl_module_getelf(elf->module, &(GElf_Addr){ 0 }));
	elf->machine = header ? header->e_machine : EM_NONE;
	dwfl_module_info(elf->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = with_debug_file ? elf : NULL;
	for (int left = dwfl_module_build_id(elf->module, &id, &(GElf_Addr){ 0 }); left > 0; left--)
		if (!cg_text_printf(&elf->build_id, err, "%02x", *id++))
			return false;
	if (load_functions(elf, err))
		elf->problem = NULL;
	return !elf->problem;
}

void cg_elf_close(struct cg_elf *elf)
{
	dwfl_end(elf->session);
	free(elf->build_id.at);
	free(elf->functions.at);
	cg_strings_free(&elf->paths);
	cg_source_files_free(&elf->sources);
	cg_layout_free(elf->layout);
	cg_units_free(elf->units);
	free(elf->path_ids.slots);
	*elf = (struct cg_elf){ 0 };
}
