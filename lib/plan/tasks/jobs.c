/* Sorts jobs into kinds of equal ones, and pairs those that one side has more of. Memory grows with
 * the kinds and with the unmatched jobs, not with those that cancel. */
#include "plan/tasks/digest.h"

#include <xxhash.h>

enum {
	MOST_COMPARED = 64, /* Kinds of one side at a time, and places for a job of one kind. */
};

struct job_kind {
	struct cg_pool_call sample;
	uint32_t name;
	struct cg_job_digest digest;
	uint64_t jobs[2];
	/* Where its surplus starts in `wanted`, and how many of those entries have got a job. */
	size_t first_wanted, filled;
};

/* A record of a tape. */
struct job_record {
	uint64_t index;
	uint32_t thread, kind;
};

struct job_matcher {
	struct cg_pool *pool;
	struct cg_unmatched_list *unmatched;
	struct cg_job_hasher hasher;
	CG_ARRAY(struct job_kind) kinds;
	struct cg_map by_hash; /* To a kind's index plus 1. */
	struct cg_tape tapes[2];
	CG_ARRAY(size_t) wanted; /* Indexes into `unmatched`. */
};

static int richer_side(const struct job_kind *kind)
{
	return kind->jobs[CGDIFF_B] > kind->jobs[CGDIFF_A];
}

static uint64_t surplus(const struct job_kind *kind)
{
	return cg_distance(kind->jobs[CGDIFF_A], kind->jobs[CGDIFF_B]);
}

static bool add_job(struct job_matcher *jobs, struct cg_pool_thread *thread,
		    const struct cg_pool_frame *frame)
{
	struct cgdiff_error *err = jobs->pool->err;
	const struct cg_pool_call where = { thread, frame->visit.index,
					    cg_call_line(&frame->visit.call) };
	const uint64_t hash = XXH3_64bits(&frame->digest, sizeof(frame->digest));
	uint64_t number = cg_map_get(&jobs->by_hash, hash);
	if (!CG_RESERVE(jobs->kinds, jobs->kinds.count + 1, err))
		return false;
	if (number == 0) {
		jobs->kinds.at[jobs->kinds.count++] = (struct job_kind){
			.sample = where, .name = frame->visit.call.name, .digest = frame->digest
		};
		number = jobs->kinds.count;
		if (!cg_map_set(&jobs->by_hash, hash, number, err))
			return false;
	}
	jobs->kinds.at[number - 1].jobs[thread->side]++;
	const struct job_record job = { frame->visit.index,
					(uint32_t)(thread - jobs->pool->threads.at),
					(uint32_t)number - 1 };
	return cg_tape_append(&jobs->tapes[thread->side], &job, 1);
}

static void add_jobs_of(struct job_matcher *jobs)
{
	struct cg_pool_walker *walker = &jobs->hasher.walker;
	for (;;) {
		const struct cg_pool_frame *frame;
		while ((frame = cg_walker_leave(&walker->base)))
			if (frame->part == CG_PART_JOB && !add_job(jobs, walker->thread, frame))
				return;
		if (!(frame = cg_pool_enter(walker)))
			return;
		cg_hash_call(&jobs->hasher, frame);
	}
}

/* A kind of which one side has jobs left over. */
struct job_surplus {
	struct job_kind *kind;
	const char *name;
	uint64_t group; /* Only jobs of one name and group are paired. */
	uint64_t unpaired;
	size_t next_wanted;
};

static int by_group_and_side(const void *left, const void *right)
{
	const struct job_surplus *a = left, *b = right;
	const int names = strcmp(a->name, b->name),
		  sides = richer_side(a->kind) - richer_side(b->kind);
	const int lines = cg_order(a->kind->sample.line, b->kind->sample.line);
	return names                  ? names
	       : a->group != b->group ? cg_order(a->group, b->group)
	       : sides                ? sides
	       : lines                ? lines
				      : (a->kind > b->kind) - (a->kind < b->kind);
}

/* Adds as many unmatched entries as both have jobs for. Either may be NULL. */
static void join(struct job_matcher *jobs, struct job_surplus *a, struct job_surplus *b)
{
	struct job_surplus *const both[] = { a, b };
	while ((!a || a->unpaired > 0) && (!b || b->unpaired > 0) &&
	       CG_PUSH(*jobs->unmatched, (struct cg_unmatched){ .is_job = true }, jobs->pool->err))
		for (int side = 0; side < 2; side++) {
			if (!both[side])
				continue;
			both[side]->unpaired--;
			jobs->wanted.at[both[side]->next_wanted++] = jobs->unmatched->count - 1;
		}
}

