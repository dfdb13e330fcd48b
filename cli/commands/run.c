/* cgdiff run CMD_A CMD_B [-- ARG...] */
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "commands/noise.h"
#include "live/outcome.h"
#include "support/inputs.h"
#include "support/system.h"

static const char usage[] =
	"Usage: cgdiff run [OPTION]... CMD_A CMD_B [-- ARG...]\n"
	"\n"
	"Runs two commands under Valgrind, A and then B, and compares what they do. Both\n"
	"get the same input, clock, random bytes and order of threads.\n"
	"Each command is one quoted argument, such as 'TZ=UTC ./old in.txt'; no shell is\n"
	"started. Each ARG goes to both. Their output is compared, not shown.\n"
	"Exit status: 0 the same, 1 diverged, 2 trouble or no telling.\n";

enum order {
	ORDER_DEFAULT,
	ORDER_IN_TURN,
	ORDER_AT_ONCE
};

struct run_settings {
	struct compare_settings compare;
	struct session_settings session;
	struct pair pair;
	enum order order;
	struct noise_settings noise;
	uint32_t repeats;
	struct sink claims; /* Open if the runs may overlap without being told to. */
};

enum {
	MOST_REPEATS = 100
};

static bool set_repeats(void *target, const struct cli_option *option, const char *value)
{
	return parse_count(option, value, 1, MOST_REPEATS,
			   &((struct run_settings *)target)->repeats);
}

static bool set_order(void *target, const struct cli_option *option, const char *value)
{
	(void)value;
	((struct run_settings *)target)->order = (enum order)option->offset;
	return true;
}

static const struct cli_option repeat_options[] = {
	{ 0, "repeat", "N", "run A N more times, and discount where it differs", set_repeats, 0 },
	{ 0 },
};

static const struct cli_option run_options[] = {
	{ 0, "stdin", "FILE", "the input of both (default: what is piped to cgdiff)", set_input,
	  offsetof(struct run_settings, pair.input) },
	{ 0, "at-once", NULL, "run A and B at the same time", set_order, ORDER_AT_ONCE },
	{ 0, "in-turn", NULL, "never start B before A has ended", set_order, ORDER_IN_TURN },
	{ 0 },
};

static bool start_program(struct feed *feed, const struct run_settings *settings, bool claims)
{
	const struct pair *pair = &settings->pair;
	struct valgrind_run run = recording_of(&pair->valgrind, feed->program);
	if (claims && settings->claims.file)
		run.claims = fileno(settings->claims.file);
	return pair_start(pair, run, &feed->process, &feed->log, &feed->errors);
}

/* The tracer claims nothing while the file is empty. */
static bool start_claiming(const struct run_settings *settings)
{
	return !settings->claims.file || cgdiff_write_all(fileno(settings->claims.file), "", 1) ||
	       spool_failed(&settings->claims);
}

static bool start_b(struct feed *feed, const void *context, bool overlaps)
{
	return (!overlaps || start_claiming(context)) && start_program(feed, context, overlaps);
}

/* Some options are for programs that never end, and B would wait for ever. */
static bool is_impatient(const struct run_settings *settings)
{
	return settings->order == ORDER_DEFAULT && settings->repeats == 0 &&
	       options_of(&settings->compare, NULL).extent != CGDIFF_EXTENT_WHOLE;
}

static bool starts_together(const struct run_settings *settings)
{
	return settings->order == ORDER_AT_ONCE ||
	       (settings->order == ORDER_DEFAULT && settings->session.control);
}

static bool add_side(struct session *session, const struct run_settings *settings, int side,
		     const char *command)
{
	const struct pair *pair = &settings->pair;
	struct valgrind_run run = recording_of(&pair->valgrind, &pair->programs[side]);
	run.runs_first = side == CGDIFF_A && !starts_together(settings) &&
			 options_of(&settings->compare, NULL).extent == CGDIFF_EXTENT_WHOLE;
	char *label = format_string("%s", command);
	if (label && !settings->compare.view.reveal)
		cgdiff_mask_command(label);
	const struct feed *feed = label ? session_add_feed(session, label, &run) : NULL;
	free(label);
	struct cgdiff_error err;
	return feed &&
	       (!pair->input || pair->input_copy.file ||
		succeeded(cgdiff_recorder_add_fact(feed->recorder, "stdin", pair->input, &err),
			  &err));
}

static bool start_runs(struct session *session, const struct run_settings *settings)
{
	struct feed *feeds = session->feeds;
	if (starts_together(settings))
		return session_note_overlap(session, settings->order == ORDER_AT_ONCE) &&
		       start_claiming(settings) &&
		       start_program(&feeds[CGDIFF_A], settings, true) &&
		       start_program(&feeds[CGDIFF_B], settings, true);
	session->turn = (struct turn){ .start = start_b,
				       .context = settings,
				       .is_impatient = is_impatient(settings) };
	return start_program(&feeds[CGDIFF_A], settings, true);
}

