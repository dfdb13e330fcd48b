/* Differs from itself in every aspect, by a ticket that each run takes from the file `counter`.
 * Its argument plants one real difference after that noise. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile long sink;

static long take_ticket(void)
{
	char last[64] = "";
	const int fd = open("counter", O_RDWR | O_APPEND | O_CREAT, 0600);
	sink = read(fd, last, sizeof(last));
	sink = write(fd, "x", 1);
	return lseek(fd, 0, SEEK_CUR);
}

static void poll_once(void)
{
}

static void book(long ticket, int amount)
{
	sink = ticket + amount;
}

static void spin(long ticket)
{
	for (long i = 0; i < ticket; i++)
		sink++;
}

static void clamp(void)
{
	if (sink == 'b') /* planted */
		sink = 0;
}

int main(int argc, char **argv)
{
	const int planted = argc > 1 ? argv[1][0] : 0;
	const long ticket = take_ticket();
	for (long i = 0; i < ticket; i++)
		poll_once();
	book(ticket, 7 + (planted == 'v'));
	spin(ticket);
	sink = planted;
	clamp();
	for (int line = 1; line <= 3; line++)
		printf("[%ld] step %d\n", ticket * ticket * ticket, line);
	printf("took %ld.5 s, total %d\n", ticket, 120 + (planted == 'o'));
	return 0;
}
