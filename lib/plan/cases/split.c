/* Follows the stack of each thread, and decides which case each call and detail belongs to. */
#include <fnmatch.h>
#include <inttypes.h>
#include <xxhash.h>

#include "base/bytes.h"
#include "plan/cases/pieces.h"
#include "symbols/qualified.h"
#include "view/stream/chunk_writer.h"
#include "wire/value_plan.h"

enum {
	FRAGMENT_MEMORY_BYTES = 1 << 20
};

struct function {
	enum cg_test_role role; /* 0 until it has been judged. */
	bool is_library;
};

struct frame {
	uint32_t name;
	uint32_t owner; /* As in a cg_case_place. */
	uint32_t depth; /* Within that case, of the nearest frame that is kept. */
	bool is_kept;
	bool is_framework; /* Or library code that the framework has called. */
	bool calls_bodies;
};

struct thread {
	CG_ARRAY(struct frame) frames; /* By depth. */
	uint32_t own_case, case_depth; /* That is open on this thread, or 0. */
};

struct splitter {
	struct cg_cases *cases;
	const struct cg_framework *framework;
	const struct cgdiff_rules *const *rules;
	bool has_case_rules;
	struct cgdiff_error *err;
	struct cg_piece_writer writer;
	CG_ARRAY(struct function) functions; /* By name id. */
	CG_ARRAY(struct thread) threads;     /* By lane. */
	CG_ARRAY(uint32_t) open;             /* The cases, as they started. */
	struct cg_map name_counts;
	struct cg_map ruled; /* By the names of a caller and a callee: 1, or 2 for a case. */
	struct cg_spellings spellings, caller_spellings;
	struct cg_text name, previous_name;
};

static const char *name_of(const struct splitter *splitter, const struct cg_call *call)
{
	return cg_name(splitter->cases->setup->names, call->name);
}

static const char *object_of(const struct splitter *splitter, const struct cg_call *call)
{
	return cg_logged_symbol(&splitter->cases->trace->source.symbols, call).object;
}

/* Its role is 0 on failure. */
static struct function judge(struct splitter *splitter, const struct cg_call *call)
{
	const uint32_t id = cg_name_id(call->name);
	if (!CG_RESERVE(splitter->functions, (size_t)id + 1, splitter->err))
		return (struct function){ 0 };
	struct function *function = &splitter->functions.at[id];
	if (!function->role &&
	    cg_spell(&splitter->spellings, name_of(splitter, call), splitter->err))
		*function = (struct function){
			cg_test_role_of(splitter->framework, &splitter->spellings,
					object_of(splitter, call)),
			cg_call_is(call, CG_CALL_RUNTIME) ||
				cg_is_standard_library(cg_span_of(name_of(splitter, call)))
		};
	return *function;
}

static bool matches_case_rule(const struct splitter *splitter, const struct cg_rule *rule,
			      const char *object)
{
	return rule->names_cases &&
	       (!rule->caller || cg_pattern_matches(rule->caller, &splitter->caller_spellings)) &&
	       (rule->on_object ? fnmatch(rule->pattern, object, 0) == 0
				: cg_pattern_matches(rule->pattern, &splitter->spellings));
}

static bool is_case_by_rule(struct splitter *splitter, struct frame caller,
			    const struct cg_call *call)
{
	const uint64_t key = (uint64_t)cg_name_id(caller.name) << 32 | cg_name_id(call->name);
	const uint64_t known = cg_map_get(&splitter->ruled, key);
	if (known)
		return known > 1;
	const char *caller_name =
		cg_call_depth(call) > 1 ? cg_name(splitter->cases->setup->names, caller.name) : "";
	if (!cg_spell(&splitter->spellings, name_of(splitter, call), splitter->err) ||
	    !cg_spell(&splitter->caller_spellings, caller_name, splitter->err))
		return false;
	bool is_case = false;
	for (size_t set = 0; set < 2; set++)
		for (size_t i = 0; i < cgdiff_rules_count(splitter->rules[set]); i++)
			is_case |= matches_case_rule(splitter, &splitter->rules[set]->list.at[i],
						     object_of(splitter, call));
	return cg_map_set(&splitter->ruled, key, 1U + is_case, splitter->err) && is_case;
}

