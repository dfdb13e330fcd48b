/* Finds the files of a trace's objects, and refuses those that no longer match it. */
#include "binary/binaries.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "trace/facts.h"

enum {
	/* A few calls, as after swapcontext, arrive in the middle of a function. */
	MATCHES_PER_MISMATCH = 20
};

struct traced_binary {
	struct cgdiff_binary lent;
	struct cg_elf *elf; /* Its own, or the given one. */
	struct cg_elf own;
	struct traced_binary *next;
	char object[];
};

struct cgdiff_binaries {
	struct cgdiff_trace *trace;
	const char *given_path;
	struct cg_elf given;
	struct traced_binary *known;
	struct traced_binary *out_of_memory; /* Stands in for one that cannot be allocated. */
};

static bool is_file_of(const char *path, const char *object)
{
	return strcmp(cg_base_name(path), object) == 0;
}

/* The first value of a fact that ends in a path to the object, or NULL. */
static const char *fact_on(const struct cgdiff_trace *trace, const char *key, const char *object)
{
	const char *value;
	size_t position = 0;
	while ((value = cgdiff_trace_fact(trace, key, &position)) && !is_file_of(value, object))
		continue;
	return value;
}

/* The function that holds the symbol's address, unless it has another name. The log has C++ and
 * Rust names demangled, so of those only the address can be checked. */
static const struct cg_elf_function *function_of(const struct cg_elf *elf,
						 const struct cgdiff_call *symbol)
{
	const struct cg_elf_function *first = cg_elf_function_holding(elf, symbol->offset);
	const size_t length = strcspn(symbol->name, ".@");
	if (!first)
		return NULL;
	for (const struct cg_elf_function *alias = first;
	     alias < elf->functions.at + elf->functions.count &&
	     alias->lent.address == first->lent.address;
	     alias++) {
		const char *name = alias->lent.name;
		if ((symbol->flags & CGDIFF_CALL_UNNAMED) || strncmp(name, "_Z", 2) == 0 ||
		    strncmp(name, "_R", 2) == 0 ||
		    (strcspn(name, ".@") == length && memcmp(name, symbol->name, length) == 0))
			return first;
	}
	return NULL;
}

/*
 * On arm64 a jump is logged as a call, so an address inside a function that was entered is no
 * mismatch: > main(...) [orders / 0xbe0] > main(...) [orders / 0xcf8]
 */
static bool has_traced_functions(const struct cgdiff_trace *trace, const char *object,
				 const struct cg_elf *elf)
{
	struct cgdiff_call symbol;
	size_t matches[2] = { 0 },
	       mismatches[2] = { 0 }; /* Of named symbols, and of unnamed ones. */
	bool *entered = calloc(elf->functions.count + 1, sizeof(*entered));
	for (int pass = 0; entered && pass < 2; pass++)
		for (size_t i = 0; cgdiff_trace_symbol(trace, i, &symbol); i++) {
			if (strcmp(symbol.object, object) != 0 ||
			    strcmp(symbol.name, "(below main)") == 0)
				continue;
			const struct cg_elf_function *function = function_of(elf, &symbol);
			const bool unnamed = symbol.flags & CGDIFF_CALL_UNNAMED;
			if (pass == 1) {
				mismatches[unnamed] +=
					!function || !entered[function - elf->functions.at];
			} else if (function && (symbol.offset == function->lent.address ||
						symbol.offset == function->local_entry)) {
				entered[function - elf->functions.at] = true;
				matches[unnamed]++;
			}
		}
	free(entered);
	/* A stripped program was traced, and this may be the same build before it was stripped. */
	if (matches[0] + mismatches[0] == 0)
		return matches[1] > 0 && mismatches[1] == 0;
	return mismatches[0] * MATCHES_PER_MISMATCH <= matches[0];
}

/* A rebuild can move every line and no function. */
static bool is_newer_than_trace(struct cgdiff_trace *trace, const char *path)
{
	struct stat binary, log;
	return stat(cgdiff_trace_info(trace)->path, &log) == 0 && S_ISREG(log.st_mode) &&
	       stat(path, &binary) == 0 &&
	       (binary.st_mtime != log.st_mtime ? binary.st_mtime > log.st_mtime
						: binary.st_mtim.tv_nsec > log.st_mtim.tv_nsec);
}

/* Without an identity in the trace, and without libdw, only the file's name and age are left. */
static bool adopt_if_matching(const struct cgdiff_binaries *binaries, struct traced_binary *binary,
			      const char *path, struct cg_elf *elf)
{
	const char *recorded = fact_on(binaries->trace, CG_FACT_IDENTITY, binary->object);
	const bool given = elf == &binaries->given;
	if (!path || !cgdiff_identify_build(path, binary->lent.identity))
		return false;
	if (!elf->session)
		cg_elf_open(elf, path, true, &(struct cgdiff_error){ 0 });
	const bool matches =
		recorded
			? cg_equals((struct cg_span){ recorded, strcspn(recorded, " ") },
				    binary->lent.identity)
			: (elf->session ? has_traced_functions(binaries->trace, binary->object, elf)
					: is_file_of(path, binary->object)) &&
				  (given || !is_newer_than_trace(binaries->trace, path));
	binary->lent.changed = !matches && !given;
	if (matches) {
		binary->lent.path = path;
		binary->elf = elf;
	}
	return matches;
}

