#include "record/gate.h"

#include "base/bytes.h"
#include "wire/value_plan.h"

#include <stdlib.h>

#include "symbols/normalise.h"

void cg_gate_init(struct cg_gate *gate, const struct cg_symbols *symbols)
{
	*gate = (struct cg_gate){ .symbols = symbols,
				  .taken = CG_START_OF_TRACE,
				  .passed = CG_START_OF_TRACE };
}

void cg_gate_free(const struct cg_gate *gate)
{
	for (size_t i = 0; i < gate->threads.capacity; i++)
		free(gate->threads.at[i].frames.at);
	free(gate->threads.at);
	free(gate->indexes.slots);
	free(gate->roles.at);
	free(gate->out.at);
}

/* An event keeps its line and its thread, whatever was dropped before it. */
static bool pass(struct cg_gate *gate, struct cg_event event, uint64_t line,
		 struct cgdiff_error *err)
{
	if (!CG_RESERVE(gate->out, gate->out.count + CG_MOST_EMITTED, err))
		return false;
	gate->out.count += cg_emit(
		&gate->passed, (struct cg_emitter){ line, gate->taken.thread, gate->taken.process },
		event, gate->out.at + gate->out.count);
	gate->calls_out += cg_event_is_call(event);
	return true;
}

/* Callers that were entered during a pause are passed on afterwards, so that every call has its
 * true stack. */
static bool pass_open_frames(struct cg_gate *gate, struct cg_gate_thread *thread,
			     struct cgdiff_error *err)
{
	while (thread->passed < thread->top) {
		const struct cg_gate_frame *frame = &thread->frames.at[++thread->passed];
		if (frame->call.tag != 0 && !pass(gate, frame->call, frame->line, err))
			return false;
	}
	return true;
}

static void close_frames(struct cg_gate_thread *thread, uint32_t depth_left)
{
	thread->top = CG_MIN(thread->top, depth_left);
	thread->passed = CG_MIN(thread->passed, depth_left);
}

static bool take_call(struct cg_gate *gate, struct cg_gate_thread *thread, struct cg_event call,
		      struct cgdiff_error *err)
{
	const uint32_t depth = cg_event_depth(call);
	if (!CG_RESERVE(thread->frames, (size_t)depth + 1, err))
		return false;
	/* A reused number keeps the dead thread's frames in the log. */
	if (gate->taken.thread > 1 && gate->roles.at[call.value] == CG_ROLE_THREAD_START) {
		close_frames(thread, 0);
		thread->calls = 0;
	}
	close_frames(thread, depth - 1);
	while (++thread->top < depth)
		thread->frames.at[thread->top] = (struct cg_gate_frame){ 0 };
	thread->frames.at[depth] = (struct cg_gate_frame){ call, gate->taken.line };
	thread->exited = false;
	thread->calls++;
	gate->calls++;
	gate->dropped |= gate->closed;
	return gate->closed || pass_open_frames(gate, thread, err);
}

static struct cg_gate_thread *current_thread(struct cg_gate *gate, struct cgdiff_error *err)
{
	size_t index = gate->current - 1;
	if (gate->current == 0) {
		if (!cg_thread_index(&gate->indexes, gate->taken, &index, err) ||
		    !CG_RESERVE(gate->threads, index + 1, err))
			return NULL;
		gate->threads.at[index].place = gate->taken;
		gate->current = index + 1;
	}
	return &gate->threads.at[index];
}

/* A thread that is over keeps no memory, as a run may have a million. */
static void end_thread(struct cg_gate_thread *thread)
{
	free(thread->frames.at);
	*thread = (struct cg_gate_thread){ .place = thread->place, .exited = true };
}

/* Later details need the definitions that were made in a pause, and the pids and names. */
static bool outlasts_pause(const struct cg_event *event)
{
	return cg_event_is_definition(*event) ||
	       (cg_event_kind(*event) == CG_EVENT_READING && event->value >= sizeof(uint64_t) &&
		cg_load_u64(event + 1) != CG_READING_CLOCK);
}

static bool take_detail(struct cg_gate *gate, const struct cg_gate_thread *thread,
			const struct cg_event *event, struct cgdiff_error *err)
{
	const size_t payload = cg_event_size(*event) - 1;
	if (gate->closed ? !outlasts_pause(event)
			 : cg_event_needs_frame(*event) && cg_event_depth(*event) > thread->passed)
		return true;
	if (!pass(gate, *event, gate->taken.line, err) ||
	    !CG_RESERVE(gate->out, gate->out.count + payload, err))
		return false;
	memcpy(gate->out.at + gate->out.count, event + 1, payload * sizeof(*event));
	gate->out.count += payload;
	return true;
}

static bool take_event(struct cg_gate *gate, const struct cg_event *at, struct cgdiff_error *err)
{
	const struct cg_event event = *at;
	struct cg_gate_thread *thread = current_thread(gate, err);
	bool passes = !gate->closed;
	if (!thread)
		return false;
	if (cg_event_is_detail(event))
		return take_detail(gate, thread, at, err);
	switch (cg_event_kind(event)) {
	case CG_EVENT_CALL:
	case CG_EVENT_CAPPED_CALL:
		return take_call(gate, thread, event, err);
	case CG_EVENT_LINES:
		return true;
	case CG_EVENT_THREAD:
	case CG_EVENT_PROCESS:
		gate->current = 0;
		return true;
	case CG_EVENT_EXEC:
		for (size_t i = 0; i < gate->indexes.count; i++)
			if (gate->threads.at[i].place.process == gate->taken.process)
				end_thread(&gate->threads.at[i]);
		passes = true;
		break;
	case CG_EVENT_NEW_THREAD:
		end_thread(thread);
		passes = true;
		break;
	case CG_EVENT_RETURN:
		close_frames(thread, cg_event_depth(event));
		break;
	case CG_EVENT_BREAK:
		close_frames(thread, 0);
		break;
	case CG_EVENT_SYSCALL:
		if (passes && !pass_open_frames(gate, thread, err))
			return false;
		if (gate->taken.process > 0
			    ? cg_is_one_of(cg_span_of(cg_symbol(gate->symbols, event.value)->name),
					   "exit exit_group")
			    : strcmp(cg_symbol(gate->symbols, event.value)->name, "exit") == 0)
			end_thread(thread);
		break;
	case CG_EVENT_SIGNAL:
		thread->signals += passes;
		break;
	case CG_EVENT_SIGNAL_END:
		passes = thread->signals > 0;
		thread->signals -= passes;
		break;
	default:
		break;
	}
	return !passes || pass(gate, event, gate->taken.line, err);
}

