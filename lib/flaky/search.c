/* Tries one seed after another until a run differs from the one in which nothing is varied. */
#include "flaky/shrink.h"
#include "words/variation.h"

enum {
	DEFAULT_RUNS = 100,
	/* Of so many runs, one switches threads anywhere, and the others at one site. */
	RUNS_PER_ROUND = 3,
	MOST_SWITCHES_OF_SIMPLE_RACE = 2,
	RUNS_FOR_SIMPLER_RACE = 30
};

/* An instruction at which threads meet. */
struct site {
	uint64_t number, passes;
};

struct sites {
	CG_ARRAY(struct site) list;
	size_t next;
};

struct search {
	struct cgdiff_flakiness lent; /* First, so that one leads to the other. */
	struct cgdiff_flaky_options options;
	struct cgdiff_compare_options compare;
	struct cg_trials trials;
	struct cg_trial last, good, bad;
	struct cg_choices choices;
	struct sites instructions, functions;
	struct cg_words words;
	struct cgdiff_error fault;
};

/* Random switches find the frequent ones anyway. */
static int order_sites(const void *one, const void *other)
{
	const struct site *a = one, *b = other;
	return a->passes != b->passes ? cg_order(a->passes, b->passes)
				      : cg_order(a->number, b->number);
}

static bool add_sites(struct search *search, const struct cg_trial *trial)
{
	size_t at = 0;
	for (const char *text; (text = cgdiff_trace_fact(trial->trace, CG_FACT_CONFLICT, &at));) {
		char *rest;
		const struct site site = { .number = strtoull(text, &rest, 10),
					   .passes = strtoull(rest, NULL, 10) };
		struct sites *sites = site.number < CG_FIRST_PLAIN_SITE ? &search->functions
									: &search->instructions;
		size_t i = 0;
		while (i < sites->list.count && sites->list.at[i].number != site.number)
			i++;
		if (i == sites->list.count && !CG_PUSH(sites->list, site, &search->fault))
			return false;
	}
	cg_sort(search->instructions.list.at, search->instructions.list.count, sizeof(struct site),
		order_sites);
	return true;
}

/* Each round over the sites leaves longer gaps, as far as a site runs often enough for them. */
static uint64_t seed_at_next_site(struct sites *sites, uint64_t plain_seed)
{
	const size_t round = sites->next / sites->list.count;
	const struct site *site = &sites->list.at[sites->next++ % sites->list.count];
	size_t levels = 1;
	while (levels < CG_GAP_LEVELS && site->passes >> levels > 0)
		levels++;
	return site->number * CG_SEEDS_PER_SITE + plain_seed * CG_GAP_LEVELS % CG_SEEDS_PER_SITE +
	       round % levels;
}

static struct cgdiff_variation nth_variation(struct search *search, uint32_t n)
{
	const struct cgdiff_flaky_options *options = &search->options;
	struct cgdiff_variation variation = {
		.sources = options->sources,
		.seed = n == 0 ? options->seed
			       : 1 + (options->seed + n - 1) % (CG_SEEDS_PER_SITE - 1),
		.finds_conflicts = n == 0 && (options->sources & CGDIFF_VARY_THREADS),
	};
	struct sites *sites = n % (2 * RUNS_PER_ROUND) == 1 && search->functions.list.count > 0
				      ? &search->functions
				      : &search->instructions;
	if (n % RUNS_PER_ROUND != 0 && sites->list.count > 0)
		variation.seed = seed_at_next_site(sites, variation.seed);
	return variation;
}

static void note_leftover(struct search *search, const struct cg_trial *trial)
{
	if (trial->disturbance.kind != CGDIFF_UNDISTURBED && !search->lent.leftover.path[0])
		search->lent.leftover = trial->disturbance;
}

/* A run has differed. Returns whether that is owed to its variation. If it is owed to what the
 * first run has left behind, a later run becomes the reference. */
