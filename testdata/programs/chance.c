/* Prints what the clocks and the sources of random bytes give it, and waits in several ways. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long now_ms(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct timespec soon(clockid_t clock)
{
	const long ms = now_ms(clock) + 101;
	return (struct timespec){ ms / 1000, ms % 1000 * 1000000 };
}

static void print_random(const char *who)
{
	unsigned long asked = 0, from_device = 0, from_cpu = 0, at_start;
	getrandom(&asked, sizeof(asked), 0);
	read(open("/dev/urandom", O_RDONLY), &from_device, sizeof(from_device));
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	memcpy(&at_start, (void *)getauxval(AT_RANDOM), sizeof(at_start));
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		__asm__ volatile("rdrand %0" : "=r"(from_cpu));
#endif
	printf("random %lx %lx %lx %lx %s\n", asked, from_device, from_cpu, at_start, who);
	fflush(stdout);
}

static unsigned long long cycles(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	unsigned long long count;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#endif
}

static void print_clocks(void)
{
	struct timeval day;
	struct rusage usage;
	struct tms ticks;
	gettimeofday(&day, NULL);
	getrusage(RUSAGE_SELF, &usage);
	printf("clocks %ld %ld %ld %ld %llu\n", (long)time(NULL), (long)day.tv_usec,
	       (long)usage.ru_utime.tv_usec, (long)times(&ticks), cycles());
}

static void print_wait(const char *way)
{
	static long last;
	const long now = now_ms(CLOCK_MONOTONIC);
	if (way)
		printf("waited %ld tenths in %s\n", (now - last) / 100, way);
	last = now;
}

static void on_alarm(int number)
{
	(void)number;
}

static void wait_in_each_way(void)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	print_wait(NULL);
	usleep(100000);
	print_wait("usleep");
	poll(NULL, 0, 100);
	print_wait("poll");
	struct timespec until = soon(CLOCK_MONOTONIC);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	print_wait("clock_nanosleep");
	until = soon(CLOCK_REALTIME);
	pthread_mutex_lock(&lock);
	pthread_cond_timedwait(&never, &lock, &until);
	print_wait("pthread_cond_timedwait");
	const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	const struct itimerspec once = { .it_value = soon(CLOCK_MONOTONIC) };
	unsigned long expiries;
	timerfd_settime(timer, TFD_TIMER_ABSTIME, &once, NULL);
	read(timer, &expiries, sizeof(expiries));
	print_wait("timerfd");
	sigset_t none, alarms;
	sigemptyset(&alarms);
	sigaddset(&alarms, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarms, &none);
	signal(SIGALRM, on_alarm);
	ualarm(100000, 0);
	sigsuspend(&none);
	print_wait("sigsuspend");
}

int main(int argc, char **argv)
{
	char name[] = "kept-XXXXXX";
	if (mkstemp(name) < 0)
		return 1;
	print_clocks();
	print_random(argc > 1 ? "after exec" : "at first");
	if (argc > 1)
		return 0;
	wait_in_each_way();
	fflush(stdout);
	for (int i = 0; i < 2; i++) {
		if (fork() == 0) {
			print_random("in a child");
			_exit(0);
		}
		wait(NULL);
	}
	execl(argv[0], argv[0], "again", (char *)NULL);
	return 1;
}
