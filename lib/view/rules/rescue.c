#include "view/rules/rescue.h"

static bool is_known(struct cg_noise_guard *guard, const struct cg_call *caller,
		     const struct cg_call *call)
{
	const struct cg_departure_finder *finder = &guard->finder;
	const uint64_t key = (uint64_t)(caller ? cg_name_id(caller->name) + 1 : 0) << 32 |
			     cg_name_id(call->name);
	uint64_t answer = cg_map_get(&guard->is_known, key);
	if (answer == 0) {
		const char *from = caller ? cg_name(finder->names, caller->name) : CG_NO_CALLER;
		answer = 1U + cg_rules_know_call(guard->rules, finder->two_builds ? NULL : from,
						 cg_name(finder->names, call->name), finder->err);
		cg_map_set(&guard->is_known, key, answer, finder->err);
		if (answer == 1U + CG_EXPECTED_CALL && caller)
			(void)CG_PUSH(guard->expected,
				      ((struct cg_expected_call){ caller->name, call->name }),
				      finder->err);
	}
	return answer != 1U + CG_UNKNOWN_CALL;
}

static bool stays_noise(struct cg_noise_guard *guard, const struct cg_call *caller,
			const struct cg_withheld *call)
{
	if (call->noise == CG_SAVED_NOISE)
		return is_known(guard, cg_call_is(&call->call, CG_CALL_SIGNAL) ? NULL : caller,
				&call->call);
	const struct cg_departure *departure = cg_departure_of(&guard->finder, caller, &call->call);
	if (departure && departure->doubtful && !guard->hidden)
		guard->hidden = departure;
	return !departure || departure->doubtful;
}

uint32_t cg_rescue_take(struct cg_rescue *rescue, struct cg_noise_guard *guard,
			struct cg_withheld call)
{
	const uint32_t depth = cg_call_depth(&call.call);
	if (!CG_RESERVE(rescue->frames, (size_t)depth + 1, guard->finder.err) ||
	    !CG_RESERVE(guard->was_called, (size_t)cg_name_id(call.call.name) + 1,
			guard->finder.err))
		return 0;
	guard->was_called.at[cg_name_id(call.call.name)] = true;
	const struct cg_withheld *parent = &rescue->frames.at[depth - 1];
	if (call.noise == CG_NO_NOISE || parent->noise == CG_LEARNT_NOISE)
		call.noise = parent->noise;
	if (call.noise != CG_NO_NOISE &&
	    !stays_noise(guard, depth > 1 ? &parent->call : NULL, &call))
		call.noise = CG_NO_NOISE;
	rescue->frames.at[depth] = call;
	const uint32_t shown = CG_MIN(rescue->shown, depth - 1);
	rescue->shown = call.noise != CG_NO_NOISE ? shown : depth;
	return rescue->shown - shown;
}
