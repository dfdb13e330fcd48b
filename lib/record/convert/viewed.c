#include "record/convert/viewed.h"

#include "diff/caveats.h"

static bool note_left_out(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	struct cg_facts *facts = &pipeline->trace->source.facts;
	if (cg_nester_findings(pipeline->nester)->capped > 0 &&
	    !cg_facts_add(facts, CG_FACT_CAPPED, cg_span_of("yes"), err))
		return false;
	if (cg_nester_findings(pipeline->nester)->functions.differs_from_first_view &&
	    cg_facts_get(facts, CG_FACT_VIEW_VERSION) &&
	    !cg_facts_add(facts, CG_FACT_VIEW_CHANGED, cg_span_of("yes"), err))
		return false;
	return cg_unsure_store(&pipeline->repair.unsure, facts, err) &&
	       cg_note_hidden(facts, cg_pipeline_hidden(pipeline), err);
}

bool cg_write_view(struct cg_pipeline *pipeline, const struct cg_view_setup *setup,
		   bool (*put)(void *context, const struct cg_chunk *chunk), void *context)
{
	struct cgdiff_trace *trace = pipeline->trace;
	struct cg_source *source = &trace->source;
	struct cgdiff_error *err = pipeline->err;
	struct cg_chunk chunk = { 0 };
	bool has_calls = false;
	for (bool more = cg_note_view(&source->facts, setup, err); more;) {
		more = cg_pipeline_step(pipeline, &chunk);
		more &= put(context, &chunk);
		has_calls |= chunk.calls.count > 0;
	}
	cg_chunk_free(&chunk);
	if (cg_failed(err))
		return false;
	if (!has_calls)
		return cg_explain_empty_view(pipeline, err);
	/* A view renumbers the symbols and removes calls. A part that only a newer cgdiff knows may
	 * refer to either, so it is left out, and the user is told. */
	return note_left_out(pipeline, err) &&
	       (source->unknown_count == 0 ||
		cg_store_limit(&source->facts, err, CG_LIMIT_UNKNOWN_RECORDS,
			       .numbers = { source->unknown_count })) &&
	       cg_publish_caveats(&trace->pack_limits, trace, pipeline, err);
}
