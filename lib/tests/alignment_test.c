/* What the alignment makes of each kind of change, and how it is put into words. */
#include <stdio.h>
#include <stdlib.h>

#include "support/tree.h"

#define DEEP(calls)                                                                                \
	"a(b(c(d(e(f(g(h(i(j(k(l(m(n(o(p(q(r(s(t(a(b(c(d(e(f(g(h(i(j(k(l(m(n(o(p(q(r(s(" calls     \
	")))))))))))))))))))))))))))))))))))))))"

/* A hunk reads "KIND FRAME#ORDINAL -ONLY_A +ONLY_B", with its precision unless that is exact. */
static const struct row {
	const char *name, *a, *b, *hunks, *sentence;
	uint32_t window;
} rows[] = {
	{ "the same", "main(load(read) run)", "main(load(read) run)", "", NULL, 0 },
	{ "an added leaf", "main(read write)", "main(read log write)", "inserted main#1 -0 +1",
	  "B calls log, where A goes on to write", 0 },
	{ "a lost subtree", "main(run stop(flush sync))", "main(run)", "removed main#1 -3 +0",
	  "A calls stop, where B returns", 0 },
	{ "another branch", "main(check(accept) end)", "main(check(refuse(log)) end)",
	  "replaced check#1 -1 +2", "B calls refuse, where A calls accept", 0 },
	{ "one more round", "main(500*flush(write) end)", "main(501*flush(write) end)",
	  "loop main#1 -0 +2", "flush runs 501 times in B, 500 in A at this place", 0 },
	{ "a loop of two calls", "main(get put get put get put)", "main(get put get put)",
	  "loop main#1 -2 +0", "The loop of get and put runs 2 times in B, 3 in A", 0 },
	{ "a skipped push_back", "main(s::~s v::push_back s::~s v::push_back s::~s end)",
	  "main(s::~s v::push_back s::~s end)", "loop main#1 -2 +0",
	  "The loop of v::push_back runs once in B, 2 times in A", 0 },
	{ "two destructors are no loop", "main(f s::~s s::~s end)", "main(f s::~s end)",
	  "removed main#1 -1 +0", "A calls s::~s, where B goes on to end", 0 },
	{ "a swap", "main(tax(rate) ship(weigh) sum)", "main(ship(weigh) tax(rate) sum)",
	  "reordered main#1 -2 +2", "B calls ship before tax", 0 },
	{ "two calls of one function swap", "main(f(x y) f(z) end)", "main(f(z) f(x y) end)",
	  "reordered main#1 -2 +2", "B makes the same calls of f in another order", 0 },
	{ "a new wrapper", "main(parse(100*token) end)", "main(guard(parse(100*token)) end)",
	  "wrapped main#1 -0 +1", "B goes through guard to reach parse, which A calls directly",
	  0 },
	{ "an inlined frame", "main(step(x y z) end)", "main(x y z end)", "wrapped main#1 -1 +0",
	  "A goes through step to reach x, which B calls directly", 0 },
	{ "a wrapper inlined into a loop", "main(3*play(step good) end)",
	  "main(step good step good step good end)",
	  "wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0",
	  "A goes through play to reach step, which B calls directly", 0 },
	{ "a change in an inlined wrapper", "main(step good step bad step good end)",
	  "main(3*play(step good) end)",
	  "wrapped main#1 -0 +1, wrapped main#1 -0 +1, replaced main#1 -1 +1, wrapped main#1 -0 +1",
	  NULL, 0 },
	{ "inlined wrappers of wrappers", "main(2*push(grow(new) copy(x y)) end)",
	  "main(new copy(x y) new copy(x y) end)",
	  "wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0",
	  NULL, 0 },
	{ "an inlined wrapper and fewer rounds", "main(40*play(a b) end)",
	  "main(a b a b a b a b a b a b a b a b end)",
	  "wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0, "
	  "wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0, wrapped main#1 -1 +0, "
	  "loop main#1 -96 +0",
	  NULL, 0 },
	{ "a lost call is no wrapper of its neighbours", "main(g(x) x y g(x) x y)", "main(x y x y)",
	  "removed main#1 -2 +0, removed main#1 -2 +0", "A calls g, where B goes on to x", 0 },
	{ "an extra call of the next function", "main(a glide(x y z) log glide(p q) b)",
	  "main(a glide(p q) b)", "removed main#1 -5 +0", "A makes extra calls of glide and log",
	  0 },
	{ "a generator yields once more", "main(next(400*get(x)) end)",
	  "main(next(100*get(x)) print next(300*get(x)) end)", "inserted main#1 -0 +2",
	  "B returns from next, calls print, and enters it again, where A stays in it", 0 },
	{ "it yields through two frames",
	  "main(step(lock run(90*row) unlock) show step(lock run(20*row) unlock) end)",
	  "main(step(lock run(110*row) unlock) end)", "removed step#1 -5 +0",
	  "A returns from run, calls show, and enters it again, where B stays in it", 0 },
	{ "it yields at another place", "main(next(100*get) print next(400*get) end)",
	  "main(next(300*get) print next(200*get) end)",
	  "removed main#1 -2 +0, inserted main#1 -0 +2", NULL, 0 },
	{ "it yields after another difference", "main(a next(20*get 200*put) end)",
	  "main(b next(20*get 40*put) print next(160*put) end)",
	  "replaced main#1 -1 +1, inserted main#1 -0 +2", NULL, 0 },
	{ "it does something first each time", "main(next(enter 300*get leave) end)",
	  "main(2*next(enter 100*get leave) next(enter 100*get leave) end)",
	  "inserted next#1 -0 +2, inserted next#1 -0 +1, inserted next#1 -0 +2, inserted next#1 -0 "
	  "+1",
	  NULL, 0 },
	{ "it does much before it yields", "main(f(3000*x) end)",
	  "main(f(500*x 100*y) f(2500*x) end)", "inserted f#1 -0 +101",
	  "B calls y (100 calls in all), returns from f and enters it again, where A stays in it",
	  0 },
	{ "its next calls are unlike", "main(f(100*x) f(9*y) end)",
	  "main(f(20*x) f(60*x) f(9*z) end)",
	  "inserted main#1 -0 +1, loop f#1 -20 +0, replaced f#2 -9 +9", NULL, 0 },
	{ "its next call comes one later", "main(f(100*x) 9*f(30*x) end)",
	  "main(f(20*x) f(60*x) 9*f(30*x) end)", "inserted main#1 -0 +1, loop f#1 -20 +0", NULL,
	  0 },
	{ "it yields all the time", "main(2*f(200*x) end)", "main(10*f(20*x) f(200*x) end)",
	  "inserted main#1 -0 +1, inserted main#1 -0 +1, inserted main#1 -0 +1, inserted main#1 -0 "
	  "+1, "
	  "inserted main#1 -0 +1, inserted main#1 -0 +1, inserted main#1 -0 +1, inserted main#1 -0 "
	  "+1, "
	  "inserted main#1 -0 +1",
	  NULL, 0 },
	{ "what lies between has partners", "main(f(110*x) 150*y end)",
	  "main(f(10*x) 150*y f(100*x) end)", "loop f#1 -100 +0, inserted main#1 -0 +101", NULL,
	  0 },
	{ "two loops of other lengths are no generator", "main(f(300*x) f(20*x) end)",
	  "main(f(100*x) f(170*x) end)", "loop f#1 -200 +0, loop f#2 -0 +150", NULL, 0 },
	{ "a second try is no generator", "main(f(open 50*x) end)",
	  "main(f(open fail) log f(open 50*x) end)", "inserted main#1 -0 +4",
	  "B makes extra calls of f and log", 0 },
	{ "nor is a call that shares nothing", "main(f(50*x) end)", "main(f(y) log f(51*x) end)",
	  "inserted main#1 -0 +3, loop f#1 -0 +1", NULL, 0 },
	{ "a longer loop is no generator", "main(f(100*x) f(50*x) end)",
	  "main(f(10*x) f(50*x) end)", "loop f#1 -90 +0", NULL, 0 },
	{ "a renamed frame", "main(old(x(y) 50*z) end)", "main(new(x(y) 50*z) end)",
	  "replaced main#1 -1 +1", "B calls new in place of old", 0 },
	{ "its old name recurs below it", "main(old(x y(old)) end)", "main(new(x y(old z)) end)",
	  "replaced main#1 -1 +1, inserted y#1 -0 +1", "B calls new in place of old", 0 },
	{ "its old name is among its callees", "main(old(old(x) y) end)",
	  "main(new(old(x z) y) end)", "replaced main#1 -1 +1, inserted old#2 -0 +1",
	  "B calls new in place of old", 0 },
	{ "one record of many", "main(400*check(ok))",
	  "main(310*check(ok) check(ok warn) 89*check(ok))", "inserted check#311 -0 +1",
	  "B calls warn, where A returns", 0 },
	{ "three differences", "main(a(x) b(x) c(x) d(x) e(x))", "main(a(x p) b(x) c d(x) e(q))",
	  "inserted a#1 -0 +1, removed c#1 -1 +0, replaced e#1 -1 +1", NULL, 0 },
	{ "a round that starts like the next", "main(job(open one) job(open two) end)",
	  "main(job(open one) job(open extra more) job(open two) end)", "loop main#1 -0 +4", NULL,
	  0 },
	{ "calls match only under matching parents", "main(a(x) b)", "main(a b(x))",
	  "removed a#1 -1 +0, inserted b#1 -0 +1", NULL, 0 },
	{ "a subtree takes one place in the window", "main(a b c)", "main(a big(100000*x) b c)",
	  "inserted main#1 -0 +100001", NULL, 4 },
	{ "past the depth cap", DEEP("x y z w"), DEEP("x y new z w"),
	  "inserted s#2 -0 +1 depth-capped", NULL, 0 },
};