static enum exit_status run_both(const struct run_settings *settings, char *const commands[2],
				 struct repeats *noise)
{
	struct session *session = session_new(&settings->session);
	const bool started = session && add_side(session, settings, CGDIFF_A, commands[CGDIFF_A]) &&
			     add_side(session, settings, CGDIFF_B, commands[CGDIFF_B]) &&
			     start_runs(session, settings);
	return session_end(session, started ? compare_session(session, &settings->compare, noise)
					    : EXIT_TROUBLE);
}

static enum exit_status run_with_noise(const struct run_settings *settings, char *const commands[2])
{
	const struct pair *pair = &settings->pair;
	const char *saved = settings->noise.rules_output;
	struct repeats noise = { .pair = pair, .count = settings->repeats };
	const bool ok = spares_program(saved, &pair->programs[CGDIFF_A]) &&
			spares_program(saved, &pair->programs[CGDIFF_B]) &&
			open_good_runs(&noise.runs, &settings->noise, &settings->compare,
				       pair->input && strcmp(pair->input, "-") == 0);
	const enum exit_status status = ok ? run_both(settings, commands, &noise) : EXIT_TROUBLE;
	good_runs_free(&noise.runs);
	return status;
}

static void choose_what_to_keep(struct valgrind *valgrind, const struct compare_settings *compare)
{
	if (!valgrind->keep_given)
		valgrind->keep = !compare->quiet     ? EXPLAINING_ASPECTS
				 : compare->decisive ? 0
						     : OPTIONAL_ASPECTS & CGDIFF_DECISIVE_ASPECTS;
	if (compare->decisive & OPTIONAL_ASPECTS) {
		valgrind->keep |= valgrind->keep_given ? 0 : compare->decisive;
		valgrind->needs_own_tool = "compare";
	}
	if (compare->limits_cost) {
		valgrind->keep |= CGDIFF_ASPECT_COUNTS;
		valgrind->needs_own_tool = "cost-limit";
	}
	if (compare->why || compare->at) {
		valgrind->keep |= CGDIFF_ASPECT_BRANCHES;
		valgrind->flow_budget = compare->quiet ? 0 : INT64_MAX;
	} else if (!valgrind->keep_given && !compare->quiet && !compare->first) {
		valgrind->flow_budget = FLOW_BUDGET;
	}
}

static enum exit_status run(const struct command_line *line, struct run_settings *settings)
{
	if (line->operand_count - line->after_dashes != 2)
		return misused(line, "give two commands, each quoted as one argument");
	if (settings->noise.rules_output && settings->repeats + settings->noise.paths.count == 0)
		return misused(line, "--save-rules needs --repeat or --noise to learn from");
	if (settings->repeats > 0 && settings->session.paused)
		return misused(line, "--repeat cannot resume its runs where --paused is resumed");
	struct pair *pair = &settings->pair;
	for (size_t i = 0; i < settings->noise.paths.count; i++)
		pair->stdin_is_taken |= strcmp(settings->noise.paths.at[i], "-") == 0;
	choose_what_to_keep(&pair->valgrind, &settings->compare);

	if (!check_compare_settings(&settings->compare) ||
	    !pair_prepare(pair, line->operands, line->operands + 2, (size_t)line->after_dashes))
		return EXIT_TROUBLE;
	if (settings->order == ORDER_DEFAULT &&
	    (starts_together(settings) || is_impatient(settings)) &&
	    !spool_open(&settings->claims, &(struct sink){ 0 }))
		return EXIT_TROUBLE;
	const char *output = settings->compare.output;
	return spares_program(output, &pair->programs[CGDIFF_A]) &&
			       spares_program(output, &pair->programs[CGDIFF_B]) &&
			       note_input(pair->valgrind.path)
		       ? run_with_noise(settings, line->operands)
		       : EXIT_TROUBLE;
}

enum exit_status run_command(int argc, char **argv)
{
	struct run_settings settings = { .compare = DEFAULT_COMPARE_SETTINGS };
	const struct option_group groups[] = {
		{ "Running", run_options, &settings },
		{ NULL, valgrind_options, &settings.pair.valgrind },
		{ NULL, variation_options, &settings.pair.valgrind.variation },
		{ NULL, choice_options, &settings.pair.valgrind.variation },
		{ NULL, launch_options, &settings.pair.valgrind },
		{ NULL, session_options, &settings.session },
		{ "Report", compare_options, &settings.compare },
		{ NULL, pair_options, &settings.compare },
		{ NULL, profile_options, &settings.compare },
		{ "Which calls count", view_options, &settings.compare.view },
		{ "Noise", repeat_options, &settings },
		{ NULL, noise_options, &settings.noise },
	};
	struct command_line line = { .command = "run",
				     .usage = usage,
				     .common = OPTION_NAMES("stdin", "compare", "repeat", "at-once",
							    "ignore-inlining", "timeout"),
				     .groups = groups,
				     .group_count = COUNT(groups) };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	pair_free(&settings.pair);
	spool_close(&settings.claims);
	string_list_free(&settings.noise.paths);
	cgdiff_rules_free(settings.compare.view.rules);
	return status;
}
