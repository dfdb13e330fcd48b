/* Shorter spellings of C++ and Rust names. Each depends on the name alone, so a rule can use it. */
#ifndef CG_SHORTEN_H
#define CG_SHORTEN_H

#include "base/text.h"

enum {
	CG_DETAILS = 6,
	CG_TAG_LENGTH = 6,
};

/* A spelling. What does not fit is lost. */
struct cg_brief {
	size_t length;
	char text[1024];
};

/* "ns::f" of "ns::f(int) const". */
struct cg_span cg_without_parameters(struct cg_span name);
/* Leaves out the return type and the parameters too. `out` has room for the name and a NUL.
 * Returns the length. */
size_t cg_copy_without_templates(struct cg_span name, char *out);

/*
 * Drops the return type, and the scopes within brackets. An odd `detail` keeps the parameters, and
 * every two keep one more level of template arguments:
 *
 *     0  std::vector<...>::at      1  std::vector<...>::at(unsigned long)
 *     2  std::vector<Voice, allocator<...> >::at
 */
void cg_abridge(struct cg_span name, unsigned detail, struct cg_brief *brief);
/* Puts "..." for the middle of what is wider than `width`, which is at least 7. */
void cg_cut_middle(struct cg_brief *brief, size_t width);
/* Appends a hash of the whole name, such as "~3fa07". */
void cg_add_tag(struct cg_span name, struct cg_brief *brief);
/* Whether these three, in this order, can make `text` of the name. */
bool cg_is_short_for(struct cg_span text, struct cg_span name);

#endif
