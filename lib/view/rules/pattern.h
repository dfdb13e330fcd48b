/* Names as people write them: globs, C++ names without their parameters, near misses. */
#ifndef CG_PATTERN_H
#define CG_PATTERN_H

#include "base/text.h"

/* The spellings of one name that a pattern may match. Zeroed is empty. */
struct cg_spellings {
	const char *whole;
	struct cg_text bare;  /* Without the parameter list. */
	struct cg_text plain; /* Without template arguments and return type as well. */
};

bool cg_spell(struct cg_spellings *spellings, const char *name, struct cgdiff_error *err);
bool cg_pattern_matches(const char *pattern, const struct cg_spellings *spellings);
void cg_spellings_free(struct cg_spellings *spellings);

/* Appends a pattern that a rule file reads back as just this name. The characters of `special` get
 * a backslash too. */
bool cg_append_pattern(struct cg_text *text, struct cg_span name, const char *special,
		       struct cgdiff_error *err);

/* Finds, among the names offered, the one fewest edits away from `wanted`. */
struct cg_nearest {
	struct cg_span wanted;
	const char *best; /* NULL until one is offered. */
	size_t distance;
};

void cg_nearest_offer(struct cg_nearest *nearest, const char *name);

#endif
