#include "view/nesting/nester.h"

#include "trace/details.h"
#include "trace/facts.h"
#include "trace/syscall.h"
#include "view/nesting/first_view.h"
#include "view/nesting/jumps.h"
#include "view/nesting/placement_cache.h"
#include "view/nesting/threads.h"
#include "wire/protocol.h"

enum {
	CALLS_PER_EVENT = 4,
	GAP_CREDIT_PER_EVENT = 64
};

/* What the view knows of the program that a process runs. */
struct image {
	uint32_t executable;
	bool has_loader, init_called;
};

struct cg_nester {
	struct cg_nester_findings found;
	struct cgdiff_error *err;
	bool all, syscalls, drops_callbacks;
	const struct cg_repair_hook *repair;
	struct cg_chunk *chunk;
	struct cg_threads threads;
	struct cg_thread *thread;
	CG_ARRAY(struct image)
	images; /* By process, as it was at the last switch to another process. */
	uint32_t viewed_flags, aspects;
	uint64_t line, gap_credit;
	size_t shown_functions;
	struct cg_jumps jumps;
	struct cg_placement_cache cache;
};

static bool end_segment(struct cg_nester *nester, bool thread_ends)
{
	return cg_end_segment(&nester->threads, nester->thread, nester->chunk, thread_ends);
}

static bool select_thread(struct cg_nester *nester, uint32_t process, uint32_t number)
{
	return end_segment(nester, false) &&
	       (nester->thread = cg_find_thread(
			&nester->threads,
			(struct cg_emitter){ .thread = number, .process = process }));
}

static bool start_thread(struct cg_nester *nester, uint32_t use)
{
	return cg_restart_thread(&nester->threads, nester->thread, nester->chunk, use);
}

static void enter_image(struct cg_nester *nester, struct image image)
{
	struct cg_nester_findings *found = &nester->found;
	found->functions.generation +=
		nester->repair && found->functions.executable != image.executable;
	found->functions.executable = image.executable;
	found->program.startup.has_loader = image.has_loader;
	found->program.startup.init_called = image.init_called;
}

/* A forked child starts by calling the frames that it inherits, from the entry point on. */
static bool select_process(struct cg_nester *nester, uint32_t process)
{
	const struct cg_startup *startup = &nester->found.program.startup;
	const struct image left = { nester->found.functions.executable, startup->has_loader,
				    startup->init_called };
	const bool is_new = process >= nester->threads.of_process.capacity ||
			    !nester->threads.of_process.at[process];
	if (!CG_RESERVE(nester->images, (size_t)CG_MAX(process, nester->thread->process) + 1,
			nester->err))
		return false;
	nester->images.at[nester->thread->process] = left;
	enter_image(nester, is_new ? (struct image){ .has_loader = nester->images.at[0].has_loader }
				   : nester->images.at[process]);
	return select_thread(nester, process, 1);
}

/* The main thread goes on in the new program, and the others end. */
static bool take_exec(struct cg_nester *nester)
{
	const uint32_t process = nester->thread->process;
	if (!select_thread(nester, process, 1))
		return false;
	for (struct cg_thread *other = nester->threads.of_process.at[process]; other;
	     other = other->next)
		if (other != nester->thread &&
		    !cg_restart_thread(&nester->threads, other, nester->chunk, 1))
			return false;
	cg_forget_frames(nester->thread);
	nester->thread->levels.after_setjmp = false;
	enter_image(nester, (struct image){ 0 });
	return true;
}

/* Makes levels 0 to `depth` valid, marking those that had no line as skipped. */
static bool reach_level(struct cg_nester *nester, uint32_t depth)
{
	struct cg_levels *levels = &nester->thread->levels;
	nester->thread->fresh = false;
	if (!CG_RESERVE(*levels, (size_t)depth + 2, nester->err))
		return false;
	if (depth > levels->top && depth - levels->top > nester->gap_credit)
		return cg_fail(nester->err, CGDIFF_ERR_LIMIT,
			       "%s skips more levels of depth than any real run",
			       nester->threads.label);
	for (; levels->top < depth; levels->top++, nester->gap_credit--) {
		levels->at[levels->top + 1] = cg_skipped_level(levels->at[levels->top]);
		levels->at[levels->top + 1].flags |= CG_LEVEL_UNLOGGED;
	}
	return true;
}

