#include "view/stream/pipeline.h"

#include <xxhash.h>

#include <stdlib.h>

#include "trace/builds.h"
#include "view/rules/reshape.h"

const char *cg_view_name(const struct cgdiff_view *view)
{
	static const char *const names[][2] = { { "program", "program --syscalls" },
						{ "own", "own --syscalls" },
						{ "all", "all --syscalls" } };
	return names[view->all ? 2 : view->own][view->syscalls];
}

static bool read_stored_rules(const struct cgdiff_trace *trace, const char *key,
			      struct cgdiff_rules **rules, struct cgdiff_error *err)
{
	const char *text;
	for (size_t position = 0; (text = cg_facts_next(&trace->source.facts, key, &position));) {
		struct cgdiff_error problem = { 0 };
		if ((!*rules && cgdiff_rules_new(rules, &problem) != CGDIFF_OK) ||
		    !cg_rules_add_line(*rules, cg_span_of(text), &problem))
			return cg_fail(err, problem.status,
				       "%s was pruned by a rule that cannot be used: %s",
				       trace->source.label, problem.message);
	}
	return true;
}

enum cgdiff_status cgdiff_rules_inherit(struct cgdiff_rules *rules,
					const struct cgdiff_trace *trace, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_rules *stored = NULL;
	const size_t earlier = cgdiff_rules_count(rules);
	read_stored_rules(trace, CG_FACT_RULE, &stored, &fault);
	read_stored_rules(trace, CG_FACT_VALUE_RULE, &stored, &fault);
	for (size_t i = 0; i < cgdiff_rules_count(stored) && !cg_failed(&fault); i++) {
		size_t known = 0;
		while (known < earlier &&
		       strcmp(cgdiff_rules_text(rules, known), cgdiff_rules_text(stored, i)) != 0)
			known++;
		if (known == earlier)
			cg_rules_add_line(rules, cg_span_of(cgdiff_rules_text(stored, i)), &fault);
	}
	cgdiff_rules_free(stored);
	return cg_report(&fault, err);
}

static const char *find_missing(const struct cgdiff_rules *rules, const struct cgdiff_rules *among)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (!cg_rules_contain(among, cgdiff_rules_text(rules, i)))
			return cgdiff_rules_text(rules, i);
	return NULL;
}

static bool adopt_stored_rules(struct cg_view_setup *setup, const struct cgdiff_trace *trace,
			       struct cgdiff_error *err)
{
	const char *view = cg_facts_get(&trace->source.facts, CG_FACT_VIEW);
	setup->lacks_marks |= !cg_has_marks(&trace->source.facts);
	if (!view)
		return true;
	/* The standard library can still be hidden in what is left of the program view. */
	const struct cgdiff_view wider = { .all = setup->view.all,
					   .syscalls = setup->view.syscalls };
	const bool is_wider = strcmp(view, cg_view_name(&wider)) == 0;
	if (!is_wider)
		setup->stored_own = cg_stored_view_version(&trace->source.facts) > CG_SECOND_VIEW
					    ? &cg_own_view
					    : &cg_older_own_view;
	if (!is_wider && strcmp(view, cg_view_name(&setup->view)) != 0)
		return cg_fail(err, CGDIFF_ERR_USAGE,
			       "%s was pruned under --view %s and can be read only so",
			       trace->source.label, view);
	setup->capped |= cg_facts_get(&trace->source.foreseen, CG_FACT_CAPPED) != NULL;
	setup->version = CG_MIN(setup->version, cg_stored_view_version(&trace->source.facts));
	if (!cg_facts_get(&trace->source.facts, CG_FACT_RULE))
		return true; /* A CTF export has been through a view even without rules. */
	if (!setup->stored)
		return read_stored_rules(trace, CG_FACT_RULE, &setup->stored, err);
	struct cgdiff_rules *own = NULL;
	if (read_stored_rules(trace, CG_FACT_RULE, &own, err)) {
		const char *extra = find_missing(own, setup->stored);
		const char *odd = extra ? extra : find_missing(setup->stored, own);
		if (odd)
			cg_fail(err, CGDIFF_ERR_USAGE,
				"the dumps were pruned differently (%s %s '%s'); pack both with "
				"the same rules, or one with none",
				trace->source.label, extra ? "alone has" : "lacks", odd);
	}
	cgdiff_rules_free(own);
	return !cg_failed(err);
}

