/* A batch as JUnit XML: a test case for each pair. No times, so equal runs write the same. */
#include "batch/batch.h"
#include "support/escape.h"

static bool put_failure(FILE *file, const struct batch *batch, const struct outcome *outcome)
{
	const bool unknown = outcome->verdict == VERDICT_UNKNOWN,
		   error = unknown || outcome->verdict == VERDICT_ERROR,
		   diverged = outcome->verdict == VERDICT_DIVERGED;
	const char *element = error ? "error" : "failure";
	fprintf(file, "      <%s type=\"%s\" message=\"", element,
		diverged  ? outcome->kind
		: unknown ? "unknown"
		: error   ? "error"
			  : "missing");
	put_markup(file, diverged && outcome->short_message ? outcome->short_message
							    : message_of(outcome));
	fputs("\">", file);
	if (!diverged && !unknown)
		put_markup(file, message_of(outcome));
	else if (!put_saved(file, &outcome->plain, IN_XML))
		return false;
	if (diverged && batch->groups[outcome->group].count > 1)
		fprintf(file, "One of %s pairs that first diverge here (group %s).\n",
			cgdiff_cardinal(batch->groups[outcome->group].count).text,
			cgdiff_cardinal(outcome->group + 1).text);
	fprintf(file, "</%s>\n", element);
	return true;
}

static void put_warnings(FILE *file, const char *indent, const struct string_list *warnings)
{
	if (warnings->count == 0)
		return;
	fprintf(file, "%s<system-err>", indent);
	for (size_t i = 0; i < warnings->count; i++) {
		put_markup(file, warnings->at[i]);
		fputc('\n', file);
	}
	fputs("</system-err>\n", file);
}

static bool put_case(FILE *file, const struct batch *batch, const struct outcome *outcome)
{
	fputs("    <testcase classname=\"cgdiff\" name=\"", file);
	put_markup(file, pair_of(batch, outcome)->name);
	if (outcome->verdict == VERDICT_SAME && !outcome->message && outcome->warnings.count == 0) {
		fputs("\"/>\n", file);
		return true;
	}
	fputs("\">\n", file);
	if (outcome->verdict != VERDICT_SAME && !put_failure(file, batch, outcome))
		return false;
	if (entry_of(outcome, SECTION_LIMITED)) {
		fputs("      <system-out>", file);
		put_markup(file, outcome->message);
		fputs(".</system-out>\n", file);
	}
	put_warnings(file, "      ", &outcome->warnings);
	fputs("    </testcase>\n", file);
	return true;
}

static void open_element(FILE *file, const char *start, const struct batch *batch)
{
	fprintf(file, "%s name=\"cgdiff\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", start,
		batch->suite.count, batch->tally[VERDICT_DIVERGED] + batch->tally[VERDICT_MISSING],
		batch->tally[VERDICT_ERROR] + batch->tally[VERDICT_UNKNOWN]);
}

bool write_junit(const struct batch *batch, const struct sink *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out->file);
	open_element(out->file, "<testsuites", batch);
	open_element(out->file, "  <testsuite", batch);
	for (size_t i = 0; i < batch->suite.count; i++)
		if (!put_case(out->file, batch, &batch->outcomes[i]))
			return false;
	put_warnings(out->file, "    ", &batch->suite.warnings);
	fputs("  </testsuite>\n</testsuites>\n", out->file);
	return true;
}
