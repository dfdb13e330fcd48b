#include "view/rules/judge.h"

#include "symbols/qualified.h"
#include "view/rules/matcher.h"

/* The optimiser moves a lambda's body into the template that it is given to. */
static bool may_hold_lambda(const char *name)
{
	return strstr(name, "{lambda") || strstr(name, "::$_");
}

static bool manages_memory(struct cg_span name)
{
	return cg_starts_with(name, "operator new") || cg_starts_with(name, "operator delete") ||
	       cg_is_one_of(name, "memcpy memmove memset memcmp memchr strlen");
}

/* `context` is NULL for the view of release 0.2, which hid what such a lambda calls. */
static uint32_t judge_own(const void *context, const char *name, const char **renamed)
{
	(void)renamed;
	/* Only the library's own code calls these, also where that was inlined. */
	if (cg_starts_with(cg_span_of(name), "std::_Rb_tree_") && !strchr(name, '<'))
		return CG_LIBRARY | CG_HIDES_RUNTIME | CG_HIDE;
	if (cg_is_standard_library(cg_span_of(name)))
		return CG_LIBRARY | (context && may_hold_lambda(name) ? 0 : CG_HIDES_RUNTIME);
	if (strcmp(name, "main") == 0)
		return CG_MAY_START_LIBRARY;
	return manages_memory(cg_span_of(name)) ? 0 : CG_HAS_EFFECTS;
}

const struct cg_judge cg_own_view = { .context = &cg_own_view, .actions = judge_own };
const struct cg_judge cg_older_own_view = { .actions = judge_own };
