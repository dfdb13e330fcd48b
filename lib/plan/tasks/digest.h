/* Hashes a job, so that equal ones cancel, and sketches it, so that similar ones can be paired. */
#ifndef CG_JOB_DIGEST_H
#define CG_JOB_DIGEST_H

#include "plan/tasks/pool.h"
#include "view/rules/detail_hash.h"

enum {
	CG_SKETCH_BUCKETS = 64
};

struct cg_job_sketch {
	uint64_t calls[CG_SKETCH_BUCKETS]; /* Counts, by function. */
	/* Sums of hashes: first the job's own arguments, then other values, then branches. */
	uint64_t details[CG_SKETCH_BUCKETS];
};

/* Set the walker and zero the rest. */
struct cg_job_hasher {
	struct cg_pool_walker walker;
	struct cg_path_hashes paths[2];
	struct cg_values values;
};

/* Adds the call that the walker has just entered, and the details after it, to the digests of the
 * jobs that they are part of. */
void cg_hash_call(struct cg_job_hasher *hasher, const struct cg_pool_frame *frame);
void cg_sketch_job(struct cg_job_hasher *hasher, const struct cg_pool_call *job,
		   struct cg_job_sketch *sketch);
/* A difference in the calls outweighs all others. */
uint64_t cg_sketch_distance(const struct cg_job_sketch *a, const struct cg_job_sketch *b);
void cg_job_hasher_free(struct cg_job_hasher *hasher);

#endif
