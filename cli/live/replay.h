/* What a feed has recorded so far, as a trace or as a dump. */
#ifndef CLI_REPLAY_H
#define CLI_REPLAY_H

#include "live/feed.h"

/* Zeroed is none. */
struct replay {
	struct cgdiff_trace *trace;
	struct sink scratch;
};

/* `jit_map` may be NULL. Close it either way. */
enum cgdiff_status replay_open(struct replay *replay, const struct feed *feed, const char *label,
			       const char *jit_map, struct cgdiff_error *err);
void replay_close(struct replay *replay);

/* The map of generated code that the feed's process has left, for the caller to free; or NULL. */
char *find_jit_map(const struct feed *feed);
/* Whether the map can be read. One that is still being written, or was cut short, may not be. */
bool is_usable_jit_map(const struct feed *feed, const char *path, struct cgdiff_error *err);

#endif
