/* cmocka, with what it needs included, and a few checks of our own. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "cgdiff.h"

#define ROW_COUNT(rows) (sizeof(rows) / sizeof((rows)[0]))

/* `err` is the struct that the call fills. */
#define assert_ok(call, err)                                                                       \
	do {                                                                                       \
		if ((call) != CGDIFF_OK)                                                           \
			fail_msg("%s", (err).message);                                             \
	} while (0)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		if (!strstr(text, part))                                                           \
			fail_msg("'%s' lacks '%s'", text, part);                                   \
	} while (0)

/* Runs each row of a table as a test of its own, with the row as its state. A row's first member
 * is its name. Returns how many failed. */
#define run_rows(rows, check) run_each_row(#rows, rows, ROW_COUNT(rows), sizeof((rows)[0]), check)
int run_each_row(const char *group, const void *rows, size_t count, size_t row_bytes,
		 CMUnitTestFunction check);

/* A descriptor that reads these bytes from a file. The caller closes it. */
int descriptor_of(const void *bytes, size_t length);
/* A whole file, with a NUL after it. The caller frees it. */
char *read_whole(const char *path, size_t *length);

/* Seeded, and the same on every machine. Returns a number below `bound`. */
uint32_t random_below(uint64_t *state, uint32_t bound);

#endif