/* A few kinds of each side, and how far apart they are. */
struct kind_window {
	struct cg_job_sketch sketches[2][MOST_COMPARED];
	struct kind_match {
		uint64_t distance;
		uint32_t a, b;
	} matches[MOST_COMPARED * MOST_COMPARED];
};

static int by_distance(const void *left, const void *right)
{
	const struct kind_match *a = left, *b = right;
	return a->distance != b->distance ? cg_order(a->distance, b->distance)
	       : a->a != b->a             ? cg_order(a->a, b->a)
					  : cg_order(a->b, b->b);
}

/* The most alike go together first. While more kinds are to come, only half are paired, as the best
 * partners of the others may be among those. */
static void join_nearest(struct job_matcher *jobs, struct kind_window *window,
			 struct job_surplus *const sides[2], const uint32_t counts[2], bool is_last)
{
	size_t count = 0;
	for (int side = 0; side < 2; side++)
		for (uint32_t i = 0; i < counts[side]; i++)
			cg_sketch_job(&jobs->hasher, &sides[side][i].kind->sample,
				      &window->sketches[side][i]);
	for (uint32_t a = 0; a < counts[0]; a++)
		for (uint32_t b = 0; b < counts[1]; b++)
			window->matches[count++] =
				(struct kind_match){ cg_sketch_distance(&window->sketches[0][a],
									&window->sketches[1][b]),
						     a, b };
	cg_sort(window->matches, count, sizeof(*window->matches), by_distance);
	size_t wanted = is_last ? count : (CG_MIN(counts[0], counts[1]) + 1) / 2;
	for (size_t i = 0; i < count && wanted > 0; i++) {
		struct job_surplus *a = &sides[0][window->matches[i].a],
				   *b = &sides[1][window->matches[i].b];
		wanted -= a->unpaired > 0 && b->unpaired > 0;
		join(jobs, a, b);
	}
}

/* Moves those of the first `count` that are not used up to the back, and returns where they start.
 */
static struct job_surplus *drop_paired(struct job_surplus *first, size_t count)
{
	struct job_surplus *kept = first + count;
	while (count-- > 0) {
		const struct job_surplus moved = first[count];
		first[count].unpaired = 0;
		if (moved.unpaired > 0)
			*--kept = moved;
	}
	return kept;
}

/* These are of one group: A's, then from `middle` on B's. */
static void pair_within_group(struct job_matcher *jobs, struct kind_window *window,
			      struct job_surplus *start, struct job_surplus *middle,
			      struct job_surplus *end)
{
	struct job_surplus *at[2] = { start, middle };
	if (middle - start == 1 && end - middle == 1) {
		join(jobs, start, middle);
		return;
	}
	while (at[0] < middle && at[1] < end && !cg_failed(jobs->pool->err)) {
		const uint32_t counts[2] = { (uint32_t)CG_MIN(middle - at[0], MOST_COMPARED),
					     (uint32_t)CG_MIN(end - at[1], MOST_COMPARED) };
		join_nearest(jobs, window, at, counts,
			     at[0] + counts[0] == middle && at[1] + counts[1] == end);
		for (int side = 0; side < 2; side++)
			at[side] = drop_paired(at[side], counts[side]);
	}
}

/* What jobs must have in common to be paired, from the first round to the last. */
enum likeness {
	SAME_CALLS_AND_VALUES,
	SAME_CALLS,
	SAME_FUNCTION
};

static void pair_alike(struct job_matcher *jobs, struct kind_window *window,
		       struct job_surplus *left, size_t count, enum likeness likeness)
{
	for (size_t i = 0; i < count; i++) {
		const struct cg_job_digest *digest = &left[i].kind->digest;
		left[i].group = likeness == SAME_FUNCTION ? 0
				: likeness == SAME_CALLS  ? digest->calls
							  : cg_mix(digest->calls, digest->values);
	}
	cg_sort(left, count, sizeof(*left), by_group_and_side);
	for (size_t start = 0, end = 0; start < count; start = end) {
		size_t middle = start;
		for (; end < count && left[end].name == left[start].name &&
		       left[end].group == left[start].group;
		     end++)
			middle += richer_side(left[end].kind) == CGDIFF_A;
		pair_within_group(jobs, window, left + start, left + middle, left + end);
	}
}

