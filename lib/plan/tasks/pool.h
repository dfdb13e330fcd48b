/* What the files of this folder share: the threads as they were, and a reader for them. */
#ifndef CG_POOL_H
#define CG_POOL_H

#include "plan/tasks/tasks.h"

/* What a function is to the pool, on either side. */
enum cg_duty {
	CG_DUTY_KNOWN = 1, /* The next two are. */
	CG_DUTY_WAITS = 2, /* For another thread. */
	CG_DUTY_SYNCHRONISES = 4,
	CG_DUTY_WORKS = 8,    /* It is open around a job, in a thread other than a main one. */
	CG_DUTY_HOSTS = 16,   /* The same in a main thread. */
	CG_DUTY_CHORE = 32,   /* It is called between jobs. */
	CG_DUTY_TRIMMED = 64, /* Some of its callees are taken off a lane that stays. */
};

/* A thread. */
struct cg_member {
	struct cg_lane *lane;
	struct cg_tape calls, *ranks; /* Taken from the lane. */
	struct cg_tape links; /* For each call, its caller and ordinal, once they are needed. */
	int side;
	bool has_jobs, is_worker;
};

struct cg_pool {
	struct cgdiff_error *err;
	struct cg_side *sides[2];
	struct cg_matcher *matchers[2][2];  /* For each side, of the given and the stored rules. */
	uint8_t *duties;                    /* By name id. */
	CG_ARRAY(struct cg_member) members; /* A's, then B's. */
};

static inline uint8_t *cg_duties(const struct cg_pool *pool, uint32_t name)
{
	return &pool->duties[cg_name_id(name)];
}

enum cg_part {
	CG_PART_ORDERED,
	CG_PART_CHORE,
	CG_PART_WAIT,
	CG_PART_JOB, /* The job's own call. */
	CG_PART_IN_JOB,
};

struct cg_scan_frame {
	struct cg_call call;
	uint64_t index;
	enum cg_part part;
	uint32_t job_depth;   /* Of the innermost job that is open; 0 if none. */
	uint64_t note, flags; /* The reader's own; 0 at first. */
};

#define CG_SCAN_AHEAD 32

/* Zeroed, with `pool` set, is ready to start; free `frames.at` to release it. */
struct cg_scan {
	struct cg_pool *pool;
	struct cg_member *member;
	uint64_t at;
	uint32_t top, floor;
	CG_ARRAY(struct cg_scan_frame) frames; /* By depth; 0 is the root. */
	struct cg_call ahead[CG_SCAN_AHEAD];
	size_t ahead_at, ahead_count;
};

bool cg_scan_thread(struct cg_scan *scan, struct cg_member *member);
/* Reads only the call at `index` with its callees, as if it were a job. Returns its frame. */
struct cg_scan_frame *cg_scan_call(struct cg_scan *scan, struct cg_member *member, uint64_t index);
/* Opens the next frame, which its caller's lies just before in memory. NULL after the last. */
struct cg_scan_frame *cg_scan_open(struct cg_scan *scan);
/* Closes a frame if the next call, or the end, does. For those who need to see that happen. */
struct cg_scan_frame *cg_scan_close(struct cg_scan *scan);
/* After cg_scan_call: the next callee that is neither a wait nor part of a job of its own. */
struct cg_scan_frame *cg_scan_own(struct cg_scan *scan);

/* Fills in the duties, and which members have jobs and are workers. */
bool cg_find_duties(struct cg_pool *pool);

/* A call of a member. Zeroed is none. */
struct cg_spot {
	struct cg_member *member;
	uint64_t index, line;
};

/* What is left over: two jobs that are alike, or a job or a chore of one side. */
struct cg_oddity {
	struct cg_spot spots[2];
	bool is_job;
};

/* Zeroed is empty; free `at` to release it. */
struct cg_oddities {
	struct cg_oddity *at;
	size_t count, capacity;
};

bool cg_find_odd_jobs(struct cg_pool *pool, struct cg_oddities *oddities);
bool cg_find_odd_chores(struct cg_pool *pool, struct cg_oddities *oddities);

/* Gives a member's lane back the calls that have an order, and their details. */
bool cg_refill_lane(struct cg_pool *pool, struct cg_member *member);
/* Fills the lanes, which are empty, of the sides that have a part in the oddity. */
bool cg_cut_excerpts(struct cg_pool *pool, const struct cg_oddity *oddity, struct cg_lane lanes[2],
		     struct cg_excerpt excerpts[2]);

#endif
