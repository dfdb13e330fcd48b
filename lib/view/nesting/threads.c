#include "view/nesting/threads.h"

#define NO_LANE UINT32_MAX

static bool take_use(struct cg_threads *threads, struct cg_thread *thread, uint32_t least)
{
	thread->id.use = CG_MAX(least, (uint32_t)cg_map_get(&threads->uses, thread->id.number) + 1);
	return cg_map_set(&threads->uses, thread->id.number, CG_MAX(thread->id.use, 1),
			  threads->err);
}

static bool has_too_many(const struct cg_threads *threads)
{
	return cg_fail(threads->err, CGDIFF_ERR_LIMIT,
		       "%s has more than %s threads, which is the limit", threads->label,
		       cgdiff_cardinal(CG_MAX_THREADS).text);
}

struct cg_thread *cg_find_thread(struct cg_threads *threads, struct cg_emitter place)
{
	size_t index;
	if (!cg_thread_index(&threads->indexes, place, &index, threads->err))
		return NULL;
	if (index < threads->all.count)
		return threads->all.at[index];
	struct cg_thread *thread = index < CG_MAX_THREADS || has_too_many(threads)
					   ? cg_allocate(sizeof(*thread), threads->err)
					   : NULL;
	if (!thread || !CG_RESERVE(threads->of_process, (size_t)place.process + 1, threads->err) ||
	    !CG_PUSH(threads->all, thread, threads->err)) {
		free(thread);
		return NULL;
	}
	*thread = (struct cg_thread){ .id.number = place.thread,
				      .process = place.process,
				      .lane = index == 0 ? 0 : NO_LANE,
				      .fresh = true,
				      .next = threads->of_process.at[place.process] };
	threads->of_process.at[place.process] = thread;
	return CG_RESERVE(thread->levels, 1U, threads->err) && take_use(threads, thread, 1) ? thread
											    : NULL;
}

bool cg_end_segment(struct cg_threads *threads, struct cg_thread *thread, struct cg_chunk *chunk,
		    bool thread_ends)
{
	const struct cg_segment before = chunk->segments.count
						 ? chunk->segments.at[chunk->segments.count - 1]
						 : (struct cg_segment){ 0 };
	const bool empty = before.calls_end == chunk->calls.count &&
			   before.hidden_end == chunk->hidden.count &&
			   before.syscalls_end == chunk->syscalls.count &&
			   before.details_end == chunk->details.count;
	if (empty && (!thread_ends || thread->lane == NO_LANE))
		return true;
	if (thread->lane == NO_LANE && (thread->lane = ++threads->lanes) >= CG_MAX_THREADS)
		return has_too_many(threads);
	const struct cg_segment segment = { thread->lane,          thread->id,
					    chunk->calls.count,    chunk->hidden.count,
					    chunk->syscalls.count, chunk->details.count,
					    thread->process,       thread_ends };
	return CG_PUSH(chunk->segments, segment, threads->err);
}

/* A reused number keeps the dead thread's frames in a log, so depth starts anew here. */
bool cg_restart_thread(struct cg_threads *threads, struct cg_thread *thread, struct cg_chunk *chunk,
		       uint32_t use)
{
	const bool was_fresh = thread->fresh;
	if (!was_fresh) {
		if (!cg_end_segment(threads, thread, chunk, true))
			return false;
		thread->lane = NO_LANE;
	}
	thread->fresh = true;
	cg_forget_frames(thread);
	return (was_fresh && use <= thread->id.use) || take_use(threads, thread, use);
}

void cg_forget_frames(struct cg_thread *thread)
{
	thread->levels.top = thread->handlers.pending = thread->handlers.name_depth = 0;
	thread->handlers.open.count = 0;
	thread->trampoline.event.tag = thread->hook.event.tag = 0;
	thread->levels.at_cap = false;
}

void cg_threads_free(const struct cg_threads *threads)
{
	for (size_t i = 0; i < threads->all.count; i++) {
		free(threads->all.at[i]->levels.at);
		free(threads->all.at[i]->handlers.open.at);
		free(threads->all.at[i]);
	}
	free(threads->all.at);
	free(threads->of_process.at);
	free(threads->indexes.slots);
	free(threads->uses.slots);
}
