/*
 * A second reading of a path, for small wrappers that one side has inlined:
 *
 *     A: play(step good) play(step good) ...     B: step good step good ...
 *
 * A path pairs one token with one, so it finds little here. With the wrappers opened, and their
 * callees as tokens in their place, the lists are equal.
 */
#ifndef CG_UNWRAP_H
#define CG_UNWRAP_H

#include "align/path.h"

/* Memory that is reused. Zeroed is empty. */
struct cg_unwrapper {
	CG_ARRAY(struct cg_token) all[2], callees[2]; /* With and without the opened calls. */
	struct cg_map lone_names[2], opened_names;
	struct cg_path path;
};

/* The first *legs legs of `path` are to be used; with `open_ended`, they end where the window does.
 * If opening wrappers explains them better, replaces the lists' tokens, the legs and *legs, and
 * returns true. */
bool cg_unwrap(struct cg_unwrapper *unwrapper, struct cg_siblings lists[2], struct cg_path *path,
	       const struct cg_problem *problem, size_t *legs, bool open_ended,
	       struct cgdiff_error *err);
void cg_unwrapper_free(const struct cg_unwrapper *unwrapper);

#endif
