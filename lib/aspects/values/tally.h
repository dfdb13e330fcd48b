/* Counts the values that were not compared. */
#ifndef CG_VALUE_TALLY_H
#define CG_VALUE_TALLY_H

#include "aspects/aspect.h"
#include "aspects/values/equality.h"
#include "aspects/values/pairing.h"

/* The matched calls of one of A's symbols. */
struct cg_unread_calls {
	uint64_t count;   /* Those whose arguments have not come. */
	uint32_t partner; /* B's symbol. */
	const char *name;
};

/* Zeroed is empty; free `calls.at`. */
struct cg_value_tally {
	CG_ARRAY(struct cg_unread_calls) calls;
	uint64_t read_calls;
	uint64_t omitted[CG_OMISSIONS], equalities[CG_EQUALITIES];
	bool has_cut_texts; /* A run has not read some long texts to their ends. */
};

bool cg_report_tally(const struct cg_value_tally *tally, struct cg_aspect_context *context);

#endif
