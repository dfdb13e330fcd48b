/* What the file names of two objects say about them. */
#ifndef CG_LIBRARIES_H
#define CG_LIBRARIES_H

#include <stdbool.h>

/* Whether at least one is a library, and the other is neither it nor another version of it. */
bool cg_is_other_library(const char *a, const char *b);

#endif
