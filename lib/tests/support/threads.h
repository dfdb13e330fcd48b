/* Runs with threads for tests, written as trees with bars between them: "main(start) | work(job)".
 */
#ifndef TEST_THREADS_H
#define TEST_THREADS_H

#include "support/tree.h"
#include "survey/runs.h"

/* A level 1 log in which every function is at `address`. */
struct tree_trace threads_open(const char *text, unsigned address);

struct threads_pair {
	struct tree_trace logs[2];
	struct cg_reopened_runs runs;
	struct cgdiff_error err;
};

/* Starts a side for each text. `rules` may be NULL. */
void threads_start(struct threads_pair *pair, const char *a, const char *b,
		   const struct cgdiff_rules *rules);
/* Asserts that nothing has failed. */
void threads_finish(struct threads_pair *pair);

/* Adds an item to a list that is separated by "; ". */
void list_add(struct cg_text *list, const char *format, ...) CG_PRINTF(2);
/* Frees the list too. */
void assert_list(struct cg_text *list, const char *wanted);

#endif
