#include "diff/conclusive.h"

#include "symbols/normalise.h"

static bool ran_out(const struct cgdiff_comparison *comparison, int side)
{
	const struct cg_first *first = &comparison->first;
	return first->lent.hunk ? first->points[side].action >= CGDIFF_ENDS
				: comparison->ran_out[side];
}

static bool parted_decisively(const struct cgdiff_comparison *comparison)
{
	return comparison->first.found && (comparison->options.decisive & CGDIFF_ASPECT_CALLS);
}

uint32_t cg_differing_aspects(const struct cgdiff_comparison *comparison)
{
	const struct cgdiff_summary *summary = &comparison->totals.summary;
	uint32_t aspects = comparison->first.found ? CGDIFF_ASPECT_CALLS : 0;
	for (size_t i = 0; i < summary->first_count; i++)
		aspects |= summary->firsts[i]->aspect;
	return aspects;
}

void cg_say_aspects(struct cg_text *text, uint32_t aspects, const char *joint,
		    const char *last_joint, struct cgdiff_error *err)
{
	for (uint32_t left = aspects; left; left &= left - 1) {
		const uint32_t aspect = left & -left;
		cg_text_printf(text, err, "%s%s",
			       left == aspects  ? ""
			       : left == aspect ? last_joint
						: joint,
			       cgdiff_aspect_name((enum cgdiff_aspect)aspect));
	}
}

bool cg_holds_decisive_aspects(struct cgdiff_comparison *comparison,
			       const struct cgdiff_trace *trace)
{
	const uint32_t lacking = (uint32_t)comparison->options.decisive & CG_DETAILED_ASPECTS &
				 ~trace->source.aspects;
	struct cg_text words = { 0 }, list = { 0 };
	cg_say_aspects(&words, lacking, ", ", " or ", &comparison->fault);
	cg_say_aspects(&list, lacking, ",", ",", &comparison->fault);
	if (words.at && list.at)
		cg_fail(&comparison->fault, CGDIFF_ERR_USAGE,
			"%s holds no %s to compare; record it with cgdiff's own tracer and --keep "
			"%s",
			trace->source.label, words.at, list.at);
	free(words.at);
	free(list.at);
	return !cg_failed(&comparison->fault);
}

/* Where something else differs, the verdict stands without them. */
static bool compared_decisive_aspects(struct cgdiff_comparison *comparison)
{
	const struct cgdiff_summary *summary = &comparison->totals.summary;
	const uint32_t lacking = (uint32_t)comparison->options.decisive & ~summary->aspects;
	if (!summary->same || !lacking)
		return true;
	const enum cgdiff_aspect aspect = (enum cgdiff_aspect)(lacking & -lacking);
	for (size_t i = 0; i < summary->unread_count; i++)
		if (summary->unread[i]->aspect == aspect)
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: cannot compare %s", summary->unread[i]->text);
	return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
		       "no verdict: the traces do not both show the %s; `cgdiff record` keeps that "
		       "of a run that ends",
		       cgdiff_aspect_name(aspect));
}

/* Two wrappers make the same calls whatever they start, also where only one trace goes on. */
static bool saw_the_programs(struct cgdiff_comparison *comparison)
{
	for (int side = 0; side < 2; side++)
		if (cg_facts_ending(&cg_source_of(comparison, side)->facts) == CGDIFF_ENDING_EXEC &&
		    (!parted_decisively(comparison) ||
		     (ran_out(comparison, side) &&
		      cg_facts_get(&cg_source_of(comparison, !side)->facts, CG_FACT_EXEC))))
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the runs had not parted when %c started "
				       "another program with exec, "
				       "which is not recorded; name that program, not a wrapper "
				       "such as env or a script",
				       cg_letter(side));
	return true;
}

/* A run that was stopped might have gone on to differ, or to match. */
static bool stands_despite_stop(struct cgdiff_comparison *comparison)
{
	for (int side = 0; side < 2; side++) {
		const uint32_t stop = comparison->sides[side]->trace->stop;
		if (parted_decisively(comparison)
			    ? (stop & CGDIFF_STOP_BUSY) && ran_out(comparison, side)
			    : stop & CGDIFF_STOP_EARLY)
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the runs had not parted when %c was stopped",
				       cg_letter(side));
	}
	return true;
}

/* The facts list the lines at which a second process began and ceased to write, in turn. */
static bool is_shared_at(const struct cg_facts *facts, uint64_t line)
{
	bool shared = false;
	const char *text;
	for (size_t position = 0; (text = cg_facts_next(facts, CG_FACT_SHARED_LINE, &position));)
		shared ^= strtoull(text, NULL, 10) <= line;
	return shared;
}

/* Where two processes write at once, the scheduler decides the order of the calls. */
static bool parted_in_one_process(struct cgdiff_comparison *comparison)
{
	for (int side = 0; parted_decisively(comparison) && side < 2; side++) {
		const struct cg_source *source = cg_source_of(comparison, side);
		if (is_shared_at(&source->facts, comparison->parted_at[side]))
			return cg_fail(
				&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				"no verdict: the runs part at line %s of %s, which was written by "
				"two processes at once; "
				"use `cgdiff record`, or give Valgrind --log-file=run.%%p.log",
				cgdiff_cardinal(comparison->parted_at[side]).text, source->label);
	}
	return true;
}

/* Pruning fixes a view for good, so neither dump can be seen as the other is. */
static bool were_viewed_alike(struct cgdiff_comparison *comparison)
{
	for (int side = 0; parted_decisively(comparison) && side < 2; side++) {
		const struct cg_source *own = cg_source_of(comparison, side),
				       *other = cg_source_of(comparison, !side);
		if (comparison->setup.version == CG_FIRST_VIEW &&
		    cg_facts_get(&own->facts, CG_FACT_VIEW_CHANGED))
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: %s was pruned by cgdiff 0.1, which saw some of "
				       "this program's calls "
				       "differently; store %s without rules, as the older dump's "
				       "own are then applied to it",
				       other->label, own->label);
	}
	return true;
}

/* An exec empties callgrind's log, or ends it, while our tracer keeps both sides of it. */
static bool saw_execs_alike(struct cgdiff_comparison *comparison)
{
	for (int side = 0; comparison->first.found && side < 2; side++) {
		const struct cg_source *own = cg_source_of(comparison, side),
				       *other = cg_source_of(comparison, !side);
		if (cg_facts_get(&own->facts, CG_FACT_LOGS) &&
		    cg_facts_get(&other->facts, CG_FACT_TRACER) &&
		    (cg_facts_get(&own->facts, CG_FACT_LOST_AT_EXEC) ||
		     cg_facts_get(&other->facts, CG_FACT_EXEC)))
			return cg_fail(&comparison->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the logs of %s have only one side of each "
				       "exec, and %s has both; "
				       "record both runs in the same way",
				       own->label, other->label);
	}
	return true;
}

bool cg_is_conclusive(struct cgdiff_comparison *comparison)
{
	if (!cg_holds_decisive_aspects(comparison, comparison->sides[CGDIFF_A]->trace) ||
	    !cg_holds_decisive_aspects(comparison, comparison->sides[CGDIFF_B]->trace))
		return false;
	return (cg_differing_aspects(comparison) & comparison->options.decisive &
		~(uint64_t)CGDIFF_ASPECT_CALLS) ||
	       (stands_despite_stop(comparison) && saw_the_programs(comparison) &&
		parted_in_one_process(comparison) && were_viewed_alike(comparison) &&
		saw_execs_alike(comparison) && compared_decisive_aspects(comparison));
}
