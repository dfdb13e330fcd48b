/* Sorts jobs into kinds of equal ones, and pairs those that one side has more of. Memory grows with
 * the kinds and with the odd jobs, not with those that cancel. */
#include "plan/tasks/pool.h"

enum {
	SKETCH_BUCKETS = 64,
	MOST_COMPARED = 64, /* Kinds of one side at a time, and places for a job of one kind. */
};

struct kind {
	struct cg_spot sample;
	uint32_t name;
	uint64_t jobs[2];
	/* Its surplus has these places among `wanted`, of which the first `filled` have a job. */
	size_t first_wanted, filled;
};

/* A record of a tape. */
struct job {
	uint64_t index;
	uint32_t member, kind;
};

struct jobs {
	struct cg_pool *pool;
	struct cg_oddities *oddities;
	struct cg_scan scans[2];
	CG_ARRAY(struct kind) kinds;
	struct cg_map by_hash; /* To a kind's index plus 1. */
	struct cg_tape tapes[2];
	CG_ARRAY(size_t) wanted; /* Indexes of oddities. */
};

static int richer_side(const struct kind *kind)
{
	return kind->jobs[CGDIFF_B] > kind->jobs[CGDIFF_A];
}

static uint64_t surplus(const struct kind *kind)
{
	return cg_distance(kind->jobs[CGDIFF_A], kind->jobs[CGDIFF_B]);
}

static bool are_equal(struct jobs *jobs, const struct cg_spot *one, const struct cg_spot *other)
{
	struct cg_scan *left = &jobs->scans[0], *right = &jobs->scans[1];
	const struct cg_scan_frame *a = cg_scan_call(left, one->member, one->index),
				   *b = cg_scan_call(right, other->member, other->index);
	for (; a && b; a = cg_scan_own(left), b = cg_scan_own(right))
		if (a->call.name != b->call.name ||
		    left->top - left->floor != right->top - right->floor)
			return false;
	return !a && !b;
}

static bool add_job(struct jobs *jobs, struct cg_member *member, const struct cg_scan_frame *frame)
{
	struct cgdiff_error *err = jobs->pool->err;
	const struct cg_spot spot = { member, frame->index, cg_call_line(&frame->call) };
	uint64_t hash = frame->note, number;
	if (!CG_RESERVE(jobs->kinds, jobs->kinds.count + 1, err))
		return false;
	while ((number = cg_map_get(&jobs->by_hash, hash)) &&
	       !are_equal(jobs, &jobs->kinds.at[number - 1].sample, &spot))
		hash++;
	if (number == 0) {
		jobs->kinds.at[jobs->kinds.count++] =
			(struct kind){ .sample = spot, .name = frame->call.name };
		number = jobs->kinds.count;
		if (!cg_map_set(&jobs->by_hash, hash, number, err))
			return false;
	}
	jobs->kinds.at[number - 1].jobs[member->side]++;
	const struct job job = { frame->index, (uint32_t)(member - jobs->pool->members.at),
				 (uint32_t)number - 1 };
	return cg_tape_append(&jobs->tapes[member->side], &job, 1);
}

/* A job's note is its hash. */
static bool add_jobs_of(struct jobs *jobs, struct cg_scan *scan)
{
	for (;;) {
		const struct cg_scan_frame *frame;
		while ((frame = cg_scan_close(scan)))
			if (frame->part == CG_PART_JOB && !add_job(jobs, scan->member, frame))
				return false;
		frame = cg_scan_open(scan);
		if (!frame)
			return !cg_failed(jobs->pool->err);
		uint64_t *hash = &scan->frames.at[frame->job_depth].note;
		if (frame->part >= CG_PART_JOB)
			*hash = cg_mix(*hash + 1, (uint64_t)(scan->top - frame->job_depth) << 32 |
							  frame->call.name);
	}
}

/* A kind of which one side has jobs left over. */
struct leftover {
	struct kind *kind;
	const char *name;
	uint64_t unpaired;
	size_t next_wanted;
};

static int by_name_and_side(const void *left, const void *right)
{
	const struct leftover *a = left, *b = right;
	const int names = strcmp(a->name, b->name),
		  sides = richer_side(a->kind) - richer_side(b->kind);
	const int lines = cg_order(a->kind->sample.line, b->kind->sample.line);
	return names   ? names
	       : sides ? sides
	       : lines ? lines
		       : (a->kind > b->kind) - (a->kind < b->kind);
}

