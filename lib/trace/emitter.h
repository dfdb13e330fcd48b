/* Events name no line and no thread. For all who write them, this adds the moves between both. */
#ifndef CG_EMITTER_H
#define CG_EMITTER_H

#include "base/array.h"
#include "trace/event.h"

/* Where the events so far have led. */
struct cg_emitter {
	uint64_t line;
	uint32_t thread;
};

#define CG_START_OF_TRACE ((struct cg_emitter){ .line = 1, .thread = 1 })
/* Lines have 40 bits, and a move 32. Lines that were read one by one take three events at most. */
#define CG_MOST_EMITTED 258

/* Stores the event at `out`, after any moves to its place. Returns how many events that makes. */
static inline size_t cg_emit(struct cg_emitter *emitter, struct cg_emitter place,
			     struct cg_event event, struct cg_event *out)
{
	size_t count = 0;
	while (emitter->line != place.line && count + 2 < CG_MOST_EMITTED) {
		const uint64_t lines = CG_MIN(cg_distance(emitter->line, place.line), UINT32_MAX);
		out[count] = cg_event(CG_EVENT_LINES, (uint32_t)lines, emitter->line > place.line);
		emitter->line = cg_event_next_line(out[count++], emitter->line);
	}
	if (emitter->thread != place.thread)
		out[count++] = cg_event(CG_EVENT_THREAD, place.thread, 0);
	*emitter = (struct cg_emitter){ cg_event_next_line(event, emitter->line), place.thread };
	out[count] = event;
	return count + 1;
}

#endif
