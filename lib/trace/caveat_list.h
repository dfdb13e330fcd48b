/* The memory behind a struct cgdiff_caveats. */
#ifndef CG_CAVEAT_LIST_H
#define CG_CAVEAT_LIST_H

#include <stdlib.h>

#include "base/text.h"

/* Zeroed is empty. */
struct cg_caveat_list {
	struct cg_strings warnings, notices;
	struct cgdiff_idle_rule *idle_rules; /* Their messages are the notices. */
	struct cgdiff_caveats lent;
};

static inline void cg_caveat_list_publish(struct cg_caveat_list *list, size_t idle_count)
{
	list->lent = (struct cgdiff_caveats){ (const char *const *)list->warnings.at,
					      list->warnings.count, list->idle_rules, idle_count };
}

static inline void cg_caveat_list_free(struct cg_caveat_list *list)
{
	cg_strings_free(&list->warnings);
	cg_strings_free(&list->notices);
	free(list->idle_rules);
}

#endif