/* The chunk has room: cg_nester_run reserves for the worst case. A function's first call always
 * comes here, as the cache only repeats. */
static void add_call(struct cg_nester *nester, struct cg_call call)
{
	nester->chunk->calls.at[nester->chunk->calls.count++] = call;
	if (cg_call_symbol(&call) == CG_NO_SYMBOL)
		return;
	struct cg_function *function = &nester->found.functions.by_symbol.at[cg_call_symbol(&call)];
	nester->shown_functions += !function->was_shown;
	function->was_shown = true;
}

static struct cg_placement place_as_logged(struct cg_function *function, struct cg_level parent,
					   bool capped)
{
	const struct cg_level level = { .owner = CG_OWNER_PROGRAM, .depth = parent.depth + 1 };
	function->plain = function->role == CG_ROLE_THREAD_START ? CG_NEVER_PLAIN : level.state;
	return (struct cg_placement){ level, CG_SHOWN,
				      (parent.depth > 0 ? parent.skipped : 0U) |
					      (capped ? CG_CALL_CAPPED : 0U) };
}

static bool place_in_program(struct cg_nester *nester, struct cg_event event,
			     struct cg_placement *placed)
{
	struct cg_functions *functions = &nester->found.functions;
	struct cg_arrival call =
		cg_arrive(&nester->found.program, functions, &nester->thread->levels, event);
	call.thread = nester->thread->id.number;
	if (nester->repair &&
	    !nester->repair->find_caller(nester->repair->context, functions, &call))
		return false;
	if (!nester->repair) {
		call.flags |= CG_CALL_CERTAIN;
		if (call.parent.skipped && call.parent.owner >= CG_OWNER_RUNTIME &&
		    !(call.parent.flags & (CG_LEVEL_STUB_LINE | CG_LEVEL_HANDLER)))
			cg_settle_linkage(functions, call.parent.object, CG_LINKAGE_SHOWN);
	}
	*placed = cg_place_in_program(&nester->found.program, functions, &call);
	return true;
}

static bool place_call(struct cg_nester *nester, struct cg_event event, uint64_t line)
{
	struct cg_functions *functions = &nester->found.functions;
	struct cg_function *function = &functions->by_symbol.at[event.value];
	struct cg_levels *levels = &nester->thread->levels;
	const uint32_t depth = cg_event_depth(event);
	const bool capped = cg_event_kind(event) == CG_EVENT_CAPPED_CALL;
	const struct cg_cache_miss miss =
		nester->all ? (struct cg_cache_miss){ 0 }
			    : cg_note_miss(&nester->cache, functions, levels, event);
	struct cg_placement placed;
	if (!reach_level(nester, depth - 1))
		return false;
	if (nester->all)
		placed = place_as_logged(function, levels->at[depth - 1], capped);
	else if (!place_in_program(nester, event, &placed))
		return false;
	levels->at[depth] = placed.level;
	levels->top = depth - capped;
	levels->at_cap = capped;
	cg_cache_placement(&miss, &levels->at[depth], &placed);
	nester->found.capped += capped && placed.fate == CG_SHOWN;
	if (placed.fate == CG_SHOWN)
		add_call(nester, cg_call(function->name, placed.level.depth,
					 placed.flags | cg_logged_mark(depth), event.value, line));
	else if (placed.fate == CG_HIDDEN)
		nester->chunk->hidden.at[nester->chunk->hidden.count++] =
			(struct cg_hidden_call){ function->name, depth | placed.flags,
						 cg_origin(line, event.value) };
	if ((placed.level.flags & CG_LEVEL_FIRST_HOOK) && !capped && !cg_in_first_view(functions))
		nester->thread->hook = (struct cg_held_call){ event, line };
	return true;
}

