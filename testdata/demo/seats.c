/* Two clerks sell the seats of one hall. The manual hunts the race between them. */
#include <pthread.h>
#include <stdio.h>

enum {
	SEATS = 100,
	CLERKS = 2
};

static int seats_left = SEATS;

static void sell_seat(void)
{
	const int before = seats_left;
	seats_left = before - 1;
}

static void *clerk(void *unused)
{
	for (int i = 0; i < SEATS / CLERKS; i++)
		sell_seat();
	return unused;
}

int main(void)
{
	pthread_t clerks[CLERKS];
	for (int i = 0; i < CLERKS; i++)
		pthread_create(&clerks[i], NULL, clerk, NULL);
	for (int i = 0; i < CLERKS; i++)
		pthread_join(clerks[i], NULL);
	printf("%d seats left\n", seats_left);
	return 0;
}