static bool is_in_step(const struct cg_gate *gate, const struct cg_gate_thread *thread)
{
	return !gate->closed && thread->passed == thread->top && !thread->exited &&
	       gate->passed.line == gate->taken.line && gate->passed.thread == gate->taken.thread &&
	       gate->passed.process == gate->taken.process;
}

/* While nothing is held back, plain calls and details pass as they are. Returns how many events. */
static size_t pass_in_bulk(struct cg_gate *gate, const struct cg_event *events, size_t count,
			   struct cgdiff_error *err)
{
	struct cg_gate_thread *thread = gate->current ? &gate->threads.at[gate->current - 1] : NULL;
	if (!thread || !is_in_step(gate, thread) ||
	    !CG_RESERVE(gate->out, gate->out.count + count, err))
		return 0;
	struct cg_gate_frame *frames = thread->frames.at;
	const size_t capacity = thread->frames.capacity;
	const uint8_t *roles = gate->roles.at;
	uint64_t line = gate->taken.line;
	uint32_t top = thread->top;
	size_t at = 0;
	while (at < count) {
		const struct cg_event event = events[at];
		/* Any other kind of event has a greater tag. */
		if (event.tag - 1 <= top && event.tag < capacity &&
		    roles[event.value] != CG_ROLE_THREAD_START) {
			frames[top = event.tag] = (struct cg_gate_frame){ event, line++ };
			at++;
		} else if (cg_event_is_detail(event) && cg_event_depth(event) <= top) {
			at += cg_event_size(event);
		} else {
			break;
		}
	}
	const uint64_t calls = line - gate->taken.line;
	memcpy(gate->out.at + gate->out.count, events, at * sizeof(*events));
	gate->out.count += at;
	gate->taken.line = gate->passed.line = line;
	thread->top = thread->passed = top;
	thread->calls += calls;
	gate->calls += calls;
	gate->calls_out += calls;
	return at;
}

bool cg_gate_take(struct cg_gate *gate, const struct cg_batch *batch, struct cgdiff_error *err)
{
	while (gate->roles.count < cg_symbols_count(gate->symbols)) {
		const struct cg_symbol *symbol =
			cg_symbol(gate->symbols, (uint32_t)gate->roles.count);
		const enum cg_role role =
			cg_role_of(cg_span_of(symbol->name), cg_span_of(symbol->object));
		if (!CG_PUSH(gate->roles, (uint8_t)role, err))
			return false;
	}
	for (size_t i = 0; i < batch->count; i += cg_event_size(batch->events[i])) {
		i += pass_in_bulk(gate, batch->events + i, batch->count - i, err);
		if (i == batch->count)
			break;
		if (!take_event(gate, batch->events + i, err))
			return false;
		cg_follow(&gate->taken, batch->events[i]);
	}
	return !cg_failed(err);
}

/* The program's own frames, and those of the runtime that it called. */
static bool name_frames(const struct cg_gate *gate, const struct cg_gate_thread *thread,
			struct cg_strings *names, struct cgdiff_error *err)
{
	struct cg_text name = { 0 };
	bool in_program = false;
	for (uint32_t depth = 1; depth <= thread->top && !cg_failed(err); depth++) {
		const struct cg_event call = thread->frames.at[depth].call;
		if (call.tag == 0)
			continue;
		const enum cg_role role = (enum cg_role)gate->roles.at[call.value];
		if (role != CG_ROLE_PROGRAM && !(role == CG_ROLE_RUNTIME && in_program))
			continue;
		in_program = role == CG_ROLE_PROGRAM;
		if (cg_normalise(cg_span_of(cg_symbol(gate->symbols, call.value)->name), role,
				 &name, err))
			cg_strings_printf(names, err, "%s", name.at);
	}
	free(name.at);
	return !cg_failed(err);
}

bool cg_gate_visit(const struct cg_gate *gate, const struct cg_facts *facts,
		   void (*visit)(void *context, const struct cgdiff_whereabouts *thread),
		   void *context, struct cgdiff_error *err)
{
	struct cg_processes processes = { 0 };
	cg_list_processes(facts, &processes, err);
	for (size_t i = 0; i < gate->indexes.count && !cg_failed(err); i++) {
		const struct cg_gate_thread *thread = &gate->threads.at[i];
		const struct cg_process process = thread->place.process < processes.count
							  ? processes.at[thread->place.process]
							  : (struct cg_process){ 0 };
		struct cg_strings names = { 0 };
		if (thread->calls > 0 && !thread->exited && process.ending != CGDIFF_ENDING_EXIT &&
		    name_frames(gate, thread, &names, err))
			visit(context,
			      &(struct cgdiff_whereabouts){ thread->place.thread, thread->calls,
							    (const char *const *)names.at,
							    names.count, process.command });
		cg_strings_free(&names);
	}
	free(processes.at);
	return !cg_failed(err);
}
