/* cgdiff show TRACE */
#include <string.h>

#include "commands/commands.h"
#include "report/json/json.h"
#include "report/text/text.h"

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
	bool stats, fold, children;
};

static const struct cli_option show_options[] = {
	{ 0, "stats", NULL, "print counts and the hottest functions instead", set_flag,
	  offsetof(struct show_settings, stats) },
	{ 0, "fold", NULL, "print a loop's equal rounds once, with their number", set_flag,
	  offsetof(struct show_settings, fold) },
	{ 0, "format", "text|ctf|chrome", "what to write (default text)", set_choice,
	  offsetof(struct show_settings, format) },
	{ 'o', "output", "FILE", "write to FILE, which for ctf is a folder", set_string,
	  offsetof(struct show_settings, output) },
	{ 0, "jit-map", "FILE", "names for generated code: a perf map or a jitdump", set_input,
	  offsetof(struct show_settings, jit_map) },
	CHILDREN_OPTION(struct show_settings),
	{ 0 },
};

static bool show_calls(const struct show_settings *settings, struct cgdiff_trace *trace,
		       bool (*write)(struct call_reader *, const struct sink *))
{
	const struct cgdiff_view view = view_of(&settings->view);
	struct call_reader reader = { .trace = trace, .view = &view, .folds = settings->fold };
	struct cgdiff_error err;
	struct sink out;
	if (!sink_open(&out, settings->output, COLOR_NEVER))
		return false;
	bool ok = succeeded(cgdiff_cursor_new(&reader.cursor, trace, &view, &err), &err);
	if (ok) {
		progress_start(&reader.progress, trace, NULL);
		ok = write(&reader, &out);
		progress_stop(&reader.progress);
	}
	ok = sink_close(&out, ok) && ok;
	if (ok)
		warn_of_caveats(cgdiff_cursor_caveats(reader.cursor));
	cgdiff_cursor_free(reader.cursor);
	return ok;
}

static bool show_text(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	if (!is_profile_trace(trace))
		return show_calls(settings, trace, settings->stats ? write_stats : write_tree);
	const struct cgdiff_view view = view_of(&settings->view);
	const struct cgdiff_profile_options options = { .size = sizeof(options), .view = &view };
	struct cgdiff_profile_diff *profile;
	struct cgdiff_error err;
	struct sink out;
	bool ok = succeeded(cgdiff_profile_diff_new(&profile, trace, NULL, &options, &err), &err) &&
		  sink_open(&out, settings->output, COLOR_NEVER);
	if (ok) {
		write_profile(&out, trace, cgdiff_profile_summary(profile), settings->stats);
		ok = sink_close(&out, true);
	}
	if (ok)
		warn_of_caveats(cgdiff_profile_summary(profile)->caveats);
	cgdiff_profile_diff_free(profile);
	return ok;
}

static bool show_ctf(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	return convert_trace(cgdiff_export_ctf, trace, settings->output, &settings->view);
}

static bool show_chrome(const struct show_settings *settings, struct cgdiff_trace *trace)
{
	return show_calls(settings, trace, write_chrome);
}

static bool (*const formats[])(const struct show_settings *, struct cgdiff_trace *) = {
	[SHOW_TEXT] = show_text,
	[SHOW_CTF] = show_ctf,
	[SHOW_CHROME] = show_chrome,
};

static enum exit_status run(const struct command_line *line, const struct show_settings *settings)
{
	if (line->operand_count != 1)
		return misused(line, "give one trace to show");
	if (settings->stats && settings->format != SHOW_TEXT)
		return misused(line, "--stats is text, so it excludes --format");
	if (settings->fold && (settings->stats || settings->format != SHOW_TEXT))
		return misused(line,
			       "--fold shortens the tree, so it excludes --stats and --format");
	if (settings->format == SHOW_CTF &&
	    (!settings->output || strcmp(settings->output, "-") == 0))
		return misused(line, "a CTF trace is a folder, so give -o with its name");
	struct cgdiff_trace *trace = NULL;
	const bool ok =
		spares_inputs(settings->output, line->operands, 1) &&
		open_trace(&trace, line->operands[0],
			   (struct cgdiff_trace_options){ .jit_map = settings->jit_map,
							  .children = settings->children }) &&
		formats[settings->format](settings, trace);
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
