/* --update: B's trace becomes the baseline, as a dump. */
#ifndef CLI_UPDATE_H
#define CLI_UPDATE_H

#include "batch/batch.h"

/* Gives a problem to each pair whose baseline another pair reads too. */
bool refuse_shared_baselines(struct suite *suite);
/* Does so if the pair diverged or is new. A failure becomes its verdict. */
void update_baseline(const struct batch *batch, size_t index);

#endif
