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

/* Starts the session, and compares its two feeds. */
enum exit_status compare_session(struct session *session, const struct compare_settings *settings,
				 struct repeats *noise);

#endif