static bool is_reference_steady(struct search *search)
{
	struct cg_trials *trials = &search->trials;
	if (!cg_try(trials, &search->good, (struct cgdiff_variation){ 0 }) ||
	    search->good.outcome != CGDIFF_DIVERGED)
		return true;
	note_leftover(search, &search->good);
	if (search->lent.leftover.path[0]) {
		cg_move_trial(&trials->reference, &search->good);
		if (!cg_try(trials, &search->good, (struct cgdiff_variation){ 0 }) ||
		    search->good.outcome != CGDIFF_DIVERGED)
			return cg_compare_trials(trials, &trials->reference, &search->last);
	}
	search->lent.kind = search->lent.leftover.path[0] ? CGDIFF_DEPENDS_ON_LEFTOVERS
							  : CGDIFF_DEPENDS_ON_OUTSIDE;
	cg_move_trial(&search->last, &search->good);
	return false;
}

static void try_seeds(struct search *search)
{
	struct cgdiff_flakiness *found = &search->lent;
	struct cg_trial *last = &search->last;
	while (found->runs < search->options.runs && last->outcome == CGDIFF_SAME &&
	       cg_try(&search->trials, last, nth_variation(search, found->runs++)) &&
	       add_sites(search, last)) {
		note_leftover(search, last);
		if (last->outcome == CGDIFF_DIVERGED && !is_reference_steady(search))
			return;
	}
	found->kind = last->outcome == CGDIFF_DIVERGED          ? CGDIFF_DEPENDS_ON_SOURCE
		      : last->outcome == CGDIFF_UNKNOWN         ? CGDIFF_HAS_HOLE
		      : search->trials.reference.has_deadlocked ? CGDIFF_ALWAYS_DEADLOCKS
								: CGDIFF_NOTHING_FOUND;
}

/* Switches all over the code may each be needed, though one in the right place would do. */
static bool seek_simpler_race(struct search *search)
{
	struct cg_trials *trials = &search->trials;
	struct cg_trial other = { 0 };
	struct cg_choices choices = { 0 };
	for (uint64_t n = 1; n <= RUNS_FOR_SIMPLER_RACE && search->instructions.list.count > 0 &&
			     search->last.variation.sources == CGDIFF_VARY_THREADS &&
			     search->choices.count > MOST_SWITCHES_OF_SIMPLE_RACE;
	     n++) {
		const struct cgdiff_variation variation = { .sources = CGDIFF_VARY_THREADS,
							    .seed = seed_at_next_site(
								    &search->instructions, n) };
		if (!cg_try(trials, &other, variation) || other.outcome != CGDIFF_DIVERGED ||
		    !cg_shrink_choices(trials, &other, &choices) || choices.count == 0 ||
		    choices.count >= search->choices.count)
			continue;
		const struct cg_choices longer = search->choices;
		search->choices = choices;
		choices = longer;
		cg_move_trial(&search->last, &other);
	}
	cg_trial_free(&other);
	free(choices.at);
	return !cg_failed(&search->fault);
}

/* Records in full the failure, and the run that lacks only its last choice. If recording more has
 * changed the result, the runs of the search have to do. */
static void record_nearest_runs(struct search *search)
{
	struct cg_trials *trials = &search->trials;
	struct cgdiff_variation bad = search->last.variation, good = { .is_final = true };
	bad.is_final = true;
	bad.finds_conflicts = bad.sources & CGDIFF_VARY_THREADS;
	if (bad.choice_count > 1) {
		good = bad;
		good.choice_count--;
	}
	if (!cg_try(trials, &search->good, good) ||
	    (search->good.outcome != CGDIFF_SAME &&
	     !cg_run_trial(trials, &search->good, (struct cgdiff_variation){ .is_final = true })) ||
	    !cg_run_trial(trials, &search->bad, bad) ||
	    !cg_compare_trials(trials, &search->good, &search->bad) ||
	    search->bad.outcome != CGDIFF_DIVERGED)
		return;
	cg_move_trial(&trials->reference, &search->good);
	cg_move_trial(&search->last, &search->bad);
}

