#include "diff/aliases.h"

#include <xxhash.h>

#include "base/shorten.h"
#include "binary/binaries.h"
#include "binary/layout.h"
#include "symbols/qualified.h"

/* A function of the program that one side called. */
struct called {
	struct cgdiff_call call;
	uint32_t name_id;
	uint64_t bare_name; /* A hash of its name without the parameters. */
};

struct alias_search {
	struct cg_build_aliases *aliases;
	struct cg_aspect_context *context;
	struct cgdiff_error *err;
	CG_ARRAY(struct called) called[2];
	struct cg_map by_name[2]; /* From a name's id to its first index in `called`, plus 1. */
	bool found;
};

static uint64_t hash_of(struct cg_span text)
{
	return XXH3_64bits(text.at, text.length) | 1;
}

static void list_called(struct alias_search *search, int side)
{
	const struct cg_side *own = search->context->sides[side];
	for (size_t i = 0; i < own->first_calls.count && !cg_failed(search->err); i++) {
		struct called called = { .call = cg_side_describe(own, &own->first_calls.at[i]),
					 .name_id = cg_name_id(own->first_calls.at[i].name) };
		const struct cg_span name = cg_span_of(called.call.name);
		if (!*called.call.object || cg_is_standard_library(name) ||
		    (called.call.flags &
		     (CGDIFF_CALL_RUNTIME | CGDIFF_CALL_SIGNAL | CGDIFF_CALL_SYSCALL |
		      CGDIFF_CALL_GENERATED | CGDIFF_CALL_UNNAMED)))
			continue;
		called.bare_name = hash_of(cg_without_parameters(name));
		if (CG_PUSH(search->called[side], called, search->err) &&
		    !cg_map_get(&search->by_name[side], called.name_id))
			cg_map_set(&search->by_name[side], called.name_id,
				   search->called[side].count, search->err);
	}
}

/* The first function of this name that the side called, or NULL. */
static const struct called *called_by(const struct alias_search *search, int side, uint32_t name_id)
{
	const uint64_t index = cg_map_get(&search->by_name[side], name_id);
	return index ? &search->called[side].at[index - 1] : NULL;
}

static bool add_alias(struct alias_search *search, int side, const struct called *called,
		      struct cg_alias alias)
{
	struct cg_aliases *aliases = &search->aliases->of[side];
	const uint64_t key = cg_alias_key(called->call.object, called->call.offset);
	if (cg_map_get(&aliases->indexes, key))
		return false;
	search->found = true;
	return CG_PUSH(aliases->all, alias, search->err) &&
	       cg_map_set(&aliases->indexes, key, aliases->all.count, search->err);
}

/* A called function in its binary. `function` is NULL if that is not at hand. */
struct definition {
	struct cg_elf *elf;
	const struct cg_elf_function *function;
	struct cg_span identity;
};

static struct definition find_definition(const struct alias_search *search, int side,
					 const struct called *called)
{
	struct cgdiff_binaries *binaries = cg_binaries_of(search->context, side);
	struct definition found = { 0 };
	if (!binaries)
		return found;
	found.identity = cg_binaries_identity(binaries, called->call.object);
	found.elf = cg_binaries_elf(binaries, called->call.object);
	found.function = cg_elf_function_at(found.elf, called->call.offset);
	if (found.function && !cg_elf_layout(found.elf, search->err))
		found.function = NULL;
	return found;
}

/* The last `parts` of the path of a function's source, as a hash; 0 if it is unknown. */
static uint64_t source_of(struct cg_elf *elf, const struct cg_elf_function *function, int parts)
{
	const char *file = cg_elf_line(elf, function->lent.address, true).file;
	if (!file)
		return 0;
	size_t start = strlen(file);
	while (start > 0 && (file[start - 1] != '/' || --parts > 0))
		start--;
	return hash_of(cg_span_of(file + start));
}

/* Whether the binary has a function of that name from the source, or else from any other. */
static bool has_namesake(struct definition in, uint64_t source, int parts, bool from_it)
{
	const struct cg_elf_function *other;
	for (size_t at = 0; (other = cg_next_namesake(in.elf, in.function->lent.name, &at));)
		if ((source_of(in.elf, other, parts) == source) == from_it)
			return true;
	return false;
}

/* The builds may be in different folders, so a file goes by its own name. Its folder's is added
 * only to tell a/util.c from b/util.c. Returns 0 unless both builds have the function from that
 * file and one from another, since a function may also have moved. */
static uint64_t distinguishing_source(struct definition own, struct definition other)
{
	for (int parts = 1; parts <= 2; parts++) {
		const uint64_t source = source_of(own.elf, own.function, parts);
		if (source && has_namesake(own, source, parts, false))
			return has_namesake(other, source, parts, true) &&
					       has_namesake(other, source, parts, false)
				       ? source
				       : 0;
	}
	return 0;
}

static bool is_only_one(struct definition definition)
{
	size_t at = 0;
	cg_next_namesake(definition.elf, definition.function->lent.name, &at);
	return !cg_next_namesake(definition.elf, definition.function->lent.name, &at);
}

/* 0 if its file does not tell it from others of its name. */
static uint64_t find_source(const struct alias_search *search, int side,
			    const struct called *called)
{
	const struct called *partner = called_by(search, !side, called->name_id);
	if (!partner)
		return 0;
	const struct definition own = find_definition(search, side, called),
				other = find_definition(search, !side, partner);
	/* Within one file, the view has told namesakes apart by their addresses. */
	if (!own.function || !other.function || is_only_one(own) ||
	    hash_of(own.identity) == hash_of(other.identity))
		return 0;
	return distinguishing_source(own, other);
}

