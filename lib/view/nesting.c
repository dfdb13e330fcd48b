#include <stdlib.h>

#include "view/levels.h"

enum {
	CALLS_PER_EVENT = 3,
	GAP_CREDIT_PER_EVENT = 64
};

bool cg_name_scratch(struct cg_nesting *nesting, uint32_t *key)
{
	return cg_names_add(nesting->names,
			    (struct cg_span){ nesting->scratch.at, nesting->scratch.count }, key,
			    nesting->err);
}

/* In a file that both sides ran, functions that share a name are told apart by their addresses. */
static bool qualify(struct cg_nesting *nesting, const struct cg_symbol *symbol, uint32_t *key)
{
	return !cg_strings_have(nesting->common_objects, symbol->object) ||
	       cg_role_of(cg_span_of(""), cg_span_of(symbol->object)) != CG_ROLE_PROGRAM ||
	       !cg_is_known_by_address(cg_span_of(cg_name(nesting->names, *key))) ||
	       cg_names_qualify(nesting->names, key, symbol->offset, nesting->err);
}

static bool describe_symbol(struct cg_nesting *nesting, const struct cg_symbol *symbol)
{
	const struct cg_span name = cg_span_of(symbol->name);
	struct cg_normal_form form;
	if (!cg_normal_form(symbol, nesting->version, &form, &nesting->scratch, nesting->err))
		return false;
	struct cg_function function = {
		.plain = CG_NEVER_PLAIN,
		.object = (uint16_t)(symbol->object_id % CG_OBJECT_SLOTS),
		.role = (uint8_t)form.role,
		.unnamed = cg_is_unnamed(name),
		.ifunc = cg_is_ifunc_variant(name),
		.is_setjmp = cg_equals(name, "_setjmp"),
		.named_like_startup =
			(form.role == CG_ROLE_STARTUP || form.role == CG_ROLE_THREAD_START) &&
			!form.in_runtime,
	};
	nesting->counts.newer |= form.newer;
	if (strcmp(symbol->object, CG_GENERATED_OBJECT) == 0)
		function.by_address = UINT64_MAX; /* No stub leads there. */
	if (nesting->all && form.role != CG_ROLE_THREAD_START)
		function.plain = (struct cg_level){ .owner = CG_OWNER_PROGRAM }.state;
	return cg_name_scratch(nesting, &function.name) &&
	       qualify(nesting, symbol, &function.name) &&
	       CG_PUSH(nesting->functions, function, nesting->err);
}

static bool end_segment(struct cg_nesting *nesting, bool thread_ends)
{
	struct cg_chunk *chunk = nesting->chunk;
	struct cg_slot *slot = nesting->slot;
	const struct cg_segment before = chunk->segments.count
						 ? chunk->segments.at[chunk->segments.count - 1]
						 : (struct cg_segment){ 0 };
	const bool empty =
		before.calls_end == chunk->calls.count && before.notes_end == chunk->notes.count;
	if (empty && (!thread_ends || slot->lane == CG_NO_LANE))
		return true;
	if (slot->lane == CG_NO_LANE && ++nesting->lanes >= CG_MAX_THREADS)
		return cg_fail(nesting->err, CGDIFF_ERR_LIMIT,
			       "%s has more than %s threads, which is the limit", nesting->label,
			       cgdiff_cardinal(CG_MAX_THREADS).text);
	if (slot->lane == CG_NO_LANE)
		slot->lane = nesting->lanes;
	const struct cg_segment segment = { slot->lane, slot->thread, chunk->calls.count,
					    chunk->notes.count, thread_ends };
	return CG_PUSH(chunk->segments, segment, nesting->err);
}

static void forget_frames(struct cg_slot *slot)
{
	slot->top = 0;
	slot->handlers.count = 0;
	slot->pending_signal = slot->ended_handler_depth = slot->held.tag =
		slot->supposed_hook.tag = 0;
	slot->at_cap = false;
}

static bool select_slot(struct cg_nesting *nesting, uint32_t number)
{
	if (!CG_RESERVE(nesting->slots, (size_t)number + 1, nesting->err))
		return false;
	struct cg_slot **slot = &nesting->slots.at[number];
	if (!*slot) {
		*slot = cg_allocate(sizeof(**slot), nesting->err);
		if (!*slot || !CG_RESERVE((*slot)->levels, 1U, nesting->err))
			return false;
		(*slot)->thread = (struct cgdiff_thread){ number, 1 };
		(*slot)->lane = number == 1 ? 0 : CG_NO_LANE;
		(*slot)->fresh = true;
	}
	nesting->slot = *slot;
	return true;
}

