/* Rules that are code: what a view decides by more than a pattern. */
#ifndef CG_JUDGE_H
#define CG_JUDGE_H

#include <stdbool.h>
#include <stdint.h>

/* Both reader threads use one judge, so it changes nothing. */
struct cg_judge {
	const void *context;
	/* The actions for a name, as a matcher's mask. It may set *renamed. */
	uint32_t (*actions)(const void *context, const char *name, const char **renamed);
	/* Whether a name with CG_DEPENDS_ON_CALLER is hidden there. The root's name is "". May be
	 * NULL. */
	bool (*hides)(const void *context, const char *caller, const char *name);
};

/* Hides the standard library's code that was compiled into the program. */
extern const struct cg_judge cg_own_view;
/* The same as release 0.2 had it, for the dumps that it pruned. */
extern const struct cg_judge cg_older_own_view;

#endif
