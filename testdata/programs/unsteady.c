/* Passes around all that differs between any two runs. With an argument, it ends in a true
 * difference. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The functions are external, so that the optimiser keeps their names and their ABI. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

struct padded {
	char tag;
	long number;
};

long take_number(long number)
{
	return number;
}
unsigned take_half(unsigned half)
{
	return half;
}
double take_real(double real)
{
	return real;
}
void take_text(const char *text)
{
	(void)text;
}
void take_padded(struct padded padded)
{
	(void)padded;
}
struct timespec now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time;
}
int elapsed_ms(struct timespec start, struct timespec end)
{
	return (int)(((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) /
		     1000000);
}

int main(int count, char **words)
{
	char text[4200], name[] = "scratchXXXXXX";
	struct padded padded;
	struct timeval wall;
	const struct timespec start = now();
	take_number((long)text);
	take_half((unsigned)(uintptr_t)text);
	memcpy(&padded, &(void *[]){ text, text }, sizeof(padded));
	padded.tag = 'p';
	padded.number = 1;
	take_padded(padded);
	take_number(getpid());
	take_number(-getpid());
	const pid_t child = fork();
	if (child == 0)
		_exit(take_number(getpid()) == 0);
	take_number(waitpid(child, NULL, 0));
	gettimeofday(&wall, NULL);
	take_number(wall.tv_sec * 1000000 + wall.tv_usec + 30000000);
	take_real((double)wall.tv_sec + (double)wall.tv_usec / 1e6);
	const struct timespec end = now();
	elapsed_ms(start, end);
	take_real((double)(end.tv_sec - start.tv_sec) +
		  (double)(end.tv_nsec - start.tv_nsec) / 1e9);
	close(mkstemp(name));
	unlink(name);
	snprintf(text, sizeof(text), "%s: %d wrote %s and %s", words[0], getpid(), name,
		 count > 1 ? words[1] : "");
	take_text(text);
	return 0;
}