static void describe_hunks(const struct tree_comparison *run, char *text, size_t size)
{
	const struct cgdiff_hunk *hunk;
	FILE *out = fmemopen(text, size, "w");
	assert_non_null(out);
	for (const char *comma = "";
	     cgdiff_comparison_next(run->comparison, &hunk, NULL) == CGDIFF_OK; comma = ", ") {
		fprintf(out, "%s%s %s#%u -%u +%u", comma, cgdiff_kind_name(hunk->kind),
			hunk->stack_depth ? hunk->stack[hunk->stack_depth - 1] : "",
			(unsigned)hunk->ordinal, (unsigned)hunk->side[0].calls,
			(unsigned)hunk->side[1].calls);
		if (hunk->precision != CGDIFF_EXACT)
			fprintf(out, " %s", cgdiff_precision_name(hunk->precision));
	}
	fclose(out);
}

static void check_row(void **state)
{
	const struct row *row = *state;
	const struct tree a = tree_of(row->a), b = tree_of(row->b);
	const struct tree_comparison run =
		tree_compare(&a, &b, (struct cgdiff_compare_options){ .window = row->window });
	char hunks[512] = "";
	describe_hunks(&run, hunks, sizeof(hunks));
	assert_string_equal(hunks, row->hunks);
	const struct cgdiff_summary *summary = tree_summary(&run);
	assert_int_equal(summary->same, row->hunks[0] == '\0');
	if (row->sentence)
		assert_string_equal(summary->first->explanation->sentence, row->sentence);
	tree_comparison_free(&run);
	free(a.at);
	free(b.at);
}

