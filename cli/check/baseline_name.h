/* Names a test after its command, so that the name is the same in every checkout. */
#ifndef CLI_BASELINE_NAME_H
#define CLI_BASELINE_NAME_H

#include "live/launch/program.h"

/* A file's name, without a suffix, for the caller to free. `folder` is that of the baselines. NULL
 * after a complaint. */
char *name_baseline(const struct program *program, const char *folder);

#endif
