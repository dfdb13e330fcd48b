#include "aspects/calls/advice.h"

#include "survey/sync.h"

enum {
	/* A loop may go round many times before the runs diverge, but calls few functions. */
	CALLS_SEARCHED = 4096,
	FUNCTIONS_SEARCHED = 6,
	MANY_HUNKS = 20,
	MOST_NAMES_SEARCHED = 100
};

static bool reads_clock(struct cg_span name)
{
	return cg_is_one_of(name, "time gettimeofday clock_gettime timespec_get clock") ||
	       (cg_starts_with(name, "std::chrono::") &&
		cg_find(name, "_clock::now(") != CG_NOT_FOUND);
}

static bool reads_random_bytes(struct cg_span name)
{
	return cg_is_one_of(name, "getrandom getentropy") || cg_starts_with(name, "arc4random") ||
	       cg_starts_with(name, "std::random_device::");
}

static bool opens_random_device(struct cg_lane *lane, uint64_t index)
{
	struct cg_syscall syscall;
	for (struct cg_interval left = cg_lane_records_after(lane, &lane->syscalls, index);
	     left.at < left.end && cg_tape_get(&lane->syscalls, left.at, &syscall); left.at++) {
		const char *name = cg_symbol(&lane->side->trace->source.symbols,
					     cg_origin_symbol(syscall.origin))
					   ->name;
		if (strstr(name, "\"/dev/urandom\"") || strstr(name, "\"/dev/random\""))
			return true;
	}
	return false;
}

static bool note_reader(struct cg_clues *clues, const char *name)
{
	clues->reads_clock = reads_clock(cg_span_of(name));
	clues->reader = clues->reads_clock || reads_random_bytes(cg_span_of(name)) ? name : NULL;
	return clues->reader != NULL;
}

/* srand(time(NULL)) may lie far back. Names are met in order, so the seed is among the last few
 * before the function that takes it. */
static void find_seed(struct cg_clues *clues, const struct cg_stacks *stacks)
{
	const struct cg_names *names = stacks->side[0].lane->side->names;
	const uint32_t *met = stacks->names_met.at;
	for (size_t i = 0; i < stacks->names_met.count; i++)
		if (cg_is_one_of(cg_span_of(cg_name(names, met[i])), "srand srandom srand48"))
			for (size_t back = 1; back <= CG_MIN(i, FUNCTIONS_SEARCHED); back++)
				if (note_reader(clues, cg_name(names, met[i - back])))
					return;
}

void cg_find_reader(struct cg_clues *clues, const struct cg_stacks *stacks, uint64_t at)
{
	struct cg_lane *lane = stacks->side[CGDIFF_A].lane;
	uint32_t seen[FUNCTIONS_SEARCHED];
	size_t count = 0;
	struct cg_call call;
	for (uint64_t back = 1;
	     !clues->reader && count < CG_COUNT(seen) && back <= CG_MIN(at, CALLS_SEARCHED) &&
	     cg_lane_get(lane, at - back, &call);
	     back++) {
		size_t known = 0;
		while (known < count && seen[known] != call.name)
			known++;
		if (known < count)
			continue;
		seen[count++] = call.name;
		const char *name = cg_side_name(lane->side, &call);
		if (note_reader(clues, name))
			return;
		if (opens_random_device(lane, at - back))
			clues->reader = name;
		else if (cg_is_one_of(cg_span_of(name), "rand random drand48 lrand48 mrand48"))
			find_seed(clues, stacks);
	}
}

static bool are_of_one_command(struct cg_side *const *sides)
{
	const char *a = cgdiff_trace_info(sides[0]->trace)->command,
		   *b = cgdiff_trace_info(sides[1]->trace)->command;
	return a && b && strcmp(a, b) == 0;
}

/* Where one command differs from itself, a seed is a suspect however long ago it was read. */
static void find_any_reader(struct cg_clues *clues, const struct cg_side *side, uint64_t line)
{
	for (size_t i = 0;
	     i < side->first_calls.count && cg_call_line(&side->first_calls.at[i]) < line; i++)
		if (note_reader(clues, cg_side_name(side, &side->first_calls.at[i])))
			return;
}

struct cg_clues cg_read_clues(const struct cg_stacks *stacks)
{
	struct cg_clues clues = { 0 };
	cg_find_reader(&clues, stacks, stacks->side[CGDIFF_A].at);
	return clues;
}

