/* What a pruned dump and a CTF export have in common: they hold the calls of a view, and facts that
 * say how the view was made. */
#ifndef CG_VIEWED_H
#define CG_VIEWED_H

#include "view/stream/chunk_writer.h"
#include "view/stream/pipeline.h"

/* Runs the pipeline to its end and hands each chunk to `put`. It adds those facts to the trace's,
 * and fills in the trace's `pack_limits`. A view without calls fails with CGDIFF_ERR_EMPTY. */
bool cg_write_view(struct cg_pipeline *pipeline, const struct cg_view_setup *setup,
		   bool (*put)(void *context, const struct cg_chunk *chunk), void *context);

#endif
