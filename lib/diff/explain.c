#include "aspects/objects.h"
#include "diff/comparison.h"
#include "diff/locate.h"
#include "words/cause.h"

/* Takes ":NUMBER" off the end, if the number is at least 1. */
static uint64_t take_last_number(struct cg_span *text)
{
	const size_t colon = cg_find_last(*text, ":");
	uint64_t number;
	if (colon == CG_NOT_FOUND)
		return 0;
	struct cg_span digits = cg_span_from(*text, colon + 1);
	if (!cg_take_number(&digits, 10, &number) || digits.length > 0 || number == 0)
		return 0;
	*text = cg_span_head(*text, colon);
	return number;
}

bool cg_name_symptom(struct cg_found_cause *found, const char *at, struct cgdiff_error *err)
{
	struct cg_span name = cg_span_of(at);
	const uint64_t last = take_last_number(&name), before = last ? take_last_number(&name) : 0;
	cg_take(&name, "./");
	if (last == 0 || name.length == 0)
		return cg_fail(
			err, CGDIFF_ERR_USAGE,
			"--at takes STREAM:LINE or STREAM:LINE:COLUMN, counted from 1, not '%s'",
			at);
	if (!cg_text_append(&found->at_name, name, err))
		return false;
	found->at = (struct cg_symptom){ .names = { found->at_name.at, found->at_name.at },
					 .line = before ? before : last,
					 .positions = { before ? last - 1 : CG_FIRST_DIFFERENCE,
							before ? last - 1 : CG_FIRST_DIFFERENCE } };
	return true;
}

static const struct cg_finding *finding_of(const struct cgdiff_comparison *comparison,
					   enum cgdiff_aspect aspect)
{
	const struct cg_aspects *aspects = &comparison->pass->aspects;
	for (size_t i = 0; i < aspects->count && (comparison->pass->options.decisive & aspect); i++)
		if (aspects->in_order[i]->lent.aspect == aspect &&
		    aspects->in_order[i]->lent.sentence)
			return aspects->in_order[i];
	return NULL;
}

/* Their output and their order are then not those of the flow. */
static bool has_cases(const struct cgdiff_comparison *comparison)
{
	return comparison->cases.common[CGDIFF_A].count > 0;
}

/* False if there is none that a walk can start from. */
static bool choose_symptom(struct cgdiff_comparison *comparison, struct cg_symptom *symptom)
{
	const struct cg_finding *output = has_cases(comparison)
						  ? NULL
						  : finding_of(comparison, CGDIFF_ASPECT_OUTPUT),
				*status = finding_of(comparison, CGDIFF_ASPECT_STATUS),
				*calls = finding_of(comparison, CGDIFF_ASPECT_CALLS),
				*parting = calls && calls->lent.function
						   ? calls
						   : finding_of(comparison, CGDIFF_ASPECT_BRANCHES);
	const bool has_end = status && !status->detail.status.child,
		   crashed = has_end &&
			     (status->detail.status.died[0] || status->detail.status.died[1]);
	const struct cg_file_side *files = output ? output->detail.files.of : NULL;
	/* Output that merely stops is the crash's doing. */
	if (files && output->detail.files.form <= CG_DIFFERS_IN_LINES &&
	    !(crashed && (files[0].lacks_byte || files[1].lacks_byte))) {
		comparison->found.lent.symptom = &output->lent;
		for (int side = 0; side < 2; side++) {
			symptom->names[side] = files[side].lacks_byte ? NULL : files[side].name;
			symptom->positions[side] = files[side].offset;
		}
	} else if (has_end) {
		comparison->found.lent.symptom = &status->lent;
		symptom->kind = CG_SYMPTOM_END;
		memcpy(symptom->died, status->detail.status.died, sizeof(symptom->died));
	} else if (parting) {
		comparison->found.lent.symptom = &parting->lent;
		symptom->kind = CG_SYMPTOM_PARTING;
		symptom->function = parting->lent.function;
		for (int side = 0; parting == calls && side < 2; side++)
			if (calls->lent.side[side]->action == CGDIFF_CALLS)
				symptom->callees[side] = calls->lent.side[side]->call.name;
	}
	return comparison->found.lent.symptom != NULL;
}

