/*
 * One side of a comparison: readers (readers.h) run the pipeline and queue its chunks; the caller's
 * thread files them, on demand, on a tape for each traced thread. A full queue holds them back.
 */
#ifndef CG_SIDE_H
#define CG_SIDE_H

#include <time.h>

#include "base/interner.h"
#include "trace/details.h"
#include "trace/processes.h"
#include "view/stream/pipeline.h"

#define CG_QUEUE_CHUNKS 64

/* What a lane holds if that is one call out of a thread, under some of its callers. */
struct cg_excerpt {
	bool is_job;        /* Else it was made between jobs. */
	uint64_t index;     /* Of the call, on the lane. */
	uint64_t calls[2];  /* Between jobs: how often each side makes such a call. */
	const char *caller; /* NULL if it has none. */
	bool has_next_call;
	struct cg_call next_call; /* The thread's next call after it has returned. */
};

/* The calls of one traced thread. */
struct cg_lane {
	struct cg_side *side;
	struct cgdiff_thread thread;
	uint32_t process;
	struct cg_tape calls;
	struct cg_tape hidden, syscalls; /* Of struct cg_hidden_call, and of struct cg_syscall. */
	/* Of struct cg_detail. For input and output the payload is an index in the side's
	 * `transfers`. A run may have a million threads, so those without details share the side's
	 * empty tape. */
	struct cg_tape *details;
	struct cg_tape *ranks; /* Of struct cg_rank; NULL if each call stands where it stood. */
	const struct cg_excerpt *excerpt; /* NULL for a thread. */
	uint32_t insertions; /* Each moves calls that the walk has not reached. It wraps around. */
	bool ended;
};

/* Shared by the sides, so that the caller can wait for whichever has news. */
struct cg_exchange {
	pthread_mutex_t lock;
	pthread_cond_t news, room;
	struct cg_side *sides[2];
	struct cg_side *reading[2]; /* Those that have not been stopped. */
	pthread_t readers[2];
	size_t reader_count;
	bool is_closed;
};

struct cg_side {
	struct cgdiff_trace *trace;
	struct cg_names *names;
	struct cgdiff_error *err; /* The caller's. */
	struct cg_store *store;
	CG_ARRAY(struct cg_lane *) lanes; /* The main thread's is first. */
	struct cg_tape entries;           /* Of struct cg_entry. */
	uint32_t aspects;                 /* Those that the details are of. */
	/* The input and output of all threads, in order. Each has its lane's index plus 1 for a
	 * symbol. */
	struct cg_tape transfers, no_details;
	struct cg_definitions signatures, steps;
	/* The payloads of its readings other than clocks, each once, for aspects/masks.h. */
	struct cg_interner circumstances;
	struct cg_calls first_calls; /* Of each symbol, in order. */
	CG_ARRAY(bool) was_called;   /* By symbol. */
	uint64_t calls;              /* Filed so far. */
	/* By name id, the calls of the run; empty unless rules have kept some from the walk. */
	CG_ARRAY(uint64_t) true_counts;
	uint32_t name_count;           /* Exceeds the id of every name filed so far. */
	bool ended;                    /* All has been filed. */
	struct cg_processes processes; /* From then on. */
	bool limited;                  /* Reading on is limited by the next two. */
	uint64_t budget;
	struct timespec deadline;

	/* The readers' own while `running` is set. */
	struct cg_pipeline *pipeline;
	struct cgdiff_error reader_error;
	bool running;

	/* Under the exchange's lock. */
	struct cg_exchange *exchange;
	struct cg_chunk queue[CG_QUEUE_CHUNKS];
	uint64_t queued, taken;
	bool is_being_read, reader_done;
};

/* Then `first_calls` stops, so that memory stays bounded, and builds are not compared. */
static inline bool cg_has_too_many_functions(const struct cg_side *side)
{
	return side->first_calls.count >= 100000;
}

void cg_exchange_init(struct cg_exchange *exchange);
void cg_exchange_destroy(struct cg_exchange *exchange);

