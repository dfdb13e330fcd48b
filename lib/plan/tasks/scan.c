/* Reads a thread, and says of each call which part of the work it is. */
#include "plan/tasks/pool.h"

bool cg_is_wait(struct cg_span name)
{
	return cg_is_one_of(name, "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait "
				  "cnd_wait cnd_timedwait sched_yield thrd_yield") ||
	       cg_starts_with(name, "std::condition_variable::wait(");
}

/* A worker may need these in one run and never in the next. */
static bool synchronises(struct cg_span name)
{
	static const char *const families[] = {
		"pthread_cond_", "pthread_mutex_",           "pthread_spin_", "sem_", "cnd_",
		"mtx_",          "std::condition_variable::"
	};
	for (size_t i = 0; i < CG_COUNT(families); i++)
		if (cg_starts_with(name, families[i]))
			return true;
	return cg_is_one_of(name, "sleep usleep nanosleep clock_nanosleep thrd_sleep clock_gettime "
				  "gettimeofday syscall");
}

static uint8_t know_duties(const struct cg_pool *pool, uint32_t key)
{
	uint8_t *duties = cg_duties(pool, key);
	if (!(*duties & CG_DUTY_KNOWN)) {
		const struct cg_span name = cg_span_of(cg_name(pool->sides[0]->names, key));
		*duties |= CG_DUTY_KNOWN;
		if (cg_is_wait(name))
			*duties |= CG_DUTY_WAITS;
		if (synchronises(name))
			*duties |= CG_DUTY_SYNCHRONISES;
	}
	return *duties;
}

static bool is_job(const struct cg_scan *scan, const struct cg_call *call,
		   const struct cg_call *caller)
{
	uint32_t actions = 0;
	for (size_t i = 0; i < CG_COUNT(scan->pool->matchers[0]); i++) {
		struct cg_matcher *matcher = scan->pool->matchers[scan->member->side][i];
		if (matcher)
			actions |= cg_matcher_judge(matcher, call);
		if (matcher && (actions & CG_DEPENDS_ON_CALLER) && cg_call_depth(call) > 1)
			actions |= cg_matcher_judge_caller(matcher, caller->name, call->name);
	}
	return actions & CG_TASK;
}

static enum cg_part part_of(const struct cg_scan *scan, const struct cg_call *call,
			    const struct cg_scan_frame *parent)
{
	if (is_job(scan, call, &parent->call))
		return CG_PART_JOB;
	const uint8_t duties = know_duties(scan->pool, call->name);
	if (parent->part == CG_PART_WAIT || (duties & CG_DUTY_WAITS))
		return CG_PART_WAIT;
	if (parent->part != CG_PART_ORDERED)
		return parent->job_depth > 0 ? CG_PART_IN_JOB : CG_PART_CHORE;
	/* A main thread may join in for a while: main(read_input worker(take job) write_output). */
	const bool joins_in = scan->member->lane->thread.number == 1 && cg_call_depth(call) > 1 &&
			      ((duties & CG_DUTY_WORKS) ||
			       ((duties & CG_DUTY_CHORE) &&
				(*cg_duties(scan->pool, parent->call.name) & CG_DUTY_HOSTS)));
	return joins_in || scan->member->is_worker ? CG_PART_CHORE : CG_PART_ORDERED;
}

static const struct cg_call *peek(struct cg_scan *scan)
{
	if (scan->ahead_at == scan->ahead_count) {
		size_t length;
		const struct cg_call *calls = cg_tape_span(&scan->member->calls, scan->at, &length);
		if (!calls || cg_failed(scan->pool->err))
			return NULL;
		scan->ahead_at = 0;
		scan->ahead_count = CG_MIN(length, CG_SCAN_AHEAD);
		memcpy(scan->ahead, calls, scan->ahead_count * sizeof(*calls));
	}
	return &scan->ahead[scan->ahead_at];
}

static void seek(struct cg_scan *scan, struct cg_member *member, uint64_t index)
{
	scan->member = member;
	scan->at = index;
	scan->ahead_at = scan->ahead_count = scan->top = scan->floor = 0;
}

static struct cg_scan_frame *push(struct cg_scan *scan, const struct cg_call *call,
				  enum cg_part part)
{
	const uint32_t depth = scan->top = cg_call_depth(call);
	struct cg_scan_frame *frame = &scan->frames.at[depth];
	*frame = (struct cg_scan_frame){ .call = *call,
					 .index = scan->at++,
					 .part = part,
					 .job_depth = part == CG_PART_JOB ? depth
									  : frame[-1].job_depth };
	scan->ahead_at++;
	return frame;
}

bool cg_scan_thread(struct cg_scan *scan, struct cg_member *member)
{
	seek(scan, member, 0);
	if (!CG_RESERVE(scan->frames, 1U, scan->pool->err))
		return false;
	scan->frames.at[0] = (struct cg_scan_frame){ .part = CG_PART_ORDERED };
	return true;
}

struct cg_scan_frame *cg_scan_call(struct cg_scan *scan, struct cg_member *member, uint64_t index)
{
	seek(scan, member, index);
	const struct cg_call *call = peek(scan);
	if (!call || !CG_RESERVE(scan->frames, (size_t)cg_call_depth(call) + 1, scan->pool->err))
		return NULL;
	scan->floor = cg_call_depth(call);
	return push(scan, call, CG_PART_JOB);
}

struct cg_scan_frame *cg_scan_open(struct cg_scan *scan)
{
	const struct cg_call *call = peek(scan);
	if (!call || cg_call_depth(call) <= scan->floor ||
	    !CG_RESERVE(scan->frames, (size_t)cg_call_depth(call) + 1, scan->pool->err))
		return NULL;
	return push(scan, call, part_of(scan, call, &scan->frames.at[cg_call_depth(call) - 1]));
}

struct cg_scan_frame *cg_scan_close(struct cg_scan *scan)
{
	const struct cg_call *call = peek(scan);
	return scan->top >= (call ? cg_call_depth(call) : 1) ? &scan->frames.at[scan->top--] : NULL;
}

struct cg_scan_frame *cg_scan_own(struct cg_scan *scan)
{
	struct cg_scan_frame *frame;
	do
		frame = cg_scan_open(scan);
	while (frame && (frame->job_depth != scan->floor || frame->part == CG_PART_WAIT));
	return frame;
}
