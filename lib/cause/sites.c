#include "cause/sites.h"

#include <xxhash.h>

#include "binary/code.h"
#include "binary/layout.h"
#include "symbols/normalise.h"
#include "symbols/qualified.h"

static bool has_object(const struct cg_facts *facts, const char *name)
{
	size_t at = 0;
	for (const char *path; (path = cg_facts_next(facts, CG_FACT_OBJECT, &at));)
		if (strcmp(cg_base_name(path), name) == 0)
			return true;
	return false;
}

/* The next object that the other side lacks. */
static const char *next_lone_object(const struct cg_sites *sites, int side, size_t *at)
{
	const char *path;
	while ((path = cg_facts_next(sites->of[side].facts, CG_FACT_OBJECT, at)) &&
	       has_object(sites->of[!side].facts, cg_base_name(path)))
		continue;
	return path ? cg_base_name(path) : NULL;
}

/* Where the calls do not tell, as in stripped programs, objects whose names differ go together in
 * order. */
static const char *find_counterpart(const struct cg_sites *sites, int side, const char *name)
{
	size_t own_at = 0, other_at = 0;
	if (has_object(sites->of[!side].facts, name))
		return name;
	const char *shown = sites->find_counterpart
				    ? sites->find_counterpart(sites->context, side, name)
				    : NULL;
	if (shown)
		return shown;
	for (const char *own, *other; (own = next_lone_object(sites, side, &own_at)) &&
				      (other = next_lone_object(sites, !side, &other_at));)
		if (strcmp(own, name) == 0)
			return other;
	return NULL;
}

static bool is_runtime(const char *object, struct cgdiff_error *err)
{
	struct cg_normal_form form = { 0 };
	struct cg_text name = { 0 };
	cg_normal_form(&(struct cg_symbol){ .name = "f", .object = object }, CG_LATEST_VIEW, &form,
		       &name, err);
	free(name.at);
	return !*object || form.in_runtime || cg_starts_with(cg_span_of(object), "vgpreload_");
}

static struct cg_site_object describe_object(struct cg_sites *sites, int side, const char *name)
{
	struct cgdiff_binaries *own = sites->of[side].binaries, *other = sites->of[!side].binaries;
	const bool in_runtime = is_runtime(name, sites->err);
	const char *counterpart = find_counterpart(sites, side, name);
	const struct cg_span a = cg_binaries_identity(own, name),
			     b = counterpart ? cg_binaries_identity(other, counterpart)
					     : cg_span_of("-");
	struct cg_site_object object = {
		.name = name,
		.is_runtime = in_runtime,
		.is_same = a.length == b.length && memcmp(a.at, b.at, a.length) == 0,
	};
	if (object.is_runtime)
		return object;
	object.builds[0] = cg_binaries_build(own, name);
	if (counterpart)
		object.builds[1] = cg_binaries_build(other, counterpart);
	sites->are_two_builds |= counterpart && !object.is_same;
	return object;
}

static const char *keep_name(struct cg_sites *sites, struct cg_span name)
{
	uint32_t id;
	return cg_intern(&sites->names, name.at, name.length, &id, sites->err)
		       ? cg_interned(&sites->names, id)->bytes
		       : NULL;
}

bool cg_name_site(struct cg_sites *sites, int side, const char *object, const char *function,
		  struct cg_site *site)
{
	struct cg_side_sites *own = &sites->of[side];
	struct cg_normal_form form;
	struct cg_text name = { 0 };
	if (cg_normal_form(&(struct cg_symbol){ .name = function, .object = object },
			   CG_LATEST_VIEW, &form, &name, sites->err))
		site->function =
			keep_name(sites, name.count > 0 ? (struct cg_span){ name.at, name.count }
							: cg_span_of(object));
	free(name.at);
	object = keep_name(sites, cg_span_of(object));
	if (cg_failed(sites->err))
		return false;
	for (site->object = 0; site->object < own->objects.count; site->object++)
		if (own->objects.at[site->object].name == object)
			return true;
	return CG_PUSH(own->objects, describe_object(sites, side, object), sites->err);
}

struct cg_line_edit cg_edit_at(struct cg_sites *sites, int side, const struct cg_site *site,
			       struct cgdiff_line line)
{
	const struct cg_site_object *object = &sites->of[side].objects.at[site->object];
	return object->builds[1].elf && !object->is_same
		       ? cg_find_edit(&sites->edits, object->builds, line, sites->err)
		       : (struct cg_line_edit){ 0 };
}

static uint64_t hash_of(const char *text)
{
	return XXH3_64bits(text, strlen(text));
}

/* Between two builds, an instruction goes by its line's text, and the edited lines of one hunk
 * count as one. Without source it goes by its function. */
static uint64_t place_of(struct cg_sites *sites, int side, struct cg_site *site)
{
	const struct cg_site_object *object = &sites->of[side].objects.at[site->object];
	if (object->is_same)
		return cg_mix(hash_of(site->function), site->address);
	const struct cg_line_edit edit = cg_edit_at(sites, side, site, site->line);
	site->is_edited = edit.state == CG_LINE_EDITED;
	if (edit.state == CG_LINE_UNKNOWN || !site->line.file)
		return hash_of(site->function);
	return site->is_edited ? cg_mix(hash_of(cg_base_name(site->line.file)), edit.hunk)
			       : hash_of(cg_source_text(&object->builds[0].elf->sources,
							object->builds[0].path, site->line));
}

/* A compiler is free to take an operand from memory, and to turn a test round. */
static uint64_t shape_of(const struct cg_site *site)
{
	if (site->kind != CG_SITE_COMPUTES)
		return site->kind;
	return (uint64_t)site->operation << 8 | (uint64_t)site->stores << 7 |
	       (uint64_t)(site->loads && site->operation == 0) << 6;
}

