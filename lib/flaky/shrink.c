#include "flaky/shrink.h"

#include "wire/variation.h"

enum {
	MOST_FILLERS = 6,    /* Each seed fills unset memory with one byte, which may do no harm. */
	MOST_CHOICES = 8000, /* They have to fit on a command line. */
	MOST_TRIES = 80,
	MOST_TRIED_ALONE = 8
};

static bool fails_with(struct cg_trials *trials, struct cg_trial *failure, uint32_t sources,
		       uint64_t seed)
{
	return cg_fails_too(trials, failure,
			    (struct cgdiff_variation){ .sources = sources, .seed = seed });
}

bool cg_shrink_sources(struct cg_trials *trials, struct cg_trial *failure)
{
	static const uint32_t likeliest_first[] = { CGDIFF_VARY_THREADS,   CGDIFF_VARY_MEMORY,
						    CGDIFF_VARY_ADDRESSES, CGDIFF_VARY_RANDOM,
						    CGDIFF_VARY_CLOCK,     CGDIFF_VARY_LISTINGS };
	const struct cgdiff_variation *now = &failure->variation;
	const uint32_t all = now->sources;
	const uint64_t seed = now->seed;
	for (size_t i = 0; i < CG_COUNT(likeliest_first) && (now->sources & (now->sources - 1));
	     i++)
		if (all & likeliest_first[i])
			fails_with(trials, failure, likeliest_first[i], seed);
	for (uint32_t left = all; left && (now->sources & (now->sources - 1)); left &= left - 1)
		fails_with(trials, failure, now->sources & ~(left & -left), seed);

	/* Unset memory holds old pointers and old random bytes, and is then the truer answer. */
	const uint32_t may_be_leftover = CGDIFF_VARY_ADDRESSES | CGDIFF_VARY_RANDOM;
	for (uint64_t more = 1;
	     (all & CGDIFF_VARY_MEMORY) && (now->sources & may_be_leftover) && more < MOST_FILLERS;
	     more++)
		fails_with(trials, failure, CGDIFF_VARY_MEMORY, seed % CG_SEEDS_PER_SITE + more);
	return !cg_failed(trials->err);
}

static int order_choices(const void *a, const void *b)
{
	return cg_order(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Two processes may make the same one. */
static bool list_choices(struct cg_choices *choices, const struct cg_trial *trial,
			 struct cgdiff_error *err)
{
	size_t at = 0, distinct = 0;
	choices->count = 0;
	for (const char *text; (text = cgdiff_trace_fact(trial->trace, CG_FACT_CHOICE, &at));)
		if (!CG_PUSH(*choices, strtoull(text, NULL, 10), err))
			return false;
	cg_sort(choices->at, choices->count, sizeof(*choices->at), order_choices);
	for (size_t i = 0; i < choices->count; i++)
		if (distinct == 0 || choices->at[i] != choices->at[distinct - 1])
			choices->at[distinct++] = choices->at[i];
	choices->count = distinct;
	return true;
}

static bool fails_without(struct cg_trials *trials, struct cg_trial *failure,
			  struct cg_choices *kept, size_t first, size_t count)
{
	struct cgdiff_variation variation = failure->variation;
	uint64_t *rest = cg_allocate(kept->count * sizeof(*rest), trials->err);
	if (!rest)
		return false;
	variation.choices = rest;
	variation.choice_count = 0;
	for (size_t i = 0; i < kept->count; i++)
		if (i < first || i >= first + count)
			rest[variation.choice_count++] = kept->at[i];
	const bool fails = variation.choice_count > 0 && cg_fails_too(trials, failure, variation) &&
			   list_choices(kept, failure, trials->err);
	free(rest);
	return fails;
}

/* Two switches may undo each other, so that neither can be left out by itself. */
static void try_each_alone(struct cg_trials *trials, struct cg_trial *failure,
			   struct cg_choices *kept)
{
	struct cgdiff_variation variation = failure->variation;
	variation.choice_count = 1;
	for (size_t i = kept->count;
	     kept->count > 2 && kept->count <= MOST_TRIED_ALONE && i-- > 0;) {
		variation.choices = &kept->at[i];
		if (cg_fails_too(trials, failure, variation))
			list_choices(kept, failure, trials->err);
	}
}

/* Leaves out ever smaller parts: Zeller and Hildebrandt, "Simplifying and isolating
 * failure-inducing input", 2002. The later choices go first, since leaving one out shifts those
 * after it. */
bool cg_shrink_choices(struct cg_trials *trials, struct cg_trial *failure, struct cg_choices *kept)
{
	const uint32_t sources = failure->variation.sources;
	unsigned tries = 0;
	if ((sources != CGDIFF_VARY_THREADS && sources != CGDIFF_VARY_MEMORY) ||
	    !list_choices(kept, failure, trials->err) || kept->count > MOST_CHOICES)
		kept->count = 0;
	for (size_t part = (kept->count + 1) / 2; kept->count > 1 && tries < MOST_TRIES;) {
		bool has_shrunk = false;
		for (size_t end = kept->count;
		     end > 0 && kept->count > 1 && tries++ < MOST_TRIES;) {
			const size_t first = end - CG_MIN(end, part);
			has_shrunk |= fails_without(trials, failure, kept, first, end - first);
			end = CG_MIN(first, kept->count);
		}
		if (part == 1 && !has_shrunk)
			break;
		part = (CG_MIN(part, kept->count) + 1) / 2;
	}
	try_each_alone(trials, failure, kept);
	failure->variation.choices = kept->count > 0 ? kept->at : NULL;
	failure->variation.choice_count = kept->count;
	return !cg_failed(trials->err);
}
