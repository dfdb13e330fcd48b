/* What is planned from surveys: noise, jobs, and the frames that two builds cannot share. */
#include "plan/builds/builds.h"
#include "plan/noise/learn.h"
#include "plan/tasks/tasks.h"
#include "support/threads.h"

/* Learns from A and one good run. A departure is "+" for a new call or "-" for a missing one, with
 * "?" if it is doubtful, and the number of frames kept around it. */
static void learn(const char *const runs[3], struct cg_text *learnt, struct cg_text *departed)
{
	struct tree_trace logs[3];
	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *rules;
	struct cg_departures *departures = cg_allocate(sizeof(*departures), &err);
	assert_non_null(departures);
	departures->good_runs = 2;
	for (size_t i = 0; i < ROW_COUNT(logs); i++)
		logs[i] = threads_open(runs[i], 0x1000);
	assert_ok(cgdiff_rules_new(&rules, &err), err);
	const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
	const struct cg_noise_runs all = { logs[0].trace, logs[2].trace, &logs[1].trace, 1 };
	if (!cg_learn_from_graphs(rules, departures, &all, &view, &err) ||
	    !cg_learn_calls(rules, all.a, all.good[0], &view, &err))
		fail_msg("%s", err.message);
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		list_add(learnt, "%s", cgdiff_rules_text(rules, i));
	for (size_t i = 0; i < departures->list.count; i++) {
		const struct cg_departure *departure = &departures->list.at[i];
		list_add(departed, "%c%s>%s%s %zu", departure->side == CGDIFF_B ? '+' : '-',
			 departure->caller, departure->callee, departure->doubtful ? "?" : "",
			 departure->frame_count);
	}
	cg_departures_free(departures);
	cgdiff_rules_free(rules);
	for (size_t i = 0; i < ROW_COUNT(logs); i++)
		tree_close(logs[i]);
}

static const struct noise_row {
	const char *name;
	const char *runs[3]; /* A, the good run, and B. */
	const char *rules, *departures;
} noises[] = {
	{ "a new call accounts for its callees",
	  { "main(f(2*x) g)", "main(f(3*x) g)", "main(f(x new(deep)) g(x))" },
	  "ignore-repeats f -> x",
	  "+f>new 2; +g>x 2" },
	{ "a scheduler of children may do anything but a new call",
	  { "main(run(start(fork) reap(wait) start(fork) reap(wait wait)))",
	    "main(run(start(fork) start(fork) reap(wait wait) reap(wait)))",
	    "main(run(start(fork) reap(wait) reap(wait kill)))" },
	  "ignore run -> *",
	  "+reap>kill 3" },
	{ "children that are awaited one by one need no scheduler",
	  { "main(run(one(fork wait x) one(fork wait x)))",
	    "main(run(one(fork wait x x) one(fork wait x)))",
	    "main(run(one(fork wait x) one(fork wait x)))" },
	  "ignore-repeats one -> x",
	  "" },
	{ "a missing call", { "main(f(x(y)))", "main(f(x(y)))", "main(f)" }, "", "-f>x 2" },
	{ "good runs that differ in that caller",
	  { "main(y f(x))", "main(y f)", "main(y f(y))" },
	  "ignore f -> x",
	  "+f>y? 0" },
	{ "any kind of lock marks a coordinator",
	  { "main(feed(sem_wait copy))", "main(feed(copy))", "main(feed(copy))" },
	  "ignore feed -> *",
	  "" },
	{ "noise inside and between jobs",
	  { "main | w(job(p) job) | w(job)", "main | w | w(job job grow job(p p))",
	    "main | w(job(p))" },
	  "task job; ignore w -> grow; ignore-repeats job -> p",
	  "" },
};

static void check_noise(void **state)
{
	const struct noise_row *row = *state;
	struct cg_text rules = { 0 }, departures = { 0 };
	learn(row->runs, &rules, &departures);
	assert_list(&rules, row->rules);
	assert_list(&departures, row->departures);
}

/* The hint and the learner must name the same functions. */
static const struct job_row {
	const char *name, *a, *b, *rules;
} jobs[] = {
	{ "not the function that fetches", "main | w(take job take job take) | w(take)",
	  "main | w(take job take) | w(take job take)", "task job" },
	{ "a heavy function is a job even if it seems to fetch",
	  "main | w(2*job(9*x) gap job(9*x) gap) | w(job(9*x))",
	  "main | w(job(9*x) job(9*x) gap) | w(job(9*x) job(9*x) gap)", "task job; task gap" },
	{ "two kinds of job", "main | w(2*pack(x) 2*sum(y)) | w",
	  "main | w(pack(x) sum(y)) | w(sum(y) pack(x))", "task pack; task sum" },
	{ "not the queue that locks", "main | w(2*pop(sem_wait) 2*job(x)) | w",
	  "main | w(pop(sem_wait) job(x)) | w(pop(sem_wait) job(x))", "task job" },
	{ "equal shares", "main | w(2*job) | w(job)", "main | w(job) | w(2*job)", "" },
};

