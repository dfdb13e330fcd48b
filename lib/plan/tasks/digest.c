/* Details that hash apart may still be equal, as two addresses are. Such jobs are then paired, and
 * the comparison decides. */
#include "plan/tasks/digest.h"

#include "base/bytes.h"

enum {
	ARGUMENT_BUCKETS = 16,
	VALUE_BUCKETS = 24,
	BRANCH_BUCKETS = CG_SKETCH_BUCKETS - ARGUMENT_BUCKETS - VALUE_BUCKETS,
	ARGUMENT_WEIGHT = CG_SKETCH_BUCKETS,
	CALL_WEIGHT = ARGUMENT_WEIGHT * CG_SKETCH_BUCKETS,
};

static bool is_ignored(struct cg_pool_walker *walker, const struct cg_pool_frame *frame,
		       const struct cg_value *value)
{
	const struct cg_side *side = walker->pool->sides[walker->thread->side];
	const struct cg_call *call = &frame->visit.call;
	const struct cg_ruled_value ruled = {
		.function = cg_name(side->names, call->name),
		.caller = frame - 1 > cg_pool_frames(walker)
				  ? cg_name(side->names, frame[-1].visit.call.name)
				  : "",
		.object = cg_side_describe(side, call).object,
		.name = value->field.name,
	};
	return cg_value_is_ignored(&walker->pool->value_rules, &ruled, walker->pool->err);
}

static void hash_values(struct cg_job_hasher *hasher, const struct cg_pool_detail *detail,
			struct cg_job_digest *digest, struct cg_job_sketch *sketch)
{
	struct cg_pool_walker *walker = &hasher->walker;
	const struct cg_pool_frame *frame = &cg_pool_frames(walker)[detail->level];
	const bool of_result = cg_event_kind(detail->head.event) == CG_EVENT_RESULT;
	cg_decode_values(cg_definition(&walker->pool->sides[walker->thread->side]->signatures,
				       cg_load_u32(detail->payload.at)),
			 of_result, cg_span_from(detail->payload, CG_SIGNATURE_NUMBER_BYTES),
			 &hasher->values);
	for (size_t i = 0; i < hasher->values.count; i++) {
		const struct cg_value *value = &hasher->values.at[i];
		if (value->form == CG_FORM_MISSING || is_ignored(walker, frame, value))
			continue;
		const uint64_t hash = cg_mix(cg_hash_value(value), i);
		digest->values = cg_mix(digest->values + 1, hash);
		if (sketch && frame->part == CG_PART_JOB && !of_result)
			sketch->details[i % ARGUMENT_BUCKETS] += hash;
		else if (sketch)
			sketch->details[ARGUMENT_BUCKETS +
					(frame->visit.call.name + 2 * i + of_result) %
						VALUE_BUCKETS] += hash;
	}
}

/* The sketch, which may be NULL, is of the job that the walk started at. */
static void take_call(struct cg_job_hasher *hasher, const struct cg_pool_frame *frame,
		      struct cg_job_sketch *sketch)
{
	struct cg_pool_walker *walker = &hasher->walker;
	struct cg_pool_frame *frames = cg_pool_frames(walker);
	if (frame->part >= CG_PART_JOB) {
		uint64_t *hash = &frames[frame->job_level].digest.calls;
		*hash = cg_hash_job_call(*hash, walker->base.top - frame->job_level,
					 frame->visit.call.name);
	}
	if (sketch && cg_is_in_walked_job(frame))
		sketch->calls[frame->visit.call.name % CG_SKETCH_BUCKETS]++;
	for (struct cg_pool_detail detail; cg_pool_next_detail(walker, &detail);) {
		const struct cg_event event = detail.head.event;
		const struct cg_pool_frame *owner = &frames[detail.level];
		struct cg_job_digest *digest = &frames[owner->job_level].digest;
		struct cg_job_sketch *own = owner->job_level == 1 ? sketch : NULL;
		if (owner->part < CG_PART_JOB || detail.is_unsteady ||
		    !cg_event_needs_frame(event) ||
		    !(cg_aspects_of(cg_event_kind(event)) & walker->pool->aspects))
			continue;
		if (cg_event_kind(event) == CG_EVENT_PATH) {
			const int side = walker->thread->side;
			const struct cg_path_hash path = cg_hash_path(
				&hasher->paths[side], &walker->pool->sides[side]->steps,
				event.value, walker->pool->err);
			digest->branches = digest->branches * path.shift + path.sum;
			if (own)
				own->details[CG_SKETCH_BUCKETS - 1 -
					     owner->visit.call.name % BRANCH_BUCKETS] += path.sum;
		} else if (detail.payload.length >= CG_SIGNATURE_NUMBER_BYTES) {
			hash_values(hasher, &detail, digest, own);
		}
	}
}

void cg_hash_call(struct cg_job_hasher *hasher, const struct cg_pool_frame *frame)
{
	take_call(hasher, frame, NULL);
}

void cg_sketch_job(struct cg_job_hasher *hasher, const struct cg_pool_call *job,
		   struct cg_job_sketch *sketch)
{
	*sketch = (struct cg_job_sketch){ 0 };
	for (const struct cg_pool_frame *frame =
		     cg_pool_start_job(&hasher->walker, job->thread, job->index);
	     frame; frame = cg_pool_enter(&hasher->walker))
		take_call(hasher, frame, sketch);
}

uint64_t cg_sketch_distance(const struct cg_job_sketch *a, const struct cg_job_sketch *b)
{
	uint64_t distance = 0;
	for (size_t i = 0; i < CG_SKETCH_BUCKETS; i++) {
		distance += CALL_WEIGHT * cg_distance(a->calls[i], b->calls[i]);
		if (a->details[i] != b->details[i])
			distance += i < ARGUMENT_BUCKETS ? ARGUMENT_WEIGHT : 1;
	}
	return distance;
}

void cg_job_hasher_free(struct cg_job_hasher *hasher)
{
	free(hasher->walker.base.frames);
	free(hasher->paths[CGDIFF_A].at);
	free(hasher->paths[CGDIFF_B].at);
}
