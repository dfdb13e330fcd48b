/* Compares a session's two feeds, and brings in what is known only when their runs are over. */
#include <stdlib.h>
#include <string.h>

#include "live/outcome.h"
#include "live/session/interrupts.h"
#include "live/session/jit_maps.h"
#include "live/session/stacks.h"
#include "live/used_files.h"
#include "support/system.h"

struct live_runs {
	struct session *session;
	const struct compare_settings *settings;
	struct repeats *noise;
	char *found_maps[2];
	struct string_list warnings;
	struct cgdiff_disturbance disturbance;
	char *other_outputs[2]; /* For the report and the rules, if a run used the file named. */
	bool has_complained;
};

static bool was_stopped(const struct session *session, int side)
{
	return session->cause != NOT_STOPPED && session->feeds[side].state == FEED_CUT;
}

static bool list_stopped_threads(struct string_list *lines, const struct session *session)
{
	for (int side = 0; side < 2; side++) {
		char prefix[sizeof(session->feeds[side].cut_reason) + 32];
		snprintf(prefix, sizeof(prefix), "%c was %s when %s: ", side_letter(side),
			 session->feeds[side].stuck ? "stuck" : "still making calls",
			 session->feeds[side].cut_reason);
		if (was_stopped(session, side) &&
		    !list_final_stacks(lines, &session->feeds[side], prefix))
			return false;
	}
	return true;
}

static void complain_of_stop(const struct session *session)
{
	struct string_list lines = { 0 };
	complain("no verdict: the runs had made no call of their own when %s", session->reason);
	list_stopped_threads(&lines, session);
	for (size_t i = 0; i < lines.count; i++)
		complain("%s", lines.at[i]);
	string_list_free(&lines);
}

static void relay_last_errors(const struct session *session)
{
	for (int side = 0; side < 2; side++)
		for (const char *text = session->feeds[side].last_errors; *text;) {
			const size_t length = strcspn(text, "\n");
			if (length > 0)
				complain("%c said: %.*s", side_letter(side), (int)length, text);
			text += length + (text[length] == '\n');
		}
}

/* Complains of a failed comparison, in the terms of a run. */
static void explain_failure(const struct session *session, const struct cgdiff_error *err)
{
	bool explained = false;
	for (int side = 0; err->status == CGDIFF_ERR_EMPTY && side < 2; side++)
		if (session->feeds[side].state == FEED_ENDED || was_stopped(session, side))
			explained |= !feed_has_calls(&session->feeds[side]);
	if (!explained)
		succeeded(err->status, err);
	if (err->status != CGDIFF_ERR_EMPTY)
		return;
	if (!explained && session->cause != NOT_STOPPED)
		complain_of_stop(session);
	relay_last_errors(session);
}

/* A map that cannot be used rules out the other too, as one side's names would pass for a
 * divergence. */
static bool find_jit_maps(struct live_runs *runs, struct cgdiff_late_inputs *late)
{
	struct cgdiff_error err;
	memcpy(late->jit_maps, runs->settings->jit_maps, sizeof(late->jit_maps));
	for (int side = 0; side < 2; side++) {
		const struct feed *feed = &runs->session->feeds[side];
		const char *map = runs->found_maps[side] =
			late->jit_maps[side] ? NULL : find_jit_map(feed);
		if (map && !is_usable_jit_map(feed, map, &err))
			return string_list_add(
				&runs->warnings,
				format_string("generated code stays unnamed: %s", err.message));
	}
	for (int side = 0; side < 2; side++)
		late->found_jit_maps[side] = runs->found_maps[side];
	return true;
}

static bool warn_of_hang_ups(struct live_runs *runs)
{
	for (int side = 0; side < 2; side++) {
		const struct feed *feed = &runs->session->feeds[side];
		if (feed_broke_off(feed, cgdiff_trace_info(feed_trace(feed))) &&
		    !string_list_add(&runs->warnings,
				     format_string("%c disconnected early, before its run was over",
						   side_letter(side))))
			return false;
	}
	return true;
}