static bool find(struct search *search)
{
	struct cgdiff_flakiness *found = &search->lent;
	struct cg_trials *trials = &search->trials;
	const struct cgdiff_variation scout = { .finds_conflicts = search->options.sources &
								   CGDIFF_VARY_THREADS };
	if (!cg_run_trial(trials, &trials->reference, scout) ||
	    !add_sites(search, &trials->reference))
		return false;
	try_seeds(search);
	if (found->kind == CGDIFF_DEPENDS_ON_SOURCE && cg_shrink_sources(trials, &search->last) &&
	    cg_shrink_choices(trials, &search->last, &search->choices) && seek_simpler_race(search))
		record_nearest_runs(search);
	if (cg_failed(&search->fault))
		return false;
	found->outcome =
		found->kind == CGDIFF_NOTHING_FOUND ? CGDIFF_SAME
		: found->kind == CGDIFF_HAS_HOLE || found->kind == CGDIFF_DEPENDS_ON_LEFTOVERS
			? CGDIFF_UNKNOWN
			: CGDIFF_DIVERGED;
	found->sources = search->last.variation.sources;
	found->seed = search->last.variation.seed;
	found->choices = search->choices.at;
	found->choice_count = search->choices.count;
	found->fails_unvaried = cg_has_failed(&trials->reference) && !cg_has_failed(&search->last);
	found->sentence = cg_word_flakiness(&search->words, found).text;
	const struct cg_trial *const runs[] = { &trials->reference, &search->last };
	for (int i = 0; i < 2; i++)
		if (cgdiff_trace_reopen(&found->traces[i != found->fails_unvaried], runs[i]->trace,
					NULL, &search->fault) != CGDIFF_OK)
			return false;
	return !cg_failed(&search->fault);
}

static bool take_options(struct search *search, const struct cgdiff_flaky_options *given)
{
	struct cgdiff_flaky_options *options = &search->options;
	if (!cg_copy_options(options, sizeof(*options), given, &search->fault) ||
	    !cg_copy_options(&search->compare, sizeof(search->compare), options->compare,
			     &search->fault))
		return false;
	search->compare.size = sizeof(search->compare);
	if (!search->compare.decisive)
		search->compare.decisive = CGDIFF_ASPECT_OUTPUT | CGDIFF_ASPECT_STATUS;
	options->compare = &search->compare;
	options->runs = options->runs ? options->runs : DEFAULT_RUNS;
	options->seed = options->seed ? options->seed : 1;
	options->sources = options->sources ? options->sources : CGDIFF_VARY_ALL;
	return options->run || cg_fail(&search->fault, CGDIFF_ERR_USAGE, "`run` is missing");
}

enum cgdiff_status cgdiff_find_flakiness(struct cgdiff_flakiness **out,
					 const struct cgdiff_flaky_options *options,
					 struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct search *search = cg_allocate(sizeof(*search), &fault);
	*out = NULL;
	if (!search)
		return cg_report(&fault, err);
	search->words.err = &search->fault;
	search->trials = (struct cg_trials){ .options = &search->options, .err = &search->fault };
	if (take_options(search, options) && find(search)) {
		*out = &search->lent;
		return CGDIFF_OK;
	}
	fault = search->fault;
	cgdiff_flakiness_free(&search->lent);
	return cg_report(&fault, err);
}

void cgdiff_flakiness_free(struct cgdiff_flakiness *flakiness)
{
	struct search *search = (struct search *)flakiness;
	if (!search)
		return;
	cgdiff_trace_close(flakiness->traces[CGDIFF_A]);
	cgdiff_trace_close(flakiness->traces[CGDIFF_B]);
	cg_trial_free(&search->trials.reference);
	cg_trial_free(&search->last);
	cg_trial_free(&search->good);
	cg_trial_free(&search->bad);
	free(search->choices.at);
	free(search->instructions.list.at);
	free(search->functions.list.at);
	cg_words_free(&search->words);
	free(search);
}
