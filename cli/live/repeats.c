#include "live/repeats.h"

#include <stdlib.h>

#include "live/outcome.h"
#include "live/session/jit_maps.h"

static bool reopen(struct cgdiff_trace **trace, const struct feed *feed, const char *jit_map)
{
	char *own_map = jit_map ? find_jit_map(feed) : NULL;
	struct cgdiff_error err;
	const bool ok = succeeded(
		cgdiff_trace_reopen(trace, feed_trace(feed), own_map ? own_map : jit_map, &err),
		&err);
	free(own_map);
	return ok;
}

struct session *record_again(const struct pair *pair, const char *label, uint64_t timeout_ms,
			     const char *jit_map, struct cgdiff_trace **trace)
{
	const struct valgrind_run run = recording_of(&pair->valgrind, &pair->programs[CGDIFF_A]);
	struct session *session =
		session_new(&(struct session_settings){ .timeout_ms = timeout_ms });
	struct feed *feed = session ? session_add_feed(session, label, &run) : NULL;
	if (feed && pair_start(pair, run, &feed->process, &feed->log, &feed->errors) &&
	    record_session(session) && session->cause != STOPPED_BY_SIGNAL &&
	    reopen(trace, feed, jit_map))
		return session;
	session_end(session, EXIT_TROUBLE);
	return NULL;
}

static bool record_repeat(struct repeats *repeats, uint32_t number, uint64_t timeout_ms,
			  const char *jit_map)
{
	char label[64];
	struct cgdiff_trace *trace;
	snprintf(label, sizeof(label), "the %s repeat of A", cgdiff_ordinal(number).text);
	struct session *session = record_again(repeats->pair, label, timeout_ms, jit_map, &trace);
	const bool ok = session && good_runs_add(&repeats->runs, trace);
	session_end(session, EXIT_SAME);
	return ok;
}

bool record_repeats(struct repeats *repeats, const struct session *first, const char *jit_map)
{
	if (repeats->count > 0 &&
	    (first->cause == STOPPED_BY_SIGNAL || first->cause == STOPPED_BY_REQUEST)) {
		complain("no verdict: A had not been repeated when %s", first->reason);
		return false;
	}
	for (uint32_t number = 1; number <= repeats->count; number++)
		if (!record_repeat(repeats, number, first->settings.timeout_ms, jit_map))
			return false;
	return true;
}
