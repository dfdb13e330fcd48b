/* What the view hid between two of its calls. */
#ifndef CG_NOTES_H
#define CG_NOTES_H

#include "stream/side.h"

/* A call this near to the divergence came "just before" it. */
#define CG_RECENT_CALLS 16
#define CG_MOST_NOTES (1U << 16)

struct cg_notes {
	struct cg_lane *lane;
	uint64_t at, end;
};

/* `call` is the lane's call at `index`. */
static inline struct cg_notes cg_notes_after(struct cg_lane *lane, uint64_t index,
					     const struct cg_call *call)
{
	struct cg_call next;
	const uint64_t end_line =
		cg_lane_get(lane, index + 1, &next) ? cg_call_line(&next) : UINT64_MAX;
	const uint64_t at = cg_tape_find_line(&lane->notes, cg_call_line(call));
	const uint64_t end = cg_tape_find_line(&lane->notes, end_line);
	return (struct cg_notes){ lane, at, CG_MIN(end, at + CG_MOST_NOTES) };
}

static inline bool cg_next_note(struct cg_notes *notes, struct cg_call *note)
{
	return notes->at < notes->end && cg_tape_get(&notes->lane->notes, notes->at++, note);
}

#endif
