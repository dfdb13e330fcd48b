#include "view/rules/rescue.h"

uint32_t cg_rescue_take(struct cg_rescue *rescue, struct cg_departure_finder *finder,
			struct cg_withheld call, const struct cg_departure **hidden)
{
	const uint32_t depth = cg_call_depth(&call.call);
	if (!CG_RESERVE(rescue->frames, (size_t)depth + 1, finder->err))
		return 0;
	const struct cg_withheld *parent = &rescue->frames.at[depth - 1];
	call.muted |= parent->muted;
	const struct cg_departure *departure =
		call.muted ? cg_departure_of(finder, depth > 1 ? &parent->call : NULL, &call.call)
			   : NULL;
	if (departure && !departure->doubtful)
		call.muted = false;
	else if (departure && !*hidden)
		*hidden = departure;
	rescue->frames.at[depth] = call;
	const uint32_t shown = CG_MIN(rescue->shown, depth - 1);
	rescue->shown = call.muted ? shown : depth;
	return rescue->shown - shown;
}
