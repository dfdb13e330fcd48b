/* Four threads take 200 jobs from a queue. pool TAKERS ODD: only so many get any, and one job is
 * rejected. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
	WORKERS = 4,
	JOBS = 200
};

static atomic_long started, taken, total;
static long takers, odd;

static long take(long worker)
{
	return worker < takers ? taken++ : JOBS;
}

static void reject(void)
{
	total--;
}

static void add(long job)
{
	total += job;
}

static void run_job(long job)
{
	nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
	for (long i = 0; i < job % 3; i++)
		add(i);
	if (job == odd)
		reject();
}

static void *work(void *unused)
{
	const long worker = started++;
	for (long job; (job = take(worker)) < JOBS;)
		run_job(job);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[WORKERS];
	if (argc != 3)
		return 2;
	takers = strtol(argv[1], NULL, 10);
	odd = strtol(argv[2], NULL, 10);
	for (int i = 0; i < WORKERS; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
