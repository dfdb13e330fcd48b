/* Finds the calls between jobs that only one side ever makes. */
#include "plan/tasks/pool.h"

/* The calls from one function to another. */
struct chore {
	bool seen[2];
	bool matters;  /* It does more than wait or synchronise. */
	size_t parent; /* The chore that `first` was called from, plus 1; 0 if none. */
	struct cg_spot first;
};

struct chores {
	CG_ARRAY(struct chore) list;
	struct cg_map numbers; /* From a caller and a callee to an index in the list, plus 1. */
};

/* A frame's flags. Its note is its chore's index plus 1. */
enum {
	HAS_IDLE_CALLEE = 1,
	HAS_BUSY_CALLEE = 2,
};

static bool note_chore(struct chores *chores, const struct cg_scan *scan,
		       struct cg_scan_frame *frame)
{
	const struct cg_scan_frame *parent = frame - 1;
	/* It is all one whether the main thread's loop makes the call, or a worker's. */
	const bool from_loop =
		parent == scan->frames.at ||
		(*cg_duties(scan->pool, parent->call.name) & (CG_DUTY_WORKS | CG_DUTY_HOSTS));
	const uint64_t key =
		(uint64_t)(from_loop ? UINT32_MAX : parent->call.name) << 32 | frame->call.name;
	frame->note = cg_map_get(&chores->numbers, key);
	if (frame->note == 0 || frame->note > chores->list.count) {
		const struct chore chore = { .parent = (size_t)parent->note,
					     .first = { scan->member, frame->index,
							cg_call_line(&frame->call) } };
		if (!CG_PUSH(chores->list, chore, scan->pool->err) ||
		    !cg_map_set(&chores->numbers, key, frame->note = chores->list.count,
				scan->pool->err))
			return false;
	}
	chores->list.at[frame->note - 1].seen[scan->member->side] = true;
	return true;
}

static void close_frame(struct chores *chores, const struct cg_scan *scan,
			struct cg_scan_frame *frame)
{
	const bool idles = frame->part == CG_PART_WAIT || frame->flags == HAS_IDLE_CALLEE ||
			   (*cg_duties(scan->pool, frame->call.name) & CG_DUTY_SYNCHRONISES);
	frame[-1].flags |= idles ? HAS_IDLE_CALLEE : HAS_BUSY_CALLEE;
	if (frame->note > 0 && frame->note <= chores->list.count)
		chores->list.at[frame->note - 1].matters |= !idles;
}

static bool is_one_sided(const struct chore *chore)
{
	return chore->seen[CGDIFF_A] != chore->seen[CGDIFF_B];
}

bool cg_find_odd_chores(struct cg_pool *pool, struct cg_oddities *oddities)
{
	struct chores chores = { 0 };
	struct cg_scan scan = { .pool = pool };
	for (size_t i = 0; i < pool->members.count && cg_scan_thread(&scan, &pool->members.at[i]);
	     i++) {
		struct cg_scan_frame *frame;
		do {
			while ((frame = cg_scan_close(&scan)))
				close_frame(&chores, &scan, frame);
			frame = cg_scan_open(&scan);
		} while (frame &&
			 (frame->part != CG_PART_CHORE || note_chore(&chores, &scan, frame)));
	}
	for (size_t i = 0; i < chores.list.count; i++) {
		const struct chore *chore = &chores.list.at[i];
		struct cg_oddity oddity = { 0 };
		oddity.spots[chore->first.member->side] = chore->first;
		if (chore->matters && is_one_sided(chore) &&
		    (chore->parent == 0 || !is_one_sided(&chores.list.at[chore->parent - 1])) &&
		    !CG_PUSH(*oddities, oddity, pool->err))
			break;
	}
	free(scan.frames.at);
	free(chores.list.at);
	free(chores.numbers.slots);
	return !cg_failed(pool->err);
}
