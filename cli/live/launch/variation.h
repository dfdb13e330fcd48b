/* --vary, --seed and --choices, and how Valgrind and our tool are told of them. */
#ifndef CLI_VARIATION_H
#define CLI_VARIATION_H

#include "support/aspects.h"
#include "support/string_list.h"

/* What the program is told of the time, and where its random bytes come from. */
struct pin {
	bool is_on;
	uint64_t seed;
	uint64_t start_ns; /* The time of day at which each run starts; 0 for the fixed date. */
};

/* Zeroed is none. */
struct variation {
	bool is_on; /* Then all else is pinned, folders are listed in order, and a deadlock ends. */
	struct cgdiff_variation is;
};

extern const struct cli_option variation_options[], choice_options[];
bool parse_seed(const struct cli_option *option, const char *value, uint64_t *seed);

/* Changes what the variation varies of the pin, and turns that on. */
struct pin varied_pin(struct pin pin, const struct variation *variation);
/* As --choices takes them. */
void put_choices(FILE *file, const uint64_t *choices, size_t count);
bool add_variation(struct string_list *words, const struct variation *variation);

#endif
