/* cgdiff flaky -- CMD... */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"
#include "live/outcome.h"
#include "live/session/interrupts.h"
#include "report/report.h"
#include "support/quote.h"
#include "support/system.h"

static const char usage[] =
	"Usage: cgdiff flaky [OPTION]... -- CMD...\n"
	"\n"
	"Makes a program that fails now and then fail on demand. Runs it under one seed\n"
	"after another, varying thread order, addresses, unset memory, random bytes, the\n"
	"clock and the order of folder listings, until its output or status differs or\n"
	"it deadlocks. Then says which of those is to blame, and where.\n"
	"Exit status: 0 if nothing was found, 1 if something was, 2 trouble.\n";

enum {
	MOST_RUNS = 99999,
	/* Unless --timeout is given, a run hangs if it takes this much longer than the first. */
	SLOWEST_RATIO = 50,
	SHORTEST_TIMEOUT_MS = 60 * SECOND_MS
};

struct flaky {
	struct compare_settings compare;
	struct session_settings session;
	struct pair pair;
	uint32_t runs;

	uint32_t keep;         /* For the runs of the search. */
	char *command;         /* As a shell reads it. */
	struct session *first; /* Later runs may meet what that has left behind. */
	uint32_t runs_made;
	bool has_complained;
	struct cgdiff_flakiness *found;
};

static bool set_runs(void *target, const struct cli_option *option, const char *value)
{
	return parse_count(option, value, 1, MOST_RUNS, &((struct flaky *)target)->runs);
}

static const struct cli_option flaky_options[] = {
	{ 0, "runs", "N", "try at most N seeds (default: 100)", set_runs, 0 },
	{ 0, "stdin", "FILE", "the input of each run (default: what is piped to cgdiff)", set_input,
	  offsetof(struct flaky, pair.input) },
	{ 0, "timeout", "SECONDS", "take a run that lasts this long for a hang", set_timeout,
	  offsetof(struct flaky, session.timeout_ms) },
	{ 0 },
};

static void show_progress(const struct flaky *flaky, const struct cgdiff_variation *variation)
{
	if (!isatty(STDERR_FILENO) || flaky->compare.quiet)
		return;
	fputs("\r\033[K", stderr);
	if (variation && variation->sources)
		fprintf(stderr, "run %" PRIu32 ": seed %" PRIu64 "%s", flaky->runs_made,
			variation->seed,
			variation->is_final           ? ", recording it in full"
			: variation->choice_count > 0 ? ", shrinking"
						      : "");
	else if (variation)
		fprintf(stderr, "run %" PRIu32 ": nothing varied", flaky->runs_made);
}

static bool run_once(void *context, const struct cgdiff_variation *variation,
		     struct cgdiff_trace **trace, struct cgdiff_disturbance *disturbance)
{
	struct flaky *flaky = context;
	struct valgrind *valgrind = &flaky->pair.valgrind;
	const uint64_t start_ms = cgdiff_now_ms();
	flaky->runs_made++;
	show_progress(flaky, variation);
	valgrind->variation = (struct variation){ .is_on = true, .is = *variation };
	valgrind->keep = variation->is_final ? EXPLAINING_ASPECTS : flaky->keep;
	valgrind->flow_budget = !variation->is_final ? 0
				: flaky->compare.why ? INT64_MAX
						     : FLOW_BUDGET;
	valgrind->stores_flow = variation->is_final;
	struct session *session =
		record_again(&flaky->pair, flaky->command, flaky->session.timeout_ms, NULL, trace);
	flaky->has_complained = !session;
	if (session && flaky->first) {
		cgdiff_recorder_find_disturbance(flaky->first->feeds[0].recorder,
						 session->feeds[0].recorder, disturbance);
		session_end(session, EXIT_SAME);
	} else if (session) {
		flaky->first = session;
		release_interrupts();
	}
	if (flaky->session.timeout_ms == 0)
		flaky->session.timeout_ms =
			MAX(SLOWEST_RATIO * (cgdiff_now_ms() - start_ms), SHORTEST_TIMEOUT_MS);
	return session != NULL;
}

