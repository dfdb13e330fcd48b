/* Three threads with their own amounts of work. The argument picks a worker that retries a job. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
	WORKERS = 3
};

struct worker {
	long number, retries, done;
};

static void retry_job(struct worker *worker)
{
	worker->done--;
}

static void run_job(struct worker *worker, long job)
{
	worker->done++;
	if (worker->retries && job == 17)
		retry_job(worker);
	sched_yield();
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	for (long job = 1; job <= 20 * worker->number; job++)
		run_job(worker, job);
	return NULL;
}

/* workers RETRYING [reversed] */
int main(int argc, char **argv)
{
	const long retrying = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	struct worker workers[WORKERS];
	pthread_t threads[WORKERS];
	for (long i = 0; i < WORKERS; i++) {
		const long number = argc > 2 ? WORKERS - i : i + 1;
		workers[i] = (struct worker){ number, number == retrying, 0 };
		pthread_create(&threads[i], NULL, work, &workers[i]);
	}
	for (long i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