static bool both_have(struct cg_side *const *sides, const char *fact)
{
	return cg_facts_get(&sides[0]->trace->source.facts, fact) &&
	       cg_facts_get(&sides[1]->trace->source.facts, fact);
}

bool cg_advise_pin(struct cg_finding *finding, struct cg_side *const *sides,
		   struct cgdiff_error *err)
{
	const struct cg_clues *clues = &finding->clues;
	return !clues->reader || both_have(sides, CG_FACT_PIN) ||
	       cg_add_hint(finding, err, clues->reads_clock ? CG_HINT_CLOCK : CG_HINT_RANDOM,
			   .names = { clues->reader });
}

static bool has_learnt_noise(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (cgdiff_rules_is_learnt(rules, i))
			return true;
	return false;
}

/* The wait that the runs diverge at, if they differ in the number of no other call; else NULL. */
static const char *find_only_wait(const struct cgdiff_summary *summary)
{
	const struct cgdiff_hunk_side *sides = summary->first->hunk->side;
	const char *name = sides[sides[CGDIFF_A].calls == 0].name;
	return summary->complete && name && cg_is_wait(cg_span_of(name)) &&
			       summary->only[0] + summary->only[1] == summary->hunks &&
			       summary->count_count <= 1
		       ? name
		       : NULL;
}

/* A few differences between two commands are more likely the answer than noise. */
static bool looks_like_scheduling(const struct cg_advice_grounds *grounds)
{
	const struct cgdiff_summary *summary = grounds->summary;
	return summary->complete && summary->threads[0] > 1 && summary->threads[1] > 1 &&
	       !grounds->parts_before_threads && !summary->unrelated &&
	       (are_of_one_command(grounds->sides) ||
		(summary->hunks >= MANY_HUNKS && !has_learnt_noise(grounds->rules)));
}

/* A port to C++ or Rust puts its functions in a namespace. */
static bool advise_rename(struct cg_finding *call, const struct cgdiff_summary *summary,
			  struct cgdiff_error *err)
{
	const char *example = NULL;
	size_t twins = 0, prefix = 0;
	for (size_t i = 0; i < CG_MIN(summary->count_count, MOST_NAMES_SEARCHED); i++) {
		const char *name = summary->counts[i].name;
		const size_t length = strspn(
			name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
		for (size_t j = 0; strncmp(name + length, "::", 2) == 0 && j < summary->count_count;
		     j++) {
			if (strcmp(name + length + 2, summary->counts[j].name) != 0)
				continue;
			example = name;
			prefix = length + 2;
			twins++;
		}
	}
	return twins * 4 <= CG_MIN(summary->count_count, MOST_NAMES_SEARCHED) ||
	       cg_add_hint(call, err, CG_HINT_RENAME, .names = { example }, .numbers = { prefix });
}

bool cg_advise(struct cg_finding *call, const struct cg_advice_grounds *grounds,
	       struct cgdiff_error *err)
{
	const char *wait = find_only_wait(grounds->summary);
	if (grounds->summary->unrelated)
		return advise_rename(call, grounds->summary, err);
	if (!call->clues.reader && are_of_one_command(grounds->sides) && !grounds->are_two_builds)
		find_any_reader(&call->clues, grounds->sides[CGDIFF_A],
				grounds->summary->first->side[CGDIFF_A]->call.line);

	if (grounds->job_count > 0)
		return cg_add_hint(call, err, CG_HINT_TASK, .jobs = grounds->jobs,
				   .numbers = { grounds->job_count });
	if (both_have(grounds->sides, CG_FACT_SCHEDULE))
		return true;
	if (wait)
		return cg_add_hint(call, err, CG_HINT_WAIT, .names = { wait });
	return cg_advise_pin(call, grounds->sides, err) &&
	       (!looks_like_scheduling(grounds) ||
		cg_add_hint(call, err, CG_HINT_THREADS,
			    .numbers = { has_learnt_noise(grounds->rules),
					 grounds->summary->threads[CGDIFF_A] <=
						 cgdiff_trace_info(grounds->sides[CGDIFF_A]->trace)
							 ->processes }));
}

bool cg_advise_judging_by_result(struct cg_finding *earliest, struct cg_side *const *sides,
				 const char *output, struct cgdiff_error *err)
{
	return sides[CGDIFF_A]->lanes.count == 1 || !are_of_one_command(sides) ||
	       cg_add_hint(earliest, err, CG_HINT_SAME_RESULT, .names = { output });
}