static void put_repeat(FILE *file, const struct flaky *flaky)
{
	const struct cgdiff_flakiness *found = flaky->found;
	const struct valgrind *valgrind = &flaky->pair.valgrind;
	if (found->fails_unvaried || found->kind == CGDIFF_ALWAYS_DEADLOCKS) {
		fputs("cgdiff record --vary none", file);
	} else {
		fprintf(file, "cgdiff record --vary %s --seed %" PRIu64,
			list_sources(found->sources).text, found->seed);
		/* The report shows the shrunk run, not that of the whole seed. */
		fputs(found->choice_count > 0 ? " --choices " : "", file);
		put_choices(file, found->choices, found->choice_count);
	}
	if (cgdiff_trace_info(found->traces[CGDIFF_B])->ending == CGDIFF_ENDING_CUT_OFF)
		fprintf(file, " --timeout %" PRIu64, 1 + flaky->session.timeout_ms / SECOND_MS);
	fputs(valgrind->no_children ? " --no-children" : "", file);
	for (size_t i = 0; i < valgrind->arguments.count; i++) {
		fputs(" --valgrind-arg ", file);
		put_shell_word(file, valgrind->arguments.at[i]);
	}
	fprintf(file, " -o bad.cgd -- %s", flaky->command);
	if (flaky->pair.input && strcmp(flaky->pair.input, "-") != 0) {
		fputs(" <", file);
		put_shell_word(file, flaky->pair.input);
	}
}

static char *format_repeat(const struct flaky *flaky)
{
	char *text = NULL;
	size_t length;
	FILE *file = checked(open_memstream(&text, &length));
	if (!file)
		return NULL;
	put_repeat(file, flaky);
	fclose(file);
	return checked(text);
}

static bool review(void *context, struct report *report, const struct cgdiff_error *err)
{
	const struct flaky *flaky = context;
	const enum cgdiff_flakiness_kind kind = flaky->found->kind;
	report->flakiness = flaky->found;
	return succeeded(err->status, err) &&
	       ((kind != CGDIFF_DEPENDS_ON_SOURCE && kind != CGDIFF_ALWAYS_DEADLOCKS) ||
		(report->repeat_command = format_repeat(flaky)));
}

static enum exit_status search(struct flaky *flaky, struct cgdiff_variation asked)
{
	const struct cgdiff_view view = view_of(&flaky->compare.view);
	const struct cgdiff_compare_options compare = options_of(&flaky->compare, &view);
	const struct cgdiff_flaky_options options = { .size = sizeof(options),
						      .sources = asked.sources,
						      .runs = flaky->runs,
						      .seed = asked.seed,
						      .compare = &compare,
						      .run = run_once,
						      .context = flaky };
	struct cgdiff_error err;
	const enum cgdiff_status status = cgdiff_find_flakiness(&flaky->found, &options, &err);
	show_progress(flaky, NULL);
	if (flaky->has_complained || !succeeded(status, &err))
		return EXIT_TROUBLE;
	flaky->compare.reads_flow = flaky->found->kind == CGDIFF_DEPENDS_ON_SOURCE;
	return compare_and_report(&flaky->compare, flaky->found->traces, &(struct good_runs){ 0 },
				  &(struct live_report){ { .context = flaky }, review });
}

static enum exit_status run(const struct command_line *line, struct flaky *flaky)
{
	struct pair *pair = &flaky->pair;
	const struct variation asked = pair->valgrind.variation;
	if (line->operand_count == 0)
		return misused(line, "give the command to run");
	if (asked.is_on && !asked.is.sources)
		return misused(line, "--vary none leaves nothing to try");
	if (!flaky->compare.decisive)
		flaky->compare.decisive = CGDIFF_ASPECT_OUTPUT | CGDIFF_ASPECT_STATUS;
	flaky->keep = flaky->compare.decisive & OPTIONAL_ASPECTS;
	pair->valgrind.variation.is_on = true;
	return check_compare_settings(&flaky->compare) &&
			       pair_prepare_one(pair, line->operands,
						(size_t)line->operand_count) &&
			       spares_program(flaky->compare.output, &pair->programs[CGDIFF_A]) &&
			       (flaky->command = label_of(&pair->programs[CGDIFF_A],
							  flaky->compare.view.reveal))
		       ? search(flaky, asked.is)
		       : EXIT_TROUBLE;
}

enum exit_status flaky_command(int argc, char **argv)
{
	struct flaky flaky = { .compare = DEFAULT_COMPARE_SETTINGS };
	const struct option_group groups[] = {
		{ "Searching", flaky_options, &flaky },
		{ NULL, variation_options, &flaky.pair.valgrind.variation },
		{ NULL, launch_options, &flaky.pair.valgrind },
		{ "Report", compare_options, &flaky.compare },
		{ "What counts", view_options, &flaky.compare.view },
	};
	struct command_line line = { .command = "flaky",
				     .usage = usage,
				     .common = OPTION_NAMES("runs", "vary", "seed", "compare",
							    "mask"),
				     .groups = groups,
				     .group_count = COUNT(groups),
				     .options_first = true };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &flaky) : parse_status(parsed);
	cgdiff_flakiness_free(flaky.found);
	session_end(flaky.first, status);
	free(flaky.command);
	pair_free(&flaky.pair);
	cgdiff_rules_free(flaky.compare.view.rules);
	return status;
}
