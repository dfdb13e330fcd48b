/* The threads of a trace's processes, and the segments of a chunk that are theirs. */
#ifndef CG_VIEW_THREADS_H
#define CG_VIEW_THREADS_H

#include "trace/chunk.h"
#include "trace/threads.h"
#include "view/nesting/signals.h"

/* A call that is held back until the next event shows what it is. */
struct cg_held_call {
	struct cg_event event; /* Its tag is 0 if there is none. */
	uint64_t line;
};

/* One of Valgrind's thread numbers, in one process. */
struct cg_thread {
	struct cgdiff_thread id;
	uint32_t process, lane;
	bool fresh; /* No call yet. */
	struct cg_levels levels;
	struct cg_handlers handlers;
	struct cg_held_call trampoline, hook;
	struct cg_thread *next; /* In its process. */
};

/* Zeroed, with `label` and `err` set, has none. */
struct cg_threads {
	const char *label;
	struct cgdiff_error *err;
	struct cg_map indexes, uses; /* The last use of each number. */
	CG_ARRAY(struct cg_thread *) all;
	CG_ARRAY(struct cg_thread *) of_process;
	uint32_t lanes;
};

/* The thread at a place, which is new if no event was there before. NULL on failure. */
struct cg_thread *cg_find_thread(struct cg_threads *threads, struct cg_emitter place);
/* Gives the thread all that the chunk has gained since its last segment. */
bool cg_end_segment(struct cg_threads *threads, struct cg_thread *thread, struct cg_chunk *chunk,
		    bool thread_ends);
/* Ends the thread, and lets its number stand for another: the `use`th, or a later one. */
bool cg_restart_thread(struct cg_threads *threads, struct cg_thread *thread, struct cg_chunk *chunk,
		       uint32_t use);
void cg_forget_frames(struct cg_thread *thread);
void cg_threads_free(const struct cg_threads *threads);

#endif