static bool open_signal_frame(struct cg_nester *nester, uint32_t level)
{
	struct cg_functions *functions = &nester->found.functions;
	struct cg_handlers *handlers = &nester->thread->handlers;
	const char *signal = cg_signal_name(handlers->pending);
	uint32_t name, depth;
	if (!reach_level(nester, level) ||
	    !(signal ? cg_functions_name(functions, &name, "signal %s", signal)
		     : cg_functions_name(functions, &name, "signal %u", handlers->pending)) ||
	    !(depth = cg_open_handler(handlers, &nester->thread->levels, level, nester->err)))
		return false;
	add_call(nester, cg_call(name, depth, CG_CALL_SIGNAL | CG_CALL_CERTAIN, CG_NO_SYMBOL,
				 handlers->pending_line));
	return true;
}

/* Places whatever was waiting for the thread's next call. */
static bool settle_signals(struct cg_nester *nester)
{
	struct cg_thread *thread = nester->thread;
	const struct cg_held_call held = thread->trampoline;
	thread->trampoline.event.tag = thread->handlers.name_depth = 0;
	return (held.event.tag == 0 || place_call(nester, held.event, held.line)) &&
	       (!thread->handlers.pending || open_signal_frame(nester, thread->levels.top));
}

static bool take_signal(struct cg_nester *nester, struct cg_event event)
{
	struct cg_thread *thread = nester->thread;
	const bool ends = cg_event_kind(event) == CG_EVENT_SIGNAL_END;
	if (ends && thread->trampoline.event.tag != 0) {
		thread->trampoline.event.tag = 0;
		nester->found.program.runtime++;
	}
	if (!settle_signals(nester))
		return false;
	if (ends) {
		cg_close_handler(&thread->handlers, &thread->levels);
		return true;
	}
	thread->handlers.pending = event.value;
	thread->handlers.pending_line = nester->line;
	return nester->repair || settle_signals(nester);
}

static bool take_handlers_name(struct cg_nester *nester, uint32_t symbol)
{
	struct cg_functions *functions = &nester->found.functions;
	const uint32_t depth = nester->thread->handlers.name_depth;
	uint32_t name;
	nester->thread->handlers.name_depth = 0;
	if (depth > 0 &&
	    cg_functions_name(functions, &name, CG_HANDLER_PREFIX "%s",
			      cg_name(functions->names, functions->by_symbol.at[symbol].name)))
		add_call(nester, cg_call(name, depth, CG_CALL_CERTAIN, CG_NO_SYMBOL, nester->line));
	return !cg_failed(nester->err);
}

static bool take_call_in_handler(struct cg_nester *nester, struct cg_event call)
{
	const struct cg_functions *functions = &nester->found.functions;
	struct cg_thread *thread = nester->thread;
	const bool trampoline = !nester->all && cg_may_be_trampoline(functions, call.value);
	if (!(thread->handlers.pending && nester->repair
		      ? open_signal_frame(nester, nester->repair->find_interrupted(functions, call,
										   trampoline))
		      : settle_signals(nester)))
		return false;
	if (!trampoline ||
	    cg_event_depth(call) >
		    thread->handlers.open.at[thread->handlers.open.count - 1].level + 2)
		return place_call(nester, call, nester->line);
	thread->trampoline = (struct cg_held_call){ call, nester->line };
	return true;
}

static bool take_call(struct cg_nester *nester, struct cg_event call)
{
	struct cg_functions *functions = &nester->found.functions;
	struct cg_thread *thread = nester->thread;
	const struct cg_held_call hook = thread->hook;
	thread->hook.event.tag = thread->handlers.name_depth = 0;
	if (hook.event.tag != 0 && thread->levels.top == hook.event.tag &&
	    cg_hook_was_constructor(&nester->found.program.startup, functions, hook.event, call)) {
		nester->found.program.runtime--;
		if (!place_call(nester, hook.event, hook.line))
			return false;
	}
	if (!cg_settle_role(functions, &thread->levels, call,
			    thread->fresh && thread->id.number > 1) ||
	    (functions->by_symbol.at[call.value].role == CG_ROLE_THREAD_START &&
	     !start_thread(nester, 1)))
		return false;
	return thread->handlers.pending || thread->handlers.open.count > 0
		       ? take_call_in_handler(nester, call)
		       : place_call(nester, call, nester->line);
}