static struct cg_case *case_of(const struct splitter *splitter, uint32_t owner)
{
	return &splitter->cases->list.at[owner - 1];
}

/* The second of a name is "name #2". */
static bool give_name(struct splitter *splitter, struct cg_case *own, const char *name)
{
	const uint64_t key = XXH3_64bits(name, strlen(name)),
		       count = cg_map_get(&splitter->name_counts, key) + 1;
	struct cg_text text = { 0 };
	cg_text_printf(&text, splitter->err, count > 1 ? "%s #%" PRIu64 : "%s", name, count);
	own->name = text.at;
	return text.at && cg_map_set(&splitter->name_counts, key, count, splitter->err);
}

static void close_case(struct splitter *splitter, struct thread *thread, uint32_t depth)
{
	if (!thread->own_case || depth > thread->case_depth)
		return;
	size_t kept = 0;
	for (size_t i = 0; i < splitter->open.count; i++)
		if (splitter->open.at[i] != thread->own_case)
			splitter->open.at[kept++] = splitter->open.at[i];
	splitter->open.count = kept;
	case_of(splitter, thread->own_case)->is_open = false;
	thread->own_case = 0;
}

/* What a thread does without a case of its own, it does for the case that started last. */
static uint32_t current_case(const struct splitter *splitter, const struct thread *thread)
{
	return thread->own_case       ? thread->own_case
	       : splitter->open.count ? splitter->open.at[splitter->open.count - 1]
				      : 0;
}

static bool open_case(struct splitter *splitter, const struct cg_segment *segment,
		      const struct cg_call *call, bool goes_on)
{
	struct thread *thread = &splitter->threads.at[segment->lane];
	const struct cg_case fresh = { .first_line = cg_call_line(call),
				       .thread = segment->thread,
				       .process = segment->process };
	if (!goes_on && !CG_PUSH(splitter->cases->list, fresh, splitter->err))
		return false;
	thread->own_case = (uint32_t)splitter->cases->list.count;
	thread->case_depth = cg_call_depth(call);
	case_of(splitter, thread->own_case)->is_open = true;
	return CG_PUSH(splitter->open, thread->own_case, splitter->err);
}

static bool take_body(struct splitter *splitter, const struct cg_segment *segment,
		      const struct cg_call *call)
{
	const struct thread *thread = &splitter->threads.at[segment->lane];
	if (thread->own_case && case_of(splitter, thread->own_case)->name)
		return true;
	if (!cg_spell(&splitter->spellings, name_of(splitter, call), splitter->err) ||
	    !cg_name_case(splitter->framework, &splitter->spellings, &splitter->name,
			  splitter->err))
		return false;
	const bool goes_on = cg_repeats_bodies(splitter->framework) && splitter->previous_name.at &&
			     strcmp(splitter->name.at, splitter->previous_name.at) == 0;
	splitter->previous_name.count = 0;
	return (thread->own_case || open_case(splitter, segment, call, goes_on)) &&
	       cg_text_append(&splitter->previous_name, cg_span_of(splitter->name.at),
			      splitter->err) &&
	       (goes_on ||
		give_name(splitter, case_of(splitter, thread->own_case), splitter->name.at));
}

/* A forked child goes on with its parent's frames, which start no case again. */
static bool may_start_case(const struct splitter *splitter, const struct cg_segment *segment)
{
	return splitter->open.count == 0 ||
	       case_of(splitter, splitter->open.at[0])->process == segment->process;
}

static struct cg_case_place place_of(const struct cg_segment *segment, struct frame frame,
				     uint64_t origin)
{
	return (struct cg_case_place){ frame.owner, segment->thread, segment->process, frame.depth,
				       cg_origin_line(origin) };
}

