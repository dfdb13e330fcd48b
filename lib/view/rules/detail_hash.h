/* Hashes of values and paths, for where calls are compared as sets and not one by one. Details that
 * hash apart may still be equal, as two addresses are. */
#ifndef CG_DETAIL_HASH_H
#define CG_DETAIL_HASH_H

#include "trace/details.h"
#include "trace/signature.h"

/* The hash of a path's steps, which does not depend on where a run cut them into paths. */
struct cg_path_hash {
	uint64_t sum, shift;
};

/* By path. Zeroed is empty; free `at`. */
struct cg_path_hashes {
	struct cg_path_hash *at;
	size_t count, capacity;
};

struct cg_path_hash cg_hash_path(struct cg_path_hashes *hashes, const struct cg_definitions *steps,
				 uint32_t number, struct cgdiff_error *err);
uint64_t cg_hash_value(const struct cg_value *value);

#endif
