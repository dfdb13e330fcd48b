/* The grammar of profiles, and the view and rules on a call graph. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cgdiff.h"
#include "support/check.h"
#include "view/rules/rules.h"

struct outcome {
	struct cgdiff_trace *traces[2];
	struct cgdiff_profile_diff *diff;
	struct cgdiff_error err;
};

/* `b` may be NULL. */
static void compare(struct outcome *outcome, const char *a, const char *b,
		    const struct cgdiff_profile_options *options)
{
	const char *texts[2] = { a, b };
	int fds[2];
	*outcome = (struct outcome){ 0 };
	for (int side = 0; side < 2 && texts[side]; side++) {
		fds[side] = descriptor_of(texts[side], strlen(texts[side]));
		assert_ok(cgdiff_trace_open_fd(&outcome->traces[side], fds[side], side ? "b" : "a",
					       NULL, &outcome->err),
			  outcome->err);
	}
	cgdiff_profile_diff_new(&outcome->diff, outcome->traces[0], outcome->traces[1], options,
				&outcome->err);
	for (int side = 0; side < 2 && texts[side]; side++)
		close(fds[side]);
}

/* "caller>callee=2/3 ... | event=1/2 ... ! warning", or the error. Releases the outcome. */
static char *describe(struct outcome *outcome, bool with_costs)
{
	struct cg_text text = { 0 };
	struct cgdiff_error err = { 0 };
	const struct cgdiff_profile_summary none = { .caveats = &(struct cgdiff_caveats){ 0 } };
	const struct cgdiff_profile_summary *summary =
		outcome->diff ? cgdiff_profile_summary(outcome->diff) : &none;
	cg_text_printf(&text, &err, "%s", outcome->err.message);
	for (size_t i = 0; i < summary->edge_count; i++) {
		const struct cgdiff_edge *edge = &summary->edges[i];
		cg_text_printf(&text, &err, "%s%s>%s=%" PRIu64, i ? " " : "", edge->caller,
			       edge->callee, edge->calls[0]);
		if (outcome->traces[1])
			cg_text_printf(&text, &err, "/%" PRIu64, edge->calls[1]);
	}
	for (size_t i = 0; with_costs && i < summary->event_count; i++)
		cg_text_printf(&text, &err, "%s %s=%" PRId64, i ? "" : " |",
			       summary->events[i].name, summary->events[i].total[0]);
	for (size_t i = 0; i < summary->caveats->warning_count; i++)
		cg_text_printf(&text, &err, " ! %.40s", summary->caveats->warnings[i]);
	cgdiff_profile_diff_free(outcome->diff);
	cgdiff_trace_close(outcome->traces[0]);
	cgdiff_trace_close(outcome->traces[1]);
	assert_false(cg_failed(&err));
	return text.at;
}

#define START "events: Ir\nfn=main\n"
#define BY_CALLGRIND "creator: callgrind-3.19.0\n" START
#define DAMAGED "a is a damaged profile: on line "

