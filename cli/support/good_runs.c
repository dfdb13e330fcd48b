#include "support/good_runs.h"

#include <stdlib.h>

bool good_runs_add(struct good_runs *runs, struct cgdiff_trace *trace)
{
	if (runs->count == runs->capacity) {
		struct cgdiff_trace **grown =
			grow_array(runs->at, &runs->capacity, sizeof(struct cgdiff_trace *));
		if (!grown) {
			cgdiff_trace_close(trace);
			return false;
		}
		runs->at = grown;
	}
	runs->at[runs->count++] = trace;
	return true;
}

void good_runs_free(struct good_runs *runs)
{
	while (runs->count > 0)
		cgdiff_trace_close(runs->at[--runs->count]);
	free(runs->at);
}

bool save_rules(const struct good_runs *runs, const struct cgdiff_rules *rules)
{
	struct sink out;
	if (!runs->rules_output)
		return true;
	if (!sink_open(&out, runs->rules_output, COLOR_NEVER))
		return false;
	fputs("# Rules for cgdiff --rules; see cgdiff-rules(5).\n", out.file);
	const char *heading = "\n# Given:\n", *line;
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++) {
		if (cgdiff_rules_is_learnt(rules, i))
			continue;
		fprintf(out.file, "%s%s\n", heading, cgdiff_rules_text(rules, i));
		heading = "";
	}
	heading =
		"\n# Learnt from how good runs differ. A noise rule hides only the calls that are\n"
		"# listed as known, so a new call is still reported:\n";
	for (size_t i = 0; (line = cgdiff_rules_noise_line(rules, i)); i++, heading = "")
		fprintf(out.file, "%s%s\n", heading, line);
	return sink_close(&out, true);
}
