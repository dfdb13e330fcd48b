/* What the files of this folder share: the threads as they were, and a walker for them. */
#ifndef CG_POOL_H
#define CG_POOL_H

#include "plan/tasks/tasks.h"
#include "view/rules/value_rules.h"

/* What is known about a function, from both sides. */
enum cg_pool_trait {
	CG_TRAIT_KNOWN = 1, /* The next two have been looked up. */
	CG_TRAIT_WAITS = 2, /* For another thread. */
	CG_TRAIT_SYNCHRONISES = 4,
	CG_TRAIT_WORKER_LOOP = 8, /* It is open around a job, in a thread other than a main one. */
	CG_TRAIT_MAIN_LOOP = 16,  /* It is open around a job in a main thread. */
	CG_TRAIT_BETWEEN_JOBS = 32, /* It is called between jobs. */
	CG_TRAIT_LOSES_CALLEES =
		64, /* Some of its callees are compared apart from it, or not at all. */
};

struct cg_pool_thread {
	struct cg_lane *lane;
	struct cg_tape calls, details, *ranks; /* Taken from the lane. */
	struct cg_tape links; /* For each call, its caller and ordinal, once they are needed. */
	int side;
	bool has_jobs, is_worker;
};

struct cg_pool {
	struct cgdiff_error *err;
	struct cg_side *sides[2];
	struct cg_matcher *matchers[2][2]; /* For each side, of the given and the stored rules. */
	struct cg_value_rules value_rules;
	uint32_t aspects;                        /* Those that both sides have details of. */
	uint8_t *traits;                         /* By name id. */
	CG_ARRAY(struct cg_pool_thread) threads; /* A's, then B's. */
};

static inline uint8_t *cg_traits(const struct cg_pool *pool, uint32_t name)
{
	return &pool->traits[cg_name_id(name)];
}

enum cg_pool_part {
	CG_PART_ORDERED,
	CG_PART_BETWEEN_JOBS,
	CG_PART_WAIT,
	CG_PART_JOB, /* The job's own call. */
	CG_PART_IN_JOB,
};

/* Hashes of what a job did, without its waits and the jobs inside it. */
struct cg_job_digest {
	uint64_t calls, values, branches;
};

struct cg_pool_frame {
	struct cg_visit visit;
	enum cg_pool_part part;
	uint32_t job_level;          /* The frame of the innermost job that is open; 0 if none. */
	uint64_t note, flags;        /* For whoever walks; 0 at first. */
	struct cg_job_digest digest; /* Likewise. */
};

/* A walker that says of each call which part of the work it is. Free `base.frames` to release it.
 */
struct cg_pool_walker {
	struct cg_walker base;
	struct cg_pool *pool;
	struct cg_pool_thread *thread;
	struct cg_detail_reader details;
};

static inline struct cg_pool_walker cg_pool_walker(struct cg_pool *pool)
{
	return (struct cg_pool_walker){ .base = { .err = pool->err,
						  .frame_size = sizeof(struct cg_pool_frame) },
					.pool = pool };
}

static inline struct cg_pool_frame *cg_pool_frames(const struct cg_pool_walker *walker)
{
	return walker->base.frames;
}

bool cg_pool_start_thread(struct cg_pool_walker *walker, struct cg_pool_thread *thread);
/* Starts on each thread in turn. After the last it returns false, and is ready for another pass. */
bool cg_pool_next_thread(struct cg_pool_walker *walker);
/* As cg_walker_enter. */
struct cg_pool_frame *cg_pool_enter(struct cg_pool_walker *walker);
/* Walks only the call at `index` with its callees, as if it were a job. Returns its frame. */
struct cg_pool_frame *cg_pool_start_job(struct cg_pool_walker *walker,
					struct cg_pool_thread *thread, uint64_t index);

/* Whether the frame is part of the job that the walk started at. */
static inline bool cg_is_in_walked_job(const struct cg_pool_frame *frame)
{
	return frame->job_level == 1 && frame->part != CG_PART_WAIT;
}

/* A detail of the calls that are open. */
struct cg_pool_detail {
	struct cg_detail head;
	struct cg_span payload;
	uint32_t level; /* Of its frame; 0 if that is not one of the walker's. */
	/* It is a result or a path of a function that loses callees, on which it may depend. */
	bool is_unsteady;
	struct cg_payload bytes;
};

/* The next one before the next call. Whoever wants any must take them all, after each call. */
bool cg_pool_next_detail(struct cg_pool_walker *walker, struct cg_pool_detail *detail);

/* Folds in the next call of a job, which is `depth` below the job's own call. */
static inline uint64_t cg_hash_job_call(uint64_t hash, uint32_t depth, uint32_t name)
{
	return cg_mix(hash + 1, (uint64_t)depth << 32 | name);
}

/* Fills in the traits, and which threads have jobs and are workers. */
bool cg_find_workers(struct cg_pool *pool);

/* Zeroed is none. */
struct cg_pool_call {
	struct cg_pool_thread *thread;
	uint64_t index, line;
};

/* What does not cancel: two similar jobs, a job of one side, or a call between jobs that one
 * side lacks. */
struct cg_unmatched {
	struct cg_pool_call calls[2];
	bool is_job;
	uint64_t counts[2]; /* Between jobs: how often each side makes the call. */
};

/* Zeroed is empty; free `at` to release it. */
struct cg_unmatched_list {
	struct cg_unmatched *at;
	size_t count, capacity;
};

bool cg_find_unmatched_jobs(struct cg_pool *pool, struct cg_unmatched_list *unmatched);
bool cg_find_unmatched_between_jobs(struct cg_pool *pool, struct cg_unmatched_list *unmatched);

/* Gives a thread's lane back the calls that have an order, and their details. */
bool cg_refill_lane(struct cg_pool *pool, struct cg_pool_thread *thread);
/* Fills the lanes, which are empty, of the sides that have a call in the entry. */
bool cg_cut_excerpts(struct cg_pool *pool, const struct cg_unmatched *entry,
		     struct cg_lane lanes[2], struct cg_excerpt excerpts[2]);

#endif
