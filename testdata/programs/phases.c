/*
 * phases REPAIR ITEMS SPINS [thread|jump|./FILE]
 * Works through ITEMS items in each of four phases, and makes a repair in phase REPAIR. SPINS adds
 * cost but no call.
 */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

static jmp_buf escape;
static volatile long sink;
static long repair_phase, spins, items;

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void mix(long value)
{
	sink += value;
}

static void repair(void)
{
	mix(1);
	mix(2);
}

static void spin(void)
{
	for (long i = 0; i < spins; i++)
		sink++;
}

static void phase(long number)
{
	int pair[2] = { 2, 1 };
	qsort(pair, 2, sizeof(*pair), by_value);
	for (long i = 0; i < items; i++)
		mix(i);
	if (number == repair_phase)
		repair();
}

static long descend(long levels) /* NOLINT(misc-no-recursion) */
{
	return levels > 0 ? descend(levels - 1) + 1 : 0;
}

static void *worker(void *unused)
{
	spin();
	return unused;
}

static void give_up(void)
{
	longjmp(escape, 1);
}

static void attempt(void)
{
	if (!setjmp(escape))
		give_up();
}

static void read_file(const char *path)
{
	char buffer[64];
	const int fd = open(path, O_RDONLY);
	if (fd >= 0)
		sink += read(fd, buffer, sizeof(buffer));
}

static long number_of(const char *text)
{
	return strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	repair_phase = number_of(argv[1]);
	items = number_of(argv[2]);
	spins = number_of(argv[3]);
	const char *extra = argc > 4 ? argv[4] : "";
	pthread_t thread;
	if (*extra == 't' && pthread_create(&thread, NULL, worker, NULL) == 0)
		pthread_join(thread, NULL);
	if (*extra == 'j')
		attempt();
	if (*extra == '.')
		read_file(extra);
	for (long number = 1; number <= 4; number++)
		phase(number);
	spin();
	return (int)descend(45) - 45;
}
