#include "aspects/calls/advice.h"

#include "aspects/calls/syscall_hints.h"
#include "plan/tasks/tasks.h"

enum {
	/* A loop may go round many times before the runs part, but calls few functions. */
	CALLS_SEARCHED = 4096,
	FUNCTIONS_SEARCHED = 6,
	MANY_HUNKS = 20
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

static bool note_reader(struct cg_signs *signs, const char *name)
{
	signs->reads_clock = reads_clock(cg_span_of(name));
	signs->reader = signs->reads_clock || reads_random_bytes(cg_span_of(name)) ? name : NULL;
	return signs->reader != NULL;
}

/* srand(time(NULL)) may lie far back. Names are met in order, so the seed is among the last few
 * before the function that takes it. */
static void find_seed(struct cg_signs *signs, const struct cg_stacks *stacks)
{
	const struct cg_names *names = stacks->side[0].lane->side->names;
	const uint32_t *met = stacks->names_met.at;
	for (size_t i = 0; i < stacks->names_met.count; i++)
		if (cg_is_one_of(cg_span_of(cg_name(names, met[i])), "srand srandom srand48"))
			for (size_t back = 1; back <= CG_MIN(i, FUNCTIONS_SEARCHED); back++)
				if (note_reader(signs, cg_name(names, met[i - back])))
					return;
}

void cg_find_reader(struct cg_signs *signs, const struct cg_stacks *stacks, uint64_t at)
{
	struct cg_lane *lane = stacks->side[CGDIFF_A].lane;
	uint32_t seen[FUNCTIONS_SEARCHED];
	size_t count = 0;
	struct cg_call call;
	for (uint64_t back = 1;
	     !signs->reader && count < CG_COUNT(seen) && back <= CG_MIN(at, CALLS_SEARCHED) &&
	     cg_lane_get(lane, at - back, &call);
	     back++) {
		size_t known = 0;
		while (known < count && seen[known] != call.name)
			known++;
		if (known < count)
			continue;
		seen[count++] = call.name;
		const char *name = cg_side_name(lane->side, &call);
		if (note_reader(signs, name))
			return;
		if (opens_random_device(lane, at - back))
			signs->reader = name;
		else if (cg_is_one_of(cg_span_of(name), "rand random drand48 lrand48 mrand48"))
			find_seed(signs, stacks);
	}
}

struct cg_signs cg_read_signs(const struct cg_stacks *stacks)
{
	struct cg_signs signs = { .taken = cg_one_side_found_it_taken(stacks) };
	cg_find_reader(&signs, stacks, stacks->side[CGDIFF_A].at);
	return signs;
}

static bool both_have(struct cg_side *const *sides, const char *fact)
{
	return cg_facts_get(&sides[0]->trace->source.facts, fact) &&
	       cg_facts_get(&sides[1]->trace->source.facts, fact);
}

void cg_advise_pin(const struct cg_signs *signs, struct cg_side *const *sides, const char *subject,
		   const struct cg_writer *writer)
{
	if (!signs->reader || both_have(sides, CG_FACT_PIN))
		return;
	cg_say(writer, "%s may depend on %s (", subject,
	       signs->reads_clock ? "the clock" : "random bytes");
	cg_say_name(writer, signs->reader);
	cg_say(writer, "); run or record them with --pin to rule that out");
}

static bool has_learnt_noise(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (cgdiff_rules_is_learnt(rules, i))
			return true;
	return false;
}

/* The wait that the runs part at, if they differ in the number of no other call; else NULL. */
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
static bool looks_like_scheduling(const struct cg_outlook *outlook)
{
	const struct cgdiff_summary *summary = outlook->summary;
	const struct cgdiff_trace_info *a = cgdiff_trace_info(outlook->sides[0]->trace),
				       *b = cgdiff_trace_info(outlook->sides[1]->trace);
	const bool one_command = a->command && b->command && strcmp(a->command, b->command) == 0;
	return summary->complete && summary->threads[0] > a->processes &&
	       summary->threads[1] > b->processes && !summary->unrelated &&
	       (one_command || (summary->hunks >= MANY_HUNKS && !has_learnt_noise(outlook->rules)));
}

/* The name is to be pasted into a shell, so it is whole, and quoted if need be. */
static void say_argument(const struct cg_writer *writer, const char *name)
{
	const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:";
	const char *quote = name[strspn(name, plain)] ? "'" : "";
	cg_say(writer, "%s", quote);
	for (; *name; name++)
		cg_say(writer, "%.*s", *name == '\'' ? 4 : 1, *name == '\'' ? "'\\''" : name);
	cg_say(writer, "%s", quote);
}

static bool add_hint(const struct cg_writer *writer, struct cg_strings *hints)
{
	const bool ok = !cg_failed(writer->err) &&
			(writer->text->count == 0 ||
			 cg_strings_printf(hints, writer->err, "%s", writer->text->at));
	writer->text->count = 0;
	return ok;
}

bool cg_advise(const struct cg_signs *signs, const struct cg_outlook *outlook,
	       const struct cg_writer *writer, struct cg_strings *hints)
{
	const char *wait = find_only_wait(outlook->summary);
	writer->text->count = 0;
	if (signs->taken && both_have(outlook->sides, CG_FACT_ALONGSIDE)) {
		cg_say(writer,
		       "A and B ran at the same time, and may have got in each other's way there; "
		       "--in-turn runs one after the other");
	} else if (outlook->job) {
		cg_say(writer, "The threads share out the same work differently; --task ");
		say_argument(writer, outlook->job);
		cg_say(writer, " compares the jobs, whichever thread did them");
	} else if (wait) {
		cg_say(writer, "Whether a thread has to wait is up to the scheduler; --ignore ");
		say_argument(writer, wait);
		cg_say(writer, " leaves that out");
	} else {
		cg_advise_pin(signs, outlook->sides, "What the runs do here", writer);
		if (add_hint(writer, hints) && looks_like_scheduling(outlook))
			cg_say(writer, "Threads can make a program differ from itself; %s",
			       has_learnt_noise(outlook->rules)
				       ? "a larger --repeat, or more runs for --noise, shows "
					 "whether this is such noise too"
				       : "`cgdiff run --repeat 3`, or --noise with more runs of A, "
					 "learns what to leave out");
	}
	return add_hint(writer, hints);
}
