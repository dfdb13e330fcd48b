/* Says where a run's threads are. */
#ifndef CLI_STACKS_H
#define CLI_STACKS_H

#include "live/session/feed.h"

/* Adds "thread 2, 1,201 calls, last: worker > wait" for each thread, after `prefix`. */
bool list_stacks(struct string_list *lines, const struct feed *feed, const char *prefix);
/* After feed_finish: the same, and the source line at which the run was stopped, if known. */
bool list_final_stacks(struct string_list *lines, const struct feed *feed, const char *prefix);

#endif
