#include <xxhash.h>

#include "diff/comparison.h"
#include "words/cases.h"

/* NULL unless both runs have used it. */
static const struct cg_framework *common_framework(const struct cg_pass *pass)
{
	const struct cg_framework *framework =
		cg_find_framework(&cg_source_of(pass, CGDIFF_A)->symbols);
	return framework == cg_find_framework(&cg_source_of(pass, CGDIFF_B)->symbols) ? framework
										      : NULL;
}

static bool split_runs(struct cgdiff_comparison *comparison, const struct cg_framework *framework,
		       const struct cgdiff_rules *const rules[2])
{
	struct cg_case_comparison *cases = &comparison->cases;
	struct cgdiff_error *err = &comparison->fault;
	/* The given rules apply to the joined cases. */
	struct cgdiff_view view = comparison->view;
	view.rules = NULL;
	for (int side = 0; side < 2; side++)
		if (cgdiff_trace_reopen(&cases->runs[side], comparison->traces[side], NULL, err) !=
		    CGDIFF_OK)
			return false;
	if (!cg_view_setup_init(&cases->setup, &view, cases->runs, 2, err))
		return false;
	cases->setup.aspects = CG_DETAILED_ASPECTS;
	for (int side = 0; side < 2; side++)
		if (!cg_split_cases(&cases->of[side], cases->runs[side], &cases->setup, framework,
				    rules, err))
			return false;
	return true;
}

static uint64_t key_of(const struct cg_case *own)
{
	return XXH3_64bits(own->name, strlen(own->name));
}

static bool pair_cases(struct cg_case_comparison *cases, struct cgdiff_error *err)
{
	const struct cg_cases *a = &cases->of[CGDIFF_A], *b = &cases->of[CGDIFF_B];
	struct cg_map indexes[2] = { 0 };
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < cases->of[side].list.count; i++)
			if (cases->of[side].list.at[i].name)
				cg_map_set(&indexes[side], key_of(&cases->of[side].list.at[i]),
					   i + 1, err);
	for (uint32_t i = 0; i < a->list.count; i++) {
		if (!a->list.at[i].name)
			continue;
		const uint32_t partner =
			(uint32_t)cg_map_get(&indexes[CGDIFF_B], key_of(&a->list.at[i]));
		const struct cgdiff_case entry = { .name = a->list.at[i].name,
						   .verdict = partner ? CGDIFF_CASE_SAME
								      : CGDIFF_CASE_MISSING };
		(void)(CG_PUSH(cases->list, entry, err) && partner &&
		       CG_PUSH(cases->common[CGDIFF_A], i, err) &&
		       CG_PUSH(cases->common[CGDIFF_B], partner - 1, err));
	}
	for (size_t i = 0; i < b->list.count; i++)
		if (b->list.at[i].name && !cg_map_get(&indexes[CGDIFF_A], key_of(&b->list.at[i])))
			(void)CG_PUSH(cases->list,
				      ((struct cgdiff_case){ .name = b->list.at[i].name,
							     .verdict = CGDIFF_CASE_NEW }),
				      err);
	free(indexes[0].slots);
	free(indexes[1].slots);
	return !cg_failed(err);
}

static bool add_limits(struct cgdiff_comparison *comparison)
{
	const struct cg_cases *of = comparison->cases.of;
	const uint64_t shared = CG_MAX(of[0].shared_files, of[1].shared_files);
	return cg_add_limit(&comparison->limits, &comparison->fault, CG_LIMIT_OUTSIDE_CASES,
			    .aspect = CGDIFF_ASPECT_INPUT,
			    .numbers = { CG_MAX(of[0].other_calls, of[1].other_calls) }) &&
	       (shared == 0 || cg_add_limit(&comparison->limits, &comparison->fault,
					    CG_LIMIT_FILES_OF_SEVERAL_CASES,
					    .aspect = CGDIFF_ASPECT_OUTPUT, .numbers = { shared }));
}

bool cg_join_common_cases(struct cgdiff_comparison *comparison, struct cgdiff_trace *joined[2])
{
	struct cg_case_comparison *cases = &comparison->cases;
	const struct cg_pass *pass = comparison->pass;
	struct cgdiff_error *err = &comparison->fault;
	const struct cgdiff_rules *const rules[] = { comparison->view.rules,
						     pass->setup.stored_for_values };
	const bool is_asked = cg_rules_name_cases(rules[0]) || cg_rules_name_cases(rules[1]);
	if (cases->was_tried || comparison->options.whole_runs)
		return false;
	cases->was_tried = true;
	const struct cg_framework *framework = common_framework(pass);
	/* Learnt noise and the full view are about whole runs, and so is a rule on one part. */
	if (!is_asked && (!framework || comparison->learnt || comparison->view.all ||
			  cg_rules_have_action(rules[0], CG_FOCUS | CG_THREAD_RULE) ||
			  !cg_trace_can_reopen(comparison->traces[0]) ||
			  !cg_trace_can_reopen(comparison->traces[1])))
		return false;
	if (!split_runs(comparison, framework, rules) || cases->of[0].is_uncertain ||
	    cases->of[1].is_uncertain || !pair_cases(cases, err))
		return false;
	if (is_asked && cases->list.count == 0)
		return cg_fail(err, CGDIFF_ERR_EMPTY, "no call in either run matches a case rule");
	if (cases->common[CGDIFF_A].count == 0)
		return false;
	for (int side = 0; side < 2; side++)
		joined[side] = cg_join_cases(&cases->of[side], cases->common[side].at,
					     cases->common[side].count, true, err);
	return add_limits(comparison) && !cg_failed(err);
}

