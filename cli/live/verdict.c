/* Compares a session's two feeds, and sees that stopping a run is not taken for a result. */
#include <stdlib.h>
#include <string.h>

#include "live/interrupts.h"
#include "live/outcome.h"
#include "live/replay.h"
#include "live/stacks.h"
#include "support/system.h"

struct judge {
	struct session *session;
	const struct compare_settings *settings;
	const struct divergence_hook *on_divergence;
	char *found_maps[2];
	const char *jit_maps[2];
	bool wants_replay, replaying;
};

static bool was_stopped(const struct session *session, int side)
{
	return session->cause != NOT_STOPPED && session->feeds[side].state == FEED_CUT;
}

/* A run that was still making calls might have gone on to match. */
static bool was_stuck(const struct session *session, int side)
{
	const uint64_t timeout = session->settings.timeout_ms;
	return session->feeds[side].quiet_ms >= (timeout ? MIN(timeout / 2, SECOND_MS) : SECOND_MS);
}

static bool rests_on_stop(const struct session *session, const struct cgdiff_summary *summary)
{
	for (int side = 0; side < 2; side++) {
		if (!was_stopped(session, side))
			continue;
		if (summary->same)
			return session->cause != STOPPED_BY_REQUEST;
		const enum cgdiff_action action = summary->first->side[side]->action;
		if ((action == CGDIFF_ENDS || action == CGDIFF_ABSENT) && !session->paused &&
		    !was_stuck(session, side))
			return true;
	}
	return false;
}

static bool open_replays(struct replay replays[2], const struct judge *judge)
{
	struct cgdiff_error err;
	for (int side = 0; side < 2; side++) {
		const struct feed *feed = &judge->session->feeds[side];
		if (!succeeded(replay_open(&replays[side], feed, feed->label, judge->jit_maps[side],
					   &err),
			       &err))
			return false;
	}
	return true;
}

static bool list_stopped_threads(struct string_list *lines, const struct session *session)
{
	for (int side = 0; side < 2; side++) {
		char prefix[sizeof(session->reason) + 32];
		snprintf(prefix, sizeof(prefix), "%c was %s when %s: ", side_letter(side),
			 was_stuck(session, side) ? "stuck" : "still making calls",
			 session->reason);
		if (was_stopped(session, side) &&
		    !list_final_stacks(lines, &session->feeds[side], prefix))
			return false;
	}
	return true;
}

static void complain_of_stop(const struct session *session)
{
	struct string_list lines = { 0 };
	complain("no verdict: the runs had not parted when %s", session->reason);
	list_stopped_threads(&lines, session);
	for (size_t i = 0; i < lines.count; i++)
		complain("%s", lines.at[i]);
	string_list_free(&lines);
}

