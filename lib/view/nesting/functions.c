#include "view/nesting/functions.h"

#include <xxhash.h>

#include "base/shorten.h"
#include "trace/builds.h"

/* The same on both sides, whatever each calls the file. */
static uint64_t place_of(const struct cg_functions *functions, const struct cg_symbol *symbol)
{
	const struct cg_span identity = cg_identity_of(functions->identities, symbol->object);
	return XXH3_64bits_withSeed(identity.at, identity.length, symbol->offset);
}

bool cg_function_rename(struct cg_functions *functions, uint32_t id, const char *name)
{
	const struct cg_symbol *symbol = cg_symbol(functions->symbols, id);
	uint32_t *key = &functions->by_symbol.at[id].name;
	const struct cg_alias alias = cg_alias_of(functions->symbols, id);
	if (!cg_names_add(functions->names, cg_span_of(alias.name ? alias.name : name), key,
			  functions->err))
		return false;
	if (alias.source)
		return cg_names_qualify(functions->names, key, alias.source, functions->err);
	/* In a file that both sides ran, addresses tell apart the functions that share a name. */
	return !cg_strings_have(functions->common_objects, symbol->object) ||
	       cg_role_of(cg_span_of(""), cg_span_of(symbol->object)) != CG_ROLE_PROGRAM ||
	       !cg_is_known_by_address(cg_span_of(name)) ||
	       cg_names_qualify(functions->names, key, place_of(functions, symbol), functions->err);
}

/* It is no further call of the function, so it has a name of its own. In place of the parameters,
 * the word lets rules on the function's name match still. */
static bool name_as_resumed(struct cg_text *name, struct cgdiff_error *err)
{
	name->count = cg_without_parameters(cg_span_of(name->at)).length;
	return cg_text_append(name, cg_span_of(CG_RESUMED_SUFFIX), err);
}

bool cg_functions_update(struct cg_functions *functions)
{
	for (uint32_t id = (uint32_t)functions->by_symbol.count;
	     id < cg_symbols_count(functions->symbols); id++) {
		const struct cg_symbol *symbol = cg_symbol(functions->symbols, id);
		const struct cg_span name = cg_span_of(symbol->name);
		struct cg_normal_form form;
		if (!cg_normal_form(symbol, functions->version, &form, &functions->scratch,
				    functions->err))
			return false;
		const struct cg_function function = {
			.plain = CG_NEVER_PLAIN,
			.object = symbol->object_id % CG_OBJECT_SLOTS,
			.role = (uint8_t)form.role,
			.unnamed = cg_is_unnamed(name),
			.is_callback = functions->uses_marks && form.mark == CG_CALLBACK,
			.is_coverage = form.is_coverage,
			.ifunc = cg_is_ifunc_variant(name),
			.is_setjmp = cg_equals(name, "_setjmp"),
			.is_finalize = cg_starts_with(name, "__cxa_finalize"),
			.generated = strcmp(symbol->object, CG_GENERATED_OBJECT) == 0,
			.named_like_startup = (form.role == CG_ROLE_STARTUP ||
					       form.role == CG_ROLE_THREAD_START) &&
					      !form.in_runtime,
		};
		functions->differs_from_first_view |= form.newer;
		functions->has_callbacks |= function.is_callback;
		const bool is_resumed = functions->uses_marks && form.mark == CG_RESUMED &&
					form.role == CG_ROLE_PROGRAM;
		if ((is_resumed && !name_as_resumed(&functions->scratch, functions->err)) ||
		    !CG_PUSH(functions->by_symbol, function, functions->err) ||
		    !cg_function_rename(functions, id, functions->scratch.at))
			return false;
	}
	return true;
}

void cg_functions_free(const struct cg_functions *functions)
{
	free(functions->by_symbol.at);
	free(functions->scratch.at);
}

void cg_settle_linkage(struct cg_functions *functions, uint16_t object, enum cg_linkage linkage)
{
	if (cg_linkage_of(functions, object) != CG_LINKAGE_UNKNOWN)
		return;
	atomic_store_explicit(&functions->linkage[object], (uint8_t)linkage, memory_order_relaxed);
	functions->generation++;
}