/* Rules that merged functions, or took them for alike, did so by name alone. */
static bool keeps_addresses(const struct cgdiff_rules *stored)
{
	for (size_t i = 0; i < cgdiff_rules_count(stored); i++)
		if (stored->list.at[i].action & (uint32_t)(CG_RENAME | CG_RESHAPING))
			return false;
	return true;
}

/* `addresses` maps the hash of a name to its address plus 1. */
static bool has_namesakes(const struct cg_symbols *symbols, const struct cg_strings *objects,
			  const struct cg_strings *except, struct cg_map *addresses,
			  struct cgdiff_error *err)
{
	struct cg_text name = { 0 };
	bool found = false;
	for (uint32_t id = 0;
	     objects->count > except->count && !found && id < cg_symbols_count(symbols); id++) {
		const struct cg_symbol *symbol = cg_symbol(symbols, id);
		struct cg_normal_form form;
		if (!cg_strings_have(objects, symbol->object) ||
		    cg_strings_have(except, symbol->object) ||
		    !cg_normal_form(symbol, CG_LATEST_VIEW, &form, &name, err) ||
		    form.role != CG_ROLE_PROGRAM || cg_is_cold_part(cg_span_of(symbol->name)) ||
		    !cg_is_known_by_address(cg_span_of(name.at)))
			continue;
		const uint64_t key = XXH3_64bits(name.at, name.count),
			       address = symbol->offset | UINT64_C(1) << 63,
			       known = cg_map_get(addresses, key);
		found = known != 0 && known != address;
		cg_map_set(addresses, key, address, err);
	}
	free(name.at);
	return found;
}

bool cg_view_setup_merged_namesakes(const struct cg_view_setup *setup, struct cgdiff_error *err)
{
	struct cg_map addresses = { 0 };
	bool found = false;
	for (int side = 0; side < 2 && !found && keeps_addresses(setup->stored); side++) {
		const struct cg_source *own = &setup->traces[side]->source;
		struct cg_strings objects = { 0 };
		found = cg_list_common_objects(&own->facts, &setup->traces[!side]->source.facts,
					       &objects, err) &&
			has_namesakes(&own->symbols, &objects, &setup->common_objects[side],
				      &addresses, err);
		cg_strings_free(&objects);
	}
	free(addresses.slots);
	return found;
}

/* The scheduler decides where the news of a child's end interrupts its parent, and whether two
 * such signals merge. A script with x=$(echo) in it would differ from itself in most runs. */
static bool leave_out_sigchld(struct cg_view_setup *setup, struct cgdiff_error *err)
{
	if (setup->view.all ||
	    (!cg_facts_get(&setup->traces[0]->source.foreseen, CG_FACT_SIGCHLD) &&
	     !cg_facts_get(&setup->traces[1]->source.foreseen, CG_FACT_SIGCHLD)))
		return true;
	return cgdiff_rules_new(&setup->implied, err) == CGDIFF_OK &&
	       cg_rules_add_line(setup->implied, cg_span_of("ignore signal SIGCHLD"), err);
}

bool cg_view_setup_init(struct cg_view_setup *setup, const struct cgdiff_view *view,
			struct cgdiff_trace *const *traces, size_t count, struct cgdiff_error *err)
{
	if (!cg_copy_options(&setup->view, sizeof(setup->view), view, err))
		return false;
	for (size_t i = 0; setup->view.reveal && i < count; i++)
		cg_secrets_reveal(traces[i]->source.secrets);
	setup->version = CG_LATEST_VIEW;
	setup->is_only_read |= count == 2;
	setup->judge = setup->view.own && !setup->view.all ? &cg_own_view : NULL;
	for (size_t i = 0; i < count; i++)
		if (!adopt_stored_rules(setup, setup->traces[i] = traces[i], err) ||
		    !read_stored_rules(traces[i], CG_FACT_VALUE_RULE, &setup->stored_for_values,
				       err))
			return false;
	for (size_t i = 0; count == 2 && i < count && keeps_addresses(setup->stored); i++)
		if (!cg_list_common_objects(&traces[i]->source.foreseen,
					    &traces[!i]->source.foreseen, &setup->common_objects[i],
					    err))
			return false;
	if (count == 2 && !leave_out_sigchld(setup, err))
		return false;
	setup->names = cg_names_new(err);
	return setup->names != NULL;
}

