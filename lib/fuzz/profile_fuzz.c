/* Profiles: the parser, the view of a call graph under each rule, and the comparison. */
#include <string.h>

#include "cgdiff.h"
#include "support/fuzz.h"

enum profile_verdict {
	SAME,
	DIVERGED,
	TROUBLE
};

static void touch(const struct cgdiff_profile_diff *diff)
{
	const struct cgdiff_profile_summary *summary = cgdiff_profile_summary(diff);
	fuzz_require(summary->same == !summary->sentence);
	fuzz_require(!summary->first == (summary->edge_count == 0));
	fuzz_touch(summary->sentence);
	fuzz_touch(summary->place);
	for (size_t i = 0; i < summary->edge_count; i++) {
		const char *frames[4];
		const size_t depth = cgdiff_profile_stack(diff, &summary->edges[i], frames, 4);
		for (size_t at = 0; at < depth && at < 4; at++)
			fuzz_touch(frames[at]);
		fuzz_touch(summary->edges[i].caller);
		fuzz_touch(summary->edges[i].callee);
		fuzz_require(summary->edges[i].calls[0] != summary->edges[i].calls[1]);
	}
	for (size_t i = 0; i < summary->event_count; i++) {
		fuzz_touch(summary->events[i].description);
		for (size_t at = 0; at < summary->events[i].change_count; at++)
			fuzz_touch(summary->events[i].changes[at].name);
	}
}

static enum profile_verdict compare(const struct fuzz_file *a, const struct fuzz_file *b,
				    const struct cgdiff_view *view)
{
	const struct cgdiff_profile_options options = { sizeof(options), view, true, 0 };
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	struct cgdiff_profile_diff *diff = NULL;
	enum profile_verdict verdict = TROUBLE;
	if (cgdiff_trace_open(&traces[0], a->path, NULL, NULL) == CGDIFF_OK &&
	    cgdiff_trace_open(&traces[1], b->path, NULL, NULL) == CGDIFF_OK &&
	    cgdiff_profile_diff_new(&diff, traces[0], traces[1], &options, NULL) == CGDIFF_OK) {
		const struct cgdiff_profile_summary *summary = cgdiff_profile_summary(diff);
		const struct cgdiff_hidden *hidden = &summary->hidden[0];
		touch(diff);
		fuzz_require(summary->compared[0] + hidden->runtime + hidden->generated +
				     hidden->by_rules ==
			     cgdiff_trace_info(traces[0])->calls);
		verdict = summary->same ? SAME : DIVERGED;
	}
	cgdiff_profile_diff_free(diff);
	cgdiff_trace_close(traces[0]);
	cgdiff_trace_close(traces[1]);
	return verdict;
}

/* A form feed splits the input into A and B. Its length picks the view and the rules. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const choices[][2] = {
		{ "ignore", "a*" }, { "hide", "*b*" },    { "leaf", "c*" },
		{ "focus", "*d*" }, { "max-depth", "3" }, { "ignore-repeats", "e*" },
	};
	struct cgdiff_rules *rules;
	fuzz_require(cgdiff_rules_new(&rules, NULL) == CGDIFF_OK);
	for (size_t i = 0; i < sizeof(choices) / sizeof(choices[0]); i++)
		if (size >> i & 1)
			fuzz_require(cgdiff_rules_add(rules, choices[i][0], choices[i][1], NULL) ==
				     CGDIFF_OK);
	const struct cgdiff_view view = { .size = sizeof(view),
					  .rules = rules,
					  .all = size % 5 == 0 };
	const uint8_t *split = memchr(data, '\f', size);
	const size_t first = split ? (size_t)(split - data) : size;
	const struct fuzz_file a = fuzz_file_open(data, first);
	fuzz_require(compare(&a, &a, &view) != DIVERGED);
	if (split) {
		const struct fuzz_file b = fuzz_file_open(split + 1, size - first - 1);
		fuzz_require(compare(&a, &b, &view) == compare(&b, &a, &view));
		fuzz_file_close(&b);
	}
	fuzz_file_close(&a);
	cgdiff_rules_free(rules);
	return 0;
}
