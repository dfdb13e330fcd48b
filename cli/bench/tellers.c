/* tellers ROUNDS: four threads each work out amounts, and book them under a lock. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	TELLERS = 4,
	STEPS = 200
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned balance;
static long rounds;

static void add_interest(unsigned *amount)
{
	*amount = *amount * 1664525U + 1013904223U;
}

static void *serve(void *unused)
{
	unsigned *amount = calloc(1, sizeof(*amount));
	for (long round = 0; amount && round < rounds; round++) {
		for (int step = 0; step < STEPS; step++)
			add_interest(amount);
		pthread_mutex_lock(&lock);
		balance += *amount;
		pthread_mutex_unlock(&lock);
	}
	free(amount);
	return unused;
}

int main(int count, char **words)
{
	pthread_t tellers[TELLERS];
	rounds = count == 2 ? strtol(words[1], NULL, 10) : 0;
	for (int i = 0; i < TELLERS; i++)
		pthread_create(&tellers[i], NULL, serve, NULL);
	for (int i = 0; i < TELLERS; i++)
		pthread_join(tellers[i], NULL);
	printf("%u\n", balance);
	return 0;
}