/* A view has named and placed it already. */
static bool take_viewed_call(struct cg_nester *nester, struct cg_event call)
{
	struct cg_functions *functions = &nester->found.functions;
	struct cg_function *function = &functions->by_symbol.at[call.value];
	struct cg_levels *levels = &nester->thread->levels;
	const uint32_t depth = CG_MIN(cg_event_depth(call), levels->top + 1);
	const char *stored = cg_symbol(functions->symbols, call.value)->name;
	if ((!function->named_as_stored && !cg_function_rename(functions, call.value, stored)) ||
	    !reach_level(nester, depth - 1))
		return false;
	function->named_as_stored = true;
	const struct cg_level parent = levels->at[depth - 1];
	const bool may_be_callback =
		nester->drops_callbacks && (nester->viewed_flags & CG_CALL_RUNTIME);
	if (may_be_callback && (parent.depth == 0 || (parent.flags & CG_LEVEL_LEAF))) {
		levels->at[levels->top = depth] = (struct cg_level){ .depth = parent.depth,
								     .object = function->object,
								     .owner = CG_OWNER_RUNTIME,
								     .flags = CG_LEVEL_LEAF };
		nester->found.program.runtime++;
		return true;
	}
	if (nester->viewed_flags & CG_CALL_GAP)
		cg_settle_linkage(functions, parent.object,
				  nester->viewed_flags & CG_CALL_EXACT ? CG_LINKAGE_SHOWN
								       : CG_LINKAGE_HIDDEN);
	add_call(nester, cg_call(function->name, parent.depth + 1, nester->viewed_flags, call.value,
				 nester->line));
	levels->at[levels->top = depth] =
		(struct cg_level){ .depth = parent.depth + 1,
				   .object = function->object,
				   .owner = CG_OWNER_PROGRAM,
				   .flags = may_be_callback ? CG_LEVEL_LEAF : 0 };
	return true;
}

static bool take_return(struct cg_nester *nester, uint32_t depth)
{
	struct cg_thread *thread = nester->thread;
	if (nester->repair)
		return true;
	if (thread->trampoline.event.tag != 0 && !settle_signals(nester))
		return false;
	thread->levels.top = CG_MIN(thread->levels.top, depth);
	return true;
}

/* It goes on a side tape, and on request under the function that made it. */
static bool take_syscall(struct cg_nester *nester, uint32_t id)
{
	struct cg_functions *functions = &nester->found.functions;
	struct cg_function *function = &functions->by_symbol.at[id];
	const struct cg_symbol *symbol = cg_symbol(functions->symbols, id);
	const struct cg_levels *levels = &nester->thread->levels;
	nester->found.has_syscalls = true;
	if (!settle_signals(nester) ||
	    !CG_PUSH(nester->chunk->syscalls,
		     ((struct cg_syscall){ cg_syscall_outcome(symbol),
					   cg_origin(nester->line, id) }),
		     nester->err))
		return false;
	if (!nester->syscalls)
		return true;
	if (!nester->all && (levels->at[levels->top + levels->at_cap].owner == CG_OWNER_LOADER ||
			     cg_syscall_is_housekeeping(symbol))) {
		nester->found.program.runtime++;
		return true;
	}
	if (!function->named_as_stored &&
	    !cg_functions_name(functions, &function->name, "syscall %s%s", symbol->name,
			       cg_syscall_result(symbol).text))
		return false;
	function->named_as_stored = true;
	add_call(nester, cg_call(function->name, levels->at[levels->top].depth + 1,
				 CG_CALL_CERTAIN | (levels->at_cap ? CG_CALL_CAPPED : 0U), id,
				 nester->line));
	return true;
}

