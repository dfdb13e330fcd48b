/* The findings of a comparison: which aspects differ, in what order, and with which hints. */
#include "support/threads.h"

/* The recordings of the till are described in testdata/README.md. */
static const struct recorded_row {
	const char *name, *b;
	uint32_t decisive;
	const char *findings; /* Each aspect with its function; "*" marks the lead. */
} recorded[] = {
	{ "equal", "v2-till", 0, "" },
	{ "another rate", "v2-till-rate", 0, "*values with_tax; output -" },
	{ "another limit", "v2-till-limit", 0, "*calls sell; output -" },
	{ "only the output counts", "v2-till-rate", CGDIFF_ASPECT_OUTPUT,
	  "values with_tax; *output -" },
	{ "what differs does not count", "v2-till-rate", CGDIFF_ASPECT_CALLS,
	  "values with_tax; output -" },
};

static struct cgdiff_trace *open_dump(const char *name)
{
	struct cgdiff_trace *trace;
	struct cgdiff_error err = { 0 };
	struct cg_text path = { 0 };
	assert_true(cg_text_printf(&path, &err, TESTDATA "/dumps/%s.cgd", name));
	assert_ok(cgdiff_trace_open(&trace, path.at, NULL, &err), err);
	free(path.at);
	return trace;
}

static void check_recorded(void **state)
{
	const struct recorded_row *row = *state;
	const struct cgdiff_compare_options options = { .size = sizeof(options),
							.decisive = row->decisive };
	struct cgdiff_trace *a = open_dump("v2-till"), *b = open_dump(row->b);
	struct cgdiff_comparison *comparison;
	const struct cgdiff_summary *summary;
	struct cgdiff_error err;
	struct cg_text found = { 0 };
	assert_ok(cgdiff_comparison_new(&comparison, a, b, &options, &err), err);
	assert_ok(cgdiff_comparison_finish(comparison, &summary, &err), err);
	for (size_t i = 0; i < summary->first_count; i++) {
		const struct cgdiff_finding *finding = summary->firsts[i];
		list_add(&found, "%s%s %s", finding == summary->lead ? "*" : "",
			 cgdiff_aspect_name(finding->aspect),
			 finding->function ? finding->function : "-");
	}
	assert_list(&found, row->findings);
	assert_int_equal(summary->outcome,
			 strchr(row->findings, '*') ? CGDIFF_DIVERGED : CGDIFF_SAME);
	cgdiff_comparison_free(comparison);
	cgdiff_trace_close(a);
	cgdiff_trace_close(b);
}

static const struct hint_row {
	const char *name, *runs[2];
	const char *hint; /* A part of the only one; NULL if there is none. */
} hinted[] = {
	{ "no cause in sight", { "main(f g)", "main(f h)" }, NULL },
	{ "the clock, just before", { "main(time g)", "main(time h)" }, "the clock (time)" },
	{ "a seed, long before",
	  { "main(getrandom a b c d e f g i j)", "main(getrandom a b c d e f g i k)" },
	  "random bytes (getrandom)" },
	{ "a seed that is read afterwards", { "main(g getrandom)", "main(h getrandom)" }, NULL },
	{ "threads", { "main(f) | work(g)", "main(f) | work(h)" }, "--repeat 3" },
	{ "threads that start afterwards", { "main(f x) | work(g)", "main(h x) | work(g)" }, NULL },
	{ "a port into a namespace",
	  { "main(60*put(get))", "p::main(60*p::put(p::get))" },
	  "--rename '^p::='" },
};

static void check_hint(void **state)
{
	const struct hint_row *row = *state;
	const struct tree_trace a = threads_open(row->runs[0], 0x1000),
				b = threads_open(row->runs[1], 0x1000);
	struct cgdiff_comparison *comparison;
	const struct cgdiff_summary *summary;
	struct cgdiff_error err;
	assert_ok(cgdiff_comparison_new(&comparison, a.trace, b.trace, NULL, &err), err);
	assert_ok(cgdiff_comparison_finish(comparison, &summary, &err), err);
	assert_int_equal(summary->first->hint_count, row->hint != NULL);
	if (row->hint)
		assert_contains(summary->first->hints[0].sentence, row->hint);
	cgdiff_comparison_free(comparison);
	tree_close(a);
	tree_close(b);
}

int main(void)
{
	return run_rows(recorded, check_recorded) + run_rows(hinted, check_hint);
}
