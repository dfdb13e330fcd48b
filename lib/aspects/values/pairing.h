/* Which field of B's signature goes with each of A's. */
#ifndef CG_PAIRING_H
#define CG_PAIRING_H

#include "base/map.h"
#include "trace/signature.h"
#include "view/stream/side.h"

#define CG_NO_PARTNER UINT8_MAX
#define CG_RECENT_PAIRINGS 1024

/* Why a field is not compared. */
enum cg_omission {
	CG_OMITTED_FOR_TYPE,
	CG_OMITTED_FOR_LOCATION,
	CG_OMITTED_FOR_DECLARATION, /* The other side has no such field. */
	CG_OMISSIONS,
};

struct cg_pairing {
	uint32_t numbers[2];
	bool is_identity; /* The signatures are equal. */
	uint8_t omitted[CG_OMISSIONS];
	uint8_t partners[2][CG_MOST_FIELDS]; /* Among the arguments, and in the result. */
};

/* Zeroed is empty. */
struct cg_pairings {
	CG_ARRAY(struct cg_pairing) list;
	struct cg_map indexes;               /* Plus 1, by the numbers of both signatures. */
	uint32_t recent[CG_RECENT_PAIRINGS]; /* Likewise, by the low bits of A's. */
	struct cg_values scratch[2];
};

const struct cg_pairing *cg_find_pairing(struct cg_pairings *pairings, const uint32_t numbers[2],
					 struct cg_side *const sides[2], struct cgdiff_error *err);

/* Valid until the next is asked for. NULL on failure. */
static inline const struct cg_pairing *cg_pairing_of(struct cg_pairings *pairings,
						     const uint32_t numbers[2],
						     struct cg_side *const sides[2],
						     struct cgdiff_error *err)
{
	const size_t recent = pairings->recent[numbers[0] % CG_RECENT_PAIRINGS];
	const struct cg_pairing *pairing =
		recent - 1 < pairings->list.count ? &pairings->list.at[recent - 1] : NULL;
	return pairing && pairing->numbers[0] == numbers[0] && pairing->numbers[1] == numbers[1]
		       ? pairing
		       : cg_find_pairing(pairings, numbers, sides, err);
}

void cg_pairings_free(struct cg_pairings *pairings);

#endif
