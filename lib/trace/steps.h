/* The definitions that paths refer to. cgdiff-dump(5) describes their payloads. */
#ifndef CG_STEPS_H
#define CG_STEPS_H

#include "base/bytes.h"
#include "trace/details.h"
#include "wire/protocol.h"

enum {
	CG_LONGER_PATH_BYTES = 8, /* A shorter path's number, and a step's. */
	CG_STEP_BYTES = 36,       /* Before the object's name. */
};

/* In a path's value: the rules hide the frame that took it, so it is stored with a caller's. */
#define CG_PATH_IN_HIDDEN_FRAME 0x80000000U

/* A branch instruction and its outcome. Addresses are link-time ones; 0 is none. */
struct cg_step {
	enum cg_way way;
	uint64_t address, function;
	uint64_t destination, alternative;
	struct cg_span object; /* Valid as long as its definition. */
};

/* False if the definition is not that of a single step. */
static inline bool cg_read_step(struct cg_span payload, struct cg_step *step)
{
	if (payload.length < CG_STEP_BYTES || cg_load_u32(payload.at) >= CG_WAYS)
		return false;
	*step = (struct cg_step){
		(enum cg_way)cg_load_u32(payload.at), cg_load_u64(payload.at + 4),
		cg_load_u64(payload.at + 12),         cg_load_u64(payload.at + 20),
		cg_load_u64(payload.at + 28),         cg_span_from(payload, CG_STEP_BYTES)
	};
	return true;
}

/* The last step of a path. False if that is not defined. */
static inline bool cg_last_step(const struct cg_definitions *steps, uint32_t path,
				struct cg_step *step)
{
	const struct cg_span payload = cg_definition(steps, path);
	return cg_read_step(payload.length == CG_LONGER_PATH_BYTES
				    ? cg_definition(steps, cg_load_u32(payload.at + 4))
				    : payload,
			    step);
}

#endif