/* A reused number keeps the dead thread's frames in the log, so depth starts anew here. */
static bool start_thread(struct cg_nesting *nesting, uint32_t use)
{
	struct cg_slot *slot = nesting->slot;
	if (!slot->fresh) {
		if (!end_segment(nesting, true))
			return false;
		slot->lane = CG_NO_LANE;
	}
	slot->thread.use = use;
	forget_frames(slot);
	return true;
}

bool cg_reach_level(struct cg_nesting *nesting, uint32_t depth)
{
	struct cg_slot *slot = nesting->slot;
	if (!CG_RESERVE(slot->levels, (size_t)depth + 2, nesting->err))
		return false;
	if (depth > slot->top && depth - slot->top > nesting->gap_credit)
		return cg_fail(nesting->err, CGDIFF_ERR_LIMIT,
			       "%s skips more levels of depth than any real run", nesting->label);
	for (; slot->top < depth; slot->top++, nesting->gap_credit--) {
		slot->levels.at[slot->top + 1] = cg_skipped_level(slot->levels.at[slot->top]);
		slot->levels.at[slot->top + 1].flags |= CG_LEVEL_UNLOGGED;
	}
	return true;
}

static struct cg_level place_as_logged(struct cg_nesting *nesting, struct cg_event event,
				       uint64_t line)
{
	const struct cg_level *parent = &nesting->slot->levels.at[cg_event_depth(event) - 1];
	const bool capped = cg_event_kind(event) == CG_EVENT_CAPPED_CALL;
	const uint32_t flags =
		(parent->depth > 0 ? parent->skipped : 0U) | (capped ? CG_CALL_CAPPED : 0U);
	nesting->counts.capped += capped;
	cg_add_call(&nesting->chunk->calls, cg_call(nesting->functions.at[event.value].name,
						    parent->depth + 1, flags, event.value, line));
	return (struct cg_level){ .owner = CG_OWNER_PROGRAM, .depth = parent->depth + 1 };
}

bool cg_place_call(struct cg_nesting *nesting, struct cg_event event, uint64_t line)
{
	struct cg_slot *slot = nesting->slot;
	const uint32_t depth = cg_event_depth(event);
	const bool capped = cg_event_kind(event) == CG_EVENT_CAPPED_CALL;
	if (slot->top + 1 < depth || depth >= slot->levels.capacity)
		if (!cg_reach_level(nesting, depth - 1))
			return false;
	slot->levels.at[depth] = nesting->all ? place_as_logged(nesting, event, line)
					      : cg_place_in_program(nesting, event, line);
	slot->top = depth - capped;
	slot->at_cap = capped;
	slot->fresh = false;
	return true;
}

/* Whether a function that is named like start-up code is the program's own, by its first call. */
static bool is_programs_own(const struct cg_nesting *nesting, struct cg_event event)
{
	const struct cg_slot *slot = nesting->slot;
	const struct cg_function *function = &nesting->functions.at[event.value];
	const struct cg_span name = cg_span_of(cg_name(nesting->names, function->name));
	const struct cg_level *caller =
		&slot->levels.at[CG_MIN(slot->top, cg_event_depth(event) - 1)];
	if (function->role == CG_ROLE_THREAD_START)
		return !slot->fresh || slot->thread.number == 1;
	/* The real _init and _fini lie outside the text, and so have no object. */
	if (cg_is_one_of(name, "_init _fini"))
		return strcmp(cg_symbol(nesting->symbols, event.value)->object, CG_NO_OBJECT) != 0;
	/* A static program's exit is among its own functions, and calls __do_global_dtors_aux. */
	return !cg_starts_with(name, "__") &&
	       (caller->owner >= CG_OWNER_RUNTIME || slot->after_setjmp);
}

static bool judge_by_caller(struct cg_nesting *nesting, struct cg_event event)
{
	struct cg_function *function = &nesting->functions.at[event.value];
	const struct cg_slot *slot = nesting->slot;
	function->named_like_startup = false;
	if (nesting->version == CG_FIRST_VIEW) {
		if (function->role == CG_ROLE_THREAD_START && slot->thread.number == 1 &&
		    slot->levels.at[CG_MIN(slot->top, cg_event_depth(event) - 1)].depth > 0)
			function->role = CG_ROLE_PROGRAM;
		return true;
	}
	if (!is_programs_own(nesting, event))
		return true;
	function->role = CG_ROLE_PROGRAM;
	nesting->counts.newer = true;
	/* Valgrind calls every _start so. */
	return strcmp(cg_name(nesting->names, function->name), "(below main)") != 0 ||
	       (cg_names_add(nesting->names, cg_span_of("_start"), &function->name, nesting->err) &&
		qualify(nesting, cg_symbol(nesting->symbols, event.value), &function->name));
}

