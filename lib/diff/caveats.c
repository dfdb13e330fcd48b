#include "diff/caveats.h"

#include "words/limits.h"

bool cg_publish_caveats(struct cg_limits *limits, struct cgdiff_trace *trace,
			struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	if (limits == &trace->pack_limits && trace->source.flow.was_skipped)
		cg_add_limit(limits, err, CG_LIMIT_FLOW_LEFT_OUT, .sides = cg_side_bit(CGDIFF_A));
	if (pipeline ? cg_gather_limits(limits, &pipeline, 1, err)
		     : cg_limits_add_stored(limits, &trace->source.facts, CGDIFF_A, err))
		cg_word_limits(limits,
			       (const struct cg_source *[]){ &trace->source, &trace->source }, 0,
			       err);
	return !cg_failed(err);
}

/* The sentence of the first limit of this kind, without the trace's name; else `otherwise`. */
static const char *quote_limit(struct cg_words *words, const struct cg_limits *limits,
			       enum cgdiff_doubt kind, const char *otherwise)
{
	for (size_t i = 0; i < limits->list.count; i++)
		if (limits->list.at[i].kind == kind) {
			cg_say_limit(words, &limits->list.at[i], NULL);
			return cg_end_sentence(words).text;
		}
	return otherwise;
}

bool cg_blame_rules(const char *label, const struct cg_limits *limits, struct cgdiff_error *err)
{
	struct cg_words words = { .err = err };
	cg_fail(err, CGDIFF_ERR_EMPTY, "the rules leave no call of %s: %s", label,
		quote_limit(&words, limits, CGDIFF_DOUBT_IDLE_RULE, "drop or narrow one of them"));
	cg_words_free(&words);
	return false;
}

bool cg_blame_view(const char *label, struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_EMPTY,
		       "%s has no call of the program itself, only of the loader and the runtime; "
		       "--view all compares those",
		       label);
}

bool cg_explain_empty_view(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	const char *label = pipeline->trace->source.label;
	const struct cgdiff_hidden hidden = cg_pipeline_hidden(pipeline);
	struct cg_matcher *matcher = cg_pruner_matcher(pipeline->pruners[CG_GIVEN_RULES]);
	struct cg_limits limits = { 0 };
	struct cg_words words = { .err = err };
	cg_limits_add_stored(&limits, &pipeline->trace->source.facts, CGDIFF_A, err);
	cg_find_idle_rules(&matcher, 1, &limits, err);
	const char *missing = quote_limit(&words, &limits, CGDIFF_DOUBT_MISSING_CALLS, NULL);
	if (hidden.by_rules > 0)
		cg_blame_rules(label, &limits, err);
	else if (hidden.runtime + hidden.generated == 0)
		cg_fail(err, CGDIFF_ERR_EMPTY, "%s has no calls", label);
	else if (missing)
		cg_fail(err, CGDIFF_ERR_EMPTY, "%s has no call of the program itself: it %s", label,
			missing);
	else
		cg_blame_view(label, err);
	cg_words_free(&words);
	cg_limits_free(&limits);
	return false;
}
