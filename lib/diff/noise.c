/* Makes the rules for comparing one pair, from all its good runs. */
#include "diff/pass.h"
#include "plan/noise/learn.h"

static bool copy_rules(struct cgdiff_rules *to, const struct cgdiff_rules *from,
		       struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(from); i++)
		if (!cg_rules_add_line(to, cg_span_of(cgdiff_rules_text(from, i)), err))
			return false;
	return true;
}

/* Calls that were pruned from one of the runs are neither noise nor a departure. */
static bool inherit_rules(struct cgdiff_rules *rules, const struct cg_noise_runs *runs,
			  struct cgdiff_error *err)
{
	bool ok = cgdiff_rules_inherit(rules, runs->a, err) == CGDIFF_OK &&
		  cgdiff_rules_inherit(rules, runs->b, err) == CGDIFF_OK;
	for (size_t i = 0; ok && i < runs->good_count; i++)
		ok = cgdiff_rules_inherit(rules, runs->good[i], err) == CGDIFF_OK;
	return ok;
}

/* One comparison finds all the places where the details differ. */
static bool learn_details(struct cgdiff_rules *rules, struct cgdiff_trace *a,
			  struct cgdiff_trace *good, const struct cgdiff_compare_options *given,
			  struct cgdiff_error *err)
{
	const uint64_t wanted = given->extent == CGDIFF_EXTENT_VERDICT && given->decisive
					? given->decisive
					: UINT64_MAX;
	if (!(wanted & CG_DETAILED_ASPECTS & a->source.aspects & good->source.aspects))
		return true;
	const struct cgdiff_compare_options options = { .size = sizeof(options),
							.view = given->view,
							.window = given->window,
							.tolerance = given->tolerance };
	struct cg_interner *lines = cg_allocate(sizeof(*lines), err);
	struct cgdiff_trace *again[2] = { NULL, NULL };
	struct cg_pass *pass = NULL;

	if (!lines)
		return false;
	if (cg_reopen_pair(again, a, good, err) &&
	    (pass = cg_pass_new(again, &options, NULL, err))) {
		pass->aspects.context.noise = lines;
		while (cg_pass_next(pass))
			continue;
		if (cg_failed(&pass->fault))
			cg_fail(err, pass->fault.status, "%s", pass->fault.message);
	}
	cg_pass_free(pass);
	cg_close_pair(again);
	bool ok = !cg_failed(err);
	for (uint32_t id = 0; ok && id < lines->table.count; id++)
		ok = cg_rules_add_learnt(rules, cg_interned(lines, id)->bytes, err);
	cg_interner_free(lines);
	free(lines);
	return ok;
}

static bool learn_from_traces(struct cgdiff_rules *rules, struct cg_departures *departures,
			      const struct cg_noise_runs *runs,
			      const struct cgdiff_compare_options *options,
			      struct cgdiff_error *err)
{
	bool ok = cg_learn_from_graphs(rules, departures, runs, options->view, err);
	for (size_t i = 0; ok && i < runs->good_count; i++)
		ok = cg_learn_calls(rules, runs->a, runs->good[i], options->view, err);
	for (size_t i = 0; ok && i < runs->good_count; i++)
		ok = learn_details(rules, runs->a, runs->good[i], options, err);
	return ok;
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
	const bool of_profiles = runs->a->ops->format == CGDIFF_FORMAT_PROFILE;
	const bool ok = (of_profiles ? cg_learn_edges(rules, departures, runs, &view, err)
				     : learn_from_traces(rules, departures, runs, &options, err)) &&
			(!(of_profiles || (runs->a->source.aspects & CGDIFF_ASPECT_COUNTS)) ||
			 cg_learn_costs(departures, runs, &view, err));
	rules->departures = departures;
	return ok && cg_list_noise_lines(rules, err);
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
