/*
 * Finds the jobs of a thread pool: functions that every good run calls equally often, but not from
 * the same threads.
 *
 *	worker(take job take job take) worker(take)        in one run
 *	worker(take job take) worker(take job take)        in another
 */
#include "plan/noise/census.h"
#include "plan/noise/learn.h"
#include "view/rules/pattern.h"

enum {
	STEPS_IN_A_JOB = 100
};

/* How well a function serves as the job, from worst to best. */
enum fitness {
	NO_JOB,
	/* It is called many times for each call of a caller whose count varies, so an equal count
	 * is chance: a compressor makes nearly as many steps however its input is cut into pieces.
	 */
	STEP_OF_A_JOB,
	EVENLY_SHARED, /* It serves only in place of such a step. */
	POLLED_FOR,    /* The count of a caller varies. */
	FIRM,
};

/* What one run does with a function. Sums of hashes stand for multisets. */
struct usage {
	uint64_t calls, subtrees;
	uint64_t calls_by_thread, subtrees_by_thread;
};

struct function {
	struct usage in_a, now;
	uint32_t thread;
	uint64_t calls_here, subtrees_here; /* In that thread. */

	/* As of its first call outside a main thread: the caller, and the thread's first frame. */
	uint32_t caller, entry, depth;
	bool in_worker, is_runtime, synchronises;
	uint64_t weight; /* Calls, with those under them. */
	bool count_varies, work_varies, is_shared;
	enum fitness fitness;
	bool has_shared;       /* For a thread's first frame: some function under it is. */
	uint32_t best;         /* For a thread's first frame: the job under it, plus 1. */
	uint64_t plain_weight; /* For a caller: of its jobs that do not synchronise. */
	bool has_steady_job;   /* One of those does the same work in every run. */
};

struct open_call {
	uint32_t name;
	uint64_t subtree, size;
};

struct sharing {
	const struct cgdiff_view *view;
	struct cgdiff_error *err;
	struct cg_interner names;
	struct cg_map name_ids;
	CG_ARRAY(struct function) functions;
	CG_ARRAY(struct open_call) open;
	uint32_t threads;
};

static void close_call(struct sharing *sharing)
{
	const struct open_call *call = &sharing->open.at[--sharing->open.count];
	struct function *function = &sharing->functions.at[call->name];
	struct usage *now = &function->now;
	const uint64_t subtree = cg_scatter(call->subtree);
	if (function->thread != sharing->threads)
		function->calls_here = function->subtrees_here = 0;
	function->thread = sharing->threads;
	now->calls++;
	now->subtrees += subtree;
	/* The terms of one thread telescope to the hash of its total. */
	now->calls_by_thread +=
		cg_scatter(function->calls_here + 1) - cg_scatter(function->calls_here);
	now->subtrees_by_thread +=
		cg_scatter(function->subtrees_here + subtree) - cg_scatter(function->subtrees_here);
	function->calls_here++;
	function->subtrees_here += subtree;
	function->weight += call->size;
	if (sharing->open.count == 0)
		return;
	struct open_call *parent = &sharing->open.at[sharing->open.count - 1];
	parent->subtree = cg_mix(parent->subtree, subtree);
	parent->size += call->size;
}

static bool open_call(struct sharing *sharing, const struct cgdiff_call *call, bool in_worker)
{
	uint32_t name;
	if (!cg_number_name(&sharing->names, &sharing->name_ids, call->name, &name, sharing->err) ||
	    !CG_RESERVE(sharing->functions, (size_t)name + 1, sharing->err))
		return false;
	struct function *function = &sharing->functions.at[name];
	function->is_runtime =
		call->flags & (CGDIFF_CALL_RUNTIME | CGDIFF_CALL_SIGNAL | CGDIFF_CALL_SYSCALL);
	if (sharing->open.count > 0) {
		const uint32_t caller = sharing->open.at[sharing->open.count - 1].name;
		sharing->functions.at[caller].synchronises |=
			function->is_runtime &&
			(cg_starts_with(cg_span_of(call->name), "pthread_") ||
			 cg_starts_with(cg_span_of(call->name), "sem_"));
		if (in_worker && !function->in_worker) {
			function->in_worker = true;
			function->caller = caller;
			function->depth = call->depth;
			function->entry = sharing->open.at[0].name;
		}
	}
	return CG_PUSH(sharing->open, ((struct open_call){ name, name + 1, 1 }), sharing->err);
}

static bool read_run(struct sharing *sharing, struct cgdiff_trace *run)
{
	struct cgdiff_error *err = sharing->err;
	struct cgdiff_trace *trace = NULL;
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call call;
	struct cgdiff_thread thread, last = { 0 };
	bool ok = cg_map_reset(&sharing->name_ids, 0, err) &&
		  cgdiff_trace_reopen(&trace, run, NULL, err) == CGDIFF_OK &&
		  cgdiff_cursor_new(&cursor, trace, sharing->view, err) == CGDIFF_OK;
	while (ok && cgdiff_cursor_next(cursor, &call, &thread, err) == CGDIFF_OK) {
		while (sharing->open.count >= call.depth)
			close_call(sharing);
		sharing->threads += thread.number != last.number || thread.use != last.use;
		last = thread;
		ok = open_call(sharing, &call, thread.number != 1);
	}
	while (sharing->open.count > 0)
		close_call(sharing);
	cgdiff_cursor_free(cursor);
	cgdiff_trace_close(trace);
	return !cg_failed(err);
}