/* Reading again is needless where all calls of a name went to one file. */
static void tell_namesakes_apart(struct alias_search *search)
{
	const uint64_t several = 2; /* No hash_of is even. */
	struct cg_map sources = { 0 };
	for (int round = 0; round < 2; round++)
		for (int side = 0; side < 2; side++)
			for (size_t i = 0; i < search->called[side].count; i++) {
				const struct called *called = &search->called[side].at[i];
				const uint64_t known = cg_map_get(&sources, called->name_id),
					       source = round == 0 || known == several
								? find_source(search, side, called)
								: 0;
				if (source && round == 0)
					cg_map_set(&sources, called->name_id,
						   known && known != source ? several : source,
						   search->err);
				else if (source)
					add_alias(search, side, called,
						  (struct cg_alias){ .source = source });
			}
	free(sources.slots);
}

/* Takes the next parameter from "int, Tag<a, b> const&) const", and hashes it without any const.
 * Returns 0 after the last. */
static uint64_t take_parameter(struct cg_span *rest)
{
	uint64_t hash = 0;
	for (int depth = 0; rest->length > 0;) {
		if (cg_take(rest, " const"))
			continue;
		if (depth == 0 && (cg_take(rest, ", ") || cg_starts_with(*rest, ")")))
			break;
		const char c = rest->at[0];
		depth += (c == '(' || c == '<') - (c == ')' || c == '>');
		hash = cg_mix(hash, (uint8_t)c) | 1;
		*rest = cg_span_from(*rest, 1);
	}
	return hash;
}

static struct cg_span parameters_of(const char *name)
{
	struct cg_span rest = cg_span_of(name);
	rest = cg_span_from(rest, cg_without_parameters(rest).length);
	cg_take(&rest, "(");
	return rest;
}

static bool has_parameters_of(const char *longer, const char *shorter)
{
	struct cg_span all = parameters_of(longer), some = parameters_of(shorter);
	uint64_t wanted = take_parameter(&some);
	for (uint64_t next; wanted && (next = take_parameter(&all));)
		if (next == wanted)
			wanted = take_parameter(&some);
	return wanted == 0;
}

static bool is_one_sided_overload(const struct alias_search *search, int side,
				  const struct called *called)
{
	return !called_by(search, !side, called->name_id) &&
	       parameters_of(called->call.name).length > 0 &&
	       !cg_ends_with(cg_span_of(called->call.name), CG_RESUMED_SUFFIX);
}

/* The other side's one function that this may have turned into, or NULL. */
static const struct called *find_only_fit(const struct alias_search *search, int side,
					  const struct called *own)
{
	const struct called *fit = NULL;
	for (size_t i = 0; i < search->called[!side].count; i++) {
		const struct called *other = &search->called[!side].at[i];
		if (other->bare_name != own->bare_name ||
		    !is_one_sided_overload(search, !side, other) ||
		    !(has_parameters_of(own->call.name, other->call.name) ||
		      has_parameters_of(other->call.name, own->call.name)))
			continue;
		if (fit && fit->name_id != other->name_id)
			return NULL;
		fit = other;
	}
	return fit;
}

static bool lacks(struct definition binary, struct definition wanted)
{
	return !cg_next_namesake(binary.elf, wanted.function->lent.name, &(size_t){ 0 });
}

static void match_signatures(struct alias_search *search, struct cg_limits *limits)
{
	struct cg_strings *names = &search->aliases->names;
	for (size_t i = 0; i < search->called[CGDIFF_A].count; i++) {
		const struct called *a = &search->called[CGDIFF_A].at[i],
				    *b = is_one_sided_overload(search, CGDIFF_A, a)
						 ? find_only_fit(search, CGDIFF_A, a)
						 : NULL;
		if (!b || !find_only_fit(search, CGDIFF_B, b))
			continue;
		const struct definition in_a = find_definition(search, CGDIFF_A, a),
					in_b = find_definition(search, CGDIFF_B, b);
		if (in_a.function && in_b.function && lacks(in_a, in_b) && lacks(in_b, in_a) &&
		    cg_strings_printf(names, search->err, "%s", b->call.name) &&
		    add_alias(search, CGDIFF_A, a,
			      (struct cg_alias){ .name = names->at[names->count - 1] }))
			cg_add_limit(limits, search->err, CG_LIMIT_OTHER_SIGNATURE,
				     .texts = { a->call.name, b->call.name });
	}
}

bool cg_find_aliases(struct cg_build_aliases *aliases, struct cg_pass *pass,
		     struct cg_limits *limits, struct cgdiff_error *err)
{
	struct alias_search search = { .aliases = aliases,
				       .context = &pass->aspects.context,
				       .err = err };
	struct cgdiff_trace *const traces[2] = { pass->sides[CGDIFF_A]->trace,
						 pass->sides[CGDIFF_B]->trace };
	/* Stored rules have seen the functions under their own names. */
	if (pass->setup.view.all || pass->setup.stored || !cg_trace_can_reopen(traces[CGDIFF_A]) ||
	    !cg_trace_can_reopen(traces[CGDIFF_B]) || !cg_are_two_builds(traces, err))
		return false;
	for (int side = 0; side < 2; side++)
		list_called(&search, side);
	tell_namesakes_apart(&search);
	match_signatures(&search, limits);
	for (int side = 0; side < 2; side++) {
		free(search.called[side].at);
		free(search.by_name[side].slots);
	}
	return search.found && !cg_failed(err);
}

void cg_build_aliases_free(struct cg_build_aliases *aliases)
{
	for (int side = 0; side < 2; side++) {
		free(aliases->of[side].indexes.slots);
		free(aliases->of[side].all.at);
	}
	cg_strings_free(&aliases->names);
}