static const char *copy_words(struct cgdiff_comparison *comparison, const char *text)
{
	return text && cg_say(&comparison->words, "%s", text)
		       ? cg_end_sentence(&comparison->words).text
		       : NULL;
}

static struct cg_sentence copy_sentence(struct cg_words *words,
					const struct cgdiff_finding *finding)
{
	cg_say(words, "%s", finding->sentence);
	for (const struct cgdiff_span *name = finding->names; name && name->length > 0; name++)
		(void)CG_PUSH(words->names, *name, words->err);
	return cg_end_sentence(words);
}

static void take_verdict(struct cgdiff_comparison *comparison, struct cgdiff_case *entry,
			 const struct cgdiff_summary *summary)
{
	const struct cgdiff_finding *lead = summary->lead;
	entry->verdict = (enum cgdiff_case_verdict)summary->outcome;
	if (!lead)
		return;
	entry->kind = copy_words(comparison, lead->kind);
	const struct cg_sentence sentence = copy_sentence(&comparison->words, lead);
	entry->sentence = sentence.text;
	entry->names = sentence.names;
	entry->signature = copy_words(comparison, lead->signature);
	entry->function = copy_words(comparison, lead->function);
}

static bool compare_case(struct cgdiff_comparison *comparison, struct cgdiff_case *entry,
			 size_t index, enum cgdiff_extent extent)
{
	struct cg_case_comparison *cases = &comparison->cases;
	struct cgdiff_compare_options options = comparison->options;
	struct cgdiff_trace *traces[2];
	struct cgdiff_comparison *own = NULL;
	const struct cgdiff_summary *summary;
	struct cgdiff_error err = { 0 };
	options.extent = extent;
	options.whole_runs = true;
	options.live = NULL;
	options.at = NULL;
	options.good_run_count = 0;
	options.why = options.count_entries = options.limits_cost = false;
	for (int side = 0; side < 2; side++)
		traces[side] = cg_join_cases(&cases->of[side], &cases->common[side].at[index], 1,
					     false, &err);
	if (!cg_failed(&err) &&
	    cgdiff_comparison_new(&own, traces[0], traces[1], &options, &err) == CGDIFF_OK &&
	    cgdiff_comparison_finish(own, &summary, &err) == CGDIFF_OK)
		take_verdict(comparison, entry, summary);
	cgdiff_comparison_free(own);
	cgdiff_trace_close(traces[0]);
	cgdiff_trace_close(traces[1]);
	/* The rules may leave nothing of a case. */
	return !cg_failed(&err) || err.status == CGDIFF_ERR_EMPTY ||
	       cg_fail(&comparison->fault, err.status, "%s", err.message);
}

static bool compare_each(struct cgdiff_comparison *comparison)
{
	struct cg_case_comparison *cases = &comparison->cases;
	const enum cgdiff_outcome outcome = comparison->summary.outcome;
	size_t index = 0;
	for (struct cgdiff_case *entry = cases->list.at; entry < cases->list.at + cases->list.count;
	     entry++) {
		if (entry->verdict != CGDIFF_CASE_SAME)
			continue;
		if (outcome != CGDIFF_DIVERGED)
			entry->verdict = (enum cgdiff_case_verdict)outcome;
		else if (!compare_case(comparison, entry, index, CGDIFF_EXTENT_VERDICT) ||
			 (entry->verdict == CGDIFF_CASE_DIVERGED &&
			  !compare_case(comparison, entry, index, CGDIFF_EXTENT_WHOLE)))
			return false;
		index++;
	}
	return true;
}

bool cg_judge_cases(struct cgdiff_comparison *comparison)
{
	struct cg_case_comparison *cases = &comparison->cases;
	struct cgdiff_summary *summary = &comparison->summary;
	const struct cgdiff_case *missing = NULL;
	size_t missing_count = 0;
	if (cases->list.count == 0)
		return true;
	if (comparison->options.extent != CGDIFF_EXTENT_VERDICT) {
		if (!compare_each(comparison))
			return false;
		summary->cases = cases->list.at;
		summary->case_count = cases->list.count;
	}
	for (size_t i = 0; i < cases->list.count; i++)
		if (cases->list.at[i].verdict == CGDIFF_CASE_MISSING && missing_count++ == 0)
			missing = &cases->list.at[i];
	/* A run that is cut off may merely not have got to them. */
	if (!missing || summary->outcome != CGDIFF_SAME)
		return true;
	cases->of_missing = (struct cgdiff_finding){
		.aspect = CGDIFF_ASPECT_CALLS,
		.kind = "missing",
		.sentence = cg_word_missing_cases(&comparison->words, missing, missing_count).text,
		.signature = "(missing case)"
	};
	summary->lead = &cases->of_missing;
	summary->verdict = cases->of_missing.sentence;
	summary->outcome = CGDIFF_DIVERGED;
	summary->same = false;
	return !cg_failed(&comparison->fault);
}

void cg_case_comparison_free(struct cg_case_comparison *cases)
{
	for (int side = 0; side < 2; side++) {
		cg_cases_free(&cases->of[side]);
		cgdiff_trace_close(cases->runs[side]);
		free(cases->common[side].at);
	}
	cg_view_setup_free(&cases->setup);
	free(cases->list.at);
}
