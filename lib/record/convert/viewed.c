#include "record/convert/viewed.h"

#include <inttypes.h>

#include "diff/caveats.h"

/* A view drops the events of an aspect that only a newer cgdiff knows. If the fact that promises
 * them stayed, that cgdiff would take their absence for a difference. */
static void drop_unknown_aspects(struct cg_strings *entries)
{
	size_t kept = 0;
	for (size_t i = 0; i < entries->count; i++) {
		struct cg_span entry = cg_span_of(entries->at[i]);
		if (cg_take(&entry, CG_FACT_KEEPS "=") && cg_aspect_named(entry) == 0)
			free(entries->at[i]);
		else
			entries->at[kept++] = entries->at[i];
	}
	entries->count = kept;
}

/* Adds the view, and those rules that the trace has not been through before. */
static bool note_view(struct cg_facts *facts, const struct cg_view_setup *setup,
		      struct cgdiff_error *err)
{
	drop_unknown_aspects(&facts->entries);
	for (size_t i = 0; i < cgdiff_rules_count(setup->view.rules); i++) {
		const char *rule = cgdiff_rules_text(setup->view.rules, i);
		if (setup->view.rules->list.at[i].action != CG_IGNORE_VALUE &&
		    !cg_rules_contain(setup->stored, rule) &&
		    !cg_facts_add(facts, CG_FACT_RULE, cg_span_of(rule), err))
			return false;
	}
	if (setup->version > CG_FIRST_VIEW &&
	    !cg_strings_printf(&facts->entries, err, CG_FACT_VIEW_VERSION "=%d", setup->version))
		return false;
	return cg_facts_add(facts, CG_FACT_VIEW, cg_span_of(cg_view_name(&setup->view)), err);
}

static bool note_left_out(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	const struct cgdiff_hidden hidden = cg_pipeline_hidden(pipeline);
	struct cg_facts *facts = &pipeline->trace->source.facts;
	if (cg_nester_findings(pipeline->nester)->capped > 0 &&
	    !cg_facts_add(facts, CG_FACT_CAPPED, cg_span_of("yes"), err))
		return false;
	if (cg_nester_findings(pipeline->nester)->functions.differs_from_first_view &&
	    cg_facts_get(facts, CG_FACT_VIEW_VERSION) &&
	    !cg_facts_add(facts, CG_FACT_VIEW_CHANGED, cg_span_of("yes"), err))
		return false;
	return cg_unsure_store(&pipeline->repair.unsure, facts, err) &&
	       cg_strings_printf(&facts->entries, err,
				 CG_FACT_LEFT_OUT "=%" PRIu64 " %" PRIu64 " %" PRIu64,
				 hidden.runtime, hidden.generated, hidden.by_rules);
}

bool cg_write_view(struct cg_pipeline *pipeline, const struct cg_view_setup *setup,
		   bool (*put)(void *context, const struct cg_chunk *chunk), void *context)
{
	struct cgdiff_trace *trace = pipeline->trace;
	struct cg_source *source = &trace->source;
	struct cgdiff_error *err = pipeline->err;
	struct cg_chunk chunk = { 0 };
	bool has_calls = false;
	for (bool more = note_view(&source->facts, setup, err); more;) {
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
