#include "diff/pair_limits.h"

#include "diff/unsure_lines.h"
#include "symbols/normalise.h"
#include "trace/builds.h"
#include "wire/protocol.h"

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
	for (size_t i = 0; rules && i < rules->still_noisy.count; i++)
		add_limit(pass, CG_LIMIT_NOISE_LEFT, .texts = { rules->still_noisy.at[i] });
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
static void note_unstated(struct cg_pass *pass, enum cg_limit_code code, enum cgdiff_doubt kind,
			  int side, bool applies)
{
	if (applies && !(cg_limited_sides(&pass->limits, kind) & cg_side_bit(side)))
		add_limit(pass, code, .kind = kind, .sides = cg_side_bit(side));
}

/* Callgrind misses tail calls between functions without symbols. And in a file that has changed,
 * equal offsets prove little. */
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
	if (has_unnamed && !(cg_has_marks(a) && cg_has_marks(b)) &&
	    !(pass->totals.summary.aspects & CGDIFF_ASPECT_BRANCHES))
		add_limit(pass, CG_LIMIT_TAIL_CALLS, .aspect = CGDIFF_ASPECT_CALLS,
			  .numbers = { 1 });
	if (changed && !cg_has_ambiguous_objects(a) &&
	    (pass->options.decisive & CGDIFF_ASPECT_CALLS))
		add_limit(pass, CG_LIMIT_MATCHED_BY_OFFSET);
}

static bool left_out_sigchld(const struct cg_pass *pass)
{
	return cg_pruner_dropped(pass->sides[0]->pipeline->pruners[CG_IMPLIED_RULES]) > 0 ||
	       cg_pruner_dropped(pass->sides[1]->pipeline->pruners[CG_IMPLIED_RULES]) > 0;
}

static void note_lacking_aspects(struct cg_pass *pass)
{
	const uint32_t compared = pass->totals.summary.aspects;
	for (uint32_t left = pass->options.decisive & ~compared; left; left &= left - 1) {
		const enum cgdiff_aspect aspect = (enum cgdiff_aspect)(left & -left);
		const int holder = (cg_source_of(pass, CGDIFF_B)->aspects & aspect) != 0;
		if (pass->required & aspect)
			add_limit(pass, CG_LIMIT_ASPECT_NOT_COMPARED, .sides = CG_BOTH_SIDES,
				  .texts = { cgdiff_aspect_name(aspect) });
		else if ((cg_source_of(pass, 0)->aspects ^ cg_source_of(pass, 1)->aspects) & aspect)
			add_limit(pass, CG_LIMIT_HELD_BY_ONE, .aspect = aspect, .numbers = { 1 },
				  .texts = { cgdiff_aspect_name(aspect), holder ? "B" : "A" });
	}
}

static void mark_chosen(struct cg_pass *pass)
{
	const char *kind;
	for (int side = 0; side < 2; side++)
		for (size_t at = 0;
		     (kind = cg_facts_next(&cg_source_of(pass, side)->facts, CG_FACT_CHOSEN, &at));)
			for (size_t i = 0; i < pass->limits.list.count; i++) {
				struct cg_limit *limit = &pass->limits.list.at[i];
				limit->is_chosen |= limit->sides == cg_side_bit(side) &&
						    limit->kind == cg_doubt_named(cg_span_of(kind));
			}
}