/* Adds as many oddities as both have jobs for. Either may be NULL. */
static void join(struct jobs *jobs, struct leftover *a, struct leftover *b)
{
	struct leftover *const both[] = { a, b };
	while ((!a || a->unpaired > 0) && (!b || b->unpaired > 0) &&
	       CG_PUSH(*jobs->oddities, (struct cg_oddity){ .is_job = true }, jobs->pool->err))
		for (int side = 0; side < 2; side++) {
			if (!both[side])
				continue;
			both[side]->unpaired--;
			jobs->wanted.at[both[side]->next_wanted++] = jobs->oddities->count - 1;
		}
}

/* A few kinds of each side, with how often each calls what, and how far apart they are. */
struct window {
	uint64_t sketches[2][MOST_COMPARED][SKETCH_BUCKETS];
	struct match {
		uint64_t distance;
		uint32_t a, b;
	} matches[MOST_COMPARED * MOST_COMPARED];
};

static void sketch(struct jobs *jobs, const struct kind *kind, uint64_t counts[SKETCH_BUCKETS])
{
	memset(counts, 0, SKETCH_BUCKETS * sizeof(*counts));
	for (const struct cg_scan_frame *frame =
		     cg_scan_call(jobs->scans, kind->sample.member, kind->sample.index);
	     frame; frame = cg_scan_own(jobs->scans))
		counts[frame->call.name % SKETCH_BUCKETS]++;
}

static int by_distance(const void *left, const void *right)
{
	const struct match *a = left, *b = right;
	return a->distance != b->distance ? cg_order(a->distance, b->distance)
	       : a->a != b->a             ? cg_order(a->a, b->a)
					  : cg_order(a->b, b->b);
}

/* The most alike go together first, until one side has none left. */
static void join_nearest(struct jobs *jobs, struct window *window, struct leftover *const sides[2],
			 const uint32_t counts[2])
{
	size_t count = 0;
	for (int side = 0; side < 2; side++)
		for (uint32_t i = 0; i < counts[side]; i++)
			sketch(jobs, sides[side][i].kind, window->sketches[side][i]);
	for (uint32_t a = 0; a < counts[0]; a++)
		for (uint32_t b = 0; b < counts[1]; b++) {
			uint64_t distance = 0;
			for (size_t i = 0; i < SKETCH_BUCKETS; i++)
				distance += cg_distance(window->sketches[0][a][i],
							window->sketches[1][b][i]);
			window->matches[count++] = (struct match){ distance, a, b };
		}
	cg_sort(window->matches, count, sizeof(*window->matches), by_distance);
	for (size_t i = 0; i < count; i++)
		join(jobs, &sides[0][window->matches[i].a], &sides[1][window->matches[i].b]);
}

/* Moves those of the first `count` that are not used up to the back, and returns where they start.
 */
static struct leftover *drop_paired(struct leftover *first, uint32_t count)
{
	struct leftover *kept = first + count;
	while (count-- > 0)
		if (first[count].unpaired > 0)
			*--kept = first[count];
	return kept;
}

/* These are calls of one function: A's, then from `middle` on B's. */
static void pair_namesakes(struct jobs *jobs, struct window *window, struct leftover *start,
			   struct leftover *middle, struct leftover *end)
{
	struct leftover *at[2] = { start, middle };
	while (at[0] < middle && at[1] < end && !cg_failed(jobs->pool->err)) {
		const uint32_t counts[2] = { (uint32_t)CG_MIN(middle - at[0], MOST_COMPARED),
					     (uint32_t)CG_MIN(end - at[1], MOST_COMPARED) };
		join_nearest(jobs, window, at, counts);
		for (int side = 0; side < 2; side++)
			at[side] = drop_paired(at[side], counts[side]);
	}
	while (at[0] < middle)
		join(jobs, at[0]++, NULL);
	while (at[1] < end)
		join(jobs, NULL, at[1]++);
}

