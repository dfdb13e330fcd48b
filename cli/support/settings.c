#include "support/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/aspects.h"
#include "support/progress.h"

bool need_rules(struct view_settings *settings)
{
	struct cgdiff_error err;
	return settings->rules || succeeded(cgdiff_rules_new(&settings->rules, &err), &err);
}

/* An option's name is its rule's keyword. */
static bool add_rule(void *target, const struct cli_option *option, const char *value)
{
	struct view_settings *settings = target;
	struct cgdiff_error err;
	return need_rules(settings) &&
	       succeeded(cgdiff_rules_add(settings->rules, option->name, value, &err), &err);
}

static bool load_rules(void *target, const struct cli_option *option, const char *value)
{
	struct view_settings *settings = target;
	struct cgdiff_error err;
	(void)option;
	return note_input(value) && need_rules(settings) &&
	       succeeded(cgdiff_rules_load(settings->rules, value, &err), &err);
}

const struct cli_option view_options[] = {
	{ 0, "view", "program|own|all", "own: without the standard library; all: every line",
	  set_choice, offsetof(struct view_settings, view) },
	{ 0, "syscalls", NULL, "system calls count too", set_flag,
	  offsetof(struct view_settings, syscalls) },
	{ 0, "ignore", "GLOB", "drop a call with its callees (@GLOB names an object)", add_rule,
	  0 },
	{ 0, "hide", "GLOB", "drop the frame but keep its callees", add_rule, 0 },
	{ 0, "leaf", "GLOB", "keep the call but not its callees", add_rule, 0 },
	{ 0, "focus", "GLOB", "keep only these calls and what is under them", add_rule, 0 },
	{ 0, "only", "GLOB", "hide every frame that matches no such glob", add_rule, 0 },
	{ 0, "max-depth", "N", "drop calls deeper than N", add_rule, 0 },
	{ 0, "thread", "N", "keep only the thread that the log numbers N", add_rule, 0 },
	{ 0, "rename", "REGEX=NAME", "replace what matches in a function's name", add_rule, 0 },
	{ 0, "unordered", "GLOB", "this function's children may come in any order", add_rule, 0 },
	{ 0, "task", "GLOB", "its calls are jobs, for any thread in any order", add_rule, 0 },
	{ 0, "case", "GLOB",
	  "its calls are test cases, each with a verdict; the rest does not count", add_rule, 0 },
	{ 0, "ignore-repeats", NULL, "loop counts do not matter", add_rule, 0 },
	{ 0, "ignore-value", "GLOB[:NAME]", "its values, or this one, do not count", add_rule, 0 },
	{ 0, "ignore-branches", "GLOB", "this function's branches do not count", add_rule, 0 },
	{ 0, "ignore-output", "NAME[:N[:W]]", "a file or stream, its line N, or word W of that",
	  add_rule, 0 },
	{ 0, "ignore-input", "GLOB", "this file or variable is no cause", add_rule, 0 },
	{ 0, "ignore-count", "GLOB", "in profiles, how often it is called does not count", add_rule,
	  0 },
	{ 0, "mask", "REGEX", "matching text does not count, in output or in values", add_rule, 0 },
	{ 0, "reveal", NULL, "show secrets, such as the value of API_TOKEN", set_flag,
	  offsetof(struct view_settings, reveal) },
	{ 0, "rules", "FILE", "read such rules from a file, one per line", load_rules, 0 },
	{ 0 },
};

struct cgdiff_view view_of(const struct view_settings *settings)
{
	return (struct cgdiff_view){ .size = sizeof(struct cgdiff_view),
				     .rules = settings->rules,
				     .all = settings->view == VIEW_ALL,
				     .own = settings->view == VIEW_OWN,
				     .syscalls = settings->syscalls,
				     .reveal = settings->reveal };
}

static bool set_context(void *target, const struct cli_option *option, const char *value)
{
	return parse_count(option, value, 0, CGDIFF_MAX_CONTEXT,
			   &((struct compare_settings *)target)->context);
}

