/* descend FRAMES SIDE recurses that deep. Side 1 makes one more call at the bottom. */
#include <stdlib.h>

static long turn(void)
{
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static long descend(long frames, long side)
{
	if (frames > 0)
		return descend(frames - 1, side) / 2;
	return side ? turn() : 0;
}

int main(int argc, char **argv)
{
	return argc != 3 || descend(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
}
