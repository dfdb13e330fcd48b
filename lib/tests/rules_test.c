/* What each rule leaves of a call tree, and which rules are learnt from noise. */
#include <stdio.h>
#include <stdlib.h>

#include "support/tree.h"
#include "view/rules/rules.h"

/* Rules are separated by "; ". */
static const struct pruning {
	const char *name, *rules, *before, *after;
} prunings[] = {
	{ "ignore", "ignore log_*", "main(log_a(x) run(log_b y))", "main(run(y))" },
	{ "hide", "hide shim", "main(shim(x(shim(y))) z)", "main(x(y) z)" },
	{ "leaf", "leaf alloc", "main(alloc(grow(map)) use)", "main(alloc use)" },
	{ "focus", "focus job", "main(init job(x job(y)) idle(job))", "job(x job(y)) job" },
	{ "only", "only py_*; only z", "main(eval(py_a(eval(py_b) x)) z)", "py_a(py_b) z" },
	{ "jobs are no repeats", "task job; ignore-repeats", "main(2*run(job(2*x)))",
	  "main(run(job(x)) run(job(x)))" },
	{ "max-depth", "max-depth 2", "main(a(b(c)) d)", "main(a d)" },
	{ "max-depth counts what is left", "max-depth 2; hide a", "main(a(b(c)) d)", "main(b d)" },
	{ "rename", "rename ^v[0-9]+_(.*)=\\1", "main(v1_get v22_put)", "main(get put)" },
	{ "an object", "leaf @dem?", "main(x)", "main" },
	{ "unordered", "unordered each", "main(z each(c b(y x) a) a)",
	  "main(z each(a b(y x) c) a)" },
	{ "ignore-repeats", "ignore-repeats", "main(3*a(2*x) b c b c d a(x))",
	  "main(a(x) b c d a(x))" },
	{ "rounds that differ stay", "ignore-repeats", "main(a(x) a(y))", "main(a(x) a(y))" },
	{ "repeats in one function", "ignore-repeats spin", "main(2*x spin(5*y))",
	  "main(x x spin(y))" },
	{ "one caller's calls", "ignore a -> x", "main(a(x y) b(x))", "main(a(y) b(x))" },
	{ "a caller past a hidden frame", "hide shim; ignore a -> x", "main(a(shim(x y)))",
	  "main(a(y))" },
	{ "repeats of one callee", "ignore-repeats main -> poll", "main(4*poll 2*flush)",
	  "main(poll flush flush)" },
	{ "the order of one callee", "unordered main -> see?", "main(z see2(q) y see1(p) x)",
	  "main(z see1(p) y see2(q) x)" },
};

static struct cgdiff_rules *rules_of(const char *text)
{
	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *rules;
	assert_ok(cgdiff_rules_new(&rules, &err), err);
	for (size_t length; *text; text += length + strspn(text + length, "; ")) {
		length = strcspn(text, ";");
		assert_true(cg_rules_add_line(rules, (struct cg_span){ text, length }, &err));
	}
	return rules;
}

/* The caller frees it. */
static char *pruned(const char *text, const struct cgdiff_rules *rules)
{
	const struct tree before = tree_of(text);
	const struct tree_trace opened = tree_open(&before);
	const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
	struct cgdiff_error err;
	struct cgdiff_cursor *cursor;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	struct tree after = { 0 };
	assert_ok(cgdiff_cursor_new(&cursor, opened.trace, &view, &err), err);
	while (cgdiff_cursor_next(cursor, &call, &thread, &err) == CGDIFF_OK)
		tree_insert(&after, after.count, call.name, call.depth);
	char *result = tree_text(&after);
	cgdiff_cursor_free(cursor);
	tree_close(opened);
	free(before.at);
	free(after.at);
	return result;
}

static void check_pruning(void **state)
{
	const struct pruning *row = *state;
	struct cgdiff_rules *rules = rules_of(row->rules);
	char *after = pruned(row->before, rules);
	assert_string_equal(after, row->after);
	free(after);
	cgdiff_rules_free(rules);
}

static const struct learning {
	const char *name, *a, *b, *rules;
} learnings[] = {
	{ "no noise", "main(a(b) c)", "main(a(b) c)", "" },
	{ "a timer", "main(step(work) step(work tick) log(tick))", "main(2*step(work) log(tick))",
	  "ignore step -> tick" },
	{ "polling", "main(wait(3*poll(clock) 2*read))", "main(wait(7*poll(clock) 2*read))",
	  "ignore-repeats wait -> poll" },
	{ "hash order", "main(each(next see(x) next see(y) next see(z)))",
	  "main(each(next see(z) next see(x) next see(y)))", "unordered each -> see" },
	{ "noise inside noise", "main(each(see(x 2*probe) see(y probe)) end)",
	  "main(each(see(y 3*probe) see(x probe)) end)",
	  "ignore-repeats see -> probe; unordered each -> see" },
	{ "rounds that differ need the wider rule", "main(try(x) try(y) end)",
	  "main(try(x) try(y) try(z) end)", "ignore main -> try" },
	{ "a name that looks like a pattern", "main(a op* op1)", "main(a op1)",
	  "ignore main -> op\\*" },
};

static enum cgdiff_status learn_once(struct cgdiff_rules *rules, const struct tree *a,
				     const struct tree *b)
{
	const struct tree_trace sides[2] = { tree_open(a), tree_open(b) };
	const enum cgdiff_status status =
		cgdiff_rules_learn(rules, sides[0].trace, sides[1].trace, NULL, NULL);
	tree_close(sides[0]);
	tree_close(sides[1]);
	return status;
}

static void check_learning(void **state)
{
	const struct learning *row = *state;
	const struct tree a = tree_of(row->a), b = tree_of(row->b);
	struct cgdiff_rules *rules = rules_of("");
	enum cgdiff_status status;
	while ((status = learn_once(rules, &a, &b)) == CGDIFF_OK)
		continue;
	assert_int_equal(status, CGDIFF_END);
	char learnt[256] = "";
	for (size_t i = 0, length = 0; i < cgdiff_rules_count(rules); i++, length = strlen(learnt))
		snprintf(learnt + length, sizeof(learnt) - length, "%s%s", i ? "; " : "",
			 cgdiff_rules_text(rules, i));
	assert_string_equal(learnt, row->rules);
	char *after[2] = { pruned(row->a, rules), pruned(row->b, rules) };
	assert_string_equal(after[0], after[1]);
	free(after[0]);
	free(after[1]);
	cgdiff_rules_free(rules);
	free(a.at);
	free(b.at);
}

int main(void)
{
	return run_rows(prunings, check_pruning) + run_rows(learnings, check_learning);
}
