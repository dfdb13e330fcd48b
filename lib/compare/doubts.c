#include "compare/doubts.h"

#include "stream/caveats.h"

/* Whether both runs are known to have loaded the very same files. */
static bool ran_one_build(struct cg_side *const *sides)
{
	size_t positions[2] = { 0, 0 };
	for (size_t count = 0;; count++) {
		const char *identities[2];
		for (int side = 0; side < 2; side++)
			identities[side] = cg_facts_next(&sides[side]->trace->source.facts,
							 CG_FACT_IDENTITY, &positions[side]);
		if (!identities[0] || !identities[1])
			return count > 0; /* What only one side loaded has no counterpart. */
		if (strcmp(identities[0], identities[1]) != 0)
			return false;
	}
}

/* Equal guesses can hide a call, and a guess on one side alone can pass for a difference. */
static bool warn_of_guesses(struct cgdiff_comparison *comparison)
{
	struct cg_side *const *sides = comparison->sides;
	const bool guessed[2] = { cg_nesting_counts(sides[0]->pipeline->nesting)->guessed,
				  cg_nesting_counts(sides[1]->pipeline->nesting)->guessed };
	if (guessed[0] == guessed[1] && (!guessed[0] || comparison->first.found))
		return true;
	return cg_strings_printf(
		&comparison->caveats.warnings, &comparison->fault,
		"in %s the callers of some library calls had to be guessed; record "
		"with --skip-plt=no to be sure",
		guessed[0] == guessed[1] ? "both logs" : sides[guessed[1]]->trace->source.label);
}

static bool warn_of_offsets(struct cgdiff_comparison *comparison)
{
	return !comparison->totals.has_lone_address || comparison->lens.view.all ||
	       ran_one_build(comparison->sides) ||
	       cg_strings_printf(&comparison->caveats.warnings, &comparison->fault,
				 "functions without symbols are known by their offsets, which hold "
				 "for one build only; if the builds differ, record with symbols");
}

void cg_gather_doubts(struct cgdiff_comparison *comparison)
{
	struct cg_caveat_list *list = &comparison->caveats;
	struct cg_pipeline *const pipelines[] = { comparison->sides[0]->pipeline,
						  comparison->sides[1]->pipeline };
	if (cg_gather_caveats(list, pipelines, 2, &comparison->fault) &&
	    warn_of_offsets(comparison) &&
	    (comparison->stopped_early || warn_of_guesses(comparison)))
		cg_caveat_list_publish(list, list->lent.idle_rule_count);
}
