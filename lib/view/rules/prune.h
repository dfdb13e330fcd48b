/* Applies a set of rules to the calls of a view. */
#ifndef CG_PRUNE_H
#define CG_PRUNE_H

#include "trace/chunk.h"
#include "view/rules/matcher.h"

struct cg_pruner;

/* Takes over the matcher, even on failure. */
struct cg_pruner *cg_pruner_new(struct cg_matcher *matcher);
void cg_pruner_free(struct cg_pruner *pruner);
/* Rewrites the chunk's calls. Some may be held back for a later chunk. */
bool cg_pruner_run(struct cg_pruner *pruner, struct cg_chunk *chunk);
struct cg_matcher *cg_pruner_matcher(const struct cg_pruner *pruner);
uint64_t cg_pruner_dropped(const struct cg_pruner *pruner);
/* How many calls of a name its judge has hidden or renamed. The pruner is not NULL. */
uint64_t cg_pruner_set_aside(const struct cg_pruner *pruner, uint32_t name_id);
/* If its rules drop repeats, it is to give each call a rank. Later pruners pass those on. */
void cg_pruner_rank_repeats(struct cg_pruner *pruner);
/* Then, by name id, the calls before repeats were dropped. */
const uint64_t *cg_pruner_true_counts(const struct cg_pruner *pruner, size_t *count);
/* It is to sum up the details of the calls that it may move, but for those that these rules ignore,
 * and at the trace's end to store the sums. See moved.h. */
void cg_pruner_sum_moved(struct cg_pruner *pruner, const struct cgdiff_rules *given,
			 const struct cgdiff_rules *stored);
bool cg_pruner_store_moved(struct cg_pruner *pruner, struct cg_facts *facts);
/* The calls have been through a judge of two builds. */
void cg_pruner_follow_builds(struct cg_pruner *pruner);
/* The first doubtful departure that learnt rules dropped, or NULL. */
const struct cg_departure *cg_pruner_hidden_departure(const struct cg_pruner *pruner);
/* A function that an expected rule names, which A calls as noise and B never calls; or NULL. */
const char *cg_pruner_missing_call(const struct cg_pruner *a, const struct cg_pruner *b);
/* Whether an unordered call was too large to be sorted whole. */
bool cg_pruner_overflowed(const struct cg_pruner *pruner);

#endif
