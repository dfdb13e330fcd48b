/* cgdiff record -o DUMP -- CMD... */
#include <sys/wait.h>

#include "commands/commands.h"
#include "live/launch/tracer.h"
#include "live/outcome.h"
#include "support/inputs.h"

static const char usage[] =
	"Usage: cgdiff record [OPTION]... -o DUMP -- CMD...\n"
	"\n"
	"Runs a program under Valgrind and stores its calls as a dump. The program keeps\n"
	"its standard streams. Exit status: 0 if the dump was written, else 2.\n";

struct record_settings {
	struct view_settings view;
	struct valgrind valgrind;
	struct session_settings session;
	const char *output, *jit_map;
	bool passes_status;
};

static const struct cli_option record_options[] = {
	{ 'o', "output", "DUMP", "where the dump goes", set_string,
	  offsetof(struct record_settings, output) },
	{ 0, "pass-status", NULL, "exit with the program's status, as a test runner needs",
	  set_flag, offsetof(struct record_settings, passes_status) },
	{ 0, "jit-map", "FILE", "names for generated code (default: the process's own map)",
	  set_input, offsetof(struct record_settings, jit_map) },
	{ 0 },
};

/* As a shell gives it. A run that was cut short has not passed. */
static enum exit_status status_of_program(const struct feed *feed)
{
	enum {
		SIGNAL_BASE = 128
	};
	const int status = feed->wait_status;
	if (feed->state != FEED_ENDED || status == -1)
		return EXIT_TROUBLE;
	return (enum exit_status)(WIFEXITED(status) ? WEXITSTATUS(status)
						    : SIGNAL_BASE + WTERMSIG(status));
}

static enum exit_status record(const struct record_settings *settings,
			       const struct program *program)
{
	const struct cgdiff_view view = view_of(&settings->view);
	struct session *session = session_new(&settings->session);
	if (!session)
		return EXIT_TROUBLE;
	session->shares_terminal = true;
	session->view = &view;
	const struct valgrind_run run = recording_of(&settings->valgrind, program);
	struct feed *feed = session_add_feed(session, program->words.at[0], &run);
	const bool stored =
		feed && start_valgrind(&feed->process, &feed->log, &settings->valgrind, &run) &&
		store_session(session, settings->output, settings->jit_map) == EXIT_SAME;
	const enum exit_status status =
		settings->passes_status && stored ? status_of_program(feed) : EXIT_SAME;
	const enum exit_status ending = session_end(session, stored ? EXIT_SAME : EXIT_TROUBLE);
	return stored ? status : ending;
}

static enum exit_status run(const struct command_line *line, struct record_settings *settings)
{
	if (line->operand_count == 0 || !settings->output)
		return misused(line, "give -o with the dump to write, and then the command to run");
	struct program program = { 0 };
	const bool ready = find_valgrind(&settings->valgrind) &&
			   add_words(&program.words, (const char *const *)line->operands,
				     (size_t)line->operand_count) &&
			   find_program(&program) && spares_program(settings->output, &program) &&
			   note_input("-") && note_input(settings->valgrind.path) &&
			   can_store_dump(settings->output) &&
			   choose_tracer(&settings->valgrind, &program, 1);
	const enum exit_status status = ready ? record(settings, &program) : EXIT_TROUBLE;
	program_free(&program);
	return status;
}

enum exit_status record_command(int argc, char **argv)
{
	struct record_settings settings = { 0 };
	const struct option_group groups[] = {
		{ "Recording", record_options, &settings },
		{ NULL, valgrind_options, &settings.valgrind },
		{ NULL, variation_options, &settings.valgrind.variation },
		{ NULL, choice_options, &settings.valgrind.variation },
		{ NULL, launch_options, &settings.valgrind },
		{ NULL, session_options, &settings.session },
		{ "Which calls are kept", view_options, &settings.view },
	};
	struct command_line line = { .command = "record",
				     .usage = usage,
				     .common = OPTION_NAMES("output", "keep", "pin", "no-children",
							    "timeout"),
				     .groups = groups,
				     .group_count = COUNT(groups),
				     .options_first = true };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	valgrind_free(&settings.valgrind);
	cgdiff_rules_free(settings.view.rules);
	return status;
}
