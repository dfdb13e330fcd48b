/* Finds where two lists of siblings agree again, however far beyond the window that is. */
#ifndef CG_REJOIN_H
#define CG_REJOIN_H

#include "align/siblings.h"

enum cg_rejoin_mode {
	/* The windows share nothing: a few equal names will do, or else the lists' ends. */
	CG_REJOIN_ANYWHERE,
	/* They are alike but nowhere equal: only a long, rare, equal run that lies much further on
	 * in one list than in the other shows that something large was inserted. */
	CG_REJOIN_AFTER_INSERTION,
};

struct cg_rejoining {
	bool found;
	uint64_t skipped[2]; /* Calls. */
	uint64_t scanned;
};

/* Reads both lists at the same pace, in bounded memory, until `budget` calls have been read. */
bool cg_rejoin(const struct cg_range ranges[2], enum cg_rejoin_mode mode, uint64_t budget,
	       struct cg_rejoining *result, struct cgdiff_error *err);

#endif
