/* Passes and returns a value of every kind. */
#define _DEFAULT_SOURCE
#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The functions are external, so that the optimiser keeps their names and their ABI. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum colour {
	RED,
	GREEN = 5,
	BELOW = -2
};
struct point {
	short x;
	float y;
};
struct mixed {
	double weight;
	char grade;
};
struct box {
	struct point corner;
	long sides[2];
	const char *label;
};
struct flags {
	unsigned ready : 1;
	int level : 5;
};
struct tagged {
	int tag;
	union {
		int whole;
		float part;
	};
};
struct large {
	char bytes[200];
};

static jmp_buf escape;

KEPT int small(char c, signed char tiny, unsigned short wide, bool yes)
{
	USE(c);
	USE(wide);
	USE(yes);
	return tiny;
}
KEPT enum colour paint(enum colour colour)
{
	USE(colour);
	return colour == GREEN ? BELOW : 7;
}
KEPT float third(float whole, double tenth)
{
	USE(tenth);
	return whole / 3;
}
KEPT double odd(double none, double huge)
{
	USE(none);
	return -huge;
}
KEPT long many(long a, long b, long c, long d, long e, long f, int g, long h)
{
	return a + b + c + d + e + f + g + h;
}
KEPT long double precise(long double x, int after)
{
	return x * after;
}
KEPT __int128 wide(__int128 big, int after)
{
	return -big * after;
}
KEPT double _Complex turn(double _Complex z)
{
	USE(creal(z));
	USE(cimag(z));
	return -z;
}
KEPT struct point move(struct point from)
{
	USE(from.x);
	USE(from.y);
	from.x++;
	return from;
}
KEPT struct mixed weigh(struct mixed item, int after)
{
	USE(item.weight);
	USE(item.grade);
	item.weight *= after;
	return item;
}
KEPT struct box grow(int by, struct box box)
{
	USE(&box);
	box.sides[1] += by;
	return box;
}
KEPT int level_of(struct flags flags)
{
	USE(+flags.ready);
	return flags.level;
}
KEPT int tag_of(struct tagged tagged, struct large large, int after)
{
	USE(tagged.tag);
	USE(&large);
	return after;
}
/* NOLINTNEXTLINE(readability-non-const-parameter): it stands for a buffer to be filled. */
KEPT const char *greet(const char *name, char *buffer, void *nothing)
{
	USE(buffer);
	USE(nothing);
	return name + 1;
}
KEPT void put(const char *text, size_t length)
{
	USE(text);
	USE(length);
}
KEPT void peek(const char *wild)
{
	USE(wild);
}
KEPT int first_of(int count, ...)
{
	USE(count);
	va_list rest;
	va_start(rest, count);
	int first = va_arg(rest, int);
	va_end(rest);
	return first;
}
KEPT int inner(int n)
{
	USE(n);
	return n + 1;
}
KEPT int outer(int n)
{
	return inner(n * 2);
}
KEPT long parse(const char *digits)
{
	return strtol(digits, NULL, 10);
}
KEPT int leave(int how)
{
	if (how)
		longjmp(escape, how);
	return 0;
}

static void peek_at_edges(void)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char name[] = "emptyXXXXXX";
	const int file = mkstemp(name);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unlink(name);
	memset(pages, 'z', 2 * page);
	peek(pages);
	mprotect(pages + page, page, PROT_NONE);
	peek(pages + page - 3);
	peek(mmap(NULL, page, PROT_READ, MAP_PRIVATE, file, 0));
	peek((char *)8);
	peek("\xff\x01");
}

int main(void)
{
	static struct large large;
	char *buffer = calloc(8, 1);
	USE(small('x', -3, 65535, true));
	USE(paint(GREEN));
	USE(paint(RED));
	USE(third(1, 0.1));
	USE(odd(NAN, 1e300));
	USE(many(1, 2, 3, 4, 5, 6, -7, 8));
	USE((double)precise(1.5L, 3));
	USE((long)wide((__int128)1 << 100, 2));
	USE(creal(turn(1 + 2 * I)));
	USE(move((struct point){ -4, 2.5F }).x);
	USE(weigh((struct mixed){ 0.25, 'B' }, 2).grade);
	USE(grow(3, (struct box){ { 1, 2 }, { 30, 40 }, "lid" }).sides[1]);
	USE(level_of((struct flags){ 1, -9 }));
	USE(tag_of((struct tagged){ 2, { 3 } }, large, 11));
	USE(greet("<é\"\n", buffer, NULL));
	free(buffer);
	put("unterminated", 2);
	peek_at_edges();
	USE(first_of(1, 44));
	USE(outer(20));
	USE(parse("-12"));
	if (!setjmp(escape))
		USE(leave(2));
	return 0;
}
