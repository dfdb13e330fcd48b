/* prices ROWS RATE: parses and prices order lines, in small functions that all take values. */
#include <stdio.h>
#include <stdlib.h>

struct line {
	int quantity;
	double price;
};

static int digit_of(char c)
{
	return c >= '0' && c <= '9' ? c - '0' : -1;
}

static const char *skip_to_digit(const char *text)
{
	while (*text && digit_of(*text) < 0)
		text++;
	return text;
}

static int take_number(const char **text)
{
	int number = 0;
	for (*text = skip_to_digit(*text); digit_of(**text) >= 0; ++*text)
		number = number * 10 + digit_of(**text);
	return number;
}

static struct line parse_line(const char *text)
{
	const int quantity = take_number(&text), cents = take_number(&text);
	return (struct line){ quantity, cents / 100.0 };
}

static double price_of(struct line line, double rate)
{
	return line.quantity * line.price * (line.quantity > 50 ? rate : 1);
}

static unsigned draw(unsigned previous)
{
	return previous * 1664525U + 1013904223U;
}

static void write_digits(char *to, unsigned number, int count)
{
	for (; count > 0; number /= 10)
		to[--count] = (char)('0' + number % 10);
}

int main(int count, char **words)
{
	char text[] = "00 at 00000";
	unsigned state = 1;
	double total = 0;
	if (count != 3)
		return 2;
	const long rows = strtol(words[1], NULL, 10);
	const double last_rate = strtod(words[2], NULL);
	for (long row = 0; row < rows; row++) {
		state = draw(state);
		write_digits(text, state >> 24, 2);
		write_digits(text + 6, state >> 8, 5);
		total += price_of(parse_line(text), row < rows * 9 / 10 ? 0.9 : last_rate);
	}
	printf("%.2f\n", total);
	return 0;
}