static const struct grammar_row {
	const char *name, *text, *want;
} grammar[] = {
	{ "plain", START "1 10\ncfn=f\ncalls=2 5\n1 30\nfn=f\n5 30\n", "main>f=2 | Ir=40" },
	{ "names by number",
	  "events: Ir\nfn=(7) f\nfn=(1) main\ncfn=(7)\ncalls=2 5\n1 3\nfn=(7)\n5 3",
	  "main>f=2 | Ir=3" },
	{ "a name that a jump defines", START "jfn=(2) f\njump=1 9\n1\ncfn=(2)\ncalls=1 9\n1 1\n",
	  "main>f=1 | Ir=0" },
	{ "a callee holds for later calls", START "cfn=f\ncalls=1 5\n1 1\ncalls=2 5\n2 1\n",
	  "main>f=3 | Ir=0" },
	{ "an object holds for one call",
	  START "cob=/lib/libc.so.6\ncfn=memmove\ncalls=1 0\n1 1\ncfn=index\ncalls=1 0\n1 1\n",
	  "main>index=1 main>memcpy=1 | Ir=0" },
	{ "an object with no name", "events: Ir\nob=(3)\nfn=main\n1 1\n", " | Ir=1" },
	{ "positions", "positions: instr line\n" START "0x10 7 1\n+3 * 2\n-1 +0x1 0x10\n",
	  " | Ir=19" },
	{ "jumps", START "1 1\njcnd=3/4 +2\n*\njcnd=4 3 9\n* \njump=1 2\n*\n+1 1\n", " | Ir=2" },
	{ "missing and negative costs", "events: T Mem\nfn=f\n1 4\n2 . -9\n3\n", " | T=4 Mem=-9" },
	{ "line ends and comments", "# hello\r\n\r\nevents: Ir\r\n# so\r\nfn=f\r\n1\t2 \r\n",
	  " | Ir=2" },
	{ "a summary", "events: Ir\nsummary: 12\nfn=f\n1 10\ntotals: 10\n", " | Ir=12" },
	{ "inherited events",
	  "event: S = A + 2 * B : both\nevent: T = 3S\nevents: A B\nfn=f\n1 1 10\n",
	  " | A=1 B=10 S=21 T=63" },
	{ "parts with other events", "events: A B\nfn=f\n1 1 2\nevents: C A\nfn=f\n1 4 8\n",
	  " | A=9 B=2 C=4" },
	{ "a sampled profile", START "1 5\ncfn=f\ncalls=0 1\n1 7\nfn=f\n1 7\n", " | Ir=19" },
	{ "recursion and callers",
	  BY_CALLGRIND "cfn=f'main\ncalls=1 0\n1 1\nfn=f'main\ncfn=f'2'f\ncalls=4 0\n1 1\n",
	  "main>f=1 f>f=4 | Ir=0" },
	{ "quotes in callgrind's names",
	  BY_CALLGRIND
	  "cfn=pad::<'x'>::f'main\ncalls=1 0\n1 1\ncfn=f::'lambda'(int)'2\ncalls=1 0\n1 1\n"
	  "cfn=foldl''2\ncalls=1 0\n1 1\n",
	  "main>f::'lambda'(int)=1 main>foldl'=1 main>pad::<'x'>::f=1 | Ir=0" },
	{ "quotes in another tool's names",
	  START
	  "cfn=<method 'read' of 'file' objects>\ncalls=1 0\n1 1\ncfn=Bob's job\ncalls=1 0\n1 1\n",
	  "main><method 'read' of 'file' objects>=1 main>Bob's job=1 | Ir=0" },
	{ "cold parts",
	  START "cfn=f() [clone .cold]\ncalls=1 0\n1 1\ncfn=main.cold.1\ncalls=2 0\n1 "
		"1\nfn=main.cold.1\ncfn=main\ncalls=3 0\n1 1\n",
	  "main>main=3 main>f()=1 | Ir=0" },
	{ "lifetimes", BY_CALLGRIND "cfn=<&'a T as D<'_>>::f'2\ncalls=1 0\n1 1\n",
	  "main><&'a T as D<'_>>::f=1 | Ir=0" },
	{ "an unknown line", START "new=1\n1 1\n",
	  " | Ir=1 ! a has 1 line of an unknown kind, left ou" },
	{ "wrong totals", START "1 1\ntotals: 2\n",
	  " | Ir=2 ! a has costs that do not add up to the to" },
	{ "nothing", "events: Ir\nsummary: 0\ntotals: 0\n",
	  "a has no calls, and no costs to compare" },
	{ "a later version", "version: 2\n" START,
	  "a is a profile of format version 2; only version 1 is known" },
	{ "an end inside a call", START "cfn=f\ncalls=1 0\n",
	  "a is a profile that is cut off at line 4; record or copy it again" },
	{ "a call with no cost", START "cfn=f\ncalls=1 0\nfn=f\n",
	  DAMAGED "5, the cost line of a call is missing" },
	{ "a call with no callee", START "calls=1 0\n1 1\n",
	  DAMAGED "3, a call has no fn= or no cfn= line before it" },
	{ "a function with no name", START "cfn=(4)\n",
	  DAMAGED "3, a function's number was never given a name" },
	{ "too many costs", START "1 2 3\n", DAMAGED "3, there are more costs than events" },
	{ "a fraction", START "1 2.5\n", DAMAGED "3, a cost is not a whole number below 2^63" },
	{ "too much cost", START "1 4611686018427387903\n1 1\n",
	  DAMAGED "4, the costs add up to more than 2^62" },
	{ "too many calls", START "cfn=f\ncalls=9223372036854775807 0\n1\ncalls=1 0\n1\n",
	  DAMAGED "6, the calls add up to more than 2^63" },
	{ "other text", START "Segmentation fault\n",
	  DAMAGED "3, the text is none of the format's" },
	{ "an event made of nothing", "event: S = X\n" START "1 1\n",
	  "a makes the event S of 'X', which it does not record" },
};

static void check_grammar(void **state)
{
	const struct grammar_row *row = *state;
	struct outcome outcome;
	compare(&outcome, row->text, NULL, NULL);
	char *got = describe(&outcome, true);
	assert_string_equal(got, row->want);
	free(got);
}

static void put_function(struct cg_text *text, const char *key, char *word)
{
	static const char *const objects[][2] = { { "c:", "libc.so.6" },
						  { "ld:", "ld-linux-x86-64.so.2" },
						  { "?:", "???" },
						  { "", "app" } };
	struct cgdiff_error err = { 0 };
	struct cg_span name = cg_span_of(word);
	size_t i = 0;
	while (!cg_take(&name, objects[i][0]))
		i++;
	assert_true(
		cg_text_printf(text, &err, "%sob=%s\n%sfn=%s\n", key, objects[i][1], key, name.at));
}

