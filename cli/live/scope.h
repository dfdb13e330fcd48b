/* Decides whether callgrind itself may leave out what --focus would drop. */
#ifndef CLI_SCOPE_H
#define CLI_SCOPE_H

#include "live/program.h"
#include "support/settings.h"

/* The function to limit the log to, lent by the rules; NULL if that could change the result. */
const char *safe_scope(const struct view_settings *view, const struct program *program);

#endif
