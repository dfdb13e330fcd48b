/* Sells an item at each price on its command line. The manual hunts bugs that are planted in it. */
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static int stock = 2;

static int with_tax(int cents)
{
	return cents + cents / 5;
}

static bool take_from_stock(void)
{
	return stock-- > 0;
}

static void ask_manager(int cents)
{
	printf("approved %d\n", cents);
}

static int sell(int cents)
{
	const bool in_stock = take_from_stock();
	if (!in_stock)
		puts("reordered");
	if (cents > 5000)
		ask_manager(cents);
	return getenv("TAX_FREE") ? cents : with_tax(cents);
}

int main(int argc, char **argv)
{
	long total = 0;
	for (int i = 1; i < argc; i++)
		total += sell((int)strtol(argv[i], NULL, 10));
	assert(total >= 0);
	printf("total %ld\n", total);
	return 0;
}
