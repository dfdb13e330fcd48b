/* cgdiff A B */
#include <string.h>
#include <sys/stat.h>

#include "commands/batch.h"
#include "commands/commands.h"
#include "commands/noise.h"
#include "report/report.h"

static const char usage[] =
	"Usage: cgdiff [OPTION]... A B                          two logs or dumps: compare them\n"
	"       cgdiff run [OPTION]... CMD_A CMD_B [-- ARG...]  two builds or inputs: run both\n"
	"       cgdiff check [OPTION]... DIR -- CMD...          a test: hold it to its baseline\n"
	"       cgdiff flaky [OPTION]... -- CMD...              a flaky test: make it fail\n"
	"Also:\n"
	"       cgdiff record [OPTION]... -o DUMP -- CMD...     run a program into a dump\n"
	"       cgdiff batch [OPTION]... DIR_A DIR_B            compare many pairs\n"
	"       cgdiff show [OPTION]... TRACE                   print or export one trace\n"
	"       cgdiff pack [OPTION]... TRACE -o DUMP           store a trace as a dump\n"
	"       cgdiff listen [OPTION]...                       compare two --log-socket runs\n"
	"       cgdiff ctl SOCKET VERB                          steer a record, run or listen\n"
	"\n"
	"Says where two runs of a program diverge, and why. A trace is a dump, a profile, a\n"
	"CTF folder or a log (plain, zstd or gzip; - is standard input), recorded with\n"
	"  valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log CMD\n"
	"Exit status: 0 the same, 1 diverged, 2 trouble or no telling.\n";

static const struct cli_option folder_options[] = {
	CHILDREN_OPTION(struct compare_settings),
	{ 0 },
};

static bool open_pair(struct cgdiff_trace *traces[2], const struct compare_settings *settings,
		      char *const paths[2], bool reopenable)
{
	for (int side = 0; side < 2; side++) {
		struct cgdiff_trace_options options = opening_of(settings, side);
		options.reopenable |= reopenable;
		if (!open_trace(&traces[side], paths[side], options))
			return false;
	}
	return true;
}

static enum exit_status compare_pair(const struct compare_settings *settings,
				     const struct noise_settings *noise, char *const paths[2])
{
	const int from_stdin = !strcmp(paths[CGDIFF_A], "-") + !strcmp(paths[CGDIFF_B], "-");
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	struct good_runs good = { 0 };
	enum exit_status status = EXIT_TROUBLE;
	if (open_good_runs(&good, noise, settings, from_stdin) &&
	    open_pair(traces, settings, paths, good.count > 0))
		status = compare_and_report(settings, traces, &good, NULL);
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
	good_runs_free(&good);
	return status;
}

enum operand {
	OPERAND_ABSENT,
	OPERAND_TRACE,
	OPERAND_FOLDER
};

static enum operand classify(const char *path)
{
	struct stat file;
	if (strcmp(path, "-") == 0)
		return OPERAND_TRACE;
	if (stat(path, &file) != 0)
		return OPERAND_ABSENT;
	return S_ISDIR(file.st_mode) && !cgdiff_folder_is_trace(path) ? OPERAND_FOLDER
								      : OPERAND_TRACE;
}

/* An operand that does not exist is taken to be of the other's sort. */
static bool names_folders(const struct command_line *line)
{
	if (line->operand_count != 2)
		return false;
	const enum operand a = classify(line->operands[0]), b = classify(line->operands[1]);
	return (a == OPERAND_FOLDER || b == OPERAND_FOLDER) && a != OPERAND_TRACE &&
	       b != OPERAND_TRACE;
}

static bool has_pair_settings(const struct compare_settings *settings)
{
	return settings->binaries[CGDIFF_A] || settings->binaries[CGDIFF_B] ||
	       settings->jit_maps[CGDIFF_A] || settings->jit_maps[CGDIFF_B] || settings->gdb ||
	       settings->children;
}

static enum exit_status run(struct command_line *line, struct compare_settings *settings,
			    const struct noise_settings *noise, const struct batch_settings *batch)
{
	if (batch->manifest || (names_folders(line) && !settings->children)) {
		line->command = "batch";
		return has_pair_settings(settings) || noise->rules_output
			       ? misused(line, "an option for a single pair was given to a batch")
			       : run_batch(line, settings, batch, &noise->paths);
	}
	if (line->operand_count != 2)
		return misused(line, "give two traces to compare");
	if (has_batch_settings(batch))
		return misused(line, "an option for two folders was given to a single pair");
	if (strcmp(line->operands[0], "-") == 0 && strcmp(line->operands[1], "-") == 0)
		return misused(line, "only one trace can be standard input");
	if (noise->rules_output && noise->paths.count == 0)
		return misused(line,
			       "--save-rules needs --noise with another good run to learn from");
	if (!check_compare_settings(settings) ||
	    !spares_inputs(settings->output, line->operands, 2))
		return EXIT_TROUBLE;
	return compare_pair(settings, noise, line->operands);
}

enum exit_status compare_command(int argc, char **argv)
{
	struct compare_settings settings = DEFAULT_COMPARE_SETTINGS;
	struct noise_settings noise = { 0 };
	struct batch_settings batch = { 0 };
	const struct option_group groups[] = {
		{ "Report", compare_options, &settings },
		{ NULL, pair_options, &settings },
		{ NULL, profile_options, &settings },
		{ "Which calls count", view_options, &settings.view },
		{ "Noise", noise_options, &noise },
		{ "For two folders", folder_options, &settings },
		{ NULL, batch_options, &batch },
	};
	struct command_line line = { .command = "",
				     .usage = usage,
				     .common = OPTION_NAMES("context", "compare", "ignore", "focus",
							    "noise", "ignore-inlining", "format"),
				     .groups = groups,
				     .group_count = COUNT(groups) };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status = parsed == PARSE_GO_ON
						? run(&line, &settings, &noise, &batch)
						: parse_status(parsed);
	string_list_free(&noise.paths);
	cgdiff_rules_free(settings.view.rules);
	return status;
}
