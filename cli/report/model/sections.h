/* The layout of reports. Each function writes one section, or one phrase, in any renderer. */
#ifndef CLI_SECTIONS_H
#define CLI_SECTIONS_H

#include "report/model/document.h"
#include "report/model/model.h"

/* overview.c: for traces and profiles alike. */

void put_inputs(const struct document *doc, const struct report *report);
/* How far the runs agree; and if there is no verdict, what is missing and how to go on. */
void put_agreement(const struct document *doc, const struct report *report);
/* "3 differences: 2 calls only in A, 3 only in B." */
void put_totals(const struct document *doc, const struct report *report);
/* How many of the differences are approximate, if any are. */
void put_approximation(const struct document *doc, const struct cgdiff_summary *summary);
/* What was not compared: stored rules, noise, and the calls that the view hides. */
void put_omissions(const struct document *doc, const struct report *report);
/* A line on the last of these, if there are any. `a` and `b` are the same for one trace. */
void put_hidden(const struct document *doc, const char *label, const struct cgdiff_hidden *a,
		const struct cgdiff_hidden *b);
/* Appends ", died of SIGSEGV" or the like to a string; nothing for a plain exit. */
void append_ending(char *text, size_t size, const struct cgdiff_trace_info *info);

/* cause.c: for the way from a cause to its symptom. */

void put_step(const struct document *doc, const struct cgdiff_step *step, const char *label,
	      bool with_code);
/* The cause, the candidates for it, or why there is none; if the runs hold their flow. */
void put_cause(const struct document *doc, const struct report *report);
/* The cause's first step in the program's code, if put_cause shows it; else NULL. */
const struct cgdiff_step *shown_cause(const struct report *report);

/* The cause has steps. */
static inline const struct cgdiff_step *first_step_in_code(const struct cgdiff_cause *cause)
{
	return cause->steps + (cause->steps->function == NULL && cause->step_count > 1);
}

/* cases.c: for the runs of a test framework. */

void put_cases(const struct document *doc, const struct report *report);
/* "12 test cases: 10 same, 1 diverged, 1 new" */
void put_case_tally(FILE *file, const struct cgdiff_case *cases, size_t count);

/* flaky.c: for varied runs. */

void put_incidents(const struct document *doc, const struct report *report);
/* All that a search needs to say. The calls of two runs that were made to differ tell little. */
void put_flakiness(const struct document *doc, const struct report *report);

/* firsts.c: for the earliest difference of each aspect. */

enum {
	LABEL_WIDTH = 8
};

void put_first(const struct document *doc, const struct cgdiff_finding *first);

/* A line for each, unless the verdict or the divergence of the calls says it all. */
void put_firsts(const struct document *doc, const struct report *report);
/* The stacks that lead to the earliest of them besides the calls', and to the output. */
void put_first_stacks(const struct document *doc, const struct report *report);
void put_hints(const struct document *doc, const struct cgdiff_finding *finding);
/* What could not be compared. */
void put_unread(const struct document *doc, const struct report *report);
/* "value": what one difference of the aspect is called. */
const char *first_key(enum cgdiff_aspect aspect);

/* calls.c: for traces. */

/* The first divergence with its hints and findings, but without its rows. */
void put_divergence(const struct document *doc, const struct report *report);
/* Valgrind's lines on each crash. */
void put_crashes(const struct document *doc, const struct report *report);
void put_code_line(const struct document *doc, const char *indent, const char *text);
/* The crashes, and the gdb commands. */
void put_debugging_aids(const struct document *doc, const struct report *report);
/* Ends a paragraph with the thread and function that a hunk is in, and adds its stack. */
void put_hunk_place(const struct document *doc, const struct cgdiff_hunk *hunk);
/* Nothing if the hunk is exact. */
void put_precision(const struct document *doc, const struct cgdiff_hunk *hunk, bool complete);
/* "thread 2" or "thread 2 (its 3rd use)"; with a child's command, "process sh job.sh" or
 * "process sh job.sh, thread 2". `words` escapes. */
void put_thread(FILE *file, size_t (*words)(FILE *, const char *), const char *process,
		struct cgdiff_thread thread);
/* " in the process `cc1`", where a long command is only its program. */
void put_process(const struct document *doc, const char *command);

static inline bool same_thread(struct cgdiff_thread a, struct cgdiff_thread b)
{
	return a.number == b.number && a.use == b.use;
}

/* The command of the child process that a hunk is in, or NULL. */
static inline const char *process_of(const struct cgdiff_hunk *hunk)
{
	return hunk->process[hunk->process[CGDIFF_A] == NULL];
}

static inline bool has_costs(const struct report *report)
{
	return report->profile || (report->costs && report->inputs[CGDIFF_A]->has_counts &&
				   report->inputs[CGDIFF_B]->has_counts);
}

/* Unasked, their table would drown what --keep all is mostly for. */
static inline bool shows_costs(const struct report *report)
{
	const uint32_t always_held =
		CGDIFF_ASPECT_CALLS | CGDIFF_ASPECT_STATUS | CGDIFF_ASPECT_CODE;
	return has_costs(report) && (report->settings->limits_cost || report->settings->all ||
				     !(report->summary->aspects & ~always_held));
}

static inline bool has_children(const struct report *report)
{
	return report->inputs[CGDIFF_A]->processes > 1 || report->inputs[CGDIFF_B]->processes > 1;
}

/* The side whose log has a line for the group's first difference, or -1. */
static inline int side_with_line(const struct report *report, const struct cgdiff_group *group)
{
	for (int side = 0; side < 2; side++)
		if (report->has_lines[side] && group->line[side] > 0)
			return side;
	return -1;
}

/* rows.c: for the rows of a hunk. */

/* What follows a row's name, such as "x 500" or "(+12 calls)"; all of a row with no name. */
const char *describe_folding(const struct cgdiff_row *row, char *buffer, size_t size);

/* Never NULL. */
const struct cgdiff_call_values *values_of_row(const struct cgdiff_explanation *explanation,
					       const struct cgdiff_row *row, int side);
/* Whether both sides of a row have values, and not the same. */
bool has_two_values(const struct cgdiff_explanation *explanation, const struct cgdiff_row *row);
/* A copy of the name, without the parameters of a C++ function where arguments take their place. */
char *name_before_values(const char *name, const struct cgdiff_call_values *values);
/* What follows that: `(text="x") = -1`, in about `room` bytes unless that is 0. Both are NULL after
 * a complaint. */
char *describe_values(const struct cgdiff_call_values *values, size_t room);
/* How many rows in a row are of this kind, from `row` on. */
size_t count_rows(const struct cgdiff_row *row, const struct cgdiff_row *end,
		  enum cgdiff_row_kind kind);
uint32_t outermost_depth(const struct cgdiff_row *rows, size_t count);
/* The digits of the highest line number. */
int line_digits(const struct cgdiff_explanation *explanation);

/* profile.c: for profiles. */

/* The verdict, the edges that differ and the costs. */
void put_profile_differences(const struct document *doc, const struct report *report);
/* For traces with counts: what the limit found, and the costs. Nothing unless both have them. */
void put_counts(const struct document *doc, const struct report *report);
/* Of one profile: its edges, and each event with its costliest functions. */
void put_profile_edges(const struct document *doc, const struct cgdiff_profile_summary *profile);
void put_profile_costs(const struct document *doc, const struct cgdiff_profile_summary *profile);

#endif
