#include "diff/conclusive.h"

#include "symbols/normalise.h"
#include "words/limits.h"
#include "words/verdict.h"

static bool ran_out(const struct cg_pass *pass, int side)
{
	const struct cg_first *first = &pass->first;
	return first->finding.lent.hunk ? first->finding.places[side].lent.action >= CGDIFF_ENDS
					: pass->ran_out[side];
}

static bool parted_decisively(const struct cg_pass *pass)
{
	return pass->first.found && (pass->options.decisive & CGDIFF_ASPECT_CALLS);
}

uint32_t cg_differing_aspects(const struct cg_pass *pass)
{
	uint32_t aspects = pass->first.found ? CGDIFF_ASPECT_CALLS : 0;
	for (size_t i = 0; i < pass->aspects.count; i++)
		aspects |= pass->aspects.in_order[i]->lent.aspect;
	return aspects;
}

bool cg_holds_decisive_aspects(struct cg_pass *pass, const struct cgdiff_trace *trace)
{
	const uint32_t lacking =
		(uint32_t)pass->options.decisive & CG_DETAILED_ASPECTS & ~trace->source.aspects;
	struct cg_words words = { .err = &pass->fault };
	cg_say_aspects(&words, lacking, ", ", " or ");
	const char *names = cg_end_sentence(&words).text;
	cg_say_aspects(&words, lacking, ",", ",");
	if (lacking)
		cg_fail(&pass->fault, CGDIFF_ERR_USAGE,
			"%s holds no %s to compare; record it with cgdiff's own tracer and --keep "
			"%s",
			trace->source.label, names, cg_end_sentence(&words).text);
	cg_words_free(&words);
	return !cg_failed(&pass->fault);
}

/* Where something else differs, the verdict stands without them. */
static bool compared_decisive_aspects(struct cg_pass *pass)
{
	const struct cgdiff_summary *summary = &pass->totals.summary;
	const uint32_t lacking = (uint32_t)pass->options.decisive & ~summary->aspects;
	if (parted_decisively(pass) || !lacking)
		return true;
	const enum cgdiff_aspect aspect = (enum cgdiff_aspect)(lacking & -lacking);
	struct cg_words words = { .err = &pass->fault };
	for (size_t i = 0; i < pass->limits.list.count; i++)
		if (pass->limits.list.at[i].aspect == aspect) {
			cg_say_limit(&words, &pass->limits.list.at[i], NULL);
			cg_fail(&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
				"no verdict: cannot compare %s", cg_end_sentence(&words).text);
		}
	cg_words_free(&words);
	return cg_fail(&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
		       "no verdict: the traces do not both show the %s; `cgdiff record` keeps that "
		       "of a run that ends",
		       cgdiff_aspect_name(aspect));
}

/* Two wrappers make the same calls whatever they start, also where only one trace goes on. */
static bool saw_the_programs(struct cg_pass *pass)
{
	for (int side = 0; side < 2; side++)
		if (cg_facts_ending(&cg_source_of(pass, side)->facts) == CGDIFF_ENDING_EXEC &&
		    (!parted_decisively(pass) ||
		     (ran_out(pass, side) &&
		      cg_facts_get(&cg_source_of(pass, !side)->facts, CG_FACT_EXEC))))
			return cg_fail(&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the runs had not parted when %c started "
				       "another program with exec, "
				       "which is not recorded; name that program, not a wrapper "
				       "such as env or a script",
				       cg_letter(side));
	return true;
}

/* A run that was stopped might have gone on to differ, or to match. */
static bool stands_despite_stop(struct cg_pass *pass)
{
	for (int side = 0; side < 2; side++) {
		const uint32_t stop = pass->sides[side]->trace->stop;
		if (parted_decisively(pass) ? (stop & CGDIFF_STOP_BUSY) && ran_out(pass, side)
					    : stop & CGDIFF_STOP_EARLY)
			return cg_fail(&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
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
static bool parted_in_one_process(struct cg_pass *pass)
{
	for (int side = 0; parted_decisively(pass) && side < 2; side++) {
		const struct cg_source *source = cg_source_of(pass, side);
		if (is_shared_at(&source->facts, pass->parted_at[side]))
			return cg_fail(
				&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
				"no verdict: the runs part at line %s of %s, which was written by "
				"two processes at once; "
				"use `cgdiff record`, or give Valgrind --log-file=run.%%p.log",
				cgdiff_cardinal(pass->parted_at[side]).text, source->label);
	}
	return true;
}

/* Pruning fixes a view for good, so neither dump can be seen as the other is. */
static bool were_viewed_alike(struct cg_pass *pass)
{
	for (int side = 0; parted_decisively(pass) && side < 2; side++) {
		const struct cg_source *own = cg_source_of(pass, side),
				       *other = cg_source_of(pass, !side);
		if (pass->setup.version == CG_FIRST_VIEW &&
		    cg_facts_get(&own->facts, CG_FACT_VIEW_CHANGED))
			return cg_fail(&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: %s was pruned by cgdiff 0.1, which saw some of "
				       "this program's calls "
				       "differently; store %s without rules, as the older dump's "
				       "own are then applied to it",
				       other->label, own->label);
	}
	return true;
}

/* An exec empties callgrind's log, or ends it, while our tracer keeps both sides of it. */
static bool saw_execs_alike(struct cg_pass *pass)
{
	for (int side = 0; pass->first.found && side < 2; side++) {
		const struct cg_source *own = cg_source_of(pass, side),
				       *other = cg_source_of(pass, !side);
		if (cg_facts_get(&own->facts, CG_FACT_LOGS) &&
		    cg_facts_get(&other->facts, CG_FACT_TRACER) &&
		    (cg_facts_get(&own->facts, CG_FACT_LOST_AT_EXEC) ||
		     cg_facts_get(&other->facts, CG_FACT_EXEC)))
			return cg_fail(&pass->fault, CGDIFF_ERR_INCONCLUSIVE,
				       "no verdict: the logs of %s have only one side of each "
				       "exec, and %s has both; "
				       "record both runs in the same way",
				       own->label, other->label);
	}
	return true;
}

bool cg_is_conclusive(struct cg_pass *pass)
{
	if (!cg_holds_decisive_aspects(pass, pass->sides[CGDIFF_A]->trace) ||
	    !cg_holds_decisive_aspects(pass, pass->sides[CGDIFF_B]->trace))
		return false;
	return (cg_differing_aspects(pass) & pass->options.decisive &
		~(uint64_t)CGDIFF_ASPECT_CALLS) ||
	       (stands_despite_stop(pass) && saw_the_programs(pass) &&
		parted_in_one_process(pass) && were_viewed_alike(pass) && saw_execs_alike(pass) &&
		compared_decisive_aspects(pass));
}