static bool take_call(struct splitter *splitter, const struct cg_segment *segment,
		      const struct cg_call *call)
{
	struct thread *thread = &splitter->threads.at[segment->lane];
	const uint32_t depth = cg_call_depth(call);
	const struct function function = judge(splitter, call);
	if (!function.role || !CG_RESERVE(thread->frames, (size_t)depth + 1, splitter->err))
		return false;
	const struct frame caller = thread->frames.at[depth - 1];
	const bool is_envelope = function.role == CG_TEST_ENVELOPE && !splitter->has_case_rules,
		   is_user = function.role == CG_TEST_USER && !function.is_library,
		   is_body = splitter->has_case_rules
				     ? is_case_by_rule(splitter, caller, call)
				     : (function.role == CG_TEST_BODY && caller.is_framework) ||
					       (is_user && caller.calls_bodies);
	close_case(splitter, thread, depth);
	splitter->cases->is_uncertain |= function.role == CG_TEST_UNTITLED && caller.is_framework &&
					 !thread->own_case && !splitter->has_case_rules;
	if (may_start_case(splitter, segment) &&
	    ((is_envelope && !thread->own_case && !open_case(splitter, segment, call, false)) ||
	     (is_body && !take_body(splitter, segment, call))))
		return false;

	struct frame self = { .name = call->name, .owner = current_case(splitter, thread) };
	self.calls_bodies = function.is_library
				    ? caller.calls_bodies
				    : cg_calls_only_bodies(splitter->framework, function.role,
							   object_of(splitter, call));
	/* In an optimised build, the body may be inlined in library code under the envelope. */
	self.is_framework = function.is_library ? caller.is_framework &&
							  !(thread->own_case && self.calls_bodies)
						: !is_user && function.role <= CG_TEST_ENVELOPE;
	self.is_kept = self.owner && (!self.is_framework || function.role == CG_TEST_FAILURE);
	self.depth = (caller.owner == self.owner ? caller.depth : 0) + self.is_kept;
	thread->frames.at[depth] = self;
	splitter->cases->other_calls += !self.is_kept;
	return !self.is_kept ||
	       cg_add_case_call(&splitter->writer, place_of(segment, self, call->origin), *call);
}

static bool is_circumstance(const struct cg_detail *detail)
{
	return cg_event_kind(detail->event) == CG_EVENT_READING &&
	       detail->event.value > sizeof(uint64_t) &&
	       cg_load_u64(&detail[1].event) != CG_READING_CLOCK;
}

static bool take_detail(struct splitter *splitter, const struct cg_segment *segment,
			const struct cg_detail *detail)
{
	struct thread *thread = &splitter->threads.at[segment->lane];
	const uint32_t depth = cg_event_depth(detail->event);
	if (cg_event_is_definition(detail->event) || is_circumstance(detail)) {
		for (size_t i = 0; i < cg_event_size(detail->event); i++)
			(void)CG_PUSH(splitter->cases->preamble,
				      ((struct cg_detail){ detail[i].event, cg_origin(0, i == 0) }),
				      splitter->err);
		return !cg_failed(splitter->err);
	}
	close_case(splitter, thread, depth + 1);
	struct frame frame =
		depth < thread->frames.capacity ? thread->frames.at[depth] : (struct frame){ 0 };
	const uint32_t owner = current_case(splitter, thread);
	if (frame.owner != owner)
		frame = (struct frame){ .owner = owner, .is_framework = frame.is_framework };
	const enum cg_event_kind kind = cg_event_kind(detail->event);
	if ((frame.is_framework && kind != CG_EVENT_READING) ||
	    (cg_event_needs_frame(detail->event) && !frame.is_kept))
		frame.owner = 0;
	const struct cg_case_place place = place_of(segment, frame, detail->origin);
	return kind == CG_EVENT_OUTPUT
		       ? cg_add_case_output(&splitter->writer, place, detail)
		       : !place.owner || cg_add_case_detail(&splitter->writer, place, detail);
}

