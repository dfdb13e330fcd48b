/* Tapes give back what they were given, also once their store has had to spill it. */
#include <stdlib.h>

#include "support/check.h"
#include "trace/tape.h"

enum {
	TAPES = 3,
	CALLS = 60000,
	SMALL_STORE_BYTES = 200000,
	LONGEST_PIECE = 6000
};

static struct cg_call call_at(uint32_t tape, uint64_t index)
{
	return cg_call((uint32_t)(index * 7 + tape), 1 + (uint32_t)index % 30, 0,
		       (uint32_t)index % 99, 10 + index * 3);
}

/* Pieces of any length, so that the tape takes some as they are and copies others. */
static void add_piece(struct cg_tape *tapes, uint32_t tape, struct cg_calls *piece,
		      uint64_t *random, struct cgdiff_error *err)
{
	const uint64_t start = tapes[tape].count;
	const uint64_t length =
		1 + random_below(random, random_below(random, 2) ? LONGEST_PIECE : 9);
	piece->count = 0;
	for (uint64_t index = start; index < CG_MIN(start + length, CALLS); index++)
		assert_true(CG_PUSH(*piece, call_at(tape, index), err));
	const size_t count = piece->count;
	assert_true(cg_tape_take(&tapes[tape], piece));
	assert_int_equal(tapes[tape].count, start + count);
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
	struct cg_calls piece = { 0 };
	while (tapes[0].count + tapes[1].count + tapes[2].count < (uint64_t)CALLS * TAPES)
		add_piece(tapes, random_below(&random, TAPES), &piece, &random, &err);
	free(piece.at);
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
	for (uint64_t index = 0; index < CALLS; index++) {
		const struct cg_call wanted = call_at(1, index);
		assert_true(cg_tape_get(&tapes[1], index, &found));
		assert_memory_equal(&found, &wanted, sizeof(found));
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
