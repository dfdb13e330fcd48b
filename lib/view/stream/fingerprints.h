/* Hashes of what sets one call of a function apart from the others. 0 stands for not known. */
#ifndef CG_STREAM_FINGERPRINTS_H
#define CG_STREAM_FINGERPRINTS_H

#include "view/stream/side.h"

/* `index` is that of the first detail after the call. Arguments that are all pointers tell nothing.
 */
uint32_t cg_arguments_fingerprint(struct cg_lane *lane, const struct cg_call *call, uint64_t index);
/* Of the place in its function from which the last step of a path makes a call. */
uint32_t cg_path_fingerprint(const struct cg_side *side, uint32_t path);
/* The same for `call`, if the reader stands before it. It moves the reader past the call. */
uint32_t cg_site_fingerprint(const struct cg_side *side, struct cg_detail_reader *reader,
			     const struct cg_call *call);

#endif
