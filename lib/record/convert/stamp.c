#include "record/convert/stamp.h"

#include <inttypes.h>

bool cg_stamp_value_rules(struct cg_facts *facts, const struct cgdiff_rules *rules,
			  struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action == CG_IGNORE_VALUE &&
		    !cg_facts_add(facts, CG_FACT_VALUE_RULE, cg_span_of(rules->list.at[i].text),
				  err))
			return false;
	return true;
}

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

bool cg_stamp_view(struct cg_facts *facts, const struct cg_view_setup *setup,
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

bool cg_stamp_hidden(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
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
