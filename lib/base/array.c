#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
	LARGE_BYTES = 2 << 20
};

bool cg_grow(void *items, size_t *capacity, size_t wanted, size_t item_size,
	     struct cgdiff_error *err)
{
	/* Added room is zeroed, and so resident. A large block grows in place, which makes small
	 * steps cheap. */
	const size_t step =
		*capacity * item_size < LARGE_BYTES ? *capacity / 2 + 4 : *capacity / 16;
	const size_t grown = CG_MAX(wanted, *capacity + step);
	if (grown > SIZE_MAX / 2 / item_size)
		return cg_fail_memory(err);
	char *memory;
	memcpy(&memory, items, sizeof(memory));
	const bool is_first = memory == NULL;
	memory = is_first ? calloc(grown, item_size) : realloc(memory, grown * item_size);
	if (!memory)
		return cg_fail_memory(err);
	if (!is_first)
		memset(memory + *capacity * item_size, 0, (grown - *capacity) * item_size);
	memcpy(items, &memory, sizeof(memory));
	*capacity = grown;
	return true;
}

void *cg_allocate(size_t size, struct cgdiff_error *err)
{
	void *memory = calloc(1, size ? size : 1);
	if (!memory)
		cg_fail_memory(err);
	return memory;
}

char *cg_copy_string(const char *text, size_t length, struct cgdiff_error *err)
{
	char *copy = cg_allocate(length + 1, err);
	if (copy)
		memcpy(copy, text, length);
	return copy;
}

void cg_sort(void *items, size_t count, size_t item_size, int (*order)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, item_size, order);
}