static const char *find_counterpart(void *context, int side, const char *object)
{
	struct cg_side *const *sides = ((const struct cgdiff_comparison *)context)->pass->sides;
	return cg_find_counterpart(sides[side], sides[!side], object);
}

/* The view knows which names the rules have made one. */
static bool are_one_function(void *context, const struct cg_site *const sites[2])
{
	const struct cgdiff_comparison *comparison = context;
	uint32_t names[] = { UINT32_MAX, UINT32_MAX - 1 };
	for (int side = 0; side < 2 && cgdiff_rules_count(comparison->view.rules) > 0; side++) {
		const struct cg_side *own = comparison->pass->sides[side];
		const char *object =
			comparison->found.cause.sites.of[side].objects.at[sites[side]->object].name;
		for (size_t i = 0; i < own->first_calls.count; i++) {
			const struct cgdiff_call call =
				cg_side_describe(own, &own->first_calls.at[i]);
			if (call.offset == sites[side]->block && strcmp(call.object, object) == 0)
				names[side] = own->first_calls.at[i].name;
		}
	}
	return names[0] == names[1];
}

static bool is_secret_name(struct cgdiff_comparison *comparison, const char *name)
{
	struct cg_text setting = { 0 };
	const bool is_secret =
		name && cg_text_printf(&setting, &comparison->fault, "%s=a-value-of-it", name) &&
		cg_masked(comparison->given[CGDIFF_B]->source.secrets, setting.at) != setting.at;
	free(setting.at);
	return is_secret;
}

/* Numbers made of a secret's bytes would give it away piece by piece. */
static bool reaches_secret(struct cgdiff_comparison *comparison)
{
	const struct cg_cause *cause = &comparison->found.cause;
	bool found = false;
	for (size_t i = 0; i < cause->links.count; i++)
		found |= is_secret_name(comparison, cause->links.at[i].lent.name);
	for (size_t i = 0; i < cause->inputs.count; i++) {
		const char *name = cause->inputs.at[i];
		found |= name[0] == '$' && is_secret_name(comparison, name + 1);
		for (int side = 0; side < 2 && cg_starts_with(cg_span_of(name), "argv["); side++) {
			const struct cg_source *source = cg_source_of(comparison->pass, side);
			const char *command = cg_facts_get(&source->facts, CG_FACT_COMMAND);
			found |= cg_masked(source->secrets, command) != command;
		}
	}
	return found;
}

static bool publish(struct cgdiff_comparison *comparison)
{
	struct cg_found_cause *found = &comparison->found;
	const struct cg_cause *cause = &found->cause;
	const bool is_secret = reaches_secret(comparison);
	for (struct cg_chain_link *link = cause->links.at;
	     link < cause->links.at + cause->links.count; link++) {
		/* A report shows the line of the first step in code whole. */
		cg_word_link(&comparison->words, link, is_secret,
			     link > cause->links.at && link[-1].lent.function);
		for (int side = 0; side < 2; side++) {
			for (size_t i = 0; i < link->of[side].frames.count; i++)
				cg_locate_frame(&comparison->pass->aspects.context, side,
						&link->of[side].frames.at[i]);
			link->lent.stack[side] = link->of[side].frames.at;
			link->lent.stack_depth[side] = link->of[side].frames.count;
		}
		if (!CG_PUSH(found->steps, link->lent, &comparison->fault))
			return false;
	}
	const struct cg_sentence caveat =
		cg_word_cause_caveat(&comparison->words, cause, comparison->options.why);
	found->lent = (struct cgdiff_cause){ found->lent.symptom, found->steps.at,
					     found->steps.count,  cause->omitted,
					     cause->others.at,    cause->others.count,
					     cause->stands_out,   { caveat.text, caveat.names } };
	comparison->summary.cause = &found->lent;
	return !cg_failed(&comparison->fault);
}