/* Calls with names of their own, from `first` on, straight under main. */
static void append_events(struct tree *tree, const char *stem, unsigned first, unsigned count)
{
	for (unsigned i = first; i < first + count; i++) {
		char text[64];
		snprintf(text, sizeof(text), "poll %s%u(reply)", stem, i * 7919 % 1009);
		tree_append(tree, text, 1);
	}
}

static void rejoins_an_event_loop_far_past_the_window(void **state)
{
	(void)state;
	struct tree a = tree_of("main"), b = tree_of("main");
	append_events(&a, "on", 0, 900);
	append_events(&b, "on", 0, 300);
	append_events(&b, "storm", 0, 20000);
	append_events(&b, "on", 300, 600);
	const struct tree_comparison run =
		tree_compare(&a, &b, (struct cgdiff_compare_options){ .window = 64 });
	const struct cgdiff_summary *summary = tree_summary(&run);
	assert_int_equal(summary->hunks, 1);
	assert_int_equal(summary->only[CGDIFF_A], 0);
	assert_int_equal(summary->only[CGDIFF_B], 60000);
	assert_true(summary->end_in_step);
	assert_false(summary->unrelated);
	tree_comparison_free(&run);
	free(a.at);
	free(b.at);
}

static void follows_an_inlined_wrapper_past_the_window(void **state)
{
	(void)state;
	struct tree a = tree_of("main(20000*play(step good))"), b = tree_of("main");
	for (unsigned i = 0; i < 20000; i++)
		tree_append(&b, "step good", 1);
	const struct tree_comparison run =
		tree_compare(&a, &b, (struct cgdiff_compare_options){ 0 });
	const struct cgdiff_summary *summary = tree_summary(&run);
	assert_int_equal(summary->group_count, 1);
	assert_int_equal(summary->groups[0].kind, CGDIFF_WRAPPED);
	assert_int_equal(summary->only[CGDIFF_A], 20000);
	assert_int_equal(summary->only[CGDIFF_B], 0);
	tree_comparison_free(&run);
	free(a.at);
	free(b.at);
}

