/* cgdiff run CMD_A CMD_B [-- ARG...] */
#include "commands/commands.h"
#include "live/outcome.h"
#include "live/why/why.h"
#include "source/locate.h"
#include "support/inputs.h"
#include "support/system.h"

static const char usage[] =
	"Usage: cgdiff run [OPTION]... CMD_A CMD_B [-- ARG...]\n"
	"\n"
	"Runs two commands under Valgrind at once and compares their calls as they come.\n"
	"Each command is one quoted argument, such as 'TZ=UTC ./old in.txt'; no shell is\n"
	"started. Each ARG goes to both. Their output is discarded.\n"
	"Exit status: 0 the same calls, 1 diverged, 2 trouble.\n";

struct run_settings {
	struct compare_settings compare;
	struct session_settings session;
	struct pair pair;
	bool why;
};

static const struct cli_option run_options[] = {
	{ 0, "stdin", "FILE", "the input of both (- is ours; default: none)", set_input,
	  offsetof(struct run_settings, pair.input) },
	{ 0, "why", NULL, "run both again to find the line where they branch apart", set_flag,
	  offsetof(struct run_settings, why) },
	{ 0 },
};

static bool choose_flags(struct string_list *flags, const struct run_settings *settings)
{
	static const char *const milestone_flags[] = { MILESTONE_FLAGS };
	return (!settings->why || add_words(flags, milestone_flags, COUNT(milestone_flags))) &&
	       add_logging_flags(flags, &settings->pair.valgrind, NULL);
}

static bool start_side(struct session *session, const struct run_settings *settings, int side,
		       const char *command, const struct string_list *flags)
{
	const struct pair *pair = &settings->pair;
	struct feed *feed = session_add_feed(session, command, &pair->programs[side]);
	struct cgdiff_error err;
	if (!feed)
		return false;
	feed->exact = pair->valgrind.exact;
	feed->keeps_milestones = settings->why;
	if (pair->input && !pair->input_copy.file &&
	    !succeeded(cgdiff_recorder_add_fact(feed->recorder, "stdin", pair->input, &err), &err))
		return false;
	return pair_start(pair, side, flags, &feed->process, &feed->log, &feed->errors);
}

static enum exit_status run_both(const struct run_settings *settings, char *const commands[2])
{
	struct why why = { .pair = &settings->pair, .started_ms = now_ms() };
	const struct sequel sequel = { &why, find_why };
	struct string_list flags = { 0 };
	struct session *session = session_new(&settings->session);
	const bool started = session && choose_flags(&flags, settings) &&
			     start_side(session, settings, CGDIFF_A, commands[CGDIFF_A], &flags) &&
			     start_side(session, settings, CGDIFF_B, commands[CGDIFF_B], &flags);
	string_list_free(&flags);
	return session_end(session, started ? compare_session(session, &settings->compare,
							      settings->why ? &sequel : NULL)
					    : EXIT_TROUBLE);
}

static enum exit_status run(const struct command_line *line, struct run_settings *settings)
{
	if (line->operand_count - line->after_dashes != 2)
		return misused(line, "give two commands, each quoted as one argument");
	if (settings->why && settings->compare.format == FORMAT_UNIFIED)
		return misused(line, "a unified diff has no place for the answer to --why");
	struct pair *pair = &settings->pair;
	if (!check_compare_settings(&settings->compare) || !can_read_binaries(&settings->compare) ||
	    !pair_prepare(pair, line->operands, line->operands + 2, (size_t)line->after_dashes))
		return EXIT_TROUBLE;
	const char *output = settings->compare.output;
	return spares_program(output, &pair->programs[CGDIFF_A]) &&
			       spares_program(output, &pair->programs[CGDIFF_B]) &&
			       note_input(pair->valgrind.path)
		       ? run_both(settings, line->operands)
		       : EXIT_TROUBLE;
}

enum exit_status run_command(int argc, char **argv)
{
	struct run_settings settings = { .compare = DEFAULT_COMPARE_SETTINGS };
	const struct option_group groups[] = {
		{ "Running", run_options, &settings },
		{ NULL, valgrind_options, &settings.pair.valgrind },
		{ NULL, session_options, &settings.session },
		{ "Report", compare_options, &settings.compare },
		{ NULL, pair_options, &settings.compare },
		{ "Which calls count", view_options, &settings.compare.view },
	};
	struct command_line line = {
		.command = "run", .usage = usage, .groups = groups, .group_count = COUNT(groups)
	};
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	pair_free(&settings.pair);
	cgdiff_rules_free(settings.compare.view.rules);
	return status;
}
