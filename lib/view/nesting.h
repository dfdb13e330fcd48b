/* Turns logged events into trees of the calls that count: the program view, or every call line. */
#ifndef CG_NESTING_H
#define CG_NESTING_H

#include "symbols/normalise.h"
#include "trace/chunk.h"
#include "trace/event.h"
#include "trace/names.h"
#include "trace/symbols.h"

struct cg_nesting;

/* How an object reaches other objects. The first evidence settles it. */
enum cg_linkage {
	CG_LINKAGE_UNKNOWN, /* No sign of a stub so far: perhaps -fno-plt. */
	CG_LINKAGE_SHOWN, /* Each stub shows: by its own line, or by the resolver's on first use. */
	CG_LINKAGE_HIDDEN, /* Stubs take a level and leave no sign: bound at start-up. */
};

struct cg_nesting_counts {
	uint64_t runtime, generated;
	uint64_t capped;        /* Calls in the view at the depth cap. */
	uint64_t capped_unseen; /* Runtime lines there that may have been the program's calls. */
	bool is_static, has_syscalls;
	bool guessed; /* A call was given its parent in an object whose stubs leave no sign. */
	bool newer;   /* The first view would have shown other calls. */
	bool arm64;
	bool unnamed_branches; /* On arm64, of a function without a symbol: they pass for calls. */
};

struct cg_nesting_options {
	const struct cgdiff_view *view;
	enum cg_view_version version;
	const struct cg_strings *common_objects; /* Both sides ran these very files. */
};

/* Borrows its arguments, and leaves any failure in `err`. */
struct cg_nesting *cg_nesting_new(const struct cg_symbols *symbols, struct cg_names *names,
				  const struct cg_nesting_options *options, const char *label,
				  struct cgdiff_error *err);
void cg_nesting_free(struct cg_nesting *nesting);
void cg_nesting_expect_returns(struct cg_nesting *nesting);
/* Replaces the chunk's calls, notes and segments. After the `last` batch every thread ends. */
bool cg_nesting_run(struct cg_nesting *nesting, struct cg_batch *batch, bool last,
		    struct cg_chunk *chunk);
const struct cg_nesting_counts *cg_nesting_counts(const struct cg_nesting *nesting);
/* Safe from another thread while the nesting runs. */
enum cg_linkage cg_nesting_linkage(const struct cg_nesting *nesting, uint64_t object_id);

#endif
