/* Gathers the warnings of the traces that were read, and the rules that matched nothing in them. */
#ifndef CG_CAVEATS_H
#define CG_CAVEATS_H

#include "view/stream/pipeline.h"

/* The pipelines have stopped. Warnings may be added to `list` beforehand. */
bool cg_gather_caveats(struct cg_caveat_list *list, struct cg_pipeline *const *pipelines,
		       size_t count, struct cgdiff_error *err);

#endif