static bool set_window(void *target, const struct cli_option *option, const char *value)
{
	return parse_count(option, value, 1, CGDIFF_MAX_WINDOW,
			   &((struct compare_settings *)target)->window);
}

static bool set_decisive(void *target, const struct cli_option *option, const char *value)
{
	return parse_aspects(option, value, CGDIFF_DECISIVE_ASPECTS,
			     &((struct compare_settings *)target)->decisive);
}

static bool set_accepted(void *target, const struct cli_option *option, const char *value)
{
	return parse_holes(option, value, &((struct compare_settings *)target)->accepted);
}

static bool set_tolerance(void *target, const struct cli_option *option, const char *value)
{
	char *end;
	const double tolerance = ((struct compare_settings *)target)->tolerance =
		strtod(value, &end);
	if (end > value && !*end && tolerance >= 0 && tolerance < 1)
		return true;
	complain("--%s takes a share below 1, such as 1e-9, not '%s'", option->name, value);
	return false;
}

#define FIELD(name) offsetof(struct compare_settings, name)

const struct cli_option compare_options[] = {
	{ 'C', "context", "N", "matching calls shown around a difference (default 5)", set_context,
	  0 },
	{ 0, "compare", "LIST", "only these count: calls,values,branches,output,status",
	  set_decisive, 0 },
	{ 0, "accept", "KINDS", "holes that still allow \"same\": cut-off,children,...",
	  set_accepted, 0 },
	{ 0, "tolerance", "REL", "floating-point values this close are equal", set_tolerance, 0 },
	{ 0, "ignore-inlining", NULL, "what only the compiler changed does not count", set_flag,
	  FIELD(ignore_inlining) },
	{ 0, "no-cases", NULL, "compare whole runs, even those of a test framework", set_flag,
	  FIELD(whole_runs) },
	{ 0, "why", NULL, "walk back from the symptom to its cause, however long the runs",
	  set_flag, FIELD(why) },
	{ 0, "at", "STREAM:LINE[:COL]", "the symptom is there in B's output; implies --why",
	  set_string, FIELD(at) },
	{ 0, "first", NULL, "stop reading at the first divergence", set_flag, FIELD(first) },
	{ 0, "all", NULL, "print every difference", set_flag, FIELD(all) },
	{ 'q', "quiet", NULL, "exit status only; stops as early as --first", set_flag,
	  FIELD(quiet) },
	{ 'w', "window", "N", "sibling calls to look ahead (default 32768)", set_window, 0 },
	{ 0, "format", "text|json|unified|html", "the report's format (default text)", set_choice,
	  FIELD(format) },
	{ 'y', "side-by-side", NULL, "show the runs in two columns", set_flag,
	  FIELD(side_by_side) },
	{ 'o', "output", "FILE", "write the report to FILE", set_string, FIELD(output) },
	{ 0, "color", "auto|always|never", "when to use colour (default: on a terminal)",
	  set_choice, FIELD(color) },
	{ 0 },
};

const struct cli_option pair_options[] = {
	{ 0, "binary-a", "FILE", "A's program, for source lines", set_input,
	  FIELD(binaries[CGDIFF_A]) },
	{ 0, "binary-b", "FILE", "the same for B", set_input, FIELD(binaries[CGDIFF_B]) },
	{ 0, "jit-map-a", "FILE", "names for A's generated code: a perf map or a jitdump",
	  set_input, FIELD(jit_maps[CGDIFF_A]) },
	{ 0, "jit-map-b", "FILE", "the same for B", set_input, FIELD(jit_maps[CGDIFF_B]) },
	{ 0, "gdb", NULL, "print gdb commands that stop at the cause", set_flag, FIELD(gdb) },
	{ 0 },
};

static bool set_cost_limit(void *target, const struct cli_option *option, const char *value)
{
	struct compare_settings *settings = target;
	char *end;
	settings->cost_limit_percent = strtod(value, &end);
	settings->limits_cost = end > value &&
				strspn(value, "0123456789.") == (size_t)(end - value) &&
				(*end == '\0' || strcmp(end, "%") == 0);
	if (!settings->limits_cost)
		complain("--%s takes a percentage such as 2.5, not '%s'", option->name, value);
	return settings->limits_cost;
}