static void note_limits_of_sameness(struct cg_pass *pass)
{
	cg_compare_unsure_lines(pass);
	for (int side = 0; side < 2; side++) {
		const struct cg_source *source = cg_source_of(pass, side);
		const enum cgdiff_ending ending = cg_facts_ending(&source->facts);
		note_unstated(pass, CG_LIMIT_KILLED, CGDIFF_DOUBT_CUT_OFF, side,
			      ending == CGDIFF_ENDING_CUT_OFF ||
				      (pass->sides[side]->trace->stop & CGDIFF_STOP_EARLY));
		note_unstated(pass, CG_LIMIT_LACKS_CHILDREN, CGDIFF_DOUBT_CHILDREN, side,
			      cg_lacks_children(source));
		note_unstated(pass, CG_LIMIT_BARE, CGDIFF_DOUBT_MISSING_CALLS, side,
			      ending == CGDIFF_ENDING_EXEC ||
				      has_unfinished_child(pass->sides[side]));
	}
	const char *missing =
		cg_pruner_missing_call(pass->sides[CGDIFF_A]->pipeline->pruners[CG_GIVEN_RULES],
				       pass->sides[CGDIFF_B]->pipeline->pruners[CG_GIVEN_RULES]);
	if (missing && pass->sides[CGDIFF_B]->ended &&
	    (pass->options.decisive & CGDIFF_ASPECT_CALLS))
		add_limit(pass, CG_LIMIT_EXPECTED_CALL, .texts = { missing });
	note_unnamed_code(pass);
	if (cg_view_setup_merged_namesakes(&pass->setup, &pass->fault) ||
	    cg_has_ambiguous_objects(&cg_source_of(pass, CGDIFF_A)->facts))
		add_limit(pass, CG_LIMIT_NAMESAKES);
	if (left_out_sigchld(pass))
		add_limit(pass, CG_LIMIT_SIGCHLD_HANDLERS);
	note_lacking_aspects(pass);
}

/* Valgrind has no name for gcc's retpolines. In a program that has symbols, they show as unnamed
 * code whose first call goes just past a short loop. */
static bool starts_unnamed_retpoline(const struct cg_symbols *symbols, uint32_t id,
				     const char *program)
{
	const uint64_t call_and_loop_bytes = 12;
	const struct cg_symbol *start = cg_symbol(symbols, id),
			       *end = id + 1 < cg_symbols_count(symbols)
					      ? cg_symbol(symbols, id + 1)
					      : start;
	return start->object == program && end->object == program &&
	       end->offset == start->offset + call_and_loop_bytes &&
	       cg_is_unnamed(cg_span_of(start->name)) && cg_is_unnamed(cg_span_of(end->name));
}

/* Callgrind makes up calls in Go programs, and misses those that go through a retpoline. */
static void note_unfollowed_calls(struct cg_pass *pass, int side)
{
	const struct cg_source *source = cg_source_of(pass, side);
	const char *program = NULL;
	bool has_retpoline = false;
	for (uint32_t id = 0; id < cg_symbols_count(&source->symbols); id++) {
		const struct cg_span name = cg_span_of(cg_symbol(&source->symbols, id)->name);
		if (cg_equals(name, "main"))
			program = cg_symbol(&source->symbols, id)->object;
		has_retpoline |= cg_is_retpoline(name) ||
				 starts_unnamed_retpoline(&source->symbols, id, program);
		if (cg_starts_with(name, "runtime.rt0_go"))
			cg_fail(&pass->fault, CGDIFF_ERR_UNSUPPORTED,
				"%s is of a Go program; " CG_SAYS_GO, source->label);
	}
	if (has_retpoline && !cg_has_marks(&source->facts))
		add_limit(pass, CG_LIMIT_UNSEEN_RETPOLINES, .sides = cg_side_bit(side));
}

