#include "view/rules/judge.h"

#include "symbols/qualified.h"
#include "view/rules/matcher.h"

static uint32_t judge_own(const void *context, const char *name, const char **renamed)
{
	(void)context, (void)renamed;
	if (cg_is_standard_library(cg_span_of(name)))
		return CG_LIBRARY;
	return strcmp(name, "main") == 0 ? CG_MAY_START_LIBRARY : 0;
}

const struct cg_judge cg_own_view = { .actions = judge_own };