void cg_view_setup_free(struct cg_view_setup *setup)
{
	cg_strings_free(&setup->common_objects[0]);
	cg_strings_free(&setup->common_objects[1]);
	cgdiff_rules_free(setup->stored);
	cgdiff_rules_free(setup->stored_for_values);
	cgdiff_rules_free(setup->implied);
	cg_names_free(setup->names);
}

/* In a pruned dump, a callback is a call of the runtime whose caller is not the program. That holds
 * only if pruning has left each call under its caller, and merged none. */
static bool can_drop_callbacks(const struct cg_source *source, const struct cg_view_setup *setup)
{
	const uint32_t harmless = CG_IGNORE | CG_LEAF | CG_MAX_DEPTH_RULE | CG_THREAD_RULE |
				  CG_RENAME | CG_KNOWN | CG_IGNORE_VALUE;
	return cg_facts_get(&source->facts, CG_FACT_VIEW) &&
	       cg_facts_get(&source->foreseen, CG_FACT_CALLBACKS) && !setup->stored_own &&
	       !cg_rules_have_action(setup->stored, ~harmless);
}

struct cg_pipeline *cg_pipeline_new(struct cgdiff_trace *trace, const struct cg_view_setup *setup,
				    struct cgdiff_error *err)
{
	struct cg_pipeline *pipeline =
		cg_trace_claim(trace, err) ? cg_allocate(sizeof(*pipeline), err) : NULL;
	if (!pipeline)
		return NULL;
	const struct cg_source *source = &trace->source;
	pipeline->trace = trace;
	pipeline->err = err;
	pipeline->count_entries = setup->count_entries;
	pipeline->entry_line = 1;
	pipeline->aspects = setup->aspects;
	pipeline->needs_syscalls =
		setup->view.syscalls && !cg_facts_get(&source->facts, CG_FACT_VIEW);
	pipeline->drops_callbacks = setup->lacks_marks && can_drop_callbacks(source, setup);
	const struct cg_nester_options options = {
		.view = &setup->view,
		.version = setup->version,
		.is_of_tracer = cg_facts_get(&source->facts, CG_FACT_TRACER) != NULL,
		.lacks_marks = setup->lacks_marks,
		.drops_callbacks = pipeline->drops_callbacks,
		.common_objects = &setup->common_objects[trace == setup->traces[1]],
		.identities = &source->foreseen,
		.names = setup->names,
		.symbols = &source->symbols,
		.label = source->label,
		.aspects = setup->aspects,
	};
	pipeline->nester = cg_nester_new(&options, err);
	pipeline->repair_hook = cg_repair_hook(&pipeline->repair);
	pipeline->as_logged = setup->view.all || setup->capped;
	pipeline->shows_all = setup->view.all;
	pipeline->is_stored = !setup->is_only_read;
	pipeline->renews_names = setup->version <= CG_SECOND_VIEW && !pipeline->is_stored;
	for (size_t i = 0; pipeline->renews_names && i < CG_VDSO_FALLBACKS; i++) {
		cg_names_add(setup->names, cg_span_of(cg_vdso_fallbacks[i].former),
			     &pipeline->renewed[i].former, err);
		cg_names_add(setup->names, cg_span_of(cg_vdso_fallbacks[i].current),
			     &pipeline->renewed[i].current, err);
	}
	pipeline->caps_depth = setup->capped;
	pipeline->reshapes = cg_rules_have_action(setup->stored, CG_RESHAPING) ||
			     cg_rules_have_action(setup->view.rules, CG_RESHAPING);
	if (setup->stored_own && !cg_facts_get(&source->facts, CG_FACT_VIEW))
		pipeline->pruners[CG_STORED_VIEW] = cg_pruner_new(cg_matcher_of_judge(
			setup->stored_own, NULL, &source->symbols, setup->names, err));
	if (setup->judge)
		pipeline->pruners[CG_JUDGED_VIEW] = cg_pruner_new(cg_matcher_of_judge(
			setup->judge, NULL, &source->symbols, setup->names, err));
	pipeline->hides_library = setup->judge == &cg_own_view;
	if (setup->stored && !cg_facts_get(&source->facts, CG_FACT_RULE))
		pipeline->pruners[CG_STORED_RULES] = cg_pruner_new(
			cg_matcher_new(setup->stored, NULL, &source->symbols, setup->names, err));
	if (cgdiff_rules_count(setup->view.rules) > 0)
		pipeline->pruners[CG_GIVEN_RULES] = cg_pruner_new(cg_matcher_new(
			setup->view.rules, setup->stored, &source->symbols, setup->names, err));
	if (setup->aspects & (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES)) {
		cg_pruner_sum_moved(pipeline->pruners[CG_STORED_RULES], NULL,
				    setup->stored_for_values);
		cg_pruner_sum_moved(pipeline->pruners[CG_GIVEN_RULES], setup->view.rules,
				    setup->stored_for_values);
	}
	cg_pruner_rank_repeats(pipeline->pruners[CG_GIVEN_RULES]);
	if (setup->judge && setup->judge != &cg_own_view)
		cg_pruner_follow_builds(pipeline->pruners[CG_GIVEN_RULES]);
	if (setup->implied)
		pipeline->pruners[CG_IMPLIED_RULES] = cg_pruner_new(
			cg_matcher_new(setup->implied, NULL, &source->symbols, setup->names, err));
	if (!cg_failed(err))
		return pipeline;
	cg_pipeline_free(pipeline);
	return NULL;
}

