/* The paths that a run used, which the tracer reports whatever else is kept. */
#ifndef CG_FOOTPRINT_H
#define CG_FOOTPRINT_H

#include "base/interner.h"
#include "base/text.h"
#include "trace/event.h"
#include "wire/transfers.h"

/* Zeroed is empty. */
struct cg_footprint {
	struct cg_interner paths; /* Absolute, with the links among their folders followed. */
	/* By the id of a path, of enum cg_path_use. It counts as seen or read only if that came
	 * before the run touched it. */
	CG_ARRAY(uint8_t) uses;
	CG_ARRAY(uint64_t) first_lines; /* Likewise: that of the last call before its first use. */
	bool is_full;                   /* Some paths found no room. */
};

/* The path's entry in `uses`, which is new if need be. NULL if there is no room, and on failure. */
uint8_t *cg_footprint_add(struct cg_footprint *footprint, struct cg_span path, uint64_t line,
			  struct cgdiff_error *err);
/* Takes the events on paths out of a batch from the tracer's reader. `calls` came before it. */
bool cg_footprint_take(struct cg_footprint *footprint, struct cg_batch *batch, uint64_t calls,
		       struct cgdiff_error *err);
/* 0 if the run did not use the path. */
uint32_t cg_footprint_uses(const struct cg_footprint *footprint, struct cg_span path);
void cg_footprint_free(struct cg_footprint *footprint);

static inline const char *cg_footprint_path(const struct cg_footprint *footprint, size_t id)
{
	return cg_interned(&footprint->paths, (uint32_t)id)->bytes;
}

#endif
