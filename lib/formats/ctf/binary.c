#include "formats/ctf/binary.h"

#ifdef CG_HAVE_LIBDW

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/map.h"
#include "base/text.h"

struct cg_binary {
	Dwfl *session;
	Dwfl_Module *module;
	struct cg_map starts; /* From an address to its symbol's index plus 1. */
};

/* libdw's own search may ask a server. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)path, (void)link, (void)checksum, (void)found;
	return -1;
}

static const char *function_at(const struct cg_binary *binary, int index, GElf_Addr *address)
{
	GElf_Sym symbol;
	const char *name =
		dwfl_module_getsym_info(binary->module, index, &symbol, address, NULL, NULL, NULL);
	return name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC ? name : NULL;
}

const char *cg_binary_function(const struct cg_binary *binary, uint64_t address)
{
	const uint64_t id = cg_map_get(&binary->starts, address);
	GElf_Addr unused;
	return id ? function_at(binary, (int)(id - 1), &unused) : NULL;
}

/* Of several names for one address, the same one must win in every build. */
static bool index_functions(struct cg_binary *binary, struct cgdiff_error *err)
{
	const int count = dwfl_module_getsymtab(binary->module);
	for (int index = 0; index < count; index++) {
		GElf_Addr address;
		const char *name = function_at(binary, index, &address);
		const char *rival = name ? cg_binary_function(binary, address) : NULL;
		if (name && (!rival || strcmp(name, rival) < 0) &&
		    !cg_map_set(&binary->starts, address, (uint64_t)index + 1, err))
			return false;
	}
	return true;
}

struct cg_binary *cg_binary_open(const char *path, const char **problem, struct cgdiff_error *err)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_debug_file };
	struct stat status;
	*problem = "it cannot be read";
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	struct cg_binary *binary = cg_allocate(sizeof(*binary), err);
	if (binary)
		binary->session = dwfl_begin(&callbacks);
	if (binary && binary->session)
		binary->module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
	if (binary && binary->module && dwfl_report_end(binary->session, NULL, NULL) == 0 &&
	    index_functions(binary, err))
		return binary;
	cg_binary_close(binary);
	return NULL;
}

void cg_binary_close(struct cg_binary *binary)
{
	if (!binary)
		return;
	dwfl_end(binary->session);
	free(binary->starts.slots);
	free(binary);
}

bool cg_binary_is_build(const struct cg_binary *binary, const char *build_id)
{
	const unsigned char *bytes;
	GElf_Addr unused;
	const int length = dwfl_module_build_id(binary->module, &bytes, &unused);
	if (length <= 0 || strlen(build_id) != 2 * (size_t)length)
		return false;
	for (int i = 0; i < length; i++, build_id += 2)
		if (cg_hex_value(build_id[0]) * 16 + cg_hex_value(build_id[1]) != bytes[i])
			return false;
	return true;
}

#else

struct cg_binary *cg_binary_open(const char *path, const char **problem, struct cgdiff_error *err)
{
	(void)path;
	(void)err;
	*problem = "this build lacks libdw";
	return NULL;
}

void cg_binary_close(struct cg_binary *binary)
{
	(void)binary;
}

bool cg_binary_is_build(const struct cg_binary *binary, const char *build_id)
{
	(void)binary;
	(void)build_id;
	return false;
}

const char *cg_binary_function(const struct cg_binary *binary, uint64_t address)
{
	(void)binary;
	(void)address;
	return NULL;
}

#endif
