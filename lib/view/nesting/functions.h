/* What is known of a trace's functions and objects. All work on their names is done once, here. */
#ifndef CG_FUNCTIONS_H
#define CG_FUNCTIONS_H

#include <stdatomic.h>

#include "symbols/normalise.h"
#include "trace/facts.h"
#include "trace/names.h"

/* Objects beyond this many share their records, which at worst misplaces a call. */
#define CG_OBJECT_SLOTS 4096
#define CG_NEVER_PLAIN UINT32_MAX

struct cg_function {
	uint32_t plain; /* Shortcut: a call from a level with this state is shown as it is. */
	uint32_t name;
	uint16_t object : 12; /* Below CG_OBJECT_SLOTS. */
	bool named_as_stored : 1, was_shown : 1, is_callback : 1, is_coverage : 1;
	uint8_t role; /* An enum cg_role. */
	bool unnamed : 1, ifunc : 1, is_setjmp : 1, is_finalize : 1, generated : 1;
	bool named_like_startup : 1; /* Outside the runtime's libraries, so its caller decides. */
	bool has_own_stub : 1;       /* Its own object calls it through a stub without a line. */
};
_Static_assert(sizeof(struct cg_function) == 12, "a trace may have millions of functions");

/* How an object reaches other objects. The first evidence settles it. */
enum cg_linkage {
	CG_LINKAGE_UNKNOWN, /* No sign of a stub so far: perhaps -fno-plt. */
	CG_LINKAGE_SHOWN, /* Each stub shows: by its own line, or by the resolver's on first use. */
	CG_LINKAGE_HIDDEN, /* Stubs take a level and leave no sign: bound at start-up. */
};

/* Zeroed, with the first group set, is empty. */
struct cg_functions {
	const struct cg_symbols *symbols;
	struct cg_names *names;
	enum cg_view_version version;
	bool uses_marks;
	const struct cg_strings *common_objects; /* Both sides ran these very files. */
	const struct cg_facts *identities;       /* Of those. */
	struct cgdiff_error *err;

	CG_ARRAY(struct cg_function) by_symbol;
	_Atomic uint8_t linkage[CG_OBJECT_SLOTS];
	uint32_t executable; /* Its object plus 1; 0 until known. */
	uint32_t exact;      /* CG_CALL_EXACT once the trace has shown a PLT stub, or returns. */
	uint32_t generation; /* Grows with each change that may place some call otherwise. */
	bool differs_from_first_view; /* See first_view.h. */
	bool has_callbacks;
	struct cg_text scratch;
};

/* Describes the symbols that are new. */
bool cg_functions_update(struct cg_functions *functions);
void cg_functions_free(const struct cg_functions *functions);
/* Gives a function another name than its normalised one. */
bool cg_function_rename(struct cg_functions *functions, uint32_t symbol, const char *name);
/* The key of a printf-formatted name. */
#define cg_functions_name(functions, key, ...)                                                     \
	((functions)->scratch.count = 0,                                                           \
	 cg_text_printf(&(functions)->scratch, (functions)->err, __VA_ARGS__) &&                   \
		 cg_names_add((functions)->names, cg_span_of((functions)->scratch.at), key,        \
			      (functions)->err))

/* Safe from another thread. */
static inline enum cg_linkage cg_linkage_of(const struct cg_functions *functions, uint64_t object)
{
	return (enum cg_linkage)atomic_load_explicit(&functions->linkage[object % CG_OBJECT_SLOTS],
						     memory_order_relaxed);
}

void cg_settle_linkage(struct cg_functions *functions, uint16_t object, enum cg_linkage linkage);

#endif
