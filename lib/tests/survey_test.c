/* The walker, the call graph of a run, and the calling-context tree of two. */
#include "support/threads.h"
#include "survey/contexts.h"
#include "survey/survey.h"
#include "survey/sync.h"

/* "+f" enters a call, and "-f" leaves it. */
static const struct walk_row {
	const char *name, *run;
	uint64_t start;
	bool only_subtree;
	const char *steps;
} walks[] = {
	{ "a whole thread", "main(a(b) c)", 0, false, "+main; +a; +b; -b; -a; +c; -c; -main" },
	{ "callers before the start are missing", "main(a(b(c)) d)", 2, false,
	  "+b; +c; -c; -b; +d; -d" },
	{ "one subtree", "main(a(b c) d)", 1, true, "+b; -b; +c; -c; -a" },
};

static void check_walk(void **state)
{
	const struct walk_row *row = *state;
	struct threads_pair pair;
	struct cg_text steps = { 0 };
	threads_start(&pair, row->run, "main", NULL);
	struct cg_side *side = pair.runs.sides[0];
	while (cg_side_pull(side))
		continue;
	struct cg_tape *calls = &side->lanes.at[0]->calls;
	struct cg_walker walker = { .err = &pair.err, .frame_size = sizeof(struct cg_visit) };
	assert_true(row->only_subtree ? cg_walker_start_subtree(&walker, calls, row->start) != NULL
				      : cg_walker_start(&walker, calls, row->start));
	const struct cg_visit *visit;
	do {
		while ((visit = cg_walker_leave(&walker)))
			list_add(&steps, "-%s", cg_name(side->names, visit->call.name));
		if ((visit = cg_walker_enter(&walker)))
			list_add(&steps, "+%s", cg_name(side->names, visit->call.name));
	} while (visit);
	assert_list(&steps, row->steps);
	free(walker.frames);
	threads_finish(&pair);
}

/* The survey reads `earlier`, then `run`. A function is shown with its calls and inclusive calls,
 * and with its caller if a worker calls it. */
static const struct graph_row {
	const char *name, *earlier, *run, *edges, *functions;
} graphs[] = {
	{ "calls add up", "main", "main(2*a(b) b)", ">main 1; main>a 2; a>b 2; main>b 1",
	  "main 1/6; a 2/4; b 3/3" },
	{ "numbers stay, and figures do not", "main(old kept)", "main(new kept)",
	  ">main 1; main>old 0; main>kept 1; main>new 1", "main 1/3; old 0/0; kept 1/1; new 1/1" },
	{ "threads start at the root", "main", "main(job) | work(job) | work(take(sem_wait))",
	  ">main 1; main>job 1; >work 2; work>job 1; work>take 1; take>sem_wait 1",
	  "main 1/2; job 2/2 from work; work 2/5; take 1/2 locks from work; sem_wait 1/1 from "
	  "take" },
	{ "more calls than one chunk holds", "main", "main(100000*a(b))",
	  ">main 1; main>a 100000; a>b 100000", "main 1/200001; a 100000/200000; b 100000/100000" },
};

static void check_graph(void **state)
{
	const struct graph_row *row = *state;
	struct threads_pair pair;
	struct cg_text edges = { 0 }, functions = { 0 };
	threads_start(&pair, row->earlier, row->run, NULL);
	struct cg_survey survey = { .err = &pair.err,
				    .parts = CG_SURVEY_EDGES | CG_SURVEY_THREADS };
	for (int side = 0; side < 2; side++)
		assert_true(cg_survey_side(&survey, pair.runs.sides[side], NULL));
	for (size_t i = 0; i < survey.edges.count; i++)
		list_add(&edges, "%s>%s %d", cg_function_name(&survey, survey.edges.at[i].caller),
			 cg_function_name(&survey, survey.edges.at[i].callee),
			 (int)survey.edges.at[i].calls);
	for (uint32_t id = CG_ROOT_FUNCTION + 1; id < survey.functions.count; id++) {
		const struct cg_surveyed_function *function = &survey.functions.at[id];
		list_add(&functions, "%s %d/%d%s%s%s", cg_function_name(&survey, id),
			 (int)function->spread.calls, (int)function->inclusive_calls,
			 function->takes_locks ? " locks" : "",
			 function->in_worker.depth ? " from " : "",
			 cg_function_name(&survey, function->in_worker.caller));
	}
	assert_list(&edges, row->edges);
	assert_list(&functions, row->functions);
	cg_survey_free(&survey);
	threads_finish(&pair);
}

/* For each context in which the runs differ, the first figure that does. */
static const struct context_row {
	const char *name, *a, *b, *differences;
} contexts[] = {
	{ "threads in another order", "main | x(a) | y", "main | y | x(a)", "" },
	{ "a call that one caller lacks", "main(f(x) f(x))", "main(f(x) f)",
	  "main subtrees; f subtrees; x callers" },
	{ "a longer loop", "main(2*x)", "main(3*x)", "main subtrees; x counts" },
	{ "two calls swapped", "main(x y z)", "main(y x z)",
	  "main subtrees; x positions; y positions" },
};

static void check_contexts(void **state)
{
	const struct context_row *row = *state;
	struct threads_pair pair;
	struct cg_context_tree tree = { 0 };
	struct cg_text differences = { 0 };
	threads_start(&pair, row->a, row->b, NULL);
	assert_true(cg_contexts_add_side(&tree, pair.runs.sides[CGDIFF_A], CGDIFF_A));
	assert_true(cg_contexts_add_side(&tree, pair.runs.sides[CGDIFF_B], CGDIFF_B));
	for (size_t i = 1; i < tree.contexts.count; i++) {
		const struct cg_context *context = &tree.contexts.at[i];
		const char *figure = context->callers     ? "callers"
				     : context->counts    ? "counts"
				     : context->subtrees  ? "subtrees"
				     : context->positions ? "positions"
							  : NULL;
		if (figure)
			list_add(&differences, "%s %s",
				 cg_name(pair.runs.setup.names, context->name), figure);
	}
	assert_list(&differences, row->differences);
	cg_contexts_free(&tree);
	threads_finish(&pair);
}

static const struct sync_row {
	const char *name;
	uint8_t sync;
} syncs[] = {
	{ "pthread_mutex_lock", CG_SYNC_LOCKS },
	{ "pthread_cond_signal", CG_SYNC_LOCKS },
	{ "pthread_cond_wait", CG_SYNC_LOCKS | CG_SYNC_WAITS },
	{ "std::condition_variable::wait(std::unique_lock<std::mutex>&)",
	  CG_SYNC_LOCKS | CG_SYNC_WAITS },
	{ "sched_yield", CG_SYNC_WAITS },
	{ "usleep", CG_SYNC_POLLS },
	{ "pthread_self", 0 },
	{ "mtx_multiply", 0 },
};

static void check_sync(void **state)
{
	const struct sync_row *row = *state;
	assert_int_equal(cg_sync_of(cg_span_of(row->name)), row->sync);
}

int main(void)
{
	return run_rows(walks, check_walk) + run_rows(graphs, check_graph) +
	       run_rows(contexts, check_contexts) + run_rows(syncs, check_sync);
}
