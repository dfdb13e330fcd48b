/* The vector scanner and the portable one must see the same lines and make the same events. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/log/scan.h"
#include "io/input.h"
#include "support/check.h"

enum {
	FUNCTIONS = 300,
	LINES = 20000,
	LONGEST_LINE = 320
};

struct function {
	char name[160], object[64];
};

struct corpus {
	uint64_t random;
	struct function functions[FUNCTIONS];
	struct cg_line_cache cache;
	char memory[LINES * LONGEST_LINE + 2 * CG_INPUT_SLACK];
	uint32_t length;
	struct cg_event meant[LINES]; /* Tag 0 where the line was spoilt. */
	uint32_t starts[2][LINES * 2 + CG_SPLIT_MARGIN];
};

static void fill_word(struct corpus *corpus, char *word, uint32_t longest)
{
	for (uint32_t i = 0, length = 1 + random_below(&corpus->random, longest); i < length; i++)
		word[i] = (char)('a' + random_below(&corpus->random, 3));
}

static uint32_t write_call(struct corpus *corpus, char *line, uint32_t symbol, uint32_t depth)
{
	const struct function *function = &corpus->functions[symbol];
	return (uint32_t)snprintf(
		line, LONGEST_LINE, "%.*s> %s(0x%x, 0x%x, ...) [%s / 0x%x]\n", (int)depth,
		"   .   .   .   .   .   .   .   .   .   .", function->name,
		random_below(&corpus->random, UINT32_MAX) >> random_below(&corpus->random, 32),
		random_below(&corpus->random, 1000), function->object, 0x1000 + symbol * 16);
}

static void fill_corpus(struct corpus *corpus)
{
	struct cgdiff_error err = { 0 };
	for (uint32_t symbol = 0; symbol < FUNCTIONS; symbol++) {
		char line[LONGEST_LINE];
		struct cg_call_line call;
		fill_word(corpus, corpus->functions[symbol].name, 150);
		fill_word(corpus, corpus->functions[symbol].object, 50);
		const struct cg_span text = { line, write_call(corpus, line, symbol, 1) - 1 };
		assert_int_equal(cg_parse_call_line(text, &call), CG_LINE_CALL);
		assert_true(cg_line_cache_add(&corpus->cache, &call, corpus->functions[symbol].name,
					      symbol, &err));
	}
	for (size_t i = 0; i < LINES; i++) {
		char *line = corpus->memory + CG_INPUT_SLACK + corpus->length;
		const uint32_t symbol = random_below(&corpus->random, FUNCTIONS),
			       depth = 1 + random_below(&corpus->random, CG_DEPTH_CAP);
		const uint32_t length = write_call(corpus, line, symbol, depth);
		corpus->length += length;
		if (random_below(&corpus->random, 3) > 0)
			corpus->meant[i] = cg_logged_call(symbol, depth);
		else
			line[random_below(&corpus->random, length - 1)] =
				" .>x(]\t"[random_below(&corpus->random, 7)];
	}
}

static void scanners_agree(void **state)
{
	struct corpus *corpus = *state;
	const struct cg_scanner *scanners[2] = { &cg_portable_scanner, cg_avx2_scanner() };
	const char *text = corpus->memory + CG_INPUT_SLACK;
	if (!scanners[1]) {
		skip();
		return;
	}
	fill_corpus(corpus);
	for (int i = 0; i < 2; i++)
		assert_int_equal(scanners[i]->split(text, 0, corpus->length, corpus->starts[i] + 1),
				 LINES);
	assert_memory_equal(corpus->starts[0], corpus->starts[1], (LINES + 1) * sizeof(uint32_t));
	size_t known = 0;
	for (size_t line = 0; line < LINES; line++) {
		struct cg_event events[2] = { { 0 } };
		for (int i = 0; i < 2; i++)
			known += scanners[i]->match(&corpus->cache, text, corpus->starts[0] + line,
						    1, &events[i]);
		assert_memory_equal(&events[0], &events[1], sizeof(*events));
		if (events[0].tag && corpus->meant[line].tag)
			assert_memory_equal(&events[0], &corpus->meant[line], sizeof(*events));
	}
	assert_true(known > LINES);
}

static void splitters_agree_on_short_lines_and_any_range(void **state)
{
	struct corpus *corpus = *state;
	const struct cg_scanner *vector = cg_avx2_scanner();
	if (!vector) {
		skip();
		return;
	}
	for (size_t i = 0; i < 1024; i++)
		corpus->memory[i] =
			random_below(&corpus->random, 1 + (uint32_t)i / 100) ? 'x' : '\n';
	for (int round = 0; round < 2000; round++) {
		const uint32_t from = random_below(&corpus->random, 700),
			       to = from + random_below(&corpus->random, 200);
		const size_t count =
			cg_portable_scanner.split(corpus->memory, from, to, corpus->starts[0]);
		assert_int_equal(vector->split(corpus->memory, from, to, corpus->starts[1]), count);
		assert_memory_equal(corpus->starts[0], corpus->starts[1], count * sizeof(uint32_t));
	}
}

static int make_corpus(void **state)
{
	*state = calloc(1, sizeof(struct corpus));
	return *state == NULL;
}

static int free_corpus(void **state)
{
	struct corpus *corpus = *state;
	free(corpus->cache.lines.at);
	free(corpus);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(scanners_agree, make_corpus, free_corpus),
		cmocka_unit_test_setup_teardown(splitters_agree_on_short_lines_and_any_range,
						make_corpus, free_corpus),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
