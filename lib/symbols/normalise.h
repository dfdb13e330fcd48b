/* What a symbol is to the program view, and the name that it goes by in every build. */
#ifndef CG_NORMALISE_H
#define CG_NORMALISE_H

#include "trace/symbols.h"

enum cg_role {
	CG_ROLE_PROGRAM,
	CG_ROLE_RUNTIME,  /* The C and C++ libraries: a leaf, but for its callbacks. */
	CG_ROLE_LOADER,   /* The dynamic loader, and Valgrind's own library. */
	CG_ROLE_RESOLVER, /* The loader's entry for lazy binding. */
	CG_ROLE_STARTUP,  /* The code before and after main. */
	CG_ROLE_THREAD_START,
	CG_ROLE_PLT,  /* A stub that says so: the log was made with --skip-plt=no. */
	CG_ROLE_STUB, /* Any other code outside a text section, generated code included. */
};

enum cg_role cg_role_of(struct cg_span name, struct cg_span object);
/* Whether the name is only an address. */
bool cg_is_unnamed(struct cg_span name);
/* Whether it names one processor's variant of a function, which is always reached by a stub. */
bool cg_is_ifunc_variant(struct cg_span name);
/* Replaces `out` with the name less clone suffixes, versions, variants and aliases. */
bool cg_normalise(struct cg_span name, enum cg_role role, struct cg_text *out,
		  struct cgdiff_error *err);

#endif
