#include "live/session/answers.h"

#include <stdlib.h>
#include <string.h>

#include "live/session/control.h"
#include "live/session/jit_maps.h"
#include "live/session/stacks.h"
#include "support/escape.h"
#include "support/inputs.h"

static void put_line(FILE *answer, const char *text)
{
	put_text(answer, text);
	fputc('\n', answer);
}

static bool put_status(FILE *answer, struct session *session, int side)
{
	static const char *const states[] = {
		[FEED_WAITING] = "waiting for Valgrind",
		[FEED_FLOWING] = "recording",
		[FEED_ENDED] = "ended",
		[FEED_CUT] = "stopping",
	};
	struct feed *feed = &session->feeds[side];
	const enum feed_state state = feed_catch_up(feed);
	const uint64_t calls = cgdiff_recorder_figure(feed->recorder, CGDIFF_CALLS_READ);
	if (session->feed_count > 1)
		fprintf(answer, "%c  ", side_letter(side));
	put_text(answer, feed->label);
	fprintf(answer, ": %s, %s call%s, %s kept\n",
		session->paused && state == FEED_FLOWING ? "paused" : states[state],
		cgdiff_cardinal(calls).text, plural(calls),
		cgdiff_cardinal(cgdiff_recorder_figure(feed->recorder, CGDIFF_CALLS_KEPT)).text);
	struct string_list lines = { 0 };
	const bool ok = state == FEED_ENDED || list_stacks(&lines, feed, "  ");
	for (size_t i = 0; i < lines.count; i++)
		put_line(answer, lines.at[i]);
	string_list_free(&lines);
	return ok;
}

/* With two sides, now.cgd becomes now.a.cgd and now.b.cgd. */
static char *snapshot_path(const struct session *session, int side, const char *path)
{
	const char *name = strrchr(path, '/') + 1, *dot = strrchr(name, '.');
	if (session->feed_count == 1)
		return format_string("%s", path);
	if (!dot || dot == name)
		dot = name + strlen(name);
	return format_string("%.*s.%c%s", (int)(dot - path), path, "ab"[side], dot);
}

static bool write_snapshot(FILE *answer, struct session *session, int side, const char *wanted)
{
	struct feed *feed = &session->feeds[side];
	feed_catch_up(feed);
	if (cgdiff_recorder_figure(feed->recorder, CGDIFF_CALLS_KEPT) == 0) {
		put_text(answer, feed->label);
		fputs(": no call has been kept yet\n", answer);
		return false;
	}
	char *path = snapshot_path(session, side, wanted), *jit_map = find_jit_map(feed);
	struct cgdiff_error err = { CGDIFF_ERR_MEMORY, "out of memory" };
	struct cgdiff_trace *trace = NULL;
	/* The main thread notes no file while it reads the traces. */
	if (path &&
	    (cgdiff_recorder_used_file(feed->recorder, path) || !spares_inputs(path, NULL, 0))) {
		snprintf(err.message, sizeof(err.message),
			 "%s is an input of the run; choose another name", path);
		free(path);
		path = NULL;
	}
	const bool named = jit_map && is_usable_jit_map(feed, jit_map, &(struct cgdiff_error){ 0 });
	const bool ok = path &&
			cgdiff_trace_reopen(&trace, feed_trace(feed), named ? jit_map : NULL,
					    &err) == CGDIFF_OK &&
			cgdiff_pack(trace, path, session->view, NULL, &err) == CGDIFF_OK;
	put_line(answer, ok ? path : err.message);
	cgdiff_trace_close(trace);
	free(jit_map);
	free(path);
	return ok;
}

static bool serve_side(FILE *answer, struct session *session, int side,
		       const struct request *request)
{
	if (request->verb == VERB_STATUS)
		return put_status(answer, session, side);
	if (request->verb == VERB_SNAPSHOT)
		return write_snapshot(answer, session, side, request->path);
	/* Calls that were made before the request are treated as before it. */
	feed_catch_up(&session->feeds[side]);
	session->paused = request->verb == VERB_PAUSE;
	cgdiff_recorder_set_paused(session->feeds[side].recorder, session->paused);
	return true;
}

void answer_request(struct session *session, const struct request *request, int client)
{
	char *text = NULL;
	size_t size;
	FILE *answer = open_memstream(&text, &size);
	bool ok = answer != NULL;
	for (int side = 0; answer && side < session->feed_count; side++)
		ok &= serve_side(answer, session, side, request);
	const bool written = answer && fclose(answer) == 0;
	control_answer(client, ok && written, written ? text : "out of memory");
	free(text);
}
