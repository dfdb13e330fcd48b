/* Matching two sequences. */
#include "base/patience.h"
#include "support/check.h"

enum {
	LONGEST = 300
};

/* Letters are items. In `partners`, each item of A has its partner's index, or a dot. */
static const struct row {
	const char *name, *sides[2], *partners;
} rows[] = {
	{ "equal", { "abab", "abab" }, "0123" },
	{ "nothing in common", { "ab", "cd" }, ".." },
	{ "one side is empty", { "ab", "" }, ".." },
	{ "a unique item outweighs repeated ones", { "zxxxu", "yuxxx" }, "....1" },
	{ "the longest chain of anchors", { "zabcd", "ydabc" }, ".234." },
	{ "no anchors", { "zabab", "yyababy" }, ".2345" },
};

static void check_row(void **state)
{
	const struct row *row = *state;
	uint64_t keys[2][LONGEST];
	uint32_t partners[LONGEST];
	char found[LONGEST] = "";
	struct cg_sequences sequences = { { keys[0], keys[1] }, .levels = 1 };
	struct cgdiff_error err = { 0 };
	for (int side = 0; side < 2; side++)
		for (const char *item = row->sides[side]; *item; item++)
			keys[side][sequences.count[side]++] = (uint64_t)*item;
	assert_true(cg_match_sequences(&sequences, partners, &err));
	for (size_t i = 0; i < sequences.count[0]; i++)
		found[i] = ".0123456789"[partners[i]];
	assert_string_equal(found, row->partners);
}

static void partners_are_equal_and_in_order(void **state)
{
	uint64_t seed = 1, keys[2][LONGEST][2];
	uint32_t partners[LONGEST];
	struct cgdiff_error err = { 0 };
	(void)state;
	for (int round = 0; round < 200; round++) {
		struct cg_sequences sequences = { { keys[0][0], keys[1][0] }, .levels = 2 };
		const uint32_t kinds = 1 + random_below(&seed, 40);
		for (int side = 0; side < 2; side++) {
			sequences.count[side] = random_below(&seed, LONGEST);
			for (size_t i = 0; i < sequences.count[side]; i++) {
				keys[side][i][0] = random_below(&seed, LONGEST);
				keys[side][i][1] = random_below(&seed, kinds);
			}
		}
		assert_true(cg_match_sequences(&sequences, partners, &err));
		for (uint32_t i = 0, last = 0; i < sequences.count[0]; i++) {
			if (partners[i] == 0)
				continue;
			assert_in_range(partners[i], last + 1, sequences.count[1]);
			assert_int_equal(keys[0][i][1], keys[1][partners[i] - 1][1]);
			last = partners[i];
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(partners_are_equal_and_in_order) };
	return run_rows(rows, check_row) + cmocka_run_group_tests(tests, NULL, NULL);
}
