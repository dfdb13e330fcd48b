/* What compilers do to calls of the C and C++ libraries. Names are normalised ones. */
#ifndef CG_BUILTINS_H
#define CG_BUILTINS_H

#include "base/text.h"

enum cg_builtin {
	CG_NO_BUILTIN,
	CG_BUILTIN_ALLOCATES,  /* A call may be dropped if the block is not needed, */
	CG_BUILTIN_RELEASES,   /* and then so is this one. */
	CG_BUILTIN_EXPANDABLE, /* Any call may be expanded, moved or merged with another: strcmp. */
	CG_BUILTIN_INSERTABLE, /* And calls may appear that the source does not have: memcpy. */
};

enum cg_builtin cg_builtin_of(struct cg_span name, bool is_math);
/* Whether it is a builtin that writes to the caller's memory. */
bool cg_builtin_stores(struct cg_span name);
/* The name of the group of substitutes that it is in, or NULL. A compiler may call one member of
 * such a group in place of another, such as puts for printf. */
const char *cg_substitutes_of(struct cg_span name);
/* The name that _FORTIFY_SOURCE has changed: "read" of "__read_chk". */
struct cg_span cg_unfortified(struct cg_span name);
/* Whether the compiler wrote it, to run the constructors of static objects or as a thunk. */
bool cg_is_compilers_glue(struct cg_span name);

#endif
