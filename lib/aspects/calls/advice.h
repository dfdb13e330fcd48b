/* Names the option to try next, where the runs may differ only by chance. */
#ifndef CG_ADVICE_H
#define CG_ADVICE_H

#include "align/stacks.h"
#include "aspects/calls/writer.h"

/* What was seen while the calls were at hand. Zeroed is nothing. */
struct cg_signs {
	bool taken;         /* One side found a file or a port taken. */
	const char *reader; /* What read the clock or random bytes just before, or NULL. */
	bool reads_clock;
};

/* What is known once the comparison is over. */
struct cg_outlook {
	struct cg_side *const *sides;
	const struct cgdiff_summary *summary;
	const struct cgdiff_rules *rules;
	const char *job; /* A function whose calls the threads share out differently, or NULL. */
};

/* The stacks stand where the runs part. */
struct cg_signs cg_read_signs(const struct cg_stacks *stacks);
/* Looks at the calls of A's thread before the one at `at`. */
void cg_find_reader(struct cg_signs *signs, const struct cg_stacks *stacks, uint64_t at);
/* Writes nothing unless --pin may help. */
void cg_advise_pin(const struct cg_signs *signs, struct cg_side *const *sides, const char *subject,
		   const struct cg_writer *writer);
bool cg_advise(const struct cg_signs *signs, const struct cg_outlook *outlook,
	       const struct cg_writer *writer, struct cg_strings *hints);

#endif
