/* Keeps an output from replacing a file that a program turns out to have used. */
#ifndef CLI_USED_FILES_H
#define CLI_USED_FILES_H

#include "live/session/session.h"

/* After session_finish. `path` may be NULL. */
bool session_used_file(const struct session *session, const char *path);
/* Finds a free name beside the file, such as "data.1", and says that the output goes there. The
 * caller frees it. NULL after a complaint. */
char *choose_other_output(const char *path);

#endif