static void finds_a_change_in_a_wrapper_at_any_place_in_the_window(void **state)
{
	(void)state;
	for (unsigned odd = 1; odd < 100; odd += 7) {
		struct tree a = tree_of("main(200*play(step good))"), b = tree_of("main");
		for (unsigned i = 0; i < 200; i++)
			tree_append(&b, i == odd ? "step bad" : "step good", 1);
		const struct tree_comparison run =
			tree_compare(&a, &b, (struct cgdiff_compare_options){ .window = 64 });
		assert_int_equal(tree_summary(&run)->only[CGDIFF_A], 201);
		assert_int_equal(tree_summary(&run)->only[CGDIFF_B], 1);
		tree_comparison_free(&run);
		free(a.at);
		free(b.at);
	}
}

static void says_that_traces_are_unrelated(void **state)
{
	(void)state;
	struct tree a = tree_of("main"), b = tree_of("main");
	for (unsigned i = 0; i < 20000; i++) {
		char text[64];
		snprintf(text, sizeof(text), "left%u(inner%u)", i * 31 % 97, i % 13);
		tree_append(&a, text, 1);
		snprintf(text, sizeof(text), "right%u(other%u)", i * 17 % 89, i % 11);
		tree_append(&b, text, 1);
	}
	const struct tree_comparison run =
		tree_compare(&a, &b, (struct cgdiff_compare_options){ 0 });
	assert_true(tree_summary(&run)->unrelated);
	tree_comparison_free(&run);
	free(a.at);
	free(b.at);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rejoins_an_event_loop_far_past_the_window),
		cmocka_unit_test(follows_an_inlined_wrapper_past_the_window),
		cmocka_unit_test(finds_a_change_in_a_wrapper_at_any_place_in_the_window),
		cmocka_unit_test(says_that_traces_are_unrelated),
	};
	return run_rows(rows, check_row) + cmocka_run_group_tests(tests, NULL, NULL);
}
