#include "view/rules/departures.h"

#include <xxhash.h>

static uint64_t hash_names(const char *caller, const char *callee)
{
	return XXH3_64bits_withSeed(callee, strlen(callee), XXH3_64bits(caller, strlen(caller)));
}

const char *cg_departures_keep(struct cg_departures *departures, const char *text,
			       struct cgdiff_error *err)
{
	uint32_t id;
	return cg_intern(&departures->texts, text, strlen(text), &id, err)
		       ? cg_interned(&departures->texts, id)->bytes
		       : NULL;
}

struct cg_departure *cg_departures_add(struct cg_departures *departures, const char *caller,
				       const char *callee, struct cgdiff_error *err)
{
	const struct cg_departure departure = {
		.caller = cg_departures_keep(departures, caller, err),
		.callee = cg_departures_keep(departures, callee, err),
	};
	uint64_t key = hash_names(caller, callee);
	while (cg_map_get(&departures->by_names, key))
		key++;
	if (cg_failed(err) || !CG_PUSH(departures->list, departure, err) ||
	    !cg_map_set(&departures->by_names, key, departures->list.count, err))
		return NULL;
	return &departures->list.at[departures->list.count - 1];
}

const struct cg_departure *cg_departures_find(const struct cg_departures *departures,
					      const char *caller, const char *callee)
{
	uint64_t key = hash_names(caller, callee);
	for (uint64_t found; departures && (found = cg_map_get(&departures->by_names, key));
	     key++) {
		const struct cg_departure *departure = &departures->list.at[found - 1];
		if (strcmp(departure->caller, caller) == 0 &&
		    strcmp(departure->callee, callee) == 0)
			return departure;
	}
	return NULL;
}

void cg_departures_free(struct cg_departures *departures)
{
	if (!departures)
		return;
	free(departures->list.at);
	free(departures->frames.at);
	free(departures->costs.at);
	free(departures->good_calls.at);
	cg_interner_free(&departures->texts);
	free(departures->by_names.slots);
	free(departures);
}

static const struct cg_departure *find_by_callee(const struct cg_departures *departures,
						 const char *callee)
{
	for (size_t i = 0; i < departures->list.count; i++)
		if (departures->list.at[i].of_callee &&
		    strcmp(departures->list.at[i].callee, callee) == 0)
			return &departures->list.at[i];
	return NULL;
}

const struct cg_departure *cg_departure_of(struct cg_departure_finder *finder,
					   const struct cg_call *caller, const struct cg_call *call)
{
	const bool is_called = caller && !cg_call_is(call, CG_CALL_SIGNAL);
	const uint64_t key = (uint64_t)(is_called ? cg_name_id(caller->name) + 1 : 0) << 32 |
			     cg_name_id(call->name),
		       known = cg_map_get(&finder->known, key);
	const struct cg_departure *list = finder->departures->list.at;
	if (known)
		return known > 1 ? &list[known - 2] : NULL;
	const char *callee = cg_name(finder->names, call->name);
	const struct cg_departure *found = cg_departures_find(
		finder->departures, is_called ? cg_name(finder->names, caller->name) : CG_NO_CALLER,
		callee);
	if (finder->two_builds && !(found && found->of_callee))
		found = find_by_callee(finder->departures, callee);
	cg_map_set(&finder->known, key, found ? (uint64_t)(found - list) + 2 : 1, finder->err);
	return found;
}
