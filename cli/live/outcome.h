/* The two things that become of a session: a dump, or a report. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include "live/repeats.h"

/* Complains now, rather than after the run, if the dump could not be written. */
bool can_store_dump(const char *path);
/* Starts the session, and reads its one feed to the end. Complains on failure. */
bool record_session(struct session *session);
/* Starts the session, and stores its one feed. With no `jit_map` it looks for the process's own. */
enum exit_status store_session(struct session *session, const char *path, const char *jit_map);

/* Adds findings to a report of a divergence, when the runs are over. Each side's `jit_maps` entry
 * is the one that the comparison used, or NULL. False only after a complaint. */
struct divergence_hook {
	void *context;
	bool (*add)(void *context, struct report *report, const struct session *session,
		    const char *const jit_maps[2]);
};

/* Starts the session, and compares its two feeds. `on_divergence` and `noise` may be NULL. */
enum exit_status compare_session(struct session *session, const struct compare_settings *settings,
				 const struct divergence_hook *on_divergence,
				 struct repeats *noise);

#endif
