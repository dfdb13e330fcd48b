/*
 * Preloaded into a program, this makes allocations fail: those numbered from FAIL_FROM to FAIL_TO,
 * counting from 1. It creates the file FAIL_MARK if the program gets that far.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned long fail_from, fail_to;
static const char *mark;
static atomic_ulong allocations;
static _Thread_local bool spared;

/* Other libraries have been set up by now, and are spared: some of them abort. */
__attribute__((constructor)) static void start_counting(void)
{
	const char *from = getenv("FAIL_FROM"), *to = getenv("FAIL_TO");
	fail_from = from ? strtoul(from, NULL, 10) : 0;
	fail_to = to ? strtoul(to, NULL, 10) : 0;
	mark = getenv("FAIL_MARK");
}

static bool fails_now(void)
{
	if (!mark || spared)
		return false;
	const unsigned long number = ++allocations;
	if (number < fail_from || number > fail_to)
		return false;
	close(creat(mark, 0666));
	errno = ENOMEM;
	return true;
}

/* The next definition is a sanitizer's, if there is one. */
#define FORWARD(function, ...)                                                                     \
	static __typeof__(function) *next;                                                         \
	if (!next)                                                                                 \
		*(void **)&next = dlsym(RTLD_NEXT, #function);                                     \
	return fails_now() ? NULL : next(__VA_ARGS__)

void *malloc(size_t size)
{
	FORWARD(malloc, size);
}

void *calloc(size_t nmemb, size_t size)
{
	FORWARD(calloc, nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	FORWARD(realloc, ptr, size);
}

/* Only a sanitizer calls this, as each thread starts, and it aborts if that fails. */
int pthread_getattr_np(pthread_t th, pthread_attr_t *attr)
{
	__typeof__(pthread_getattr_np) *next;
	spared = true;
	*(void **)&next = dlsym(RTLD_NEXT, "pthread_getattr_np");
	const int result = next(th, attr);
	spared = false;
	return result;
}
