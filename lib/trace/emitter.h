/* An event does not carry its line or thread. This adds the events that switch to them. */
#ifndef CG_EMITTER_H
#define CG_EMITTER_H

#include "base/array.h"
#include "trace/event.h"

/* The current line, thread and process. */
struct cg_emitter {
	uint64_t line;
	uint32_t thread, process;
};

#define CG_START_OF_TRACE ((struct cg_emitter){ .line = 1, .thread = 1 })
/* Lines have 40 bits, and a move 32. Lines that were read one by one take four events at most. */
#define CG_MOST_EMITTED 259

/* Stores at `out` the events that lead to a thread. Returns how many. */
static inline size_t cg_emit_switch(struct cg_emitter *emitter, uint32_t process, uint32_t thread,
				    struct cg_event *out)
{
	size_t count = 0;
	if (emitter->process != process)
		out[count++] = cg_event(CG_EVENT_PROCESS, process, 0);
	if (count > 0 || emitter->thread != thread)
		out[count++] = cg_event(CG_EVENT_THREAD, thread, 0);
	emitter->process = process;
	emitter->thread = thread;
	return count;
}

/* Updates the place for an event that has been read. */
static inline void cg_follow(struct cg_emitter *place, struct cg_event event)
{
	const enum cg_event_kind kind = cg_event_kind(event);
	place->line = cg_event_next_line(event, place->line);
	place->process = kind == CG_EVENT_PROCESS ? event.value : place->process;
	place->thread = kind == CG_EVENT_THREAD                             ? event.value
			: kind == CG_EVENT_EXEC || kind == CG_EVENT_PROCESS ? 1
									    : place->thread;
}

/* Stores the event at `out`, after any moves to its place. Returns how many events that makes. */
static inline size_t cg_emit(struct cg_emitter *emitter, struct cg_emitter place,
			     struct cg_event event, struct cg_event *out)
{
	size_t count = 0;
	while (emitter->line != place.line && count + 3 < CG_MOST_EMITTED) {
		const uint64_t lines = CG_MIN(cg_distance(emitter->line, place.line), UINT32_MAX);
		out[count] = cg_event(CG_EVENT_LINES, (uint32_t)lines, emitter->line > place.line);
		emitter->line = cg_event_next_line(out[count++], emitter->line);
	}
	count += cg_emit_switch(emitter, place.process, place.thread, out + count);
	cg_follow(emitter, out[count] = event);
	return count + 1;
}

#endif