/* The whole name of a method of std::string has "std::allocator" in it. */
static bool is_allocators(struct cg_span function)
{
	const struct cg_span name = cg_simple_name(function);
	return cg_find(name, "alloc") != CG_NOT_FOUND || cg_find(name, "free") != CG_NOT_FOUND ||
	       cg_starts_with(name, "tcache_");
}

bool cg_add_site(struct cg_sites *sites, int side, struct cg_site site)
{
	const struct cg_site_object *object = &sites->of[side].objects.at[site.object];
	const struct cg_span function = cg_span_of(site.function);
	if (!object->is_runtime)
		site.line = cg_elf_line(object->builds[0].elf, site.address, false);
	/* A shared library that has not changed and has no lines is hardly the user's concern. */
	site.is_library =
		object->is_runtime ||
		(site.line.file ? cg_is_library_source(site.line.file)
				: cg_is_standard_library(function) ||
					  (object->is_same && strstr(object->name, ".so")));
	site.is_allocator = object->is_runtime && is_allocators(function);
	site.line_token = (uint32_t)place_of(sites, side, &site);
	site.token = (uint32_t)cg_mix(site.line_token, shape_of(&site));
	return CG_PUSH(sites->of[side].list, site, sites->err);
}

static struct cg_source_place find_place(struct cg_sites *sites, int side,
					 const struct cg_site *site)
{
	const struct cg_inlined_calls inlined =
		cg_elf_inlined_calls(cg_build_of(sites, side, site)->elf, site->address);
	struct cg_source_place own = { 0 };
	for (size_t depth = inlined.count + 1; depth-- > 0;) {
		struct cg_source_place place = { depth > 0 && inlined.names[depth - 1]
							 ? inlined.names[depth - 1]
							 : site->function,
						 depth < inlined.count ? inlined.calls[depth]
								       : site->line,
						 false, CG_NEAR_NO_EDIT };
		place.is_edited = cg_edit_at(sites, side, site, place.line).state == CG_LINE_EDITED;
		if (place.is_edited)
			return place;
		own = own.function ? own : place;
	}
	const struct cgdiff_line declaration = { own.line.file, inlined.declared };
	if (cg_edit_at(sites, side, site, declaration).state == CG_LINE_EDITED)
		own.near_edit = CG_UNDER_EDITED_DECLARATION;
	else if (cg_edit_at(sites, side, site, own.line).follows_edit)
		own.near_edit = CG_BELOW_EDIT;
	return own;
}

struct cg_source_place cg_place_of_site(struct cg_sites *sites, int side,
					const struct cg_site *site)
{
	const uint64_t key =
		cg_mix(cg_mix(1, site->address), (uint64_t)site->object << 1 | (uint64_t)side);
	if (site->line.file && !cg_map_get(&sites->place_indexes, key) &&
	    CG_PUSH(sites->places, find_place(sites, side, site), sites->err))
		cg_map_set(&sites->place_indexes, key, sites->places.count, sites->err);
	const uint64_t index = site->line.file ? cg_map_get(&sites->place_indexes, key) : 0;
	return index ? sites->places.at[index - 1]
		     : (struct cg_source_place){ .function = site->function };
}

static bool has_equal_namesake(struct cg_elf *const files[2],
			       const struct cg_elf_function *function, struct cgdiff_error *err)
{
	const struct cg_elf_function *functions[2] = { function };
	for (size_t at = 0; cg_elf_layout(files[1], err) &&
			    (functions[1] = cg_next_namesake(files[1], function->lent.name, &at));)
		if (cg_compare_code(files, functions, err) == CG_CODE_SAME)
			return true;
	return false;
}

bool cg_is_in_changed_function(struct cg_sites *sites, int side, const struct cg_site *site)
{
	const struct cg_site_object *object = &sites->of[side].objects.at[site->object];
	if (object->is_same || !object->builds[1].elf)
		return !object->is_same;
	struct cg_elf *const files[] = { object->builds[0].elf, object->builds[1].elf };
	const struct cg_elf_function *function = cg_elf_function_holding(files[0], site->address);
	if (function && !cg_map_get(&sites->changed_functions, (uintptr_t)function))
		cg_map_set(&sites->changed_functions, (uintptr_t)function,
			   1U + !has_equal_namesake(files, function, sites->err), sites->err);
	return !function || cg_map_get(&sites->changed_functions, (uintptr_t)function) == 2;
}

struct cg_binary_place cg_place_in_changed_binary(struct cg_sites *sites, int side,
						  const struct cg_site *site, uint64_t address)
{
	struct cg_elf *elf = cg_build_of(sites, side, site)->elf;
	const struct cg_layout *layout = elf && !sites->of[side].objects.at[site->object].is_same
						 ? cg_elf_layout(elf, sites->err)
						 : NULL;
	address -= site->bias;
	if (!layout || !cg_section_at(layout, address))
		return (struct cg_binary_place){ 0 };
	const struct cg_elf_object *object = cg_object_holding(&layout->variables, address);
	return object ? (struct cg_binary_place){ true, object->name, address - object->address }
		      : (struct cg_binary_place){ .is_inside = true };
}

bool cg_are_one_place(const struct cg_binary_place places[2])
{
	return places[0].variable && places[1].variable && places[0].offset == places[1].offset &&
	       cg_same_symbol(places[0].variable, places[1].variable);
}

void cg_sites_free(struct cg_sites *sites)
{
	for (int side = 0; side < 2; side++) {
		free(sites->of[side].objects.at);
		free(sites->of[side].list.at);
	}
	cg_interner_free(&sites->names);
	cg_edits_free(&sites->edits);
	free(sites->changed_functions.slots);
	free(sites->place_indexes.slots);
	free(sites->places.at);
}
