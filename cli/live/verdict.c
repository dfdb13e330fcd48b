/* Compares a session's two feeds, and again once their maps and builds are known. */
#include <stdlib.h>
#include <string.h>

#include "live/outcome.h"
#include "live/session/interrupts.h"
#include "live/session/jit_maps.h"
#include "live/session/stacks.h"
#include "support/system.h"

struct judge {
	struct session *session;
	const struct compare_settings *settings;
	const struct divergence_hook *on_divergence;
	struct repeats *noise;
	char *found_maps[2];
	const char *jit_maps[2];
	bool wants_replay, replaying;
};

static bool was_stopped(const struct session *session, int side)
{
	return session->cause != NOT_STOPPED && session->feeds[side].state == FEED_CUT;
}

static bool list_stopped_threads(struct string_list *lines, const struct session *session)
{
	for (int side = 0; side < 2; side++) {
		char prefix[sizeof(session->reason) + 32];
		snprintf(prefix, sizeof(prefix), "%c was %s when %s: ", side_letter(side),
			 session->feeds[side].stuck ? "stuck" : "still making calls",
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
	if (err->status == CGDIFF_ERR_INCONCLUSIVE &&
	    (was_stopped(session, CGDIFF_A) || was_stopped(session, CGDIFF_B))) {
		complain_of_stop(session);
		return;
	}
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
		any_lacking |= !map && summary && summary->hidden[side].generated > 0;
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
	judge->wants_replay = judge->noise || judge->jit_maps[CGDIFF_A] ||
			      judge->jit_maps[CGDIFF_B] ||
			      (report->summary && report->summary->merged_namesakes);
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
	/* With names, rules may leave calls where they left none, and the runs may part. */
	const bool may_replay = report->summary || err->status == CGDIFF_ERR_EMPTY ||
				err->status == CGDIFF_ERR_INCONCLUSIVE;
	if (may_replay && !judge->replaying &&
	    (!choose_jit_maps(judge, report) || judge->wants_replay))
		return false;
	if (!report->summary) {
		explain_failure(session, err);
		return false;
	}
	if (!warn_of_runs(report, session))
		return false;
	if (!report->summary->first || report->settings->quiet)
		return true;
	return list_stopped_threads(&report->findings.notes, session) &&
	       (!judge->on_divergence ||
		judge->on_divergence->add(judge->on_divergence->context, report, session,
					  judge->jit_maps));
}

static enum exit_status compare_replays(struct judge *judge, const struct report_hooks *hooks)
{
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	struct cgdiff_error err;
	bool ok = judge->replaying = true;
	for (int side = 0; ok && side < 2; side++)
		ok = succeeded(cgdiff_trace_reopen(&traces[side],
						   feed_trace(&judge->session->feeds[side]),
						   judge->jit_maps[side], &err),
			       &err);
	enum exit_status status = EXIT_TROUBLE;
	if (ok && !judge->noise)
		status = compare_and_report(judge->settings, traces, hooks);
	else if (ok && record_repeats(judge->noise, judge->session, judge->jit_maps[CGDIFF_A]))
		status = compare_without_noise(judge->settings, traces, &judge->noise->runs, hooks);
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
	return status;
}

enum exit_status compare_session(struct session *session, const struct compare_settings *settings,
				 const struct divergence_hook *on_divergence, struct repeats *noise)
{
	/* Where the runs part may prove to be noise, so they must go on to their ends. */
	struct compare_settings live = *settings;
	if (noise)
		live.first = live.quiet = live.all = false;
	struct judge judge = { .session = session,
			       .settings = settings,
			       .on_divergence = on_divergence,
			       .noise = noise };
	const struct report_hooks hooks = { .context = &judge, .after_reading = after_reading };
	struct cgdiff_trace *const traces[] = { feed_trace(&session->feeds[CGDIFF_A]),
						feed_trace(&session->feeds[CGDIFF_B]) };
	enum exit_status status =
		session_start(session) ? compare_and_report(&live, traces, &hooks) : EXIT_TROUBLE;
	if (judge.wants_replay)
		status = compare_replays(&judge, &hooks);
	free(judge.found_maps[CGDIFF_A]);
	free(judge.found_maps[CGDIFF_B]);
	return status;
}