static bool end_runs(void *context, struct cgdiff_late_inputs *late)
{
	struct live_runs *runs = context;
	session_finish(runs->session);
	release_interrupts();
	cgdiff_recorder_find_disturbance(runs->session->feeds[CGDIFF_A].recorder,
					 runs->session->feeds[CGDIFF_B].recorder,
					 &runs->disturbance);
	late->disturbance = &runs->disturbance;
	runs->has_complained =
		!find_jit_maps(runs, late) || !warn_of_hang_ups(runs) ||
		!record_repeats(runs->noise, runs->session,
				late->jit_maps[CGDIFF_A] ? late->jit_maps[CGDIFF_A]
							 : late->found_jit_maps[CGDIFF_A]);
	late->good_runs = runs->noise->runs.at;
	late->good_run_count = runs->noise->runs.count;
	late->warnings = (const char *const *)runs->warnings.at;
	late->warning_count = runs->warnings.count;
	return !runs->has_complained;
}

/* The outputs move aside, rather than replace a file that a program used. */
static bool spare_used_files(struct live_runs *runs, struct report *report)
{
	const char *output = runs->settings->quiet ? NULL : runs->settings->output;
	const char **rules = &runs->noise->runs.rules_output;
	if (session_used_file(runs->session, *rules) &&
	    !(*rules = runs->other_outputs[1] = choose_other_output(*rules)))
		return false;
	if (!session_used_file(runs->session, output))
		return true;
	struct sink other;
	if (!(runs->other_outputs[0] = choose_other_output(output)) ||
	    !sink_open(&other, runs->other_outputs[0], runs->settings->color))
		return false;
	sink_close(&report->out, false);
	report->out = other;
	return true;
}

static bool are_equal(const struct string_list *a, const struct string_list *b)
{
	size_t i = 0;
	while (i < a->count && i < b->count && strcmp(a->at[i], b->at[i]) == 0)
		i++;
	return i == a->count && i == b->count;
}

/* `pair` is NULL for runs that were started elsewhere. */
static bool is_one_pinned_command(const struct pair *pair)
{
	return pair && pair->valgrind.pin.is_on &&
	       are_equal(&pair->programs[CGDIFF_A].words, &pair->programs[CGDIFF_B].words) &&
	       are_equal(&pair->programs[CGDIFF_A].environment,
			 &pair->programs[CGDIFF_B].environment);
}

static bool review(void *context, struct report *report, const struct cgdiff_error *err)
{
	struct live_runs *runs = context;
	session_finish(runs->session);
	if (!report->summary && !runs->has_complained)
		explain_failure(runs->session, err);
	return report->summary && spare_used_files(runs, report) &&
	       (!report->summary->same || !is_one_pinned_command(runs->noise->pair) ||
		string_list_add(
			&report->notes,
			format_string(
				"Both runs had the same clock, random bytes, order of threads, "
				"addresses and unset memory. If the program fails only now and "
				"then, `cgdiff flaky` varies those"))) &&
	       (report->summary->same || report->settings->quiet ||
		list_stopped_threads(&report->notes, runs->session));
}

enum exit_status compare_session(struct session *session, const struct compare_settings *settings,
				 struct repeats *noise)
{
	struct live_runs runs = { .session = session, .settings = settings, .noise = noise };
	const struct live_report live = { { end_runs, &runs, noise->count + noise->runs.count > 0 },
					  review };
	struct cgdiff_trace *const traces[] = { feed_trace(&session->feeds[CGDIFF_A]),
						feed_trace(&session->feeds[CGDIFF_B]) };
	const enum exit_status status =
		session_start(session) ? compare_and_report(settings, traces, &noise->runs, &live)
				       : EXIT_TROUBLE;
	free(runs.found_maps[CGDIFF_A]);
	free(runs.found_maps[CGDIFF_B]);
	string_list_free(&runs.warnings);
	const bool moved_aside = runs.other_outputs[0] || runs.other_outputs[1];
	free(runs.other_outputs[0]);
	free(runs.other_outputs[1]);
	return moved_aside ? EXIT_TROUBLE : status;
}
