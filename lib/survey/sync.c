#include "survey/sync.h"

#include "base/array.h"

/* The first row that fits counts. The short prefixes (sem_, mtx_, cnd_) are spelt out, as a program
 * may well have its own functions that start so. */
static const struct {
	uint8_t sync;
	const char *prefix, *names;
} functions[] = {
	{ CG_SYNC_LOCKS | CG_SYNC_WAITS, "std::condition_variable::wait(",
	  "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait "
	  "cnd_timedwait" },
	{ CG_SYNC_WAITS, NULL, "sched_yield thrd_yield" },
	{ CG_SYNC_LOCKS, "std::condition_variable::", NULL },
	{ CG_SYNC_LOCKS, "pthread_cond_", "cnd_signal cnd_broadcast" },
	{ CG_SYNC_LOCKS, "pthread_mutex_", "mtx_lock mtx_trylock mtx_timedlock mtx_unlock" },
	{ CG_SYNC_LOCKS, "pthread_rwlock_", NULL },
	{ CG_SYNC_LOCKS, "pthread_spin_", NULL },
	{ CG_SYNC_LOCKS, NULL,
	  "sem_wait sem_trywait sem_timedwait sem_clockwait sem_post sem_getvalue" },
	{ CG_SYNC_POLLS, NULL,
	  "sleep usleep nanosleep clock_nanosleep thrd_sleep clock_gettime gettimeofday syscall" },
};

uint8_t cg_sync_of(struct cg_span name)
{
	for (size_t i = 0; i < CG_COUNT(functions); i++)
		if ((functions[i].prefix && cg_starts_with(name, functions[i].prefix)) ||
		    (functions[i].names && cg_is_one_of(name, functions[i].names)))
			return functions[i].sync;
	return 0;
}
