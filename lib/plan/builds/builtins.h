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
/* Whether the compiler wrote it, to run the constructors of static objects, to copy
 * or destroy a closure, or as a thunk. */
bool cg_is_compilers_glue(struct cg_span name);
/* What DWARF calls a closure's constructor or destructor; NULL for any other name. GCC's symbols
 * name them after the enclosing function: main::{lambda()#1}::~main(). */
const char *cg_closure_member(struct cg_span name);
/* Whether every build must make its calls of this function of the runtime. That is not so for a
 * builtin, nor for most of the C++ library, of which one build may inline its own copy. */
bool cg_has_effects(struct cg_span name, bool is_math);
/* Whether every panic of Rust goes through it, or through another such. */
bool cg_starts_panic(struct cg_span name);

#endif