static struct traced_binary *find(struct cgdiff_binaries *binaries, const char *object)
{
	struct traced_binary *binary = binaries->known;
	while (binary && strcmp(binary->object, object) != 0)
		binary = binary->next;
	if (binary)
		return binary;
	binary = calloc(1, sizeof(*binary) + strlen(object) + 1);
	if (!binary)
		return binaries->out_of_memory;
	binary->lent.object = memcpy(binary->object, object, strlen(object));
	binary->elf = &binary->own;
	binary->next = binaries->known;
	binaries->known = binary;
	if (!adopt_if_matching(binaries, binary, binaries->given_path, &binaries->given) &&
	    !adopt_if_matching(binaries, binary, fact_on(binaries->trace, CG_FACT_OBJECT, object),
			       &binary->own)) {
		cg_elf_close(&binary->own);
		binary->own.problem =
			binary->lent.changed ? "has changed since it was run" : "was not found";
	}
	return binary;
}

enum cgdiff_status cgdiff_binaries_new(struct cgdiff_binaries **out, struct cgdiff_trace *trace,
				       const char *given, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_binaries *binaries = *out = cg_allocate(sizeof(*binaries), &fault);
	if (binaries) {
		binaries->trace = trace;
		binaries->out_of_memory = find(binaries, "");
		binaries->given_path = given;
	}
	if (binaries && !binaries->out_of_memory && !cg_fail_memory(&fault)) {
		free(binaries);
		*out = NULL;
	}
	return cg_report(&fault, err);
}

void cgdiff_binaries_free(struct cgdiff_binaries *binaries)
{
	if (!binaries)
		return;
	for (struct traced_binary *binary = binaries->known, *next; binary; binary = next) {
		next = binary->next;
		cg_elf_close(&binary->own);
		free(binary);
	}
	cg_elf_close(&binaries->given);
	free(binaries);
}

const struct cgdiff_binary *cgdiff_binaries_find(struct cgdiff_binaries *binaries,
						 const char *object)
{
	return &find(binaries, object)->lent;
}

const struct cgdiff_binary *cgdiff_binaries_given(struct cgdiff_binaries *binaries)
{
	struct cgdiff_call symbol;
	for (size_t i = 0; binaries->given_path && cgdiff_trace_symbol(binaries->trace, i, &symbol);
	     i++)
		if (!(symbol.flags & CGDIFF_CALL_SYSCALL) &&
		    find(binaries, symbol.object)->elf == &binaries->given)
			return cgdiff_binaries_find(binaries, symbol.object);
	return NULL;
}

const char *cgdiff_binaries_problem(struct cgdiff_binaries *binaries, const char *object)
{
	struct cg_elf *elf = find(binaries, object)->elf;
	return cg_elf_load_lines(elf) ? NULL : elf->problem;
}

const struct cgdiff_function *cgdiff_binaries_function(struct cgdiff_binaries *binaries,
						       const char *object, uint64_t address)
{
	const struct cg_elf_function *function =
		cg_elf_function_before(find(binaries, object)->elf, address);
	return function ? &function->lent : NULL;
}

size_t cgdiff_binaries_count_named(struct cgdiff_binaries *binaries, const char *object,
				   const char *name)
{
	const struct cg_elf *elf = find(binaries, object)->elf;
	size_t count = 0;
	for (size_t i = 0; i < elf->functions.count; i++) {
		const char *other = elf->functions.at[i].lent.name;
		count += cg_equals((struct cg_span){ other, strcspn(other, ".") }, name);
	}
	return count;
}

struct cgdiff_line cgdiff_binaries_line(struct cgdiff_binaries *binaries, const char *object,
					uint64_t address)
{
	return cg_elf_line(find(binaries, object)->elf, address, false);
}

struct cgdiff_line cgdiff_binaries_entry_line(struct cgdiff_binaries *binaries, const char *object,
					      uint64_t address)
{
	return cg_elf_line(find(binaries, object)->elf, address, true);
}

const char *cgdiff_binaries_text(struct cgdiff_binaries *binaries, const char *object,
				 struct cgdiff_line line)
{
	struct traced_binary *binary = find(binaries, object);
	return cg_source_text(&binary->elf->sources, binary->lent.path, line);
}

struct cg_elf *cg_binaries_elf(struct cgdiff_binaries *binaries, const char *object)
{
	return find(binaries, object)->elf;
}

struct cg_span cg_binaries_identity(struct cgdiff_binaries *binaries, const char *object)
{
	const char *recorded = fact_on(binaries->trace, CG_FACT_IDENTITY, object);
	if (recorded)
		return (struct cg_span){ recorded, strcspn(recorded, " ") };
	const struct cgdiff_binary *binary = cgdiff_binaries_find(binaries, object);
	return cg_span_of(binary->path ? binary->identity : "");
}
