/* Which field of B's signature goes with each of A's. */
#ifndef CG_PAIRING_H
#define CG_PAIRING_H

#include "base/map.h"
#include "trace/signature.h"
#include "view/stream/side.h"

#define CG_NO_PARTNER UINT8_MAX

/* Why a field is not compared. */
enum cg_omission {
	CG_OMITTED_FOR_TYPE,
	CG_OMITTED_FOR_LOCATION,
	CG_OMITTED_FOR_DECLARATION, /* The other side has no such field. */
	CG_OMISSIONS,
};

struct cg_pairing {
	bool is_identity; /* The signatures are equal. */
	uint8_t omitted[CG_OMISSIONS];
	uint8_t partners[2][CG_MOST_FIELDS]; /* Among the arguments, and in the result. */
};

/* Zeroed is empty. */
struct cg_pairings {
	CG_ARRAY(struct cg_pairing) list;
	struct cg_map indexes; /* Plus 1, by the numbers of both signatures. */
	struct cg_values scratch[2];
};

/* Valid until the next is asked for. NULL on failure. */
const struct cg_pairing *cg_pairing_of(struct cg_pairings *pairings, const uint32_t numbers[2],
				       struct cg_side *const sides[2], struct cgdiff_error *err);
void cg_pairings_free(struct cg_pairings *pairings);

#endif
