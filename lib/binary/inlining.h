/* What DWARF says of how the compiler treated the calls in one file. */
#ifndef CG_INLINING_H
#define CG_INLINING_H

#include "binary/elf.h"

struct cg_source_function {
	const char *name; /* Without its scope. */
	bool is_library;  /* It is declared in a file of the standard library. */
	bool is_artificial;
};

enum cg_compiled {
	CG_COMPILED_WHOLE,   /* The function has code of its own. There is no caller. */
	CG_COMPILED_AWAY,    /* It is defined, but this entry has no code. No caller either. */
	CG_COMPILED_INLINE,  /* It was inlined into the caller. */
	CG_COMPILED_AS_CALL, /* The caller still calls it. Only optimised code says so. */
};

struct cg_inlining_visitor {
	void *context;
	bool (*visit)(void *context, enum cg_compiled how, const struct cg_source_function *caller,
		      const struct cg_source_function *function);
};

/* How the program's own functions were compiled, summed over its files. Start zeroed. */
struct cg_toolchain {
	uint64_t producers; /* A hash of the set of compilers, with such options as they name. */
	/* Without optimising, each parameter has a place in the frame, and few calls are inlined.
	 */
	uint64_t parameters_in_frame, signs_of_optimising;
	bool is_llvm, has_asserts;
};

static inline bool cg_is_optimised(const struct cg_toolchain *toolchain)
{
	return toolchain->signs_of_optimising > toolchain->parameters_in_frame;
}

/* Does nothing for a file without DWARF. False if the visitor is, and on failure. */
bool cg_visit_inlining(struct cg_elf *elf, const struct cg_inlining_visitor *visitor,
		       struct cg_toolchain *toolchain, struct cgdiff_error *err);

#endif
