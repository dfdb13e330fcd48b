/* print_result A B GLOB: what a user of the library gets, with the rule "ignore GLOB". */
#include <stdio.h>

#include "cgdiff.h"

int main(int argc, char **argv)
{
	struct cgdiff_error err = { CGDIFF_ERR_USAGE, "give two traces and a glob" };
	struct cgdiff_rules *rules = NULL;
	struct cgdiff_trace *a = NULL, *b = NULL;
	struct cgdiff_comparison *comparison = NULL;
	const struct cgdiff_summary *summary = NULL;
	if (argc == 4 && cgdiff_rules_new(&rules, &err) == CGDIFF_OK &&
	    cgdiff_rules_add(rules, "ignore", argv[3], &err) == CGDIFF_OK &&
	    cgdiff_trace_open(&a, argv[1], NULL, &err) == CGDIFF_OK &&
	    cgdiff_trace_open(&b, argv[2], NULL, &err) == CGDIFF_OK) {
		const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
		const struct cgdiff_compare_options options = { .size = sizeof(options),
								.view = &view };
		if (cgdiff_comparison_new(&comparison, a, b, &options, &err) == CGDIFF_OK)
			cgdiff_comparison_finish(comparison, &summary, &err);
	}
	if (!summary)
		fprintf(stderr, "%s\n", err.message);
	for (size_t i = 0; summary && i < summary->first_count; i++)
		puts(summary->firsts[i]->sentence);
	for (size_t i = 0; summary && i < summary->caveats->count; i++)
		puts(summary->caveats->all[i].text);
	const int status = summary ? (int)summary->outcome : CGDIFF_UNKNOWN;
	cgdiff_comparison_free(comparison);
	cgdiff_trace_close(a);
	cgdiff_trace_close(b);
	cgdiff_rules_free(rules);
	return status;
}