static bool take_call(struct cg_nesting *nesting, struct cg_event event)
{
	struct cg_slot *slot = nesting->slot;
	struct cg_function *function = &nesting->functions.at[event.value];
	/* Without the C library's symbols, start_thread is known by its place. */
	if (slot->fresh && slot->thread.number > 1 && event.tag == 1 && function->unnamed &&
	    function->role == CG_ROLE_RUNTIME) {
		function->role = CG_ROLE_THREAD_START;
		nesting->lessons++;
		function->plain = CG_NEVER_PLAIN;
	}
	if ((slot->supposed_hook.tag != 0 && !cg_judge_supposed_hook(nesting, event)) ||
	    (function->named_like_startup && !judge_by_caller(nesting, event)))
		return false;
	if (function->role == CG_ROLE_THREAD_START &&
	    !start_thread(nesting, slot->thread.use + !slot->fresh))
		return false;
	slot->ended_handler_depth = 0;
	if (slot->pending_signal || slot->handlers.count > 0)
		return cg_call_in_handler(nesting, event);
	return cg_place_and_remember(nesting, event);
}

static bool take_viewed_call(struct cg_nesting *nesting, struct cg_event event)
{
	struct cg_slot *slot = nesting->slot;
	struct cg_function *function = &nesting->functions.at[event.value];
	const uint32_t depth = CG_MIN(cg_event_depth(event), slot->top + 1);
	const struct cg_symbol *symbol = cg_symbol(nesting->symbols, event.value);
	if (!function->special_name && (!cg_names_add(nesting->names, cg_span_of(symbol->name),
						      &function->special_name, nesting->err) ||
					!qualify(nesting, symbol, &function->special_name)))
		return false;
	if (!cg_reach_level(nesting, depth - 1))
		return false;
	const struct cg_level *parent = &slot->levels.at[depth - 1];
	if (nesting->viewed_flags & CG_CALL_GAP)
		cg_settle_linkage(nesting, parent->object,
				  nesting->viewed_flags & CG_CALL_EXACT ? CG_LINKAGE_SHOWN
									: CG_LINKAGE_HIDDEN);
	cg_add_call(&nesting->chunk->calls,
		    cg_call(function->special_name, parent->depth + 1, nesting->viewed_flags,
			    event.value, nesting->line));
	slot->levels.at[depth] =
		(struct cg_level){ .depth = parent->depth + 1, .object = function->object };
	slot->top = depth;
	slot->fresh = false;
	return true;
}

void cg_nesting_expect_returns(struct cg_nesting *nesting)
{
	if (nesting->all)
		return;
	nesting->lessons += !nesting->has_returns;
	nesting->has_returns = true;
	nesting->exact = CG_CALL_EXACT;
}

/* In a trace that shows returns, each skipped level shows as a gap. */
static bool take_return(struct cg_nesting *nesting, uint32_t depth)
{
	struct cg_slot *slot = nesting->slot;
	if (nesting->all)
		return true; /* Calls stay as logged, so that level 2 compares with level 1. */
	cg_nesting_expect_returns(nesting);
	if (slot->held.tag != 0 && !cg_settle_signals(nesting))
		return false;
	slot->top = CG_MIN(slot->top, depth);
	slot->at_cap = false;
	return true;
}

static bool take_event(struct cg_nesting *nesting, struct cg_event event)
{
	struct cg_slot *slot = nesting->slot;
	switch (cg_event_kind(event)) {
	case CG_EVENT_CALL:
	case CG_EVENT_CAPPED_CALL:
		return take_call(nesting, event);
	case CG_EVENT_VIEWED_CALL:
		return take_viewed_call(nesting, event);
	case CG_EVENT_THREAD:
		return end_segment(nesting, false) && select_slot(nesting, event.value);
	case CG_EVENT_NEW_THREAD:
		return start_thread(nesting, event.value);
	case CG_EVENT_SIGNAL:
		return cg_signal_starts(nesting, event.value);
	case CG_EVENT_SIGNAL_END:
		return cg_signal_ends(nesting);
	case CG_EVENT_HANDLER:
		return cg_signal_handler(nesting, event.value);
	case CG_EVENT_SYSCALL:
		nesting->counts.has_syscalls = true;
		return cg_settle_signals(nesting) && cg_place_syscall(nesting, event.value);
	case CG_EVENT_BREAK:
		forget_frames(slot);
		break;
	case CG_EVENT_RETURN:
		return take_return(nesting, cg_event_depth(event));
	case CG_EVENT_FLAGS:
		nesting->viewed_flags = event.value & CG_CALL_FLAGS;
		break;
	case CG_EVENT_SAME_STACK:
	case CG_EVENT_LINES:
	case CG_EVENT_KINDS:
		break;
	}
	return true;
}

