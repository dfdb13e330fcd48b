/* Makes the rules for comparing one pair, from all its good runs. */
#include "formats/trace.h"
#include "noise/edges.h"

static bool copy_rules(struct cgdiff_rules *to, const struct cgdiff_rules *from,
		       struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(from); i++)
		if (!cg_rules_add_line(to, cg_span_of(cgdiff_rules_text(from, i)), err))
			return false;
	return true;
}

/* What one of the runs was pruned of is neither noise nor a departure. */
static bool inherit_rules(struct cgdiff_rules *rules, const struct cg_noise_runs *runs,
			  struct cgdiff_error *err)
{
	bool ok = cgdiff_rules_inherit(rules, runs->a, err) == CGDIFF_OK &&
		  cgdiff_rules_inherit(rules, runs->b, err) == CGDIFF_OK;
	for (size_t i = 0; ok && i < runs->good_count; i++)
		ok = cgdiff_rules_inherit(rules, runs->good[i], err) == CGDIFF_OK;
	return ok;
}

static bool learn_calls(struct cgdiff_rules *rules, const struct cg_noise_runs *runs,
			const struct cgdiff_view *view, struct cgdiff_error *err)
{
	for (size_t i = 0; i < runs->good_count; i++) {
		bool settled;
		if (cgdiff_rules_learn_noise(rules, runs->a, runs->good[i], view, &settled, err) !=
		    CGDIFF_OK)
			return false;
		if (!settled &&
		    !cg_strings_printf(
			    &rules->warnings, err,
			    "some of the noise in %s is left, as learning did not come to an end",
			    runs->good[i]->source.label))
			return false;
	}
	return true;
}

static bool learn(struct cgdiff_rules *rules, const struct cg_noise_runs *runs,
		  const struct cgdiff_compare_options *given, struct cgdiff_error *err)
{
	struct cgdiff_compare_options options;
	struct cgdiff_view view;
	if (!cg_copy_options(&options, sizeof(options), given, err) ||
	    !cg_copy_options(&view, sizeof(view), options.view, err) ||
	    !copy_rules(rules, view.rules, err) || !inherit_rules(rules, runs, err))
		return false;
	options.size = sizeof(options);
	options.view = &view;
	view.size = sizeof(view);
	view.rules = rules;
	/* They join the rules last, as the good runs are to be compared without them. */
	struct cg_departures *departures = cg_allocate(sizeof(*departures), err);
	if (!departures)
		return false;
	departures->good_runs = (uint32_t)runs->good_count + 1;
	const bool ok = cg_find_departures(departures, runs, &view, err) &&
			learn_calls(rules, runs, &view, err);
	rules->departures = departures;
	return ok;
}

enum cgdiff_status cgdiff_noise_learn(struct cgdiff_rules **out, struct cgdiff_trace *a,
				      struct cgdiff_trace *b, struct cgdiff_trace *const *good,
				      size_t good_count,
				      const struct cgdiff_compare_options *options,
				      struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	const struct cg_noise_runs runs = { a, b, good, good_count };
	*out = NULL;
	if (good_count == 0)
		cg_fail(&fault, CGDIFF_ERR_USAGE, "noise needs another good run to learn from");
	else if (cgdiff_rules_new(out, &fault) == CGDIFF_OK &&
		 !learn(*out, &runs, options, &fault)) {
		cgdiff_rules_free(*out);
		*out = NULL;
	}
	return cg_report(&fault, err);
}

uint32_t cgdiff_rules_good_runs(const struct cgdiff_rules *rules)
{
	return rules && rules->departures ? rules->departures->good_runs : 0;
}