static void check_jobs(void **state)
{
	const struct job_row *row = *state;
	struct cg_text learnt = { 0 }, departures = { 0 }, hinted = { 0 };
	struct cg_job_names names = { 0 };
	struct threads_pair pair;
	learn((const char *const[]){ row->a, row->b, row->a }, &learnt, &departures);
	threads_start(&pair, row->a, row->b, NULL);
	assert_true(cg_suggest_tasks(pair.runs.sides, &names, &pair.err));
	for (size_t i = 0; i < names.count; i++)
		list_add(&hinted, "task %s", names.at[i]);
	assert_list(&learnt, row->rules);
	assert_list(&hinted, row->rules);
	assert_list(&departures, "");
	free(names.at);
	threads_finish(&pair);
}

/* What `task job` leaves over: each side's call with its line, or "none". */
static const struct task_row {
	const char *name, *a, *b, *unmatched;
} tasks[] = {
	{ "equal jobs cancel", "main | w(job(x) job(y))",
	  "main | w(job(y)) | w(job(x sched_yield))", "" },
	{ "the most alike are paired", "main | w(job(a b) job(p q))",
	  "main | w(job(p q r) job(a b c))", "job@6; job@10; job@9; job@6" },
	{ "a job of one side", "main | w(job)", "main | w(job job(x))", "none; job@7" },
	{ "between jobs, only a new call counts", "main | w(take job)",
	  "main | w(take take usleep job grow)", "none; grow@10" },
};

static void check_tasks(void **state)
{
	const struct task_row *row = *state;
	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *rules;
	struct threads_pair pair;
	struct cg_text unmatched = { 0 };
	assert_ok(cgdiff_rules_new(&rules, &err), err);
	assert_true(cg_rules_add_line(rules, cg_span_of("task job"), &err));
	threads_start(&pair, row->a, row->b, rules);
	struct cg_tasks *pool = cg_tasks_new(pair.runs.sides, &pair.runs.setup, &pair.err);
	assert_non_null(pool);
	struct cg_call call;
	for (struct cg_lane *lanes[2]; cg_tasks_next(pool, lanes);)
		for (int side = 0; side < 2; side++)
			if (lanes[side] &&
			    cg_lane_get(lanes[side], lanes[side]->excerpt->index, &call))
				list_add(&unmatched, "%s@%d",
					 cg_side_name(lanes[side]->side, &call),
					 (int)cg_call_line(&call));
			else
				list_add(&unmatched, "none");
	assert_list(&unmatched, row->unmatched);
	cg_tasks_free(pool);
	threads_finish(&pair);
	cgdiff_rules_free(rules);
}

/* Two builds without DWARF. "f>g" says that g is hidden under f, and "f=g" that f is renamed. */
static const struct build_row {
	const char *name, *a, *b;
	unsigned address_in_b;
	const char *plan;
} builds[] = {
	{ "an inlined wrapper", "main(play(step))", "main(step)", 0x2000, "main>play" },
	{ "nested wrappers", "main(f(g(step)))", "main(step)", 0x2000, "main>f; main>g; f>g" },
	{ "one build inlines nothing", "main(play(step))", "main(step)", 0x1000, "" },
	{ "a missing leaf is real", "main(step check)", "main(step)", 0x2000, "" },
	{ "substitutes get one name", "main(play(step) printf)", "main(step puts)", 0x2000,
	  "main>play; printf=printf or similar; puts=printf or similar" },
};

static void check_builds(void **state)
{
	const struct build_row *row = *state;
	const struct tree_trace a = threads_open(row->a, 0x1000),
				b = threads_open(row->b, row->address_in_b);
	const struct cgdiff_view view = { .size = sizeof(view) };
	const struct cgdiff_compare_options options = { .size = sizeof(options),
							.ignore_inlining = true };
	struct cgdiff_error err = { 0 };
	struct cg_text plan = { 0 };
	struct cg_builds *found = cg_builds_new((struct cgdiff_trace *const[]){ a.trace, b.trace },
						&options, &view, &err);
	assert_ok(err.status, err);
	for (uint32_t id = 1; found && id < found->graph.names.count; id++) {
		const struct cg_interner *names = &found->graph.whole_names->interner;
		const char *name = cg_interned(names, id)->bytes;
		for (uint32_t callee = 1; callee < found->graph.names.count; callee++)
			if (cg_is_hidden_under(&found->hidden, found->graph.names.at[id].node,
					       found->graph.names.at[callee].node))
				list_add(&plan, "%s>%s", name,
					 (const char *)cg_interned(names, callee)->bytes);
		if (found->treatments.at[id].renamed)
			list_add(&plan, "%s=%s", name, found->treatments.at[id].renamed);
	}
	assert_list(&plan, row->plan);
	cg_builds_free(found);
	tree_close(a);
	tree_close(b);
}

int main(void)
{
	return run_rows(noises, check_noise) + run_rows(jobs, check_jobs) +
	       run_rows(tasks, check_tasks) + run_rows(builds, check_builds);
}