void cg_pipeline_free(struct cg_pipeline *pipeline)
{
	if (!pipeline)
		return;
	for (int stage = 0; stage < CG_STAGES; stage++)
		cg_pruner_free(pipeline->pruners[stage]);
	cg_definition_filter_free(&pipeline->definitions);
	cg_nester_free(pipeline->nester);
	cg_repair_free(&pipeline->repair);
	free(pipeline->entry_counts.at);
	free(pipeline);
}

/* A debugger counts every entry to an address, also those that the view hides. It stays with the
 * first process, and gets its breakpoint after the exec that leads to the call. */
static bool count_entries(struct cg_pipeline *pipeline, struct cg_chunk *chunk)
{
	const struct cg_batch *batch = &pipeline->batch;
	if (!CG_RESERVE(chunk->entries, batch->count, pipeline->err) ||
	    !CG_RESERVE(pipeline->entry_counts, cg_symbols_count(&pipeline->trace->source.symbols),
			pipeline->err))
		return false;
	for (size_t i = 0; i < batch->count; i += cg_event_size(batch->events[i])) {
		const struct cg_event event = batch->events[i];
		if (cg_event_kind(event) == CG_EVENT_PROCESS)
			pipeline->entry_process = event.value;
		if (pipeline->entry_process == 0 && cg_event_kind(event) == CG_EVENT_EXEC) {
			pipeline->execs++;
			for (size_t symbol = 0; symbol < pipeline->entry_counts.capacity; symbol++)
				pipeline->entry_counts.at[symbol] = 0;
		}
		if (pipeline->entry_process == 0 && cg_event_kind(event) <= CG_EVENT_CAPPED_CALL) {
			const uint64_t count = ++pipeline->entry_counts.at[event.value];
			chunk->entries.at[chunk->entries.count++] =
				(struct cg_entry){ count <= INT32_MAX ? (uint32_t)count : 0,
						   pipeline->execs,
						   cg_origin(pipeline->entry_line, event.value) };
		}
		pipeline->entry_line = cg_event_next_line(event, pipeline->entry_line);
	}
	return true;
}

static void renew_name(const struct cg_pipeline *pipeline, uint32_t *name)
{
	for (size_t i = 0; i < CG_VDSO_FALLBACKS; i++)
		if (*name == pipeline->renewed[i].former)
			*name = pipeline->renewed[i].current;
}

static void renew_names(const struct cg_pipeline *pipeline, struct cg_chunk *chunk)
{
	for (size_t i = 0; i < chunk->calls.count; i++)
		if (pipeline->shows_all || cg_call_is(&chunk->calls.at[i], CG_CALL_RUNTIME))
			renew_name(pipeline, &chunk->calls.at[i].name);
	for (size_t i = 0; i < chunk->hidden.count; i++)
		renew_name(pipeline, &chunk->hidden.at[i].name);
}

