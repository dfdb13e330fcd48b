#include "convert/stamp.h"

#include <inttypes.h>

bool cg_stamp_lens(struct cg_facts *facts, const struct cg_lens *lens, struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(lens->view.rules); i++) {
		const char *rule = cgdiff_rules_text(lens->view.rules, i);
		if (!cg_rules_contain(lens->stored, rule) &&
		    !cg_facts_add(facts, CG_FACT_RULE, cg_span_of(rule), err))
			return false;
	}
	return cg_facts_add(facts, CG_FACT_VIEW, cg_span_of(cg_view_name(&lens->view)), err);
}

bool cg_stamp_hidden(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	const struct cgdiff_hidden hidden = cg_pipeline_hidden(pipeline);
	return cg_strings_printf(&pipeline->trace->source.facts.entries, err,
				 CG_FACT_LEFT_OUT "=%" PRIu64 " %" PRIu64 " %" PRIu64,
				 hidden.runtime, hidden.generated, hidden.by_rules);
}
