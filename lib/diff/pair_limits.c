#include "diff/pair_limits.h"

#include "symbols/normalise.h"
#include "trace/builds.h"

#define add_limit(pass, ...) cg_add_limit(&(pass)->limits, &(pass)->fault, __VA_ARGS__)

/* Equal guesses can hide a call, and a guess on one side alone can pass for a difference. */
static void note_guesses(struct cg_pass *pass)
{
	uint32_t sides = 0;
	for (int side = 0; side < 2; side++)
		if (cg_facts_have_doubt(&cg_source_of(pass, side)->facts,
					CGDIFF_DOUBT_GUESSED_CALLERS))
			sides |= cg_side_bit(side);
	if (sides && !pass->stopped_early && !(sides == CG_BOTH_SIDES && pass->first.found))
		add_limit(pass,
			  sides == CG_BOTH_SIDES ? CG_LIMIT_GUESSED_IN_BOTH : CG_LIMIT_GUESSED,
			  .sides = sides);
}

static void note_noise(struct cg_pass *pass)
{
	const struct cgdiff_rules *rules = pass->setup.view.rules;
	const struct cgdiff_summary *summary = &pass->totals.summary;
	bool has_learnt = false;
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		has_learnt |= cgdiff_rules_is_learnt(rules, i);
	for (size_t i = 0; rules && i < rules->warnings.count; i++)
		add_limit(pass, CG_LIMIT_CALLERS_WARNING, .texts = { rules->warnings.at[i] });
	for (int side = 2; rules && rules->departures && side-- > 0;) {
		const struct cg_departure *hidden = cg_pruner_hidden_departure(
			pass->sides[side]->pipeline->pruners[CG_GIVEN_RULES]);
		if (hidden)
			add_limit(pass,
				  hidden->side == CGDIFF_B ? CG_LIMIT_NEW_CALL_AS_NOISE
							   : CG_LIMIT_LOST_CALL_AS_NOISE,
				  .numbers = { rules->departures->good_runs },
				  .texts = { hidden->caller, hidden->callee });
	}
	if (has_learnt && summary->hidden[CGDIFF_A].by_rules > summary->compared[CGDIFF_A])
		add_limit(pass, CG_LIMIT_MOSTLY_NOISE);
}

static bool has_unfinished_child(const struct cg_side *side)
{
	for (size_t i = 1; i < side->processes.count; i++)
		if (side->processes.at[i].ending == CGDIFF_ENDING_EXEC ||
		    side->processes.at[i].ending == CGDIFF_ENDING_CUT_OFF)
			return true;
	return false;
}

/* What a trace shows without stating it as a limit. */
static void note_unstated(struct cg_pass *pass, enum cgdiff_doubt kind, int side, bool applies)
{
	if (applies && !(cg_limited_sides(&pass->limits, kind) & cg_side_bit(side)))
		add_limit(pass, CG_LIMIT_BARE, .kind = kind, .sides = cg_side_bit(side));
}

/* Tail calls between such functions are unseen, and in a file that changed their names prove
 * little. */
static void note_unnamed_code(struct cg_pass *pass)
{
	const struct cg_side *side = pass->sides[CGDIFF_A];
	const struct cg_facts *a = &cg_source_of(pass, CGDIFF_A)->facts,
			      *b = &cg_source_of(pass, CGDIFF_B)->facts;
	struct cg_strings common = { 0 };
	bool has_unnamed = false, changed = false;
	cg_list_common_objects(a, b, &common, &pass->fault);
	for (size_t i = 0; i < side->first_calls.count && !changed; i++) {
		const struct cgdiff_call call = cg_side_describe(side, &side->first_calls.at[i]);
		if ((call.flags & (CGDIFF_CALL_UNNAMED | CGDIFF_CALL_RUNTIME |
				   CGDIFF_CALL_GENERATED)) != CGDIFF_CALL_UNNAMED)
			continue;
		has_unnamed = true;
		changed = !pass->setup.view.all && !cg_strings_have(&common, call.object) &&
			  cg_identity_of(a, call.object).length > 0 &&
			  cg_facts_get(b, CG_FACT_IDENTITY);
	}
	cg_strings_free(&common);
	if (has_unnamed && !(pass->totals.summary.aspects & CGDIFF_ASPECT_BRANCHES))
		add_limit(pass, CG_LIMIT_TAIL_CALLS, .aspect = CGDIFF_ASPECT_CALLS,
			  .numbers = { 1 });
	if (changed && !cg_has_ambiguous_objects(a))
		add_limit(pass, CG_LIMIT_MATCHED_BY_OFFSET);
}

static bool left_out_sigchld(const struct cg_pass *pass)
{
	return cg_pruner_dropped(pass->sides[0]->pipeline->pruners[CG_IMPLIED_RULES]) > 0 ||
	       cg_pruner_dropped(pass->sides[1]->pipeline->pruners[CG_IMPLIED_RULES]) > 0;
}

static void note_limits_of_sameness(struct cg_pass *pass)
{
	const struct cg_lane *const *child = pass->exits_apart;
	for (int side = 0; side < 2; side++) {
		const struct cg_source *source = cg_source_of(pass, side);
		note_unstated(pass, CGDIFF_DOUBT_CUT_OFF, side,
			      cg_facts_ending(&source->facts) == CGDIFF_ENDING_CUT_OFF);
		note_unstated(pass, CGDIFF_DOUBT_CHILDREN, side, cg_lacks_children(source));
		note_unstated(pass, CGDIFF_DOUBT_MISSING_CALLS, side,
			      has_unfinished_child(pass->sides[side]));
	}
	note_unnamed_code(pass);
	if (cg_view_setup_merged_namesakes(&pass->setup, &pass->fault) ||
	    cg_has_ambiguous_objects(&cg_source_of(pass, CGDIFF_A)->facts))
		add_limit(pass, CG_LIMIT_NAMESAKES);
	if (left_out_sigchld(pass))
		add_limit(pass, CG_LIMIT_SIGCHLD_HANDLERS);
	if (child[0])
		add_limit(pass, CG_LIMIT_CHILD_STATUS, .texts = { cg_lane_process(child[0]) },
			  .numbers = { (uint64_t)cg_lane_ending(child[0], NULL).exit_status,
				       (uint64_t)cg_lane_ending(child[1], NULL).exit_status });
}

bool cg_find_pair_limits(struct cg_pass *pass, bool claims_sameness)
{
	if (pass->totals.has_lone_address && !pass->setup.view.all &&
	    !cg_are_one_build(&cg_source_of(pass, 0)->facts, &cg_source_of(pass, 1)->facts))
		add_limit(pass, CG_LIMIT_KNOWN_BY_OFFSET);
	note_guesses(pass);
	note_noise(pass);
	if (claims_sameness)
		note_limits_of_sameness(pass);
	return !cg_failed(&pass->fault);
}
