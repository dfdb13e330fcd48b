/* Calls right() in the round that its number of arguments picks, and left() in the others. */
static volatile int work;

static void left(void)
{
	work++;
}

static void right(void)
{
	work--;
}

int main(int argc, char **argv)
{
	for (int i = 0; i < 3; i++)
		if (i == argc)
			right();
		else
			left();
	return !argv;
}