const struct cli_option profile_options[] = {
	{ 0, "cost-limit", "PERCENT", "the runs also diverge if a cost changes by more",
	  set_cost_limit, 0 },
	{ 0 },
};

bool check_compare_settings(const struct compare_settings *settings)
{
	const char *problem = NULL;
	if (settings->first && settings->all)
		problem = "--first and --all exclude each other";
	else if (settings->side_by_side && settings->format != FORMAT_TEXT)
		problem = "-y is a layout of the text report, so it excludes --format";
	else if (settings->ignore_inlining && settings->view.view == VIEW_ALL)
		problem = "--ignore-inlining excludes --view all";
	else if (settings->gdb && settings->format == FORMAT_UNIFIED)
		problem = "a unified diff has no place for --gdb's commands";
	else if (settings->why && settings->format == FORMAT_UNIFIED)
		problem = "a unified diff has no place for the answer to --why";
	if (problem)
		complain("%s", problem);
	for (int side = 0; !problem && side < 2; side++)
		if (settings->binaries[side] && access(settings->binaries[side], R_OK) != 0) {
			complain("cannot read %s: %s", settings->binaries[side], strerror(errno));
			return false;
		}
	return !problem;
}

struct cgdiff_compare_options options_of(const struct compare_settings *settings,
					 const struct cgdiff_view *view)
{
	return (struct cgdiff_compare_options){
		.size = sizeof(struct cgdiff_compare_options),
		.view = view,
		.extent = settings->quiet   ? CGDIFF_EXTENT_VERDICT
			  : settings->first ? CGDIFF_EXTENT_FIRST
					    : CGDIFF_EXTENT_WHOLE,
		.window = settings->window,
		.context = settings->context,
		.count_entries = settings->gdb,
		.decisive = settings->decisive,
		.accepted = settings->accepted,
		.tolerance = settings->tolerance,
		.limits_cost = settings->limits_cost,
		.cost_limit_percent = settings->cost_limit_percent,
		.ignore_inlining = settings->ignore_inlining,
		.why = settings->why || settings->reads_flow,
		.whole_runs = settings->whole_runs,
		.at = settings->at,
		.binaries = { settings->binaries[CGDIFF_A], settings->binaries[CGDIFF_B] },
	};
}

struct cgdiff_trace_options opening_of(const struct compare_settings *settings, int side)
{
	/* Rules narrow the counts of operations in a second reading. */
	return (struct cgdiff_trace_options){ .size = sizeof(struct cgdiff_trace_options),
					      .jit_map = settings->jit_maps[side],
					      .children = settings->children,
					      .reopenable = settings->ignore_inlining ||
							    (settings->limits_cost &&
							     settings->view.rules) };
}

bool open_trace(struct cgdiff_trace **trace, const char *path, struct cgdiff_trace_options options)
{
	options.size = sizeof(options);
	if (options.children && !note_folder(path))
		return false;
	struct cgdiff_error err;
	return succeeded(cgdiff_trace_open(trace, path, &options, &err), &err);
}

bool convert_trace(enum cgdiff_status (*convert)(struct cgdiff_trace *, const char *,
						 const struct cgdiff_view *,
						 const struct cgdiff_caveats **,
						 struct cgdiff_error *),
		   struct cgdiff_trace *trace, const char *path,
		   const struct view_settings *settings)
{
	const struct cgdiff_view view = view_of(settings);
	const struct cgdiff_caveats *caveats;
	struct cgdiff_error err;
	struct progress progress;
	progress_start(&progress, trace, NULL);
	const enum cgdiff_status status = convert(trace, path, &view, &caveats, &err);
	progress_stop(&progress);
	if (succeeded(status, &err))
		warn_of_caveats(caveats);
	return status == CGDIFF_OK;
}