bool cg_find_pair_limits(struct cg_pass *pass, bool claims_sameness)
{
	for (int side = 0; side < 2; side++)
		note_unfollowed_calls(pass, side);
	if (pass->totals.has_lone_address && !pass->setup.view.all &&
	    !cg_are_one_build(&cg_source_of(pass, 0)->facts, &cg_source_of(pass, 1)->facts))
		add_limit(pass, CG_LIMIT_KNOWN_BY_OFFSET);
	note_guesses(pass);
	note_noise(pass);
	if (claims_sameness)
		note_limits_of_sameness(pass);
	mark_chosen(pass);
	return !cg_failed(&pass->fault);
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

/* Whether a dump, pruned under the latest view, may hold calls that the other trace cannot have. */
static bool was_pruned_seeing_more(const struct cg_pass *pass, int side)
{
	const struct cg_source *own = cg_source_of(pass, side);
	if (!cg_facts_get(&own->facts, CG_FACT_VIEW) || !cg_has_marks(&own->facts) ||
	    cg_has_marks(&cg_source_of(pass, !side)->facts))
		return false;
	if (!pass->sides[side]->pipeline->drops_callbacks &&
	    (cg_facts_get(&own->facts, CG_FACT_CALLBACKS) ||
	     cg_facts_get(&own->foreseen, CG_FACT_CALLBACKS)))
		return true;
	for (uint32_t id = 0; id < cg_symbols_count(&own->symbols); id++) {
		const struct cg_symbol *symbol = cg_symbol(&own->symbols, id);
		const struct cg_span name = cg_span_of(symbol->name);
		if (cg_ends_with(name, CG_RESUMED_SUFFIX) ||
		    (cg_is_unnamed(name) &&
		     cg_role_of(name, cg_span_of(symbol->object)) == CG_ROLE_PROGRAM))
			return true;
	}
	return false;
}

static bool has_symbol(const struct cg_source *source, const char *name)
{
	for (uint32_t id = 0; id < cg_symbols_count(&source->symbols); id++)
		if (strcmp(cg_symbol(&source->symbols, id)->name, name) == 0)
			return true;
	return false;
}

/* The same rule has pruned two dumps differently if it met a function under two names. Calls
 * are also sorted by their names. */
static void note_former_names(struct cg_pass *pass, const struct cg_source *older,
			      const struct cg_source *newer)
{
	if (!cg_facts_get(&older->facts, CG_FACT_RULE) ||
	    !cg_facts_get(&newer->facts, CG_FACT_RULE) ||
	    cg_stored_view_version(&older->facts) > CG_SECOND_VIEW ||
	    cg_stored_view_version(&newer->facts) <= CG_SECOND_VIEW)
		return;
	for (size_t i = 0; i < CG_VDSO_FALLBACKS; i++) {
		const struct cg_renamed *names = &cg_vdso_fallbacks[i];
		if ((has_symbol(older, names->former) || has_symbol(newer, names->current)) &&
		    (cg_rules_have_action(pass->setup.stored, CG_UNORDERED) ||
		     cg_rules_tell_apart(pass->setup.stored, names->former, names->current,
					 &pass->fault)))
			add_limit(pass, CG_LIMIT_PRUNED_BY_FORMER_NAME, .sides = CG_BOTH_SIDES,
				  .texts = { older->label, newer->label, names->current });
	}
}

bool cg_doubt_parting(struct cg_pass *pass)
{
	const size_t before = pass->limits.list.count;
	for (int side = 0; pass->calls_differ && side < 2; side++) {
		const struct cg_source *own = cg_source_of(pass, side),
				       *other = cg_source_of(pass, !side);
		/* Where two processes write at once, the scheduler decides the order of the calls.
		 */
		if (is_shared_at(&own->facts, pass->parted_at[side]))
			add_limit(pass, CG_LIMIT_PARTS_IN_SHARED_LOG, .sides = cg_side_bit(side),
				  .numbers = { pass->parted_at[side] }, .texts = { own->label });
		/* Pruning fixes a view for good, so neither dump can be seen as the other is. */
		if (pass->setup.version == CG_FIRST_VIEW &&
		    cg_facts_get(&own->facts, CG_FACT_VIEW_CHANGED))
			add_limit(pass, CG_LIMIT_OLDER_PRUNING, .sides = CG_BOTH_SIDES,
				  .texts = { other->label, own->label });
		note_former_names(pass, own, other);
		if (was_pruned_seeing_more(pass, side))
			add_limit(pass, CG_LIMIT_PRUNED_SEEING_MORE, .sides = CG_BOTH_SIDES,
				  .texts = { own->label, other->label });
		/* An exec empties callgrind's log, or ends it, while our tracer keeps both sides of
		 * it. */
		if (cg_facts_get(&own->facts, CG_FACT_LOGS) &&
		    cg_facts_get(&other->facts, CG_FACT_TRACER) &&
		    (cg_facts_get(&own->facts, CG_FACT_LOST_AT_EXEC) ||
		     cg_facts_get(&other->facts, CG_FACT_EXEC)))
			add_limit(pass, CG_LIMIT_EXECS_SEEN_DIFFERENTLY, .sides = CG_BOTH_SIDES,
				  .texts = { own->label, other->label });
	}
	for (size_t i = before; i < pass->limits.list.count; i++)
		if (!(pass->options.accepted >> pass->limits.list.at[i].kind & 1))
			return true;
	return false;
}