static bool take_chunk(struct splitter *splitter, const struct cg_chunk *chunk)
{
	size_t call = 0, detail = 0;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		const struct cg_segment *segment = &chunk->segments.at[i];
		bool ok = CG_RESERVE(splitter->threads, (size_t)segment->lane + 1, splitter->err);
		while (ok && (call < segment->calls_end || detail < segment->details_end)) {
			const struct cg_detail *next = chunk->details.at + detail;
			if (detail < segment->details_end &&
			    (call == segment->calls_end ||
			     cg_origin_line(next->origin) < cg_call_line(&chunk->calls.at[call]))) {
				ok = take_detail(splitter, segment, next);
				detail += cg_event_size(next->event);
			} else {
				ok = take_call(splitter, segment, &chunk->calls.at[call++]);
			}
		}
		if (!ok)
			return false;
	}
	return true;
}

/* An envelope has no body where the case was skipped, or its fixture failed. */
static bool name_the_rest(struct splitter *splitter)
{
	struct cg_cases *cases = splitter->cases;
	for (size_t i = 0; i < cases->list.count; i++)
		if (!cases->list.at[i].name && cases->list.at[i].calls > 0 &&
		    !give_name(splitter, &cases->list.at[i], "(unnamed)"))
			return false;
	return true;
}

bool cg_split_cases(struct cg_cases *cases, struct cgdiff_trace *trace,
		    const struct cg_view_setup *setup, const struct cg_framework *framework,
		    const struct cgdiff_rules *const rules[2], struct cgdiff_error *err)
{
	struct splitter splitter = { .cases = cases,
				     .framework = framework,
				     .rules = rules,
				     .has_case_rules = cg_rules_name_cases(rules[0]) ||
						       cg_rules_name_cases(rules[1]),
				     .err = err,
				     .writer = { .cases = cases, .err = err } };
	struct cg_pipeline *pipeline = cg_pipeline_new(trace, setup, err);
	struct cg_chunk chunk = { 0 };
	cases->trace = trace;
	cases->setup = setup;
	cases->fragment_bytes.memory_bytes = FRAGMENT_MEMORY_BYTES;
	for (bool more = pipeline != NULL; more;) {
		more = cg_pipeline_step(pipeline, &chunk);
		more &= take_chunk(&splitter, &chunk);
	}
	if (!cg_failed(err) && cg_end_piece(&splitter.writer) && name_the_rest(&splitter)) {
		struct cg_limits limits = { 0 };
		/* That leaves the limits of the view among the facts. */
		cg_gather_limits(&limits, &pipeline, 1, err);
		cg_limits_free(&limits);
		cases->hidden = cg_pipeline_hidden(pipeline);
	}
	for (size_t i = 0; i < splitter.threads.capacity; i++)
		free(splitter.threads.at[i].frames.at);
	free(splitter.threads.at);
	free(splitter.functions.at);
	free(splitter.open.at);
	free(splitter.name_counts.slots);
	free(splitter.name.at);
	free(splitter.previous_name.at);
	free(splitter.ruled.slots);
	cg_spellings_free(&splitter.spellings);
	cg_spellings_free(&splitter.caller_spellings);
	cg_piece_writer_free(&splitter.writer);
	cg_chunk_free(&chunk);
	cg_pipeline_free(pipeline);
	return !cg_failed(err);
}

void cg_cases_free(struct cg_cases *cases)
{
	for (size_t i = 0; i < cases->list.count; i++) {
		free(cases->list.at[i].name);
		free(cases->list.at[i].pieces.at);
	}
	free(cases->list.at);
	free(cases->preamble.at);
	free(cases->fragments.at);
	free(cases->calls.at);
	free(cases->details.at);
	cg_blobs_free(&cases->pieces);
	cg_scratch_free(&cases->fragment_bytes);
}
