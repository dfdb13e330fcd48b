/* tally CALLS: two threads each make that many calls, and then add to one total without a lock. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long calls;
static volatile unsigned total;

__attribute__((noinline)) static unsigned draw(unsigned previous)
{
	return previous * 1664525U + 1013904223U;
}

static void *work(void *unused)
{
	unsigned state = 1;
	for (long i = 0; i < calls; i++)
		state = draw(state);
	for (int i = 0; i < 100; i++)
		total = total + state % 2 + 1;
	return unused;
}

int main(int count, char **words)
{
	pthread_t threads[2];
	calls = count == 2 ? strtol(words[1], NULL, 10) : 0;
	for (int i = 0; i < 2; i++)
		if (pthread_create(&threads[i], NULL, work, NULL) != 0)
			return 2;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	printf("%u\n", total);
	return 0;
}
