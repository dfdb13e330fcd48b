#include "source/binaries.h"

#include <stdlib.h>
#include <string.h>

enum {
	/* A few calls, as after swapcontext, arrive in the middle of a function. */
	FITS_PER_MISFIT = 20
};

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

bool is_later(const struct stat *file, const struct stat *other)
{
	return file->st_mtim.tv_sec != other->st_mtim.tv_sec
		       ? file->st_mtim.tv_sec > other->st_mtim.tv_sec
		       : file->st_mtim.tv_nsec > other->st_mtim.tv_nsec;
}

/* The first value of a fact that ends in a path to the object, or NULL. */
static const char *fact_on(const struct cgdiff_trace *trace, const char *key, const char *object)
{
	const char *value;
	for (size_t position = 0; (value = cgdiff_trace_fact(trace, key, &position));)
		if (strcmp(base_name(value), object) == 0)
			return value;
	return NULL;
}

static bool is_mangled(const char *name)
{
	return strncmp(name, "_Z", 2) == 0 || strncmp(name, "_R", 2) == 0;
}

/* The log has C++ and Rust names demangled, so of those only the address can be checked. */
static bool starts_function(const struct elf_file *elf, const struct cgdiff_call *symbol)
{
	const size_t length = strcspn(symbol->name, ".@");
	for (const struct elf_function *function = elf_function_before(elf, symbol->offset);
	     function && function < elf->functions + elf->function_count &&
	     function->address == symbol->offset;
	     function++)
		if (is_mangled(function->name) || (strcspn(function->name, ".@") == length &&
						   !memcmp(function->name, symbol->name, length)))
			return true;
	return false;
}

static bool has_traced_functions(const struct cgdiff_trace *trace, const char *object,
				 const struct elf_file *elf)
{
	struct cgdiff_call symbol;
	size_t fits = 0, misfits = 0, unnamed_fits = 0, unnamed_misfits = 0;
	for (size_t i = 0; cgdiff_trace_symbol(trace, i, &symbol); i++) {
		if (strcmp(symbol.object, object) != 0 || strcmp(symbol.name, "(below main)") == 0)
			continue;
		const struct elf_function *nearest = elf_function_before(elf, symbol.offset);
		if (strncmp(symbol.name, "0x", 2) != 0)
			++*(starts_function(elf, &symbol) ? &fits : &misfits);
		else
			++*(nearest && nearest->address == symbol.offset ? &unnamed_fits
									 : &unnamed_misfits);
	}
	/* A stripped program was traced, and this may be its unstripped twin. */
	if (fits + misfits == 0)
		return unnamed_fits > 0 && unnamed_misfits == 0;
	return misfits * FITS_PER_MISFIT <= fits;
}

/* A rebuild can move every line and no function. */
static bool is_newer_than_trace(struct cgdiff_trace *trace, const char *path)
{
	struct stat binary, log;
	return stat(cgdiff_trace_info(trace)->path, &log) == 0 && S_ISREG(log.st_mode) &&
	       stat(path, &binary) == 0 && is_later(&binary, &log);
}

static bool adopt_if_matching(const struct binaries *binaries, struct binary *binary,
			      const char *path)
{
	const char *recorded = fact_on(binaries->trace, "identity", binary->object);
	char *identity = binary->identity;
	if (!path || !elf_identify(path, identity) || !elf_load(&binary->elf, path))
		return false;
	const bool matches =
		recorded ? strcspn(recorded, " ") == strlen(identity) &&
				   strncmp(recorded, identity, strlen(identity)) == 0
			 : has_traced_functions(binaries->trace, binary->object, &binary->elf) &&
				   (path == binaries->given ||
				    !is_newer_than_trace(binaries->trace, path));
	binary->stale = !matches && path != binaries->given;
	if (matches)
		binary->path = path;
	else
		elf_free(&binary->elf);
	return matches;
}

struct binary *find_binary(struct binaries *binaries, const char *object)
{
	struct binary *binary = binaries->known;
	while (binary && strcmp(binary->object, object) != 0)
		binary = binary->next;
	if (binary)
		return binary->path ? binary : NULL;
	binary = checked(calloc(1, sizeof(*binary)));
	if (!binary || !(binary->object = format_string("%s", object))) {
		free(binary);
		return NULL;
	}
	binary->next = binaries->known;
	binaries->known = binary;
	return adopt_if_matching(binaries, binary, binaries->given) ||
			       adopt_if_matching(binaries, binary,
						 fact_on(binaries->trace, "object", object))
		       ? binary
		       : NULL;
}

struct line_table *lines_of(struct binary *binary)
{
	if (!binary)
		return NULL;
	if (!binary->lines_opened)
		binary->lines = line_table_open(binary->path);
	binary->lines_opened = true;
	return binary->lines;
}

const char *object_of_given(struct binaries *binaries)
{
	struct string_list tried = { 0 };
	struct cgdiff_call symbol;
	const char *found = NULL;
	for (size_t i = 0; !found && cgdiff_trace_symbol(binaries->trace, i, &symbol); i++) {
		/* A system call's symbol has a path for its object. */
		if (strchr(symbol.object, '/') || string_list_has(&tried, symbol.object))
			continue;
		struct binary probe = { .object = format_string("%s", symbol.object) };
		if (!string_list_add(&tried, probe.object))
			break;
		if (adopt_if_matching(binaries, &probe, binaries->given))
			found = symbol.object;
		elf_free(&probe.elf);
	}
	string_list_free(&tried);
	return found;
}

void binaries_free(struct binaries *binaries)
{
	while (binaries->known) {
		struct binary *binary = binaries->known;
		binaries->known = binary->next;
		line_table_close(binary->lines);
		elf_free(&binary->elf);
		free(binary->object);
		free(binary);
	}
}
