/* Tapes give back what they were given, also once their store has had to spill it. */
#include "support/check.h"
#include "trace/tape.h"

enum {
	TAPES = 3,
	CALLS = 60000,
	SMALL_STORE_BYTES = 200000
};

static struct cg_call call_at(uint32_t tape, uint64_t index)
{
	return cg_call((uint32_t)(index * 7 + tape), 1 + (uint32_t)index % 30, 0,
		       (uint32_t)index % 99, 10 + index * 3);
}

static void survives_spilling(void **state)
{
	(void)state;
	struct cgdiff_error err = { 0 };
	struct cg_store *store = cg_store_new(SMALL_STORE_BYTES, &err);
	struct cg_tape tapes[TAPES] = { { .store = store },
					{ .store = store },
					{ .store = store } };
	uint64_t random = 1;
	for (uint32_t step = 0; step < CALLS * TAPES; step++) {
		const uint32_t tape = step / 1000 % TAPES;
		const struct cg_call call = call_at(tape, tapes[tape].count);
		assert_true(cg_tape_append(&tapes[tape], &call, 1));
	}
	cg_tape_release(&tapes[0], CALLS / 2);
	struct cg_call found;
	assert_false(cg_tape_get(&tapes[0], 0, &found));
	assert_false(cg_tape_get(&tapes[1], CALLS, &found));
	for (int round = 0; round < 300; round++) {
		const uint32_t tape = random_below(&random, TAPES);
		const uint64_t index = CALLS - 1 - random_below(&random, tape ? CALLS : CALLS / 2);
		const struct cg_call wanted = call_at(tape, index);
		assert_true(cg_tape_get(&tapes[tape], index, &found));
		assert_memory_equal(&found, &wanted, sizeof(found));
		assert_int_equal(cg_tape_find_line(&tapes[tape], cg_call_line(&wanted) - 1), index);
	}
	for (size_t i = 0; i < TAPES; i++)
		cg_tape_free(&tapes[i]);
	cg_store_free(store);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(survives_spilling) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
