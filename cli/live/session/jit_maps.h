/* The files in which a recorded process has named its generated code. */
#ifndef CLI_JIT_MAPS_H
#define CLI_JIT_MAPS_H

#include "live/session/feed.h"

/* The map of generated code that the feed's process has left, for the caller to free; or NULL. */
char *find_jit_map(const struct feed *feed);
/* Whether the map can be read. One that is still being written, or was cut short, may not be. */
bool is_usable_jit_map(const struct feed *feed, const char *path, struct cgdiff_error *err);

#endif
