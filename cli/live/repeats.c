#include "live/repeats.h"

#include <stdlib.h>

#include "live/outcome.h"
#include "live/session/jit_maps.h"

static bool keep_run(struct repeats *repeats, const struct feed *feed, const char *jit_map)
{
	char *own_map = jit_map ? find_jit_map(feed) : NULL;
	struct cgdiff_trace *trace;
	struct cgdiff_error err;
	const bool ok = succeeded(cgdiff_trace_reopen(&trace, feed_trace(feed),
						      own_map ? own_map : jit_map, &err),
				  &err) &&
			good_runs_add(&repeats->runs, trace);
	free(own_map);
	return ok;
}

static bool record_repeat(struct repeats *repeats, uint32_t number, uint64_t timeout_ms,
			  const char *jit_map)
{
	const struct pair *pair = repeats->pair;
	const struct valgrind_run run = recording_of(&pair->valgrind, &pair->programs[CGDIFF_A]);
	char label[64];
	snprintf(label, sizeof(label), "the %s repeat of A", cgdiff_ordinal(number).text);
	struct session *session =
		session_new(&(struct session_settings){ .timeout_ms = timeout_ms });
	struct feed *feed = session ? session_add_feed(session, label, &run) : NULL;
	const bool ok = feed && pair_start(pair, run, &feed->process, &feed->log, &feed->errors) &&
			record_session(session) && keep_run(repeats, feed, jit_map);
	session_end(session, ok ? EXIT_SAME : EXIT_TROUBLE);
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
