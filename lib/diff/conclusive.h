/* Whether the traces support a verdict at all. */
#ifndef CG_CONCLUSIVE_H
#define CG_CONCLUSIVE_H

#include "diff/comparison.h"

/* Fails if the trace lacks details that are to decide the verdict. */
bool cg_holds_decisive_aspects(struct cgdiff_comparison *comparison,
			       const struct cgdiff_trace *trace);
/* Reading has stopped, and the summary's `same` is set. Fails with the reason if they do not. */
bool cg_is_conclusive(struct cgdiff_comparison *comparison);

uint32_t cg_differing_aspects(const struct cgdiff_comparison *comparison);
/* Appends "values, branches and output", with `last_joint` before the last. */
void cg_say_aspects(struct cg_text *text, uint32_t aspects, const char *joint,
		    const char *last_joint, struct cgdiff_error *err);

static inline const struct cg_source *cg_source_of(const struct cgdiff_comparison *comparison,
						   int side)
{
	return &comparison->sides[side]->trace->source;
}

#endif
