/* Scratch storage, in memory, in its file, and across the border between them. */
#include "support/check.h"

#include "trace/scratch.h"

enum {
	LIVE_PIECES = 16,
	LARGEST_PIECE = 3000
};

static void test_pieces_keep_their_bytes_and_space_is_reused(void **state)
{
	(void)state;
	struct cgdiff_error err = { 0 };
	struct cg_scratch scratch = { .memory_bytes = 5001 };
	struct {
		uint64_t position;
		size_t size;
		char bytes[LARGEST_PIECE];
	} pieces[LIVE_PIECES] = { 0 };
	uint64_t seed = 1, written = 0;
	for (int round = 0; round < 5000; round++) {
		const size_t i = random_below(&seed, LIVE_PIECES);
		if (pieces[i].size > 0) {
			char got[LARGEST_PIECE];
			assert_true(cg_scratch_read(&scratch, pieces[i].position, got,
						    pieces[i].size, &err));
			assert_memory_equal(got, pieces[i].bytes, pieces[i].size);
			assert_true(cg_scratch_release(&scratch, pieces[i].position, pieces[i].size,
						       &err));
		}
		written += pieces[i].size = 1 + random_below(&seed, LARGEST_PIECE);
		for (size_t at = 0; at < pieces[i].size; at++)
			pieces[i].bytes[at] = (char)random_below(&seed, 128);
		pieces[i].position = cg_scratch_allocate(&scratch, pieces[i].size);
		assert_true(cg_scratch_write(&scratch, pieces[i].position,
					     (struct cg_span){ pieces[i].bytes, pieces[i].size },
					     &err));
	}
	assert_true(scratch.has_file);
	assert_true(scratch.end < written / 20);
	cg_scratch_free(&scratch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_pieces_keep_their_bytes_and_space_is_reused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
