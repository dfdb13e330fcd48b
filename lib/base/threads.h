/* The threads that the library starts. */
#ifndef CG_BASE_THREADS_H
#define CG_BASE_THREADS_H

#include <pthread.h>

#include "base/error.h"

/* As pthread_create, but the thread takes no signal: those are the application's business. */
bool cg_start_thread(pthread_t *thread, void *(*work)(void *), void *argument,
		     struct cgdiff_error *err);
/* Returns when both are done. False if no thread could be started, and then neither was done. */
bool cg_do_both(void *(*work)(void *), void *first, void *second, struct cgdiff_error *err);

#endif
