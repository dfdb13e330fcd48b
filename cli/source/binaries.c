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
static bool has_name(const struct elf_file *elf, const struct elf_function *first, const char *name)
{
	const size_t length = strcspn(name, ".@");
	for (const struct elf_function *function = first;
	     function < elf->functions + elf->function_count && function->address == first->address;
	     function++)
		if (is_mangled(function->name) || (strcspn(function->name, ".@") == length &&
						   !memcmp(function->name, name, length)))
			return true;
	return false;
}

/* The function that holds the symbol's address, unless it has another name. */
static const struct elf_function *function_of(const struct elf_file *elf,
					      const struct cgdiff_call *symbol)
{
	const struct elf_function *function = elf_function_before(elf, symbol->offset);
	return function && symbol->offset - function->address < MAX(function->size, 1) &&
			       (strncmp(symbol->name, "0x", 2) == 0 ||
				has_name(elf, function, symbol->name))
		       ? function
		       : NULL;
}

static bool enters(const struct elf_function *function, uint64_t address)
{
	return function && (address == function->address || address == function->local_entry);
}

/*
 * On arm64 a jump is logged as a call, so an address inside a function that was entered is no
 * misfit: > main(...) [orders / 0xbe0] > main(...) [orders / 0xcf8]
 */
static bool has_traced_functions(const struct cgdiff_trace *trace, const char *object,
				 const struct elf_file *elf)
{
	struct cgdiff_call symbol;
	size_t fits[2] = { 0 }, misfits[2] = { 0 }; /* Of named symbols, and of unnamed ones. */
	bool *entered = checked(calloc(elf->function_count + 1, sizeof(*entered)));
	for (int pass = 0; entered && pass < 2; pass++)
		for (size_t i = 0; cgdiff_trace_symbol(trace, i, &symbol); i++) {
			if (strcmp(symbol.object, object) != 0 ||
			    strcmp(symbol.name, "(below main)") == 0)
				continue;
			const struct elf_function *function = function_of(elf, &symbol);
			const bool unnamed = strncmp(symbol.name, "0x", 2) == 0;
			if (pass == 0 && enters(function, symbol.offset)) {
				entered[function - elf->functions] = true;
				fits[unnamed]++;
			} else if (pass == 1 && !(function && entered[function - elf->functions])) {
				misfits[unnamed]++;
			}
		}
	free(entered);
	/* A stripped program was traced, and this may be its unstripped twin. */
	if (fits[0] + misfits[0] == 0)
		return fits[1] > 0 && misfits[1] == 0;
	return misfits[0] * FITS_PER_MISFIT <= fits[0];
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
	if (!binary->lines && !binary->problem)
		binary->lines = line_table_open(binary->path, &binary->problem);
	return binary->lines;
}

char *explain_missing_lines(struct binaries *binaries, const char *object)
{
	struct binary *binary = find_binary(binaries, object);
	if (lines_of(binary))
		return format_string(
			"the runs part in a piece of %s that has no debug information; compile all "
			"of its files and static libraries with -g",
			object);
	if (binary)
		return format_string("%s %s", object, binary->problem);
	for (binary = binaries->known; binary; binary = binary->next)
		if (binary->stale && strcmp(binary->object, object) == 0)
			return format_string("%s has changed since it was run", object);
	return format_string("the file of %s was not found; give it with --binary-a or --binary-b",
			     object);
}

const char *object_of_given(struct binaries *binaries)
{
	struct string_list tried = { 0 };
	struct cgdiff_call symbol;
	const char *found = NULL;
	for (size_t i = 0; !found && cgdiff_trace_symbol(binaries->trace, i, &symbol); i++) {
		if (is_syscall(&symbol) || string_list_has(&tried, symbol.object))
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