/* Starts reading. Any failure, now or later, is left in `err`. */
struct cg_side *cg_side_new(struct cgdiff_trace *trace, const struct cg_view_setup *setup,
			    struct cg_exchange *exchange, struct cgdiff_error *err);
void cg_side_free(struct cg_side *side);
/* Files one more chunk, which may move the calls of either side in memory. False at the end, when
 * the budget is spent, and on failure. */
bool cg_side_pull(struct cg_side *side);
/* From now on reads only a little further, and waits only briefly for a pipe. */
void cg_side_limit_reading(struct cg_side *side);
/* Stops the reader, so that the pipeline and the trace's facts can be looked at. */
bool cg_side_stop(struct cg_side *side);
/* Only stops the reader, after a failure. */
void cg_side_abandon(struct cg_side *side);
/* How a call's object is linked, reading on as far as it takes to know. */
enum cg_linkage cg_side_linkage(struct cg_side *side, const struct cg_call *call);
/* For a name that stands for several functions, that of the one that was called. */
const char *cg_side_name(const struct cg_side *side, const struct cg_call *call);

/* Whether the lane has a call at `index`, reading on if need be. A NULL lane has none. */
static inline bool cg_lane_has(struct cg_lane *lane, uint64_t index)
{
	if (!lane)
		return false;
	while (index >= lane->calls.count)
		if (lane->ended || !cg_side_pull(lane->side))
			return false;
	return true;
}

static inline bool cg_lane_get(struct cg_lane *lane, uint64_t index, struct cg_call *call)
{
	return cg_lane_has(lane, index) && cg_tape_get(&lane->calls, index, call);
}

/* As cg_tape_span, reading on if need be, and ending before `limit`. */
static inline const struct cg_call *cg_lane_span(struct cg_lane *lane, uint64_t index,
						 uint64_t limit, size_t *length)
{
	const struct cg_call *calls = index < limit && cg_lane_has(lane, index)
					      ? cg_tape_span(&lane->calls, index, length)
					      : NULL;
	if (calls && *length > limit - index)
		*length = (size_t)(limit - index);
	return calls;
}

/* Which call of its name the one at `index` is in the run, where it is the `counted`th on the lane.
 */
uint64_t cg_lane_ordinal(struct cg_lane *lane, uint64_t index, uint64_t counted);
/* How many calls the thread made in the run before the one at `index`, which may be the end. */
uint64_t cg_lane_calls_before(struct cg_lane *lane, uint64_t index);
/* Whether the call is a copy that stands for a dropped repeat. Its rank is the original's. */
bool cg_lane_stands_in(struct cg_lane *lane, uint64_t index);
bool cg_lane_add_ranks(struct cg_lane *lane, const struct cg_rank *ranks, size_t count);

/* The command of a child process, once the side has ended; else NULL. So is that of a NULL lane. */
const char *cg_lane_process(const struct cg_lane *lane);
/* How the lane's process ended, once the side has. *report, if asked for, is Valgrind's or NULL. */
struct cg_process cg_lane_ending(const struct cg_lane *lane, const char **report);

/* The indexes of a side tape's records that lie between the call at `index` and the next. */
struct cg_interval {
	uint64_t at, end;
};

struct cg_interval cg_lane_records_after(struct cg_lane *lane, struct cg_tape *tape,
					 uint64_t index);

/* A call in the public form, but for the name of a signal's handler. */
struct cgdiff_call cg_side_describe(const struct cg_side *side, const struct cg_call *call);
/* With that name. `index` is where the call is on the lane. */
struct cgdiff_call cg_lane_describe(struct cg_lane *lane, uint64_t index,
				    const struct cg_call *call);
/* Lets go of the calls before `index`, with their records on the side tapes. */
void cg_lane_release(struct cg_lane *lane, uint64_t index);
/* Lets go of everything. */
void cg_lane_clear(struct cg_lane *lane);

#endif
