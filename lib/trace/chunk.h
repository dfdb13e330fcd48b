/* What the view makes of one batch of events. */
#ifndef CG_CHUNK_H
#define CG_CHUNK_H

#include "trace/call.h"

/* A stretch of a chunk that belongs to one thread. */
struct cg_segment {
	uint32_t lane; /* Threads are numbered as they appear; the main thread is 0. */
	struct cgdiff_thread thread;
	size_t calls_end, notes_end;
	bool ends; /* The thread has no later segment. */
};

/* A note with this flag is a system call. */
#define CG_NOTE_SYSCALL CG_CALL_SIGNAL

/* Zeroed is empty. */
struct cg_chunk {
	struct cg_calls calls;
	/* What the view hides but hints may need: calls inside the runtime, at their logged depth,
	 * and system calls. */
	struct cg_calls notes;
	/* On request, one for every call read: which entry to its address it is. */
	struct cg_calls entries;
	CG_ARRAY(struct cg_segment) segments;
	size_t events;
};

/* An entry keeps its 64-bit count where a call has its name and shape. */
static inline struct cg_call cg_entry(uint64_t count, uint64_t line)
{
	return (struct cg_call){ (uint32_t)count, (uint32_t)(count >> 32), line << CG_ID_BITS };
}

static inline uint64_t cg_entry_count(const struct cg_call *entry)
{
	return (uint64_t)entry->shape << 32 | entry->name;
}

#endif
