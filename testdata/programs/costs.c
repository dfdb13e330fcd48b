/* The calls are the same for any N, and the costs are not. A second argument adds a call. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static double dot(long n)
{
	double sum = 0;
	for (long i = 0; i < n; i++)
		sum += (double)i * 0.5;
	return sum;
}

static void solve(long n)
{
	dot(n);
}

static void load(void)
{
	static char buffer[50000];
	if (read(open("/dev/zero", O_RDONLY), buffer, sizeof(buffer)) < 0)
		abort();
}

int main(int argc, char **argv)
{
	load();
	solve(strtol(argv[1], NULL, 10));
	if (argc > 2)
		load();
	return 0;
}
