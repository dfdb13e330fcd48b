/* Scratch storage, in memory, in its file, and across the border between them. */
#include "support/check.h"

#include "trace/blobs.h"
#include "wire/packed_words.h"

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

/* Sequences of odd and even length are packed one behind the other, and read as one. */
static void test_packed_words_come_back(void **state)
{
	(void)state;
	struct cgdiff_error err = { 0 };
	struct cg_blobs blobs = { 0 };
	struct cg_word_array got = { 0 };
	uint64_t seed = 1, words[40];
	unsigned char packed[CG_PACKED_BYTES(CG_COUNT(words))];
	for (size_t round = 0; round < 500; round++) {
		const size_t count = 1 + random_below(&seed, CG_COUNT(words)),
			     first = random_below(&seed, (uint32_t)count);
		for (size_t i = 0; i < count; i++)
			words[i] = cg_mix(round, i) >> random_below(&seed, 64) >>
				   random_below(&seed, 2);
		const unsigned char *end = cg_pack_words(cg_pack_words(packed, words, first),
							 words + first, count - first);
		assert_true(cg_blobs_add_stored(
			&blobs, (struct cg_span){ (const char *)packed, (size_t)(end - packed) },
			count, &err));
		assert_true(cg_blobs_read_words(&blobs, round, &got, &err));
		assert_int_equal(got.count, count);
		assert_memory_equal(got.at, words, count * sizeof(*words));
	}
	assert_true(blobs.scratch.end < 500 * sizeof(words) / 2);
	free(got.at);
	cg_blobs_free(&blobs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_pieces_keep_their_bytes_and_space_is_reused),
		cmocka_unit_test(test_packed_words_come_back),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
