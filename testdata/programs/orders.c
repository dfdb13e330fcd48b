/*
 * Commits COUNT orders, of which the one numbered ODD goes another way: orders MANNER ODD COUNT.
 * Tests find each branch by the word in its comment.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SHIFT
#define SHIFT 0
#endif
#define KEPT __attribute__((noinline))

static volatile int work;
static int odd;

#if SHIFT
/* Moves every function of the second build. */
void padding(void)
{
	for (int i = 0; i < SHIFT; i++)
		work += i * SHIFT;
}
#endif

KEPT static void write_audit(int order)
{
	work += order;
}

KEPT static void rebuild_index(int order)
{
	work -= order;
}

KEPT static void lock_table(int order)
{
	work ^= order;
}

KEPT static int is_stale(int order)
{
	if (order == odd) { /* helper */
		work++;
		return 1;
	}
	return 0;
}

KEPT static void commit(int order)
{
	lock_table(order);
	if (order == odd) /* direct */
		rebuild_index(order);
	else
		write_audit(order);
	work++;
}

KEPT static void commit_checked(int order)
{
	if (is_stale(order)) /* caller */
		rebuild_index(order);
	write_audit(order);
	work++;
}

KEPT static void commit_locked(int order)
{
	if (order == odd) { /* early */
		lock_table(order);
		rebuild_index(order);
	} else {
		lock_table(order);
		write_audit(order);
	}
}

KEPT static void commit_by_table(int order)
{
	static void (*const actions[])(int) = { write_audit, rebuild_index };
	actions[order == odd](order); /* pointer */
	work++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
KEPT static void commit_nested(int order, int levels)
{
	if (levels > 0)
		commit_nested(order, levels - 1);
	else
		commit(order);
	work++;
}

KEPT static void commit_aloud(int order)
{
	char note[16];
	snprintf(note, sizeof(note), "%d", order);
	if (order == odd) /* library */
		puts(note);
	else
		work += (int)strlen(note);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	const char manner = argv[1][0];
	const int count = (int)strtol(argv[3], NULL, 10);
	odd = (int)strtol(argv[2], NULL, 10) + SHIFT;
	for (int order = 1; order <= count; order++) { /* loop */
		if (manner == 'd')
			commit(order);
		else if (manner == 'h')
			commit_checked(order);
		else if (manner == 'e')
			commit_locked(order);
		else if (manner == 'p')
			commit_by_table(order);
		else if (manner == 'n')
			commit_nested(order, 50);
		else
			commit_aloud(order);
	}
	return 0;
}
