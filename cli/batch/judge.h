/* Compares one pair of a batch. */
#ifndef CLI_JUDGE_H
#define CLI_JUDGE_H

#include <pthread.h>

#include "batch/batch.h"

/* What one thread works with. */
struct judge {
	struct batch *batch;
	pthread_mutex_t *lock; /* Guards the batch's idle rules. */
	const struct sink *spool;
};

/* Fills in the outcome at `index`. Whatever goes wrong becomes its verdict. */
void judge_pair(const struct judge *judge, size_t index);

/* Makes the outcome an error. Takes `message` over. */
void fail_pair(struct outcome *outcome, char *message);
/* Adds the warnings that the outcome does not have yet. */
bool keep_warnings(struct outcome *outcome, const struct cgdiff_caveats *caveats);

#endif
