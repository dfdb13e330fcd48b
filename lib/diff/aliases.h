/*
 * Between two builds, functions are matched by name. That goes wrong in two ways, which the
 * binaries can settle once a pass has shown what was called:
 *
 *  - Static functions of several files share a name. They are told apart by their files.
 *  - A function of C++ became const, or gained or lost parameters. If neither build has the other's
 *    function, and no other fits, A's takes the name of B's.
 */
#ifndef CG_DIFF_ALIASES_H
#define CG_DIFF_ALIASES_H

#include "diff/pass.h"

/* Zeroed is none. */
struct cg_build_aliases {
	struct cg_aliases of[2];
	struct cg_strings names;
};

/* Adds those that a finished pass calls for, and a limit for each name that it changes. Returns
 * whether any is new, so that the traces must be read again. */
bool cg_find_aliases(struct cg_build_aliases *aliases, struct cg_pass *pass,
		     struct cg_limits *limits, struct cgdiff_error *err);
void cg_build_aliases_free(struct cg_build_aliases *aliases);

#endif
