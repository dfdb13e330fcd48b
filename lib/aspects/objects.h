/* Which of the other run's binaries stands in the place of one. */
#ifndef CG_ASPECTS_OBJECTS_H
#define CG_ASPECTS_OBJECTS_H

#include "view/stream/side.h"

static inline bool cg_is_programs_call(const struct cgdiff_call *call)
{
	return *call->object && !(call->flags & (CGDIFF_CALL_RUNTIME | CGDIFF_CALL_SIGNAL |
						 CGDIFF_CALL_SYSCALL | CGDIFF_CALL_GENERATED));
}

/* The object of that name, or else the one with a function of the same name: ./old and ./new. NULL
 * if the other side has called neither. */
const char *cg_find_counterpart(const struct cg_side *own, const struct cg_side *other,
				const char *object);

#endif
