#include "pin/stamps.h"

#include "pin/pin.h"
#include "pin/pin_time.h"
#include "pin/shared.h"

enum {
	SLOT_BITS = 20,
	MOST_PROBES = 32
};

static struct table {
	ULong real_start_ns;
	struct stamp slots[1 << SLOT_BITS];
} * table;

void stamps_init(void)
{
	table = take_shared(sizeof(*table));
	/* Failing that, this process keeps its own times in order at least. */
	if (!table)
		table = allocate(sizeof(*table));
	if (table->real_start_ns == 0)
		table->real_start_ns = real_clock(VKI_CLOCK_REALTIME);
}

ULong real_start_ns(void)
{
	return table->real_start_ns;
}

/* Other processes may be adding keys at the same time. */
static struct stamp *find_stamp(ULong device, ULong inode)
{
	const ULong key = ((device * GOLDEN_RATIO) ^ inode) * GOLDEN_RATIO;
	const ULong first = key >> (64 - SLOT_BITS);
	for (ULong i = first; i < first + MOST_PROBES; i++) {
		struct stamp *slot = &table->slots[i % COUNT(table->slots)];
		const ULong owner = __sync_val_compare_and_swap(&slot->key, 0, key);
		if (owner == 0 || owner == key)
			return slot;
	}
	table->slots[first] = (struct stamp){ .key = key };
	return &table->slots[first];
}

struct stamp *stamp_of_file(ULong device, ULong inode)
{
	return find_stamp(device, inode);
}

struct stamp *stamp_of_process(Int pid)
{
	return find_stamp(~0ULL, (ULong)pid);
}
