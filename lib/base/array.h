/* Allocation and growable arrays. */
#ifndef CG_ARRAY_H
#define CG_ARRAY_H

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define CG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CG_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CG_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Zeroed is empty; free `at` to release it. */
#define CG_ARRAY(type)                                                                             \
	struct {                                                                                   \
		type *at;                                                                          \
		size_t count, capacity;                                                            \
	}

/* Makes room for `wanted` items in all. New room is zeroed. */
#define CG_RESERVE(array, wanted, err)                                                             \
	((wanted) <= (array).capacity ||                                                           \
	 cg_grow(&(array).at, &(array).capacity, (wanted), sizeof(*(array).at), (err)))

#define CG_PUSH(array, item, err)                                                                  \
	(CG_RESERVE(array, (array).count + 1, err) && ((array).at[(array).count++] = (item), true))

/* `items` is the address of the array's pointer. */
bool cg_grow(void *items, size_t *capacity, size_t wanted, size_t item_size,
	     struct cgdiff_error *err);

/* Zeroed memory, or NULL and an error. */
void *cg_allocate(size_t size, struct cgdiff_error *err);
char *cg_copy_string(const char *text, size_t length, struct cgdiff_error *err);

/* For hot copies of a length that varies. If gcc can bound the length of a memcpy, it emits a
 * string instruction, which takes several times as long to start as the C library's function. */
#define CG_COPY(to, from, count) memmove(to, from, (count) * sizeof(*(to)))

/* qsort that accepts an empty array with no memory behind it. */
void cg_sort(void *items, size_t count, size_t item_size, int (*order)(const void *, const void *));

static inline int cg_order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static inline uint64_t cg_distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* Folds a value into a running hash. Such hashes guide searches; they never prove equality. */
static inline uint64_t cg_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
	return hash ^ (hash >> 32);
}

#endif