/* A profile of words such as "main>c:puts=2", in which each call costs its callee 1. A word
 * "/TRIGGER" starts a part. */
static char *profile_of(const char *edges)
{
	struct cg_text text = { 0 };
	struct cgdiff_error err = { 0 };
	char *words = strdup(edges), *rest;
	cg_text_printf(&text, &err, "%s", *edges == '/' ? "" : "events: Ir\n");
	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		if (*word == '/') {
			cg_text_printf(&text, &err, "desc: Trigger: %s\nevents: Ir\n", word + 1);
			continue;
		}
		char *callee = strchr(word, '>'), *count = strchr(word, '=');
		*callee++ = '\0';
		if (count)
			*count = '\0';
		put_function(&text, "", word);
		put_function(&text, "c", callee);
		cg_text_printf(&text, &err, "calls=%s 0\n0 1\n", count ? count + 1 : "1");
		put_function(&text, "", callee);
		cg_text_printf(&text, &err, "0 %s\n", count ? count + 1 : "1");
	}
	free(words);
	return text.at;
}

#define MIXED " ! a has functions, such as "

static const struct graph_row {
	const char *name, *rule, *a, *b, *want;
} graphs[] = {
	{ "outermost first", NULL, "g>h=9 main>f f>g=2 main>z=3", NULL,
	  "main>z=3 main>f=1 f>g=2 g>h=9" },
	{ "a cycle with no way in", NULL, "f>g g>f", NULL, "f>g=1 g>f=1" },
	{ "the runtime", NULL, "_start>main main>c:qsort c:qsort>c:sort=5 c:sort>cmp=7", NULL,
	  "(runtime)>main=1 main>qsort=1 (runtime)>cmp=7" },
	{ "only the runtime", NULL, "ld:_dl_init>c:init", "main>f",
	  "a has no call of the program itself, only of the loader and the runtime; --view all "
	  "compares those" },
	{ "a stub", NULL, "main>?:0x10=2 f>?:0x10 ?:0x10>c:puts=3 ?:0x10>ld:_dl_runtime_resolve",
	  "main>c:puts=2 f>c:puts", "" },
	{ "generated code", NULL, "main>?:0x10 ?:0x10>f=4 ?:0x10>c:puts", NULL,
	  "main>f=4 main>puts=1" },
	{ "a resolver that makes the call", NULL,
	  "main>ld:_dl_runtime_resolve ld:_dl_runtime_resolve>c:puts", NULL,
	  "main>(lazy binding)=1 (lazy binding)>puts=1 ! a counts the first call of each "
	  "library " },
	{ "start-up hooks", NULL, "ld:_dl_init>0x1160 ld:fini>0x1120 0x1120>0x10b0 main>f", NULL,
	  "main>f=1" },
	{ "a stripped constructor", NULL, "ld:_dl_init>0x1200 0x1200>c:puts", NULL,
	  "(runtime)>0x1200=1 0x1200>puts=1" },
	{ "a stripped main", NULL, "c:__libc_start_main>0x1200 0x1200>0x11f0", NULL,
	  "(runtime)>0x1200=1 0x1200>0x11f0=1" },
	{ "two stripped builds", NULL, "main>0x10", "main>0x20",
	  "main>0x10=1/0 main>0x20=0/1 ! functions without a name are known by th" },
	{ "clones", NULL, "main>f.isra.0 main>f.constprop.1", "main>f=2", "" },
	{ "a moved call", NULL, "main>f main>g f>x", "main>f main>g g>x", "f>x=1/0 g>x=0/1" },
	{ "rename", "rename ^old=new", "main>old_f old_f>g", "main>new_f new_f>g", "" },
	{ "ignore", "ignore log", "main>f main>log log>put", NULL, "main>f=1" },
	{ "ignore by object", "ignore @libc*", "main>f main>c:qsort c:qsort>cmp", NULL,
	  "main>f=1" },
	{ "ignore by caller", "ignore g -> x", "main>g main>x g>x", NULL, "main>g=1 main>x=1" },
	{ "ignore of a shared callee", "ignore log", "main>f main>log log>f f>g=2", NULL,
	  "main>f=1 f>g=2" MIXED "f, that run bot" },
	{ "ignore of everything", "ignore main", "main>f", "main>f",
	  "the rules leave no call of a: drop or narrow one of them" },
	{ "leaf", "leaf f", "main>f f>g g>h", NULL, "main>f=1" },
	{ "hide", "hide w*", "main>f=2", "main>w1 w1>w2 w2>f=2", "" },
	{ "hide with two callers", "hide wrap", "main>g main>f g>f=2",
	  "main>g main>wrap g>wrap wrap>f=4", "(any caller)>f=3/4" },
	{ "focus", "focus f", "main>f=2 main>x x>f f>g g>f", NULL, "(any caller)>f=4 f>g=1" },
	{ "max-depth", "max-depth 2", "_start>main main>f f>g", NULL, "(runtime)>main=1 main>f=1" },
	{ "ignore-repeats", "ignore-repeats", "main>f=2", "main>f=5 main>g", "main>g=0/1" },
	{ "ignore-repeats in one place", "ignore-repeats poll", "main>f main>poll poll>g g>h",
	  "main>f=2 main>poll poll>g=3 g>h=3", "main>f=1/2" },
	{ "a call in another part", NULL, "/--dump-after=f main>g /--dump-after=f main>f",
	  "/--dump-after=f main>f /--dump-after=f main>g", "main>f=0/1 main>g=1/0" },
	{ "a cut that moved", NULL, "/--dump-every-bb=9 main>g /--dump-every-bb=9 main>f",
	  "/--dump-every-bb=9 main>f /--dump-every-bb=9 main>g", "" },
	{ "parts on one side", NULL, "main>f=2", "/x main>f /x main>f",
	  " ! only b has several parts, so their sum i" },
};