/* The chunk has room. A signal's frame takes its handler's branches, but has no values. */
static void take_detail(const struct cg_nester *nester, const struct cg_event *event)
{
	const struct cg_thread *thread = nester->thread;
	const uint32_t depth = cg_event_depth(*event);
	const struct cg_level level = thread->levels.at[CG_MIN(depth, thread->levels.top)];
	const bool has_frame =
		depth <= thread->levels.top && level.owner == CG_OWNER_PROGRAM && !level.skipped &&
		(!(level.flags & CG_LEVEL_HANDLER) || cg_event_kind(*event) == CG_EVENT_PATH) &&
		thread->trampoline.event.tag == 0;
	if (!(nester->aspects & cg_aspects_of(cg_event_kind(*event))) ||
	    (cg_event_needs_frame(*event) && !has_frame))
		return;
	struct cg_details *details = &nester->chunk->details;
	/* A signal's frame stands on the line of the next call, and its branches must not precede
	 * it. */
	const uint64_t line =
		CG_MAX(nester->line - 1,
		       cg_event_kind(*event) == CG_EVENT_PATH ? thread->handlers.pending_line : 0);
	struct cg_detail *cells = details->at + details->count;
	const size_t size = cg_event_size(*event);
	cells[0] = (struct cg_detail){ cg_event(cg_event_kind(*event), event->value, level.depth),
				       cg_origin(line, 1) };
	for (size_t i = 1; i < size; i++)
		cells[i] = (struct cg_detail){ event[i], cg_origin(line, 0) };
	details->count += size;
	nester->chunk->has_shared_details |= !cg_event_needs_frame(*event);
}

static bool take_event(struct cg_nester *nester, struct cg_event event)
{
	switch (cg_event_kind(event)) {
	case CG_EVENT_CALL:
	case CG_EVENT_CAPPED_CALL:
		return take_call(nester, event);
	case CG_EVENT_VIEWED_CALL:
		return take_viewed_call(nester, event);
	case CG_EVENT_THREAD:
		return select_thread(nester, nester->thread->process, event.value);
	case CG_EVENT_PROCESS:
		return select_process(nester, event.value);
	case CG_EVENT_EXEC:
		return take_exec(nester);
	case CG_EVENT_NEW_THREAD:
		return start_thread(nester, event.value);
	case CG_EVENT_SIGNAL:
	case CG_EVENT_SIGNAL_END:
		return take_signal(nester, event);
	case CG_EVENT_HANDLER:
		return take_handlers_name(nester, event.value);
	case CG_EVENT_SYSCALL:
		return take_syscall(nester, event.value);
	case CG_EVENT_RETURN:
		return take_return(nester, cg_event_depth(event));
	case CG_EVENT_BREAK:
		cg_forget_frames(nester->thread);
		return true;
	case CG_EVENT_FLAGS:
		nester->viewed_flags = event.value & CG_CALL_FLAGS;
		return true;
	default:
		return true;
	}
}

static bool make_room(const struct cg_nester *nester, size_t events)
{
	struct cg_chunk *chunk = nester->chunk;
	return CG_RESERVE(chunk->calls, chunk->calls.count + events + CALLS_PER_EVENT,
			  nester->err) &&
	       CG_RESERVE(chunk->hidden, chunk->hidden.count + events + CALLS_PER_EVENT,
			  nester->err);
}

/* Returns how many events the cache could place. */
static size_t replay(struct cg_nester *nester, const struct cg_event *events, size_t count)
{
	struct cg_thread *thread = nester->thread;
	if (thread->handlers.pending | thread->handlers.name_depth | thread->handlers.open.count |
	    thread->hook.event.tag)
		return 0;
	const size_t shown = nester->chunk->calls.count;
	const size_t placed =
		cg_replay_placements(&nester->cache, &nester->found.functions, &thread->levels,
				     events, count, nester->line, nester->chunk);
	nester->found.program.runtime += placed - (nester->chunk->calls.count - shown);
	nester->line += placed;
	return placed;
}

static bool end_all_threads(struct cg_nester *nester)
{
	for (size_t i = 0; i < nester->threads.all.count; i++) {
		nester->thread = nester->threads.all.at[i];
		if (!make_room(nester, 0) || !settle_signals(nester) || !end_segment(nester, true))
			return false;
	}
	return true;
}

