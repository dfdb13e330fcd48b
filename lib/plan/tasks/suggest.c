/* Looks for the function that the rule should name. */
#include "plan/tasks/tasks.h"
#include "symbols/qualified.h"

enum {
	MOST_TRIED = 4,
	MOST_ODD_ONE_IN = 10,   /* Of the jobs. */
	LEAST_SHARE_ONE_IN = 4, /* Of the calls outside the main threads. */
};

/* The outermost calls of a function, on each side. */
struct usage {
	uint32_t name;
	uint64_t calls[2], threads[2];
	uint64_t size;       /* With their callees, outside the main threads of both sides. */
	uint64_t sharing[2]; /* A hash of how many each thread made, in no order. */
	uint64_t in_thread;
	uint32_t open;
	bool unfit;
};

struct open_call {
	uint32_t name, depth;
	uint64_t start;
};

struct survey {
	struct cg_side *const *sides;
	struct cgdiff_error *err;
	CG_ARRAY(struct usage) usages; /* By name id. */
	CG_ARRAY(struct open_call) stack;
	CG_ARRAY(uint32_t) met; /* The ids of the thread at hand. */
	uint64_t size;
};

static bool is_main(const struct cg_lane *lane)
{
	return lane->thread.number == 1;
}

static void close_calls(struct survey *survey, const struct cg_lane *lane, uint32_t depth,
			uint64_t at)
{
	while (survey->stack.count > 0 &&
	       survey->stack.at[survey->stack.count - 1].depth >= depth) {
		const struct open_call *call = &survey->stack.at[--survey->stack.count];
		struct usage *usage = &survey->usages.at[cg_name_id(call->name)];
		if (--usage->open == 0 && !is_main(lane))
			usage->size += at - call->start;
	}
}

static bool open_call(struct survey *survey, const struct cg_call *call, uint64_t at)
{
	struct usage *usage = &survey->usages.at[cg_name_id(call->name)];
	usage->name = call->name;
	usage->unfit |= cg_call_is(call, CG_CALL_RUNTIME) || cg_call_is(call, CG_CALL_SIGNAL);
	if (usage->open++ == 0 && usage->in_thread++ == 0 &&
	    !CG_PUSH(survey->met, cg_name_id(call->name), survey->err))
		return false;
	return CG_PUSH(survey->stack, ((struct open_call){ call->name, cg_call_depth(call), at }),
		       survey->err);
}

/* A long main thread has lost its start by now. */
static bool survey_thread(struct survey *survey, struct cg_lane *lane, int side)
{
	size_t length;
	uint64_t at = lane->calls.first;
	for (const struct cg_call *calls; (calls = cg_tape_span(&lane->calls, at, &length));)
		for (size_t i = 0; i < length; i++, at++) {
			close_calls(survey, lane, cg_call_depth(&calls[i]), at);
			if (!open_call(survey, &calls[i], at))
				return false;
		}
	close_calls(survey, lane, 0, at);
	survey->size += is_main(lane) ? 0 : at;
	while (survey->met.count > 0) {
		struct usage *usage = &survey->usages.at[survey->met.at[--survey->met.count]];
		usage->calls[side] += usage->in_thread;
		usage->threads[side]++;
		usage->sharing[side] += cg_mix(cg_mix(1, usage->in_thread), 1);
		usage->in_thread = 0;
	}
	return !cg_failed(survey->err);
}

static bool is_shared_out(const struct usage *usage)
{
	return !usage->unfit && usage->size > 0 && usage->calls[0] == usage->calls[1] &&
	       usage->sharing[0] != usage->sharing[1];
}

/* Each worker's last visit to the queue is in vain: while (take(&job)) run(job); */
static bool is_fetched_by(const struct usage *usage, const struct usage *fetcher)
{
	return fetcher->calls[0] == usage->calls[0] + fetcher->threads[0] &&
	       fetcher->threads[0] >= usage->threads[0];
}

static bool is_larger(const struct survey *survey, const struct usage *a, const struct usage *b)
{
	const struct cg_names *names = survey->sides[0]->names;
	return !b ||
	       (a->size != b->size ? a->size > b->size
				   : strcmp(cg_name(names, a->name), cg_name(names, b->name)) < 0);
}

