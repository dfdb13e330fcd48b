/* Pieces of Valgrind's text that several readers take apart. */
#ifndef CG_SPANS_H
#define CG_SPANS_H

#include "base/text.h"

static inline struct cg_span cg_last_component(struct cg_span path)
{
	const size_t slash = cg_find_last(path, "/");
	return slash == CG_NOT_FOUND ? path : cg_span_from(path, slash + 1);
}

/*
 * Callgrind appends a recursion level and callers, as in walk'2'main. A quote after punctuation is
 * the name's own, and so is one that closes it or ends the name:
 *   <&'a T>::f'2    pad::<'x'>'main    f::'lambda'(int)'2    foldl''2
 */
static inline struct cg_span cg_without_context(struct cg_span name)
{
	for (size_t at = 1; at + 1 < name.length; at++) {
		if (name.at[at] != '\'' || name.at[at + 1] == '\'')
			continue;
		if (!strchr("&<([, +:", name.at[at - 1]))
			return cg_span_head(name, at);
		at += 2;
		while (at < name.length && (cg_is_letter(name.at[at]) || cg_is_digit(name.at[at])))
			at++;
	}
	return name;
}

#endif
