#include "base/threads.h"

#include <errno.h>
#include <signal.h>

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
