/* Valgrind's text is looked for anywhere in a line, as other output may be glued in front of it. */
#ifndef CG_MARKER_H
#define CG_MARKER_H

#include "base/text.h"

/* Takes all up to and including `marker`, or returns false and leaves the line alone. */
static inline bool cg_take_through(struct cg_span *line, const char *marker)
{
	const size_t at = cg_find(*line, marker);
	if (at != CG_NOT_FOUND)
		*line = cg_span_from(*line, at + strlen(marker));
	return at != CG_NOT_FOUND;
}

#endif
