#define _GNU_SOURCE /* For sched_getaffinity. */
#include "base/threads.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base/array.h"
#include "cgdiff_support.h"

size_t cgdiff_processors(void)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return (size_t)CPU_COUNT(&allowed);
	return (size_t)CG_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

bool cg_start_thread(pthread_t *thread, void *(*work)(void *), void *argument,
		     struct cgdiff_error *err)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(thread, NULL, work, argument);
	const bool started = errno == 0 || cg_fail_errno(err, "cannot start a thread");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

bool cg_do_both(void *(*work)(void *), void *first, void *second, struct cgdiff_error *err)
{
	pthread_t thread;
	if (!cg_start_thread(&thread, work, second, err))
		return false;
	work(first);
	pthread_join(thread, NULL);
	return true;
}