static bool pair_kinds(struct job_matcher *jobs)
{
	struct cgdiff_error *err = jobs->pool->err;
	CG_ARRAY(struct job_surplus) left = { 0 };
	for (size_t i = 0; i < jobs->kinds.count; i++) {
		struct job_kind *kind = &jobs->kinds.at[i];
		const struct job_surplus leftover = { .kind = kind,
						      .name = cg_name(jobs->pool->sides[0]->names,
								      kind->name),
						      .unpaired = surplus(kind),
						      .next_wanted = jobs->wanted.count };
		kind->first_wanted = jobs->wanted.count;
		jobs->wanted.count += (size_t)leftover.unpaired;
		if (leftover.unpaired > 0 && !CG_PUSH(left, leftover, err))
			break;
	}
	struct kind_window *window =
		left.count > 0 && CG_RESERVE(jobs->wanted, jobs->wanted.count, err)
			? cg_allocate(sizeof(*window), err)
			: NULL;
	if (window) {
		struct job_surplus *rest = left.at, *end = left.at + left.count;
		for (enum likeness likeness = SAME_CALLS_AND_VALUES; likeness <= SAME_FUNCTION;
		     likeness++) {
			pair_alike(jobs, window, rest, (size_t)(end - rest), likeness);
			rest = drop_paired(rest, (size_t)(end - rest));
		}
		for (; rest < end; rest++)
			join(jobs, richer_side(rest->kind) == CGDIFF_A ? rest : NULL,
			     richer_side(rest->kind) == CGDIFF_B ? rest : NULL);
	}
	free(window);
	free(left.at);
	return !cg_failed(err);
}

/* Any job of a kind can stand for its surplus. The likeliest is the one that came at the same point
 * of the run as its partner, or without a partner the last. */
static void offer_job(struct job_matcher *jobs, struct job_kind *kind, int side,
		      struct cg_pool_call where)
{
	const size_t *wanted = jobs->wanted.at + kind->first_wanted;
	if (kind->filled < surplus(kind)) {
		jobs->unmatched->at[wanted[kind->filled++]].calls[side] = where;
		return;
	}
	struct cg_pool_call *best = NULL;
	uint64_t most_gained = 0;
	for (size_t i = 0; kind->filled <= MOST_COMPARED && i < kind->filled; i++) {
		struct cg_pool_call *calls = jobs->unmatched->at[wanted[i]].calls;
		const uint64_t target = calls[!side].thread ? calls[!side].line : UINT64_MAX,
			       old = cg_distance(calls[side].line, target),
			       new = cg_distance(where.line, target);
		if (new < old && old - new > most_gained) {
			most_gained = old - new;
			best = &calls[side];
		}
	}
	if (best)
		*best = where;
}

/* Kinds that one side lacks go first, as they leave no choice. */
static void choose_jobs(struct job_matcher *jobs, int side, bool of_shared_kinds)
{
	struct job_record job;
	struct cg_call call;
	for (uint64_t at = 0; cg_tape_get(&jobs->tapes[side], at, &job); at++) {
		struct job_kind *kind = &jobs->kinds.at[job.kind];
		struct cg_pool_thread *thread = &jobs->pool->threads.at[job.thread];
		if (kind->jobs[side] > kind->jobs[!side] &&
		    (kind->jobs[!side] > 0) == of_shared_kinds &&
		    cg_tape_get(&thread->calls, job.index, &call))
			offer_job(jobs, kind, side,
				  (struct cg_pool_call){ thread, job.index, cg_call_line(&call) });
	}
}

bool cg_find_unmatched_jobs(struct cg_pool *pool, struct cg_unmatched_list *unmatched)
{
	struct job_matcher jobs = { .pool = pool,
				    .unmatched = unmatched,
				    .hasher.walker = cg_pool_walker(pool),
				    .tapes = { { .store = pool->sides[0]->store },
					       { .store = pool->sides[1]->store } } };
	while (cg_pool_next_thread(&jobs.hasher.walker))
		if (jobs.hasher.walker.thread->has_jobs)
			add_jobs_of(&jobs);
	if (!cg_failed(pool->err) && pair_kinds(&jobs) && jobs.wanted.count > 0) {
		choose_jobs(&jobs, CGDIFF_A, false);
		choose_jobs(&jobs, CGDIFF_B, false);
		choose_jobs(&jobs, CGDIFF_A, true);
		choose_jobs(&jobs, CGDIFF_B, true);
	}
	cg_tape_free(&jobs.tapes[CGDIFF_A]);
	cg_tape_free(&jobs.tapes[CGDIFF_B]);
	cg_job_hasher_free(&jobs.hasher);
	free(jobs.kinds.at);
	free(jobs.by_hash.slots);
	free(jobs.wanted.at);
	return !cg_failed(pool->err);
}
