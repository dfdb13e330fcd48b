#include "calls/threads.h"

#include "branches/paths.h"
#include "calls/frames.h"
#include "fidelity.h"

static struct thread *waiting; /* By ThreadId. That of `current` is out of date. */
static ThreadId current;
static ThreadId first = 1; /* It trades numbers with thread 1. */

void threads_init(void)
{
	waiting = allocate(VG_N_THREADS * sizeof(*waiting));
}

void switch_to_thread(ThreadId tid)
{
	if (tid != current) {
		send_path();
		send_returns();
		waiting[current] = running;
		running = waiting[tid];
		current = tid;
		send_record(CG_RECORD_THREAD, tid == first ? 1 : tid == 1 ? first : tid);
	}
	if (!running.frames)
		start_frames(VG_(get_IP)(tid), VG_(get_SP)(tid));
}

void end_thread(ThreadId tid)
{
	if (tid != current && !waiting[tid].frames)
		return;
	switch_to_thread(tid);
	send_path();
	fidelity_check_stack(tid);
	end_handlers();
	send_record(CG_RECORD_THREAD_END, 0);
	free_frames();
	waiting[tid] = running;
	current = VG_INVALID_THREADID;
}

void keep_only_thread(ThreadId tid)
{
	const struct thread kept = running;
	for (ThreadId other = 1; other < VG_N_THREADS; other++) {
		running = waiting[other];
		if (other != tid && running.frames)
			free_frames();
		waiting[other] = running;
	}
	running = kept;
	first = tid;
}