bool cg_pipeline_step(struct cg_pipeline *pipeline, struct cg_chunk *chunk)
{
	const bool more = cg_trace_read(pipeline->trace, &pipeline->batch, pipeline->err);
	chunk->events = pipeline->batch.count;
	chunk->aspects = pipeline->trace->source.aspects & pipeline->aspects;
	chunk->entries.count = chunk->ranks.count = 0;
	for (size_t i = 0; pipeline->caps_depth && i < pipeline->batch.count;
	     i += cg_event_size(pipeline->batch.events[i])) {
		struct cg_event *event = &pipeline->batch.events[i];
		if (cg_event_kind(*event) == CG_EVENT_CALL &&
		    cg_event_depth(*event) >= CG_DEPTH_CAP)
			*event = cg_event(CG_EVENT_CAPPED_CALL, event->value, CG_DEPTH_CAP);
	}
	const bool repairs = !pipeline->trace->source.returns || pipeline->as_logged;
	bool ok = !cg_failed(pipeline->err) &&
		  cg_nester_run(pipeline->nester, &pipeline->batch,
				repairs ? &pipeline->repair_hook : NULL, !more, chunk) &&
		  (!pipeline->count_entries || count_entries(pipeline, chunk));
	bool is_pruned = false;
	for (int stage = 0; ok && stage < CG_STAGES; stage++) {
		ok = !pipeline->pruners[stage] || cg_pruner_run(pipeline->pruners[stage], chunk);
		ok = ok && (more || cg_pruner_store_moved(pipeline->pruners[stage],
							  &pipeline->trace->source.facts));
		is_pruned |= pipeline->pruners[stage] != NULL;
		if (ok && stage == CG_STORED_RULES && pipeline->renews_names)
			renew_names(pipeline, chunk);
	}
	if (ok && is_pruned && pipeline->is_stored)
		ok = cg_drop_unused_definitions(&pipeline->definitions, chunk, pipeline->err);
	ok = ok && cg_unsure_add(&pipeline->repair.unsure, chunk,
				 cg_nester_findings(pipeline->nester)->functions.names, is_pruned,
				 pipeline->err);
	if (!ok)
		chunk->segments.count = 0;
	return ok && more;
}

bool cg_lacks_children(const struct cg_source *source)
{
	const struct cg_facts *facts = &source->facts;
	if (cg_facts_get(facts, CG_FACT_CHILDREN) ||
	    cg_facts_have_doubt(facts, CGDIFF_DOUBT_CHILDREN))
		return !cg_facts_get(facts, CG_FACT_PROCESS);
	if (cg_facts_get(facts, CG_FACT_PROCESS) || cg_facts_get(facts, CG_FACT_TRACER) ||
	    cg_facts_have_doubt(facts, CGDIFF_DOUBT_SHARED_LOG))
		return false;
	for (uint32_t id = 0; id < cg_symbols_count(&source->symbols); id++)
		if (cg_starts_process(cg_symbol(&source->symbols, id)))
			return true;
	return false;
}

struct cgdiff_hidden cg_pipeline_hidden(const struct cg_pipeline *pipeline)
{
	const struct cg_program *counts = &cg_nester_findings(pipeline->nester)->program;
	const char *left_out = cg_facts_get(&pipeline->trace->source.facts, CG_FACT_LEFT_OUT);
	struct cg_span numbers = cg_span_of(left_out ? left_out : "");
	uint64_t earlier[3] = { 0 };
	for (size_t i = 0; i < CG_COUNT(earlier) && cg_take_number(&numbers, 10, &earlier[i]); i++)
		cg_take(&numbers, " ");
	return (struct cgdiff_hidden){
		.runtime = earlier[0] + counts->runtime +
			   cg_pruner_dropped(pipeline->pruners[CG_STORED_VIEW]) +
			   (pipeline->hides_library
				    ? cg_pruner_dropped(pipeline->pruners[CG_JUDGED_VIEW])
				    : 0),
		.generated = earlier[1] + counts->generated,
		.by_rules = earlier[2] + cg_pruner_dropped(pipeline->pruners[CG_STORED_RULES]) +
			    cg_pruner_dropped(pipeline->pruners[CG_GIVEN_RULES]),
	};
}