/* The hints that guess at why the calls diverge, or say why that cannot be told. Those that ask for
 * a binary or for debug information would improve the cause too. */
static bool guesses_at_cause(enum cg_hint_kind kind)
{
	switch (kind) {
	case CG_HINT_SYSCALL:
	case CG_HINT_RUNTIME_PATH:
	case CG_HINT_LIBRARY:
	case CG_HINT_NO_BRANCHES_KEPT:
	case CG_HINT_NO_MATCHING_PLACE:
	case CG_HINT_LONE_THREAD:
	case CG_HINT_AT_SIGNAL:
	case CG_HINT_AT_SYSCALL:
	case CG_HINT_IN_RUNTIME:
	case CG_HINT_UNDER_RULE:
	case CG_HINT_NO_BRANCH_DIFFERS:
		return true;
	default:
		return false;
	}
}

static void drop_guesses(struct cg_finding *finding)
{
	size_t kept = 0;
	for (size_t i = 0; i < finding->lent.hint_count; i++)
		if (!guesses_at_cause(finding->hints.at[i].kind))
			finding->worded_hints.at[kept++] = finding->worded_hints.at[i];
	finding->lent.hint_count = kept;
}

bool cg_explain_divergence(struct cgdiff_comparison *comparison)
{
	struct cg_pass *pass = comparison->pass;
	struct cg_found_cause *found = &comparison->found;
	struct cg_symptom symptom = found->at;
	struct cg_flow_log *logs[2];
	if (!pass || pass->options.extent == CGDIFF_EXTENT_VERDICT ||
	    comparison->incidents.has_deadlock ||
	    (has_cases(comparison) && !comparison->options.why) || comparison->compilers_differ ||
	    comparison->summary.outcome != CGDIFF_DIVERGED)
		return true;
	for (int side = 0; side < 2; side++) {
		logs[side] = &comparison->given[side]->source.flow;
		logs[side] = cg_has_flow(logs[side]) ? logs[side]
						     : &pass->sides[side]->trace->source.flow;
		if (!cg_has_flow(logs[side]))
			return !comparison->options.why ||
			       cg_add_limit(&comparison->limits, &comparison->fault,
					    CG_LIMIT_NO_FLOW, .sides = cg_side_bit(side));
		found->cause.sites.of[side].binaries = cg_binaries_of(&pass->aspects.context, side);
		found->cause.sites.of[side].facts = &cg_source_of(pass, side)->facts;
		const char *varied = cg_facts_get(&cg_source_of(pass, side)->facts, CG_FACT_VARY);
		found->cause.sites.is_varied |=
			varied && !cg_starts_with(cg_span_of(varied), "none");
	}
	if (!symptom.line && !choose_symptom(comparison, &symptom))
		return true;
	found->cause.sites.err = &pass->fault;
	found->cause.sites.are_one_function = are_one_function;
	found->cause.sites.find_counterpart = find_counterpart;
	found->cause.sites.context = comparison;
	found->cause.counts_passes = comparison->options.count_entries;
	if (cg_failed(&pass->fault) || !cg_find_cause(&found->cause, logs, &symptom))
		return cg_fail(&comparison->fault, pass->fault.status, "%s", pass->fault.message);
	if (symptom.line && found->cause.outcome == CG_CAUSE_NO_SYMPTOM)
		return cg_fail(&comparison->fault, CGDIFF_ERR_USAGE,
			       "B wrote nothing at %s, or just what A wrote",
			       comparison->options.at);
	/* Code that a compiler has rearranged computes other values in passing. */
	if (pass->builds && found->cause.links.count > 0 && found->cause.links.at[0].lent.function)
		found->cause.stands_out &= found->cause.links.at[0].lent.is_edited ||
					   found->cause.links.at[0].near_edit != CG_NEAR_NO_EDIT;
	if (found->cause.stands_out)
		drop_guesses(&pass->first.finding);
	return publish(comparison);
}

void cg_found_cause_free(struct cg_found_cause *found)
{
	cg_cause_free(&found->cause);
	free(found->at_name.at);
	free(found->steps.at);
}