static void check_graph(void **state)
{
	const struct graph_row *row = *state;
	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *rules;
	assert_ok(cgdiff_rules_new(&rules, &err), err);
	assert_true(!row->rule || cg_rules_add_line(rules, cg_span_of(row->rule), &err));
	const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
	const struct cgdiff_profile_options options = { .size = sizeof(options), .view = &view };
	char *a = profile_of(row->a), *b = row->b ? profile_of(row->b) : NULL;
	struct outcome outcome;
	compare(&outcome, a, b, &options);
	char *got = describe(&outcome, false);
	assert_string_equal(got, row->want);
	free(got);
	free(a);
	free(b);
	cgdiff_rules_free(rules);
}

static const struct limit_row {
	const char *name, *a, *b;
	double limit;
	enum cgdiff_status status;
	bool same;
} limits[] = {
	{ "at the limit", START "1 200", START "1 210", 5, CGDIFF_OK, true },
	{ "over it", START "1 200", START "1 211", 5, CGDIFF_OK, false },
	{ "a fall", START "1 200", START "1 189", 5, CGDIFF_OK, false },
	{ "cost that moved", START "1 200", START "fn=f\n1 200", 0, CGDIFF_OK, true },
	{ "a second event, from nothing", "events: A B\nfn=f\n1 5", "events: B A\nfn=f\n1 1 5", 1e9,
	  CGDIFF_OK, false },
	{ "no event in common", START "1 5", "events: T\nfn=f\n1 5", 5, CGDIFF_ERR_USAGE, false },
	{ "no cost on one side", START "1 5", START, 5, CGDIFF_ERR_EMPTY, false },
	{ "a negative limit", START "1 5", START "1 5", -1, CGDIFF_ERR_USAGE, false },
};

static void check_limit(void **state)
{
	const struct limit_row *row = *state;
	const struct cgdiff_profile_options options = { sizeof(options), NULL, true, row->limit };
	struct outcome outcome;
	compare(&outcome, row->a, row->b, &options);
	assert_int_equal(outcome.err.status, row->status);
	assert_int_equal(outcome.diff && cgdiff_profile_summary(outcome.diff)->same, row->same);
	free(describe(&outcome, false));
}

static void test_very_deep_chain(void **state)
{
	enum {
		DEPTH = 100000
	};
	struct cg_text text = { 0 };
	struct cgdiff_error err = { 0 };
	(void)state;
	cg_text_printf(&text, &err, "events: Ir\n");
	for (int i = 0; i < DEPTH; i++)
		cg_text_printf(&text, &err, "fn=f%d\ncfn=f%d\ncalls=1 0\n0 1\n", i, i + 1);
	struct outcome outcome;
	compare(&outcome, text.at, NULL, NULL);
	assert_ok(outcome.err.status, outcome.err);
	const struct cgdiff_edge *last = &cgdiff_profile_summary(outcome.diff)->edges[DEPTH - 1];
	const char *frames[2];
	assert_int_equal(cgdiff_profile_stack(outcome.diff, last, frames, 2), DEPTH);
	assert_string_equal(frames[0], "f99998");
	assert_string_equal(frames[1], "f99999");
	free(describe(&outcome, false));
	free(text.at);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_very_deep_chain) };
	return run_rows(grammar, check_grammar) + run_rows(graphs, check_graph) +
		       run_rows(limits, check_limit) + cmocka_run_group_tests(tests, NULL, NULL) >
	       0;
}