/* Complains unless the result would stand had the runs not been stopped. */
static bool is_conclusive(const struct judge *judge, const struct cgdiff_summary *summary)
{
	const struct cgdiff_view view = view_of(&judge->settings->view);
	struct cgdiff_compare_options options = options_of(judge->settings, &view);
	struct cgdiff_comparison *comparison = NULL;
	struct replay replays[2] = { 0 };
	struct cgdiff_error err;
	bool ok = true;
	if (judge->session->cause == NOT_STOPPED)
		return true;
	/* A quiet comparison has not worked out where the runs part. */
	if (options.extent == CGDIFF_EXTENT_VERDICT && !summary->same) {
		options.extent = CGDIFF_EXTENT_FIRST;
		ok = open_replays(replays, judge) &&
		     succeeded(cgdiff_comparison_new(&comparison, replays[CGDIFF_A].trace,
						     replays[CGDIFF_B].trace, &options, &err),
			       &err) &&
		     succeeded(cgdiff_comparison_finish(comparison, &summary, &err), &err);
	}
	if (ok && rests_on_stop(judge->session, summary)) {
		complain_of_stop(judge->session);
		ok = false;
	}
	cgdiff_comparison_free(comparison);
	replay_close(&replays[CGDIFF_A]);
	replay_close(&replays[CGDIFF_B]);
	return ok;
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

/* Takes up the maps that the processes left. Returns why they cannot be used, or NULL. */
static const char *find_jit_maps(struct judge *judge, const struct cgdiff_summary *summary,
				 struct cgdiff_error *err)
{
	bool any_lacking = false;
	for (int side = 0; side < 2; side++) {
		const struct feed *feed = &judge->session->feeds[side];
		if (judge->settings->jit_maps[side])
			continue;
		const char *map = judge->found_maps[side] = find_jit_map(feed);
		if (map && !is_usable_jit_map(feed, map, err))
			return err->message;
		any_lacking |= !map && summary->hidden[side].generated > 0;
	}
	return any_lacking && (judge->found_maps[CGDIFF_A] || judge->found_maps[CGDIFF_B])
		       ? "only one side left a map of it"
		       : NULL;
}

/* Names on one side alone would pass for a divergence, so a bad map rules out the other too. */
static bool choose_jit_maps(struct judge *judge, struct report *report)
{
	struct cgdiff_error err;
	const char *problem = find_jit_maps(judge, report->summary, &err);
	for (int side = 0; side < 2; side++) {
		const char *given = judge->settings->jit_maps[side];
		judge->jit_maps[side] = given || problem ? given : judge->found_maps[side];
	}
	/* Maps and builds are known only now, so it takes a second comparison. */
	judge->wants_replay = judge->jit_maps[CGDIFF_A] || judge->jit_maps[CGDIFF_B] ||
			      report->summary->merged_namesakes;
	return !problem ||
	       string_list_add(&report->findings.warnings,
			       format_string("generated code stays unnamed: %s", problem));
}

static bool warn_of_runs(struct report *report, const struct session *session)
{
	const struct cgdiff_trace_info *const *inputs = report->inputs;
	struct string_list *warnings = &report->findings.warnings;
	for (int side = 0; side < 2; side++)
		if (feed_broke_off(&session->feeds[side], inputs[side]) &&
		    !string_list_add(warnings,
				     format_string("%c disconnected early, before its run was over",
						   side_letter(side))))
			return false;
	return true;
}

static bool after_reading(void *context, struct report *report, const struct cgdiff_error *err)
{
	struct judge *judge = context;
	struct session *session = judge->session;
	session_finish(session);
	release_interrupts();
	if (!report->summary) {
		explain_failure(session, err);
		return false;
	}
	if (!judge->replaying && (!choose_jit_maps(judge, report) || judge->wants_replay))
		return false;
	if (!is_conclusive(judge, report->summary) || !warn_of_runs(report, session))
		return false;
	if (report->summary->same || report->settings->quiet)
		return true;
	return list_stopped_threads(&report->findings.notes, session) &&
	       (!judge->on_divergence ||
		judge->on_divergence->add(judge->on_divergence->context, report, session,
					  judge->jit_maps));
}

static enum exit_status compare_replays(struct judge *judge, const struct report_hooks *hooks)
{
	struct replay replays[2] = { 0 };
	const bool ok = open_replays(replays, judge);
	judge->replaying = true;
	struct cgdiff_trace *const traces[] = { replays[0].trace, replays[1].trace };
	const enum exit_status status =
		ok ? compare_and_report(judge->settings, traces, hooks) : EXIT_TROUBLE;
	replay_close(&replays[CGDIFF_A]);
	replay_close(&replays[CGDIFF_B]);
	return status;
}

enum exit_status compare_session(struct session *session, const struct compare_settings *settings,
				 const struct divergence_hook *on_divergence)
{
	struct judge judge = { .session = session,
			       .settings = settings,
			       .on_divergence = on_divergence };
	const struct report_hooks hooks = { .context = &judge, .after_reading = after_reading };
	struct cgdiff_trace *const traces[] = {
		cgdiff_recorder_trace(session->feeds[CGDIFF_A].recorder),
		cgdiff_recorder_trace(session->feeds[CGDIFF_B].recorder),
	};
	enum exit_status status = session_start(session)
					  ? compare_and_report(settings, traces, &hooks)
					  : EXIT_TROUBLE;
	if (judge.wants_replay)
		status = compare_replays(&judge, &hooks);
	free(judge.found_maps[CGDIFF_A]);
	free(judge.found_maps[CGDIFF_B]);
	return status;
}
