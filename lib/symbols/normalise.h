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

/* A pruned dump holds calls as the view of its day saw them, and its partner is seen likewise. */
enum cg_view_version {
	CG_FIRST_VIEW = 1, /* Of release 0.1. */
	CG_SECOND_VIEW,    /* Of release 0.2. */
	CG_LATEST_VIEW,
};

/* Functions of the runtime that had another name up to the second view. */
#define CG_VDSO_FALLBACKS 2
extern const struct cg_renamed {
	char former[24], current[24];
} cg_vdso_fallbacks[CG_VDSO_FALLBACKS];

/* What the tracer saw of a call beyond what callgrind sees. See wire/protocol.h. */
enum cg_mark {
	CG_UNMARKED,
	CG_TAIL_CALL,
	CG_CALLBACK,
	CG_RESUMED,
};

/* A symbol's role, and its name less clone suffixes, versions, variants and aliases. */
struct cg_normal_form {
	enum cg_role role;
	enum cg_mark mark;
	bool is_coverage; /* It keeps coverage counters, and nothing under it counts. */
	bool in_runtime;  /* Its object is a library of the runtime. */
	bool newer;       /* The first view saw it otherwise. */
};

/* Replaces `name`. */
bool cg_normal_form(const struct cg_symbol *symbol, enum cg_view_version version,
		    struct cg_normal_form *form, struct cg_text *name, struct cgdiff_error *err);
/* Whether it is the part of a function that the compiler moved away as unlikely to run. */
bool cg_is_cold_part(struct cg_span name);
/* Takes the mark off a name. */
enum cg_mark cg_take_mark(struct cg_span *name);
/* Whether it is a retpoline, which stands for a call through a pointer. */
bool cg_is_retpoline(struct cg_span name);
/* Whether the compiler put it between a function and its callee, to pass the call on. */
bool cg_is_thunk(struct cg_span name);
/* Whether a call of it starts another process. */
bool cg_starts_process(const struct cg_symbol *symbol);
/* Whether, in one build, its address says which function a normalised name stands for. */
bool cg_is_known_by_address(struct cg_span name);
/* Whether a symbol, after those before it, shows that the trace is of an arm64 program. */
bool cg_shows_arm64(const struct cg_symbols *symbols, uint32_t id);
/* The flags of enum cgdiff_call_flag that a symbol alone decides. */
uint32_t cg_symbol_flags(const struct cg_symbol *symbol);

enum cg_role cg_role_of(struct cg_span name, struct cg_span object);
bool cg_is_math_library(struct cg_span object);
/* Whether the name is only an address. */
bool cg_is_unnamed(struct cg_span name);
/* Whether it names one processor's variant of a function, which is always reached by a stub. */
bool cg_is_ifunc_variant(struct cg_span name);
/* Replaces `out` with the name less clone suffixes, versions, variants and aliases. */
bool cg_normalise(struct cg_span name, enum cg_role role, struct cg_text *out,
		  struct cgdiff_error *err);

#endif