static bool pair_kinds(struct jobs *jobs)
{
	struct cgdiff_error *err = jobs->pool->err;
	CG_ARRAY(struct leftover) left = { 0 };
	for (size_t i = 0; i < jobs->kinds.count; i++) {
		struct kind *kind = &jobs->kinds.at[i];
		const struct leftover leftover = { kind,
						   cg_name(jobs->pool->sides[0]->names, kind->name),
						   surplus(kind), jobs->wanted.count };
		kind->first_wanted = jobs->wanted.count;
		jobs->wanted.count += (size_t)leftover.unpaired;
		if (leftover.unpaired > 0 && !CG_PUSH(left, leftover, err))
			break;
	}
	cg_sort(left.at, left.count, sizeof(*left.at), by_name_and_side);
	struct window *window = CG_RESERVE(jobs->wanted, jobs->wanted.count, err)
					? cg_allocate(sizeof(*window), err)
					: NULL;
	for (size_t start = 0, end = 0; window && start < left.count; start = end) {
		size_t middle = start;
		for (; end < left.count && left.at[end].name == left.at[start].name; end++)
			middle += richer_side(left.at[end].kind) == CGDIFF_A;
		pair_namesakes(jobs, window, left.at + start, left.at + middle, left.at + end);
	}
	free(window);
	free(left.at);
	return !cg_failed(err);
}

/* Any job of a kind can stand for its surplus. The likeliest is the one that came at the same point
 * of the run as its partner, or without a partner the last. */
static void offer_job(struct jobs *jobs, struct kind *kind, int side, struct cg_spot spot)
{
	const size_t *wanted = jobs->wanted.at + kind->first_wanted;
	if (kind->filled < surplus(kind)) {
		jobs->oddities->at[wanted[kind->filled++]].spots[side] = spot;
		return;
	}
	struct cg_spot *best = NULL;
	uint64_t most_gained = 0;
	for (size_t i = 0; kind->filled <= MOST_COMPARED && i < kind->filled; i++) {
		struct cg_spot *spots = jobs->oddities->at[wanted[i]].spots;
		const uint64_t target = spots[!side].member ? spots[!side].line : UINT64_MAX,
			       old = cg_distance(spots[side].line, target),
			       new = cg_distance(spot.line, target);
		if (new < old && old - new > most_gained) {
			most_gained = old - new;
			best = &spots[side];
		}
	}
	if (best)
		*best = spot;
}

/* Kinds that one side lacks go first, as they leave no choice. */
static void choose_jobs(struct jobs *jobs, int side, bool of_shared_kinds)
{
	struct job job;
	struct cg_call call;
	for (uint64_t at = 0; cg_tape_get(&jobs->tapes[side], at, &job); at++) {
		struct kind *kind = &jobs->kinds.at[job.kind];
		struct cg_member *member = &jobs->pool->members.at[job.member];
		if (kind->jobs[side] > kind->jobs[!side] &&
		    (kind->jobs[!side] > 0) == of_shared_kinds &&
		    cg_tape_get(&member->calls, job.index, &call))
			offer_job(jobs, kind, side,
				  (struct cg_spot){ member, job.index, cg_call_line(&call) });
	}
}

bool cg_find_odd_jobs(struct cg_pool *pool, struct cg_oddities *oddities)
{
	struct jobs jobs = { .pool = pool,
			     .oddities = oddities,
			     .scans = { { .pool = pool }, { .pool = pool } },
			     .tapes = { { .store = pool->sides[0]->store },
					{ .store = pool->sides[1]->store } } };
	struct cg_scan scan = { .pool = pool };
	bool ok = true;
	for (size_t i = 0; ok && i < pool->members.count; i++)
		ok = !pool->members.at[i].has_jobs ||
		     (cg_scan_thread(&scan, &pool->members.at[i]) && add_jobs_of(&jobs, &scan));
	if (ok && pair_kinds(&jobs) && jobs.wanted.count > 0) {
		choose_jobs(&jobs, CGDIFF_A, false);
		choose_jobs(&jobs, CGDIFF_B, false);
		choose_jobs(&jobs, CGDIFF_A, true);
		choose_jobs(&jobs, CGDIFF_B, true);
	}
	for (int side = 0; side < 2; side++) {
		free(jobs.scans[side].frames.at);
		cg_tape_free(&jobs.tapes[side]);
	}
	free(scan.frames.at);
	free(jobs.kinds.at);
	free(jobs.by_hash.slots);
	free(jobs.wanted.at);
	return !cg_failed(pool->err);
}
