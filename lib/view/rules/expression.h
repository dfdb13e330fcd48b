/* POSIX extended regular expressions, less those on which the C library would crash or hang. */
#ifndef CG_EXPRESSION_H
#define CG_EXPRESSION_H

#include <regex.h>

#include "base/text.h"

/* NULL on failure. The message starts with `keyword`. */
regex_t *cg_expression_new(const char *keyword, struct cg_span text, struct cgdiff_error *err);
void cg_expression_free(regex_t *expression);
/* False if it does not match, and on failure. `flags` are regexec's. */
bool cg_expression_matches(const regex_t *expression, const char *text, int flags,
			   regmatch_t *groups, size_t group_count, struct cgdiff_error *err);

#endif
