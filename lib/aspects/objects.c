#include "aspects/objects.h"

const char *cg_find_counterpart(const struct cg_side *own, const struct cg_side *other,
				const char *object)
{
	struct cg_map names = { 0 };
	const char *found = NULL;
	for (size_t i = 0; i < own->first_calls.count; i++)
		if (strcmp(cg_side_describe(own, &own->first_calls.at[i]).object, object) == 0)
			cg_map_set(&names, own->first_calls.at[i].name, 1, own->err);
	for (size_t i = 0; i < other->first_calls.count; i++) {
		const struct cgdiff_call call = cg_side_describe(other, &other->first_calls.at[i]);
		if (strcmp(call.object, object) == 0 ||
		    (!found && cg_is_programs_call(&call) &&
		     cg_map_get(&names, other->first_calls.at[i].name)))
			found = call.object;
	}
	free(names.slots);
	return found;
}
