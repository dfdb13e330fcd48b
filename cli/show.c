/* cgdiff show TRACE */
#include "commands.h"
#include "profile/profile.h"
#include "progress.h"
#include "report/stats.h"
#include "report/tree.h"
#include "settings.h"

static const char usage[] =
	"Usage: cgdiff show [OPTION]... TRACE\n"
	"\n"
	"Prints a trace as the call tree that a comparison sees, one thread after another.\n";

struct show_settings {
	struct view_settings view;
	const char *output, *jit_map;
	bool stats;
};

static const struct cli_option show_options[] = {
	{ 0, "stats", NULL, "print counts and the hottest functions instead", set_flag,
	  offsetof(struct show_settings, stats) },
	{ 'o', "output", "FILE", "write to FILE", set_string,
	  offsetof(struct show_settings, output) },
	{ 0, "jit-map", "FILE", "names for generated code: a perf map or a jitdump", set_string,
	  offsetof(struct show_settings, jit_map) },
	{ 0 },
};

static bool write_tree(const struct sink *out, struct cgdiff_cursor *cursor,
		       struct progress *progress)
{
	struct cgdiff_thread last = { 1, 1 }, thread;
	struct cgdiff_call call;
	struct cgdiff_error err;
	enum cgdiff_status status = CGDIFF_END;
	if (out->columns)
		progress_stop(progress);
	while (!ferror(out->file) &&
	       (status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK) {
		if (!same_thread(thread, last))
			put_tree_line(out, &(struct tree_line){ .thread = thread });
		put_tree_line(out, &(struct tree_line){ .call = call });
		last = thread;
	}
	progress_stop(progress);
	return status == CGDIFF_END || succeeded(status, &err);
}

static bool show(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	const struct cgdiff_view view = view_of(&settings->view);
	struct cgdiff_cursor *cursor;
	struct cgdiff_error err;
	struct progress progress;
	struct sink out;
	if (!sink_open(&out, settings->output, COLOR_NEVER))
		return false;
	bool ok = succeeded(cgdiff_cursor_new(&cursor, trace, &view, &err), &err);
	if (ok) {
		progress_start(&progress, trace, NULL);
		ok = settings->stats ? write_stats(&out, cursor, trace, &progress)
				     : write_tree(&out, cursor, &progress);
	}
	if (sink_close(&out, ok) && ok)
		warn_of_caveats(cgdiff_cursor_caveats(cursor));
	else
		ok = false;
	cgdiff_cursor_free(cursor);
	return ok;
}

static bool show_profile(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	const struct compare_settings comparison = { .view = settings->view };
	struct cgdiff_trace *const traces[2] = { trace, NULL };
	struct profile_report report;
	struct cgdiff_error err;
	struct sink out;
	bool ok = succeeded(profile_report_init(&report, &comparison, traces, &err), &err) &&
		  sink_open(&out, settings->output, COLOR_NEVER);
	if (ok) {
		put_profile(&out, &report, settings->stats);
		ok = sink_close(&out, true);
	}
	if (ok)
		warn_of_caveats(report.summary->caveats);
	cgdiff_profile_diff_free(report.diff);
	return ok;
}

static enum exit_status run(const struct command_line *line, const struct show_settings *settings)
{
	if (line->operand_count != 1)
		return misused(line, "give one trace to show");
	struct cgdiff_trace *trace = NULL;
	const bool ok =
		spares_inputs(settings->output, line->operands, 1) &&
		open_trace(&trace, line->operands[0], settings->jit_map) &&
		(is_profile_trace(trace) ? show_profile(settings, trace) : show(settings, trace));
	cgdiff_trace_close(trace);
	return ok ? EXIT_SAME : EXIT_TROUBLE;
}

enum exit_status show_command(int argc, char **argv)
{
	struct show_settings settings = { 0 };
	const struct option_group groups[] = {
		{ "Options", show_options, &settings },
		{ "Which calls count", view_options, &settings.view },
	};
	struct command_line line = {
		.command = "show", .usage = usage, .groups = groups, .group_count = COUNT(groups)
	};
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	cgdiff_rules_free(settings.view.rules);
	return status;
}