static bool compare_with_a(struct sharing *sharing, struct cgdiff_trace *run, bool is_a)
{
	if (!read_run(sharing, run))
		return false;
	for (size_t i = 0; i < sharing->names.table.count; i++) {
		struct function *function = &sharing->functions.at[i];
		const struct usage *a = &function->in_a, *now = &function->now;
		if (is_a)
			function->in_a = *now;
		function->count_varies |= now->calls != a->calls;
		function->work_varies |= now->subtrees != a->subtrees;
		function->is_shared |= now->calls_by_thread != a->calls_by_thread ||
				       (now->subtrees == a->subtrees &&
					now->subtrees_by_thread != a->subtrees_by_thread);
		function->now = (struct usage){ 0 };
	}
	return true;
}

static enum fitness fitness_of(const struct function *all, const struct function *function)
{
	const struct function *varying = NULL;
	if (!function->in_worker || function->count_varies || function->is_runtime)
		return NO_JOB;
	for (const struct function *up = function;
	     up->in_worker && up->depth > all[up->caller].depth; up = &all[up->caller])
		varying = all[up->caller].count_varies ? &all[up->caller] : varying;
	if (!function->is_shared)
		return !varying && !function->work_varies && !function->synchronises &&
				       function->in_a.calls > all[function->caller].in_a.calls
			       ? EVENLY_SHARED
			       : NO_JOB;
	return !varying                                                      ? FIRM
	       : function->in_a.calls > STEPS_IN_A_JOB * varying->in_a.calls ? STEP_OF_A_JOB
									     : POLLED_FOR;
}

/* The best under each kind of thread is outermost, and its siblings may be other kinds of job. One
 * that takes a lock is more likely to fetch the jobs, unless it is where the work is. One whose
 * work varies may be cut into more pieces next time, so it serves only where no other does. */
static bool is_job(const struct sharing *sharing, const struct function *function)
{
	const struct function *all = sharing->functions.at;
	if (function->fitness == NO_JOB || !all[function->entry].has_shared)
		return false;
	const struct function *best = &all[all[function->entry].best - 1];
	return function->caller == best->caller && function->fitness == best->fitness &&
	       !(function->work_varies && all[function->caller].has_steady_job) &&
	       (!function->synchronises ||
		function->weight > 4 * all[function->caller].plain_weight);
}

static bool add_rules(struct sharing *sharing, struct cgdiff_rules *rules)
{
	struct function *all = sharing->functions.at;
	struct cg_text text = { 0 };
	for (uint32_t i = 0; i < sharing->names.table.count; i++) {
		all[i].fitness = fitness_of(all, &all[i]);
		if (all[i].fitness == NO_JOB)
			continue;
		all[all[i].entry].has_shared |= all[i].is_shared;
		uint32_t *best = &all[all[i].entry].best;
		if (*best == 0 || all[i].fitness > all[*best - 1].fitness ||
		    (all[i].fitness == all[*best - 1].fitness &&
		     all[i].weight > all[*best - 1].weight))
			*best = i + 1;
		if (!all[i].is_shared)
			continue;
		all[all[i].caller].has_steady_job |= !all[i].synchronises && !all[i].work_varies;
		all[all[i].caller].plain_weight += all[i].synchronises ? 0 : all[i].weight;
	}
	for (uint32_t i = 0; i < sharing->names.table.count; i++) {
		text.count = 0;
		if (is_job(sharing, &all[i]) && cg_text_printf(&text, sharing->err, "task ") &&
		    cg_append_pattern(&text, cg_span_of(cg_interned(&sharing->names, i)->bytes), "",
				      sharing->err))
			cg_rules_add_learnt(rules, text.at, sharing->err);
	}
	free(text.at);
	return !cg_failed(sharing->err);
}

bool cg_learn_tasks(struct cgdiff_rules *rules, const struct cg_noise_runs *runs,
		    const struct cgdiff_view *view, struct cgdiff_error *err)
{
	if (cg_rules_have_action(rules, CG_TASK))
		return true;
	struct sharing *sharing = cg_allocate(sizeof(*sharing), err);
	if (!sharing)
		return false;
	sharing->view = view;
	sharing->err = err;
	bool ok = compare_with_a(sharing, runs->a, true);
	const bool has_threads = sharing->threads > 1;
	for (size_t i = 0; ok && has_threads && i < runs->good_count; i++)
		ok = compare_with_a(sharing, runs->good[i], false);
	ok = ok && add_rules(sharing, rules);
	cg_interner_free(&sharing->names);
	free(sharing->name_ids.slots);
	free(sharing->functions.at);
	free(sharing->open.at);
	free(sharing);
	return ok;
}
