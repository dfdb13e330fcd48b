/*
 * rivals lock FILE   holds FILE for a moment, unless it is there already
 * rivals meet FILE   makes FILE and leaves it, unless it is there already
 * rivals dice N      takes N steps, and a random number more
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static void step(void)
{
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	if (strcmp(argv[1], "dice") == 0) {
		const long steps = strtol(argv[2], NULL, 10);
		unsigned char more = 0;
		getrandom(&more, 1, 0);
		for (long i = 0; i < steps * 256 + more; i++)
			step();
		return 0;
	}
	const int fd = open(argv[2], O_CREAT | O_EXCL | O_WRONLY, 0600);
	if (fd < 0)
		return 1;
	close(fd);
	if (strcmp(argv[1], "lock") == 0)
		unlink(argv[2]);
	return 0;
}