bool cg_pipeline_check(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	return !pipeline->needs_syscalls || cg_nester_findings(pipeline->nester)->has_syscalls ||
	       cg_fail(err, CGDIFF_ERR_EMPTY,
		       "%s has no system calls; record it with --trace-syscalls=yes, or drop "
		       "--syscalls",
		       pipeline->trace->source.label);
}

/* They join the facts, so that a pruned dump keeps them. */
static bool store_limits_of_view(const struct cg_pipeline *pipeline, struct cgdiff_error *err)
{
	const struct cg_nester_findings *found = cg_nester_findings(pipeline->nester);
	const uint64_t unseen = pipeline->repair.unseen;
	struct cg_facts *facts = &pipeline->trace->source.facts;
	if (cg_stubs_guessed(&pipeline->repair.stubs, &found->functions))
		cg_facts_add(facts, CG_FACT_DOUBT,
			     cg_span_of(cgdiff_doubt_name(CGDIFF_DOUBT_GUESSED_CALLERS)), err);
	if (found->functions.has_callbacks && !pipeline->shows_all)
		cg_facts_add(facts, CG_FACT_CALLBACKS, cg_span_of("yes"), err);
	if (found->program.startup.arm64 && !cg_facts_get(facts, CG_FACT_TRACER))
		cg_store_limit(facts, err,
			       found->program.has_unnamed ? CG_LIMIT_ARM64_STRIPPED
							  : CG_LIMIT_ARM64);
	if (found->program.is_static)
		cg_store_limit(facts, err, CG_LIMIT_STATIC_PROGRAM);
	if (found->capped > 0 || unseen > 0)
		cg_store_limit(facts, err, unseen > 0 ? CG_LIMIT_UNSEEN_AT_CAP : CG_LIMIT_CAPPED,
			       .numbers = { found->capped, CG_DEPTH_CAP, unseen });
	if (cg_pruner_overflowed(pipeline->pruners[CG_STORED_RULES]) ||
	    cg_pruner_overflowed(pipeline->pruners[CG_GIVEN_RULES]))
		cg_store_limit(facts, err, CG_LIMIT_UNSORTED, .numbers = { CG_MAX_HELD_CALLS });
	return !cg_failed(err);
}

/* What rules keep from being compared, beyond what they name. */
static bool add_limits_of_rules(struct cg_limits *limits, struct cg_pipeline *const pipelines[2],
				struct cgdiff_error *err)
{
	const uint32_t held = pipelines[0]->aspects & pipelines[0]->trace->source.aspects &
			      pipelines[1]->trace->source.aspects;
	const enum cgdiff_aspect aspect = held & CGDIFF_ASPECT_VALUES     ? CGDIFF_ASPECT_VALUES
					  : held & CGDIFF_ASPECT_BRANCHES ? CGDIFF_ASPECT_BRANCHES
									  : CGDIFF_ASPECT_CALLS;
	return (!pipelines[0]->has_jobs ||
		cg_add_limit(limits, err, CG_LIMIT_BETWEEN_JOBS, .aspect = aspect)) &&
	       (!pipelines[0]->reshapes || aspect == CGDIFF_ASPECT_CALLS ||
		cg_add_limit(limits, err, CG_LIMIT_RESHAPED_DETAILS, .aspect = aspect));
}

bool cg_gather_limits(struct cg_limits *limits, struct cg_pipeline *const *pipelines, size_t count,
		      struct cgdiff_error *err)
{
	struct cg_matcher *matchers[2] = { NULL, NULL };
	bool complete = true;
	for (size_t i = 0; i < count; i++) {
		if (!cg_pipeline_check(pipelines[i], err) ||
		    !store_limits_of_view(pipelines[i], err) ||
		    !cg_limits_add_stored(limits, &pipelines[i]->trace->source.facts, (int)i, err))
			return false;
		matchers[i] = cg_pruner_matcher(pipelines[i]->pruners[CG_GIVEN_RULES]);
		complete &= pipelines[i]->trace->ended;
	}
	if (count == 2 && !add_limits_of_rules(limits, pipelines, err))
		return false;
	return !complete || cg_find_idle_rules(matchers, count, limits, err);
}
