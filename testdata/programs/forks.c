/*
 * Branches of several kinds, each steered by a number: forks KIND NUMBER. Tests find each by the
 * word in its comment.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile int work, spare;
static _Thread_local volatile int rounds;
static int odd;

KEPT static void clamp(int *level)
{
	if (*level > 100) /* clamp */
		*level = 100;
	rounds++;
}

KEPT static void *clamp_all(void *unused)
{
	int levels[50] = { 0 };
	levels[41] = 100 + odd;
	for (int i = 0; i < 50; i++)
		clamp(levels + i); /* site */
	return unused;
}

KEPT static void count(void)
{
	for (int i = 0; i < odd; i++) /* loop */
		work++;
}

KEPT static void choose(void)
{
	switch (odd) { /* switch */
	case 1:
		work += 7;
		break;
	case 2:
		work *= 3; /* two */
		break;
	case 3:
		work ^= 9;
		break;
	case 4:
		work |= 2;
		break;
	case 5:
		work -= 4; /* five */
		break;
	default:
		break;
	}
}

KEPT static void test_both(void)
{
	if (odd > 0 && odd < 5) /* both */
		work++;
	work++;
}

KEPT static void toss(void)
{
	unsigned state = 1;
	for (int i = 1; i <= 1000000; i++) {
		state = state * 1664525 + 1013904223;
		if (state >> 31)
			work++;
		if (i == odd) /* odd */
			spare++;
	}
}

static void on_signal(int number)
{
	spare = number;
}

KEPT static void signal_once(void)
{
	int signals[10] = { 0 };
	signals[odd] = SIGUSR1;
	signal(SIGUSR1, on_signal);
	for (int i = 0; i < 10; i++) {
		if (i % 3 == 0)
			work++;
		kill(getpid(), signals[i]);
	}
}

KEPT static void scale(void)
{
	spare += (int)getuid();
	printf("scaled %f\n", work * 0.75);
}

KEPT static void decide_later(void)
{
	if (odd) /* harmless */
		work++;
	if (work > 0) /* decisive */
		scale();
	test_both();
}

int main(int argc, char **argv)
{
	pthread_t thread;
	if (argc < 3)
		return 2;
	const char *kind = argv[1];
	const int all = strcmp(kind, "all") == 0;
	odd = (int)strtol(argv[2], NULL, 10);
	if (all || strcmp(kind, "clamp") == 0)
		clamp_all(NULL);
	if (all || strcmp(kind, "loop") == 0)
		count();
	if (all || strcmp(kind, "switch") == 0)
		choose();
	if (all || strcmp(kind, "both") == 0)
		test_both();
	if (all)
		scale();
	if (strcmp(kind, "choice") == 0)
		work = odd ? work + 1 : spare; /* choice */
	if (strcmp(kind, "random") == 0)
		toss();
	if (strcmp(kind, "signal") == 0)
		signal_once();
	if (strcmp(kind, "later") == 0)
		decide_later();
	if (strcmp(kind, "thread") == 0 && pthread_create(&thread, NULL, clamp_all, NULL) == 0)
		pthread_join(thread, NULL);
	if (strcmp(kind, "child") == 0 && fork() == 0)
		clamp_all(NULL);
	wait(NULL);
	return 0;
}
