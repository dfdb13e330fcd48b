/* cgdiff A B */
#include <string.h>

#include "commands.h"
#include "profile/profile.h"
#include "report/report.h"

static const char usage[] =
	"Usage: cgdiff [OPTION]... A B                          compare two traces\n"
	"       cgdiff batch [OPTION]... DIR_A DIR_B            compare many pairs\n"
	"       cgdiff show [OPTION]... TRACE                   print or export one trace\n"
	"       cgdiff pack [OPTION]... TRACE -o DUMP           store a trace as a dump\n"
	"       cgdiff record [OPTION]... -o DUMP -- CMD...     run a program into a dump\n"
	"       cgdiff run [OPTION]... CMD_A CMD_B [-- ARG...]  run two and compare them\n"
	"       cgdiff listen [OPTION]...                       compare two --log-socket runs\n"
	"       cgdiff ctl SOCKET VERB                          steer a record, run or listen\n"
	"\n"
	"Says where two runs of a program part, and why. A trace is a dump, a profile, a\n"
	"CTF folder or a log (plain, zstd or gzip; - is standard input), recorded with\n"
	"  valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log CMD\n"
	"Exit status: 0 the same calls, 1 diverged, 2 trouble.\n";

static bool is_profile(struct cgdiff_trace *trace)
{
	return cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_PROFILE;
}

static enum exit_status compare_pair(const struct compare_settings *settings, char *const paths[2])
{
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	enum exit_status status = EXIT_TROUBLE;
	if (open_trace(&traces[CGDIFF_A], paths[CGDIFF_A], settings->jit_maps[CGDIFF_A]) &&
	    open_trace(&traces[CGDIFF_B], paths[CGDIFF_B], settings->jit_maps[CGDIFF_B]))
		status = is_profile(traces[CGDIFF_A]) || is_profile(traces[CGDIFF_B])
				 ? compare_profiles(settings, traces)
				 : compare_and_report(settings, traces, NULL);
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
	return status;
}

static enum exit_status run(struct command_line *line, struct compare_settings *settings)
{
	if (line->operand_count != 2)
		return misused(line, "give two traces to compare");
	if (strcmp(line->operands[0], "-") == 0 && strcmp(line->operands[1], "-") == 0)
		return misused(line, "only one trace can be standard input");
	if (!check_compare_settings(settings) ||
	    !spares_inputs(settings->output, line->operands, 2))
		return EXIT_TROUBLE;
	return compare_pair(settings, line->operands);
}

enum exit_status compare_command(int argc, char **argv)
{
	struct compare_settings settings = DEFAULT_COMPARE_SETTINGS;
	const struct option_group groups[] = {
		{ "Report", compare_options, &settings },
		{ NULL, pair_options, &settings },
		{ NULL, profile_options, &settings },
		{ "Which calls count", view_options, &settings.view },
	};
	struct command_line line = {
		.command = "", .usage = usage, .groups = groups, .group_count = COUNT(groups)
	};
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	cgdiff_rules_free(settings.view.rules);
	return status;
}
