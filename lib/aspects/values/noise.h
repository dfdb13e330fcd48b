/* Learns rules from the values that differ between two good runs. */
#ifndef CG_VALUE_NOISE_H
#define CG_VALUE_NOISE_H

#include "base/interner.h"
#include "base/map.h"
#include "view/rules/value_rules.h"

/* Zeroed is empty. */
struct cg_value_noise {
	struct cg_map calls;   /* How many were compared, by the address of the function's name. */
	struct cg_map indexes; /* Plus 1, by a hash of the function and the value's name. */
	CG_ARRAY(struct cg_noisy_value) values;
};

/* "x@3" is what a rule calls the value x of the third call alone. */
#define CG_ONE_CALL_FORMAT "%s@%" PRIu64

bool cg_count_compared_call(struct cg_value_noise *noise, const char *function,
			    struct cgdiff_error *err);
bool cg_note_noisy_value(struct cg_value_noise *noise, const struct cg_ruled_value *value,
			 uint64_t ordinal, struct cgdiff_error *err);
/* Adds the lines of the narrowest rules that will hold for another run. */
bool cg_write_value_rules(const struct cg_value_noise *noise, struct cg_interner *lines,
			  struct cgdiff_error *err);
void cg_value_noise_free(struct cg_value_noise *noise);

#endif
