/* A batch as JUnit XML: a test case for each pair, or for each of its own. No times, so equal runs
 * write the same. */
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

static void open_case(FILE *file, const char *group, const char *name)
{
	fputs("    <testcase classname=\"", file);
	put_markup(file, group);
	fputs("\" name=\"", file);
	put_markup(file, name);
}

static bool has_failed(const struct outcome *outcome)
{
	return outcome->verdict != VERDICT_SAME && !is_settled(outcome);
}

/* It gets an entry beside its cases if they do not account for its failure. */
static bool has_own_entry(const struct outcome *outcome)
{
	return outcome->case_count == 0 ||
	       (has_failed(outcome) && (outcome->verdict != VERDICT_DIVERGED ||
					count_cases(outcome, CGDIFF_CASE_DIVERGED) +
							count_cases(outcome, CGDIFF_CASE_MISSING) ==
						0));
}

static bool is_failure(const struct outcome *outcome, const struct cgdiff_case *own)
{
	return has_failed(outcome) &&
	       (own->verdict == CGDIFF_CASE_DIVERGED || own->verdict == CGDIFF_CASE_MISSING);
}

static bool is_skipped(const struct outcome *outcome, const struct cgdiff_case *own)
{
	return !is_settled(outcome) &&
	       (own->verdict == CGDIFF_CASE_NEW || own->verdict == CGDIFF_CASE_UNKNOWN);
}

/* The pair's report explains the first that diverged. */
static bool put_own_cases(FILE *file, const struct batch *batch, const struct outcome *outcome)
{
	bool is_explained = false;
	for (size_t i = 0; i < outcome->case_count; i++) {
		const struct cgdiff_case *own = &outcome->cases[i];
		open_case(file, pair_of(batch, outcome)->name, own->name);
		if (is_skipped(outcome, own)) {
			fprintf(file, "\"><skipped message=\"%s\"/></testcase>\n",
				own->verdict == CGDIFF_CASE_NEW ? "new: it has no baseline yet"
								: "no verdict");
		} else if (is_failure(outcome, own)) {
			fprintf(file, "\">\n      <failure type=\"%s\" message=\"",
				own->kind ? own->kind : "missing");
			put_markup(file,
				   own->sentence ? own->sentence : "only the baseline has it");
			fputs("\">", file);
			if (own->sentence && !is_explained &&
			    !put_saved(file, &outcome->plain, IN_XML))
				return false;
			is_explained |= own->sentence != NULL;
			fputs("</failure>\n    </testcase>\n", file);
		} else {
			fputs("\"/>\n", file);
		}
	}
	return true;
}

static bool put_pair(FILE *file, const struct batch *batch, const struct outcome *outcome)
{
	open_case(file, "cgdiff", pair_of(batch, outcome)->name);
	if (outcome->verdict == VERDICT_SAME && !outcome->message && outcome->warnings.count == 0) {
		fputs("\"/>\n", file);
		return true;
	}
	fputs("\">\n", file);
	if (has_failed(outcome) && !put_failure(file, batch, outcome))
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
	size_t tests = 0, failures = 0, errors = 0;
	for (const struct outcome *outcome = batch->outcomes;
	     outcome < batch->outcomes + batch->suite.count; outcome++) {
		const bool fails = has_own_entry(outcome) && has_failed(outcome),
			   is_error = outcome->verdict == VERDICT_ERROR ||
				      outcome->verdict == VERDICT_UNKNOWN;
		tests += has_own_entry(outcome) + outcome->case_count;
		errors += fails && is_error;
		failures += fails && !is_error;
		for (size_t i = 0; i < outcome->case_count; i++)
			failures += is_failure(outcome, &outcome->cases[i]);
	}
	fprintf(file, "%s name=\"cgdiff\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", start,
		tests, failures, errors);
}

bool write_junit(const struct batch *batch, const struct sink *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out->file);
	open_element(out->file, "<testsuites", batch);
	open_element(out->file, "  <testsuite", batch);
	for (size_t i = 0; i < batch->suite.count; i++)
		if (!put_own_cases(out->file, batch, &batch->outcomes[i]) ||
		    (has_own_entry(&batch->outcomes[i]) &&
		     !put_pair(out->file, batch, &batch->outcomes[i])))
			return false;
	put_warnings(out->file, "    ", &batch->suite.warnings);
	fputs("  </testsuite>\n</testsuites>\n", out->file);
	return true;
}