/* Signals' frames can make the view deeper than the log. */
static bool check_depth(const struct cg_nesting *nesting)
{
	const struct cg_slot *slot = nesting->slot;
	return slot->levels.at[slot->top].depth <= CG_MAX_DEPTH ||
	       cg_fail(nesting->err, CGDIFF_ERR_LIMIT,
		       "%s nests deeper than %s, which is the limit", nesting->label,
		       cgdiff_cardinal(CG_MAX_DEPTH).text);
}

static bool end_all_threads(struct cg_nesting *nesting)
{
	nesting->counts.guessed |= cg_may_hide_calls(nesting);
	for (size_t number = 0; number < nesting->slots.capacity; number++) {
		if (!nesting->slots.at[number])
			continue;
		nesting->slot = nesting->slots.at[number];
		struct cg_calls *calls = &nesting->chunk->calls, *notes = &nesting->chunk->notes;
		if (!CG_RESERVE(*calls, calls->count + CALLS_PER_EVENT, nesting->err) ||
		    !CG_RESERVE(*notes, notes->count + CALLS_PER_EVENT, nesting->err) ||
		    !cg_settle_signals(nesting) || !end_segment(nesting, true))
			return false;
	}
	return true;
}

bool cg_nesting_run(struct cg_nesting *nesting, struct cg_batch *batch, bool last,
		    struct cg_chunk *chunk)
{
	nesting->chunk = chunk;
	chunk->calls.count = chunk->notes.count = chunk->segments.count = 0;
	nesting->gap_credit += batch->count * GAP_CREDIT_PER_EVENT;
	while (nesting->functions.count < cg_symbols_count(nesting->symbols))
		if (!describe_symbol(nesting, cg_symbol(nesting->symbols,
							(uint32_t)nesting->functions.count)))
			return false;
	if (!nesting->all && nesting->version > CG_FIRST_VIEW &&
	    !cg_remove_jumps(&nesting->jumps, batch, nesting->slot->thread.number))
		return false;
	nesting->counts.newer |= nesting->jumps.found;
	nesting->counts.arm64 = nesting->jumps.arm64;
	for (size_t i = 0; i < batch->count; i++) {
		const size_t most = batch->count - i + CALLS_PER_EVENT;
		if (!CG_RESERVE(chunk->calls, chunk->calls.count + most, nesting->err) ||
		    !CG_RESERVE(chunk->notes, chunk->notes.count + most, nesting->err))
			return false;
		const struct cg_slot *slot = nesting->slot;
		if (!(slot->pending_signal | slot->ended_handler_depth | slot->handlers.count |
		      slot->supposed_hook.tag))
			i += cg_take_known_calls(nesting, batch->events + i, batch->count - i);
		if (i == batch->count)
			break;
		if (!take_event(nesting, batch->events[i]) || !check_depth(nesting))
			return false;
		nesting->line = cg_event_next_line(batch->events[i], nesting->line);
	}
	return end_segment(nesting, false) && (!last || end_all_threads(nesting));
}

struct cg_nesting *cg_nesting_new(const struct cg_symbols *symbols, struct cg_names *names,
				  const struct cg_nesting_options *options, const char *label,
				  struct cgdiff_error *err)
{
	struct cg_nesting *nesting = cg_allocate(sizeof(*nesting), err);
	if (!nesting)
		return NULL;
	nesting->symbols = symbols;
	nesting->names = names;
	nesting->label = label;
	nesting->err = err;
	nesting->all = options->view->all;
	nesting->syscalls = options->view->syscalls;
	nesting->version = options->version;
	nesting->common_objects = options->common_objects;
	nesting->jumps = (struct cg_jumps){ .symbols = symbols, .err = err };
	nesting->line = nesting->lessons = 1;
	nesting->gap_credit = CG_MAX_DEPTH;
	if (select_slot(nesting, 1))
		return nesting;
	cg_nesting_free(nesting);
	return NULL;
}

void cg_nesting_free(struct cg_nesting *nesting)
{
	if (!nesting)
		return;
	for (size_t number = 0; number < nesting->slots.capacity; number++) {
		struct cg_slot *slot = nesting->slots.at[number];
		if (slot) {
			free(slot->levels.at);
			free(slot->handlers.at);
			free(slot);
		}
	}
	cg_jumps_free(&nesting->jumps);
	free(nesting->slots.at);
	free(nesting->functions.at);
	free(nesting->scratch.at);
	free(nesting);
}

const struct cg_nesting_counts *cg_nesting_counts(const struct cg_nesting *nesting)
{
	return &nesting->counts;
}
