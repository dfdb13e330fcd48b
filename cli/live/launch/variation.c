#include "live/launch/variation.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
	SEED_DIGITS = 19, /* They fit in 64 bits. */
	PAGE_BYTES = 4096
};

/* Valgrind's own lowest address for the heap and the libraries, and the highest that it takes. */
#define LOWEST_BASE UINT64_C(0x4000000)
#define HIGHEST_BASE (UINT64_C(8) << 30)
/* A varied clock starts in the two years from 2024. */
#define EARLIEST_START_NS UINT64_C(1704067200000000000)
#define START_RANGE_NS (UINT64_C(731) * 86400 * 1000000000)

bool parse_seed(const struct cli_option *option, const char *value, uint64_t *seed)
{
	*seed = strtoull(value, NULL, 10);
	if (*value && strspn(value, "0123456789") == strlen(value) && strlen(value) <= SEED_DIGITS)
		return true;
	complain("--%s takes a whole number of up to %d digits, not '%s'", option->name,
		 SEED_DIGITS, value);
	return false;
}

static bool set_sources(void *target, const struct cli_option *option, const char *value)
{
	struct variation *variation = target;
	variation->is_on = true;
	return parse_sources(option, value, &variation->is.sources);
}

static bool set_seed(void *target, const struct cli_option *option, const char *value)
{
	uint64_t *seed = &((struct variation *)target)->is.seed;
	if (!parse_seed(option, value, seed))
		return false;
	if (*seed == 0)
		complain("--%s starts at 1", option->name);
	return *seed != 0;
}

const struct cli_option variation_options[] = {
	{ 0, "vary", "LIST",
	  "let a seed decide: threads,addresses,memory,random,clock,listings,all", set_sources, 0 },
	{ 0, "seed", "N", "the seed for --vary", set_seed, 0 },
	{ 0 },
};

static bool set_choices(void *target, const struct cli_option *option, const char *value)
{
	static uint64_t *given; /* Variations are copied freely, so none of them can own it. */
	struct cgdiff_variation *is = &((struct variation *)target)->is;
	free(given);
	is->choices = given = checked(calloc(strlen(value) / 2 + 1, sizeof(*given)));
	is->choice_count = 0;
	for (const char *at = value; given; at++) {
		const size_t digits = strspn(at, "0123456789");
		errno = 0;
		given[is->choice_count++] = strtoull(at, NULL, 10);
		at += digits;
		if (digits == 0 || errno == ERANGE || (*at && *at != ',')) {
			complain("--%s takes whole numbers joined by commas, not '%s'",
				 option->name, value);
			return false;
		}
		if (!*at)
			return true;
	}
	return false;
}

const struct cli_option choice_options[] = {
	{ 0, "choices", "LIST", "make only these of the seed's choices, as flaky lists them",
	  set_choices, 0 },
	{ 0 },
};

/* Neighbouring seeds land far apart. */
static uint64_t spread(uint64_t seed, uint64_t range)
{
	return (seed * UINT64_C(0x9e3779b97f4a7c15) >> 7) % range;
}

struct pin varied_pin(struct pin pin, const struct variation *variation)
{
	const struct cgdiff_variation *is = &variation->is;
	pin.is_on |= variation->is_on;
	if (is->sources & CGDIFF_VARY_RANDOM)
		pin.seed = is->seed;
	if (is->sources & CGDIFF_VARY_CLOCK)
		pin.start_ns = EARLIEST_START_NS + spread(is->seed, START_RANGE_NS);
	return pin;
}

void put_choices(FILE *file, const uint64_t *choices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%s%" PRIu64, i ? "," : "", choices[i]);
}

static char *format_choices(const struct cgdiff_variation *variation)
{
	char *option = NULL;
	size_t length;
	FILE *file = checked(open_memstream(&option, &length));
	if (!file)
		return NULL;
	fputs("--only=", file);
	put_choices(file, variation->choices, variation->choice_count);
	fclose(file);
	return checked(option);
}

bool add_variation(struct string_list *words, const struct variation *variation)
{
	const struct cgdiff_variation *is = &variation->is;
	if (!variation->is_on)
		return true;
	bool ok = string_list_add(words, format_string("--vary-seed=%" PRIu64, is->seed));
	for (uint32_t left = is->sources & ~(uint32_t)(CGDIFF_VARY_RANDOM | CGDIFF_VARY_CLOCK);
	     ok && left; left &= left - 1)
		ok = string_list_add(
			words, format_string("--vary-%s=yes", list_sources(left & -left).text));
	const uint64_t base =
		LOWEST_BASE +
		spread(is->seed, (HIGHEST_BASE - LOWEST_BASE) / PAGE_BYTES) * PAGE_BYTES;
	return ok &&
	       (!(is->sources & CGDIFF_VARY_ADDRESSES) ||
		string_list_add(words, format_string("--aspace-minaddr=0x%" PRIx64, base))) &&
	       (!is->finds_conflicts || string_list_add(words, format_string("--conflicts=yes"))) &&
	       (is->choice_count == 0 || string_list_add(words, format_choices(is)));
}
