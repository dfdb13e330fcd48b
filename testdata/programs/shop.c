/* Prices the orders in a file, one "ITEM QUANTITY" to a line. Odd orders take odd paths. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct order {
	const char *item;
	long quantity, cents;
};

static long total;

static void check_item(const struct order *order)
{
	total += strlen(order->item) == 0;
}

static void check_stock(const struct order *order)
{
	total += order->quantity < 0;
}

static void notify_buyer(const struct order *order)
{
	printf("review %s\n", order->item);
}

static void flag_for_review(const struct order *order)
{
	notify_buyer(order);
}

static void validate(const struct order *order)
{
	check_item(order);
	check_stock(order);
	if (order->quantity > 1000)
		flag_for_review(order);
}

static void add_tax(struct order *order)
{
	order->cents += order->cents / 5;
}

static void add_postage(struct order *order)
{
	order->cents += 300;
}

static void add_freight(struct order *order)
{
	order->cents += 9000;
}

static void price(struct order *order)
{
	order->cents = order->quantity * 250;
	add_tax(order);
	if (order->quantity > 1000)
		add_freight(order);
	else
		add_postage(order);
}

static void poll_supplier(void)
{
	total++;
}

static void look_up_gift(const long *gift)
{
	total += *gift; /* NOLINT(clang-analyzer-core.NullDereference): the planted crash */
}

static void process(char *line)
{
	const size_t length = strcspn(line, " ");
	struct order order = { line, strtol(line + length, NULL, 10), 0 };
	line[length] = '\0';
	validate(&order);
	if (line[0] == '!')
		look_up_gift(NULL);
	while (line[0] == '?')
		poll_supplier();
	price(&order);
	total += order.cents;
}

static void use_sample_order(void)
{
	total = 1;
}

int main(int argc, char **argv)
{
	char line[80];
	FILE *orders = argc > 1 ? fopen(argv[1], "r") : NULL;
	if (!orders)
		use_sample_order();
	while (orders && fgets(line, sizeof(line), orders))
		process(line);
	return printf("%ld\n", total) < 0;
}