/* The largest that is shared out, or with a `fetcher` the largest that it fetches for. */
static struct usage *find_largest(const struct survey *survey, const struct usage *fetcher)
{
	struct usage *best = NULL;
	for (size_t id = 0; id < survey->usages.capacity; id++) {
		struct usage *usage = &survey->usages.at[id];
		if (is_shared_out(usage) && (!fetcher || is_fetched_by(usage, fetcher)) &&
		    is_larger(survey, usage, best) &&
		    !cg_is_standard_library(
			    cg_span_of(cg_name(survey->sides[0]->names, usage->name))))
			best = usage;
	}
	return best;
}

/* Else the rule would take most of what the threads do for chores. A queue of the standard library
 * may well be larger than the jobs, but it too runs once for each. */
static bool accounts_for_enough(const struct survey *survey, const struct usage *job)
{
	for (size_t id = 0; id < survey->usages.capacity; id++) {
		const struct usage *usage = &survey->usages.at[id];
		if (usage->calls[0] == job->calls[0] && usage->sharing[0] == job->sharing[0] &&
		    usage->size >= survey->size / LEAST_SHARE_ONE_IN)
			return true;
	}
	return false;
}

/* Adds `step` to the balance of each job's hash. Balances start in the middle, as 0 is no value. */
static void weigh_jobs(struct cg_lane *lane, uint32_t name, uint64_t step, struct cg_map *balances,
		       struct cgdiff_error *err)
{
	uint32_t depth = 0;
	uint64_t hash = 0;
	for (uint64_t at = lane->calls.first; at <= lane->calls.count; at++) {
		struct cg_call call = { 0 };
		const bool more = cg_tape_get(&lane->calls, at, &call);
		if (depth > 0 && cg_call_depth(&call) <= depth) {
			const uint64_t balance = cg_map_get(balances, hash);
			cg_map_set(balances, hash, (balance ? balance : UINT64_MAX / 2) + step,
				   err);
			depth = 0;
		}
		if (depth > 0 && !(cg_call_is(&call, CG_CALL_RUNTIME) &&
				   cg_is_wait(cg_span_of(cg_side_name(lane->side, &call))))) {
			hash = cg_mix(hash + 1,
				      (uint64_t)(cg_call_depth(&call) - depth) << 32 | call.name);
		} else if (more && call.name == name) {
			depth = cg_call_depth(&call);
			hash = 0;
		}
	}
}

static bool nearly_all_cancel(const struct survey *survey, const struct usage *job)
{
	struct cg_map balances = { 0 };
	uint64_t odd = 0;
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < survey->sides[side]->lanes.count; i++)
			weigh_jobs(survey->sides[side]->lanes.at[i], job->name,
				   side ? 1 : UINT64_MAX, &balances, survey->err);
	for (size_t i = 0; i < balances.slot_count; i++)
		odd += balances.slots[i].value - CG_MIN(balances.slots[i].value, UINT64_MAX / 2);
	free(balances.slots);
	return odd <= CG_MAX(job->calls[0] / MOST_ODD_ONE_IN, 1);
}

bool cg_suggest_task(struct cg_side *const sides[2], const char **name, struct cgdiff_error *err)
{
	struct survey survey = { .sides = sides, .err = err };
	bool ok = CG_RESERVE(survey.usages, (size_t)cg_names_count(sides[0]->names) + 1, err);
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; ok && i < sides[side]->lanes.count; i++)
			ok = survey_thread(&survey, sides[side]->lanes.at[i], side);
	*name = NULL;
	for (int tried = 0; ok && !*name && tried < MOST_TRIED; tried++) {
		struct usage *largest = find_largest(&survey, NULL);
		if (!largest || !accounts_for_enough(&survey, largest))
			break;
		const struct usage *fetched = find_largest(&survey, largest),
				   *job = fetched ? fetched : largest;
		if (nearly_all_cancel(&survey, job))
			*name = cg_name(sides[0]->names, job->name);
		largest->unfit = true;
	}
	free(survey.usages.at);
	free(survey.stack.at);
	free(survey.met.at);
	return !cg_failed(err);
}