bool cg_nester_run(struct cg_nester *nester, struct cg_batch *batch,
		   const struct cg_repair_hook *repair, bool last, struct cg_chunk *chunk)
{
	struct cg_functions *functions = &nester->found.functions;
	functions->generation += repair != nester->repair;
	functions->exact |= repair ? 0U : CG_CALL_EXACT;
	nester->repair = repair;
	nester->chunk = chunk;
	nester->gap_credit += batch->count * GAP_CREDIT_PER_EVENT;
	chunk->calls.count = chunk->hidden.count = chunk->syscalls.count = 0;
	chunk->details.count = chunk->segments.count = 0;
	chunk->has_shared_details = false;
	if (!cg_functions_update(functions) ||
	    (nester->aspects && !CG_RESERVE(chunk->details, batch->count, nester->err)) ||
	    !cg_remove_jumps(&nester->jumps, batch,
			     (struct cg_emitter){ nester->line, nester->thread->id.number,
						  nester->thread->process }))
		return false;
	functions->differs_from_first_view |= nester->jumps.found;
	nester->found.program.startup.arm64 = nester->jumps.arm64;
	for (size_t i = 0; i < batch->count; i += cg_event_size(batch->events[i])) {
		if (!cg_event_is_detail(batch->events[i])) {
			if (!make_room(nester, batch->count - i))
				return false;
			i += replay(nester, batch->events + i, batch->count - i);
		}
		if (i == batch->count)
			break;
		if (cg_event_is_detail(batch->events[i])) {
			take_detail(nester, batch->events + i);
			continue;
		}
		if (!take_event(nester, batch->events[i]))
			return false;
		/* Signals' frames can make the view deeper than the log. */
		if (nester->thread->levels.at[nester->thread->levels.top].depth > CG_MAX_DEPTH)
			return cg_fail(nester->err, CGDIFF_ERR_LIMIT,
				       "%s nests deeper than %s, which is the limit",
				       nester->threads.label, cgdiff_cardinal(CG_MAX_DEPTH).text);
		nester->line = cg_event_next_line(batch->events[i], nester->line);
	}
	const bool ok = end_segment(nester, false) && (!last || end_all_threads(nester));
	chunk->functions = nester->shown_functions;
	return ok;
}

bool cg_has_marks(const struct cg_facts *facts)
{
	const char *tracer = cg_facts_get(facts, CG_FACT_TRACER);
	return tracer && strcmp(tracer, CG_TRACER_NAME) != 0; /* Release 0.2 gave no version. */
}

enum cg_view_version cg_stored_view_version(const struct cg_facts *facts)
{
	const char *version = cg_facts_get(facts, CG_FACT_VIEW_VERSION);
	return !version                    ? CG_FIRST_VIEW
	       : strcmp(version, "2") == 0 ? CG_SECOND_VIEW
					   : CG_LATEST_VIEW;
}

struct cg_nester *cg_nester_new(const struct cg_nester_options *options, struct cgdiff_error *err)
{
	struct cg_nester *nester = cg_allocate(sizeof(*nester), err);
	if (!nester)
		return NULL;
	struct cg_functions *functions = &nester->found.functions;
	functions->symbols = nester->jumps.symbols = options->symbols;
	functions->names = options->names;
	functions->version = options->version;
	functions->uses_marks = nester->jumps.uses_marks = !options->lacks_marks;
	nester->jumps.is_of_tracer = options->is_of_tracer;
	nester->jumps.version = options->view->all ? CG_FIRST_VIEW : options->version;
	functions->common_objects = options->common_objects;
	functions->identities = options->identities;
	functions->err = nester->jumps.err = nester->err = err;
	nester->threads = (struct cg_threads){ .label = options->label, .err = err };
	nester->all = options->view->all;
	nester->syscalls = options->view->syscalls;
	nester->drops_callbacks = options->drops_callbacks;
	nester->aspects = options->aspects;
	nester->line = 1;
	nester->gap_credit = CG_MAX_DEPTH;
	nester->thread = cg_find_thread(&nester->threads, CG_START_OF_TRACE);
	if (nester->thread)
		return nester;
	cg_nester_free(nester);
	return NULL;
}

void cg_nester_free(struct cg_nester *nester)
{
	if (!nester)
		return;
	cg_threads_free(&nester->threads);
	cg_jumps_free(&nester->jumps);
	cg_functions_free(&nester->found.functions);
	free(nester->images.at);
	free(nester);
}

const struct cg_nester_findings *cg_nester_findings(const struct cg_nester *nester)
{
	return &nester->found;
}
