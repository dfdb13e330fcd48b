/* cgdiff show TRACE */
#include <string.h>

#include "commands/commands.h"
#include "profile/profile.h"
#include "report/chrome.h"
#include "report/stats.h"
#include "report/tree.h"
#include "support/progress.h"
#include "support/settings.h"

static const char usage[] =
	"Usage: cgdiff show [OPTION]... TRACE\n"
	"\n"
	"Prints a trace as the call tree that a comparison sees, one thread after another.\n"
	"Exports it as a CTF folder, or as JSON for Perfetto: see cgdiff-ctf(5).\n";

/* In the order of the --format option's choices. */
enum show_format {
	SHOW_TEXT,
	SHOW_CTF,
	SHOW_CHROME
};

struct show_settings {
	struct view_settings view;
	const char *output, *jit_map;
	enum show_format format;
	bool stats;
};

static bool set_format(void *target, const struct cli_option *option, const char *value)
{
	unsigned index;
	if (!parse_choice(option, value, &index))
		return false;
	((struct show_settings *)target)->format = (enum show_format)index;
	return true;
}

static const struct cli_option show_options[] = {
	{ 0, "stats", NULL, "print counts and the hottest functions instead", set_flag,
	  offsetof(struct show_settings, stats) },
	{ 0, "format", "text|ctf|chrome", "what to write (default text)", set_format, 0 },
	{ 'o', "output", "FILE", "write to FILE, which for ctf is a folder", set_string,
	  offsetof(struct show_settings, output) },
	{ 0, "jit-map", "FILE", "names for generated code: a perf map or a jitdump", set_input,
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

static bool show_calls(const struct show_settings *settings, struct cgdiff_trace *trace)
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
		if (settings->format == SHOW_CHROME)
			ok = write_chrome(&out, cursor, trace, &progress);
		else if (settings->stats)
			ok = write_stats(&out, cursor, trace, &progress);
		else
			ok = write_tree(&out, cursor, &progress);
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

static bool export_ctf(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	const struct cgdiff_view view = view_of(&settings->view);
	const struct cgdiff_caveats *caveats;
	struct cgdiff_error err;
	struct progress progress;
	progress_start(&progress, trace, NULL);
	const enum cgdiff_status status =
		cgdiff_export_ctf(trace, settings->output, &view, &caveats, &err);
	progress_stop(&progress);
	if (succeeded(status, &err))
		warn_of_caveats(caveats);
	return status == CGDIFF_OK;
}

static bool show(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	if (settings->format == SHOW_CTF)
		return export_ctf(settings, trace);
	if (settings->format == SHOW_TEXT && is_profile_trace(trace))
		return show_profile(settings, trace);
	return show_calls(settings, trace);
}

static enum exit_status run(const struct command_line *line, const struct show_settings *settings)
{
	if (line->operand_count != 1)
		return misused(line, "give one trace to show");
	if (settings->stats && settings->format != SHOW_TEXT)
		return misused(line, "--stats is text, so it excludes --format");
	if (settings->format == SHOW_CTF &&
	    (!settings->output || strcmp(settings->output, "-") == 0))
		return misused(line, "a CTF trace is a folder, so give -o with its name");
	struct cgdiff_trace *trace = NULL;
	const bool ok = spares_inputs(settings->output, line->operands, 1) &&
			open_trace(&trace, line->operands[0], settings->jit_map) &&
			show(settings, trace);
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
