/* What the view makes of one batch of events. */
#ifndef CG_CHUNK_H
#define CG_CHUNK_H

#include "trace/call.h"
#include "trace/event.h"

/* These go on side tapes. Like a call, each has 16 bytes and ends in its origin. */

/* A call inside the runtime, which the view hides but hints and the alignment may need. */
struct cg_hidden_call {
	uint32_t name;
	uint32_t depth; /* As logged. */
	uint64_t origin;
};

/* Added to a hidden call's depth, until view/repair/unsure.c takes it off: the program itself may
 * have made the call. */
#define CG_UNSURE_LINE 0x80000000U

/* Its symbol says which call it is, and on which paths. */
struct cg_syscall {
	int64_t outcome; /* See cg_syscall_outcome. */
	uint64_t origin;
};

/* Which entry to its address a call is, hidden or not. */
struct cg_entry {
	uint32_t count; /* 0 if there are more than a debugger can count. */
	uint32_t execs; /* Before it. Each starts the count anew. */
	uint64_t origin;
};

/* A call's position in its thread before rules removed calls around it. It has no origin: ranks
 * lie beside their calls, one for one. */
struct cg_rank {
	uint64_t ordinal; /* Which call of its name it was. */
	uint64_t index : 48;
	/* If it is in a round of several calls whose repeats were dropped: how many, and which. */
	uint64_t body : 6, place : 6;
	uint64_t repeated : 1;  /* It is such a round by itself. */
	uint64_t stands_in : 1; /* It is a copy that replaces one of those repeats. */
};

#define CG_RANK_INDEX_MASK ((UINT64_C(1) << 48) - 1)
#define CG_RANK_BODY_MASK 63U

/* Zeroed is empty. */
struct cg_ranks {
	struct cg_rank *at;
	size_t count, capacity;
};

/* A detail with its depth in the view, or eight bytes of its payload. Its line is that of the last
 * call before it. In place of a symbol, a detail has 1 and a piece of payload 0. */
struct cg_detail {
	struct cg_event event;
	uint64_t origin;
};

/* Zeroed is empty. */
struct cg_details {
	struct cg_detail *at;
	size_t count, capacity;
};

/* A stretch of a chunk that belongs to one thread. */
struct cg_segment {
	uint32_t lane; /* Threads are numbered as they appear; the main thread is 0. */
	struct cgdiff_thread thread;
	size_t calls_end, hidden_end, syscalls_end, details_end;
	uint32_t process;
	bool ends; /* The thread has no later segment. */
};

/* Zeroed is empty. */
struct cg_chunk {
	struct cg_calls calls;
	struct cg_ranks ranks; /* One for each call, or none at all. */
	CG_ARRAY(struct cg_hidden_call) hidden;
	CG_ARRAY(struct cg_syscall) syscalls;
	CG_ARRAY(struct cg_entry) entries; /* Only on request. */
	struct cg_details details;
	bool has_shared_details; /* Some of them need no frame. */
	CG_ARRAY(struct cg_segment) segments;
	size_t events;
	size_t functions; /* How many the view has shown so far, in this chunk and before it. */
	uint32_t aspects; /* The aspects that it has details of. */
};

static inline void cg_chunk_free(const struct cg_chunk *chunk)
{
	free(chunk->calls.at);
	free(chunk->ranks.at);
	free(chunk->hidden.at);
	free(chunk->syscalls.at);
	free(chunk->entries.at);
	free(chunk->details.at);
	free(chunk->segments.at);
}

#endif
