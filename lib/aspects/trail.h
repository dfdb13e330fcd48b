/*
 * One side's stack as of the calls whose partners are settled. The walk's own stacks will not do:
 * they run ahead, and may go back.
 */
#ifndef CG_TRAIL_H
#define CG_TRAIL_H

#include "aspects/finding.h"
#include "aspects/frame_arguments.h"
#include "view/stream/side.h"

struct cg_trail_frame {
	struct cg_call call;
	uint64_t ordinal;
	uint64_t pair; /* Shared with its partner alone; 0 if it has none. */
	uint32_t partner_depth;
	/* The last path that it took, and that of its caller when it was called. Each is a number
	 * plus 1, or 0 if none is known. */
	uint32_t path, callers_path;
	bool has_lone_callee;
	bool is_guess; /* Nothing shows that its partner is the right one. */
};

struct cg_trail_name {
	uint64_t calls;
	uint64_t last_alone; /* How many calls A had passed when one last went without a partner. */
};

/* Zeroed, with `side` set, is ready to start. */
struct cg_trail {
	struct cg_side *side;
	struct cg_lane *lane; /* NULL for a thread that this side lacks. */
	uint64_t at;          /* The calls passed. */
	/* The details from the last call passed up to this line are the gap, which is being read.
	 */
	uint64_t end_line;
	uint32_t top;
	CG_ARRAY(struct cg_trail_frame) frames; /* By depth; 0 is the root. */

	CG_ARRAY(struct cg_trail_name) names; /* By name id. */
	CG_ARRAY(uint32_t) names_met;
	struct cg_call ahead[CG_READ_AHEAD];
	size_t ahead_at, ahead_count;
	uint32_t insertions; /* The lane's, as of those. */
	struct cg_detail_reader details;
	struct cg_frame_arguments *arguments; /* NULL until it has started. */
	struct cg_tape
		marks; /* The stack at each input and output, as changes from the one before. */
	uint32_t marked_depth; /* The frames up to here are as on that tape. */
};

/* The first gap lies before the first call. */
bool cg_trail_start(struct cg_trail *trail, struct cg_lane *lane);
/* Opens a frame, with no partner, for the next call. NULL if there is none. */
struct cg_trail_frame *cg_trail_pass(struct cg_trail *trail);
/* Notes where the gap leaves each frame, and marks its input and output. `end` is that of A's gap.
 */
bool cg_trail_close_gap(struct cg_trail *trail, struct cg_moment end);
void cg_trail_free(struct cg_trail *trail);

/* The frame that a detail of the gap belongs to. */
static inline const struct cg_trail_frame *cg_frame_of(const struct cg_trail *trail,
						       const struct cg_detail *detail)
{
	const uint32_t depth = cg_event_depth(detail->event);
	return &trail->frames.at[depth <= trail->top ? depth : 0];
}

/* NULL if the frame has no partner, or if a later call has closed that. */
static inline const struct cg_trail_frame *cg_partner_of(const struct cg_trail_frame *frame,
							 const struct cg_trail *other)
{
	const struct cg_trail_frame *partner =
		&other->frames.at[frame->partner_depth <= other->top ? frame->partner_depth : 0];
	return frame->pair != 0 && partner->pair == frame->pair ? partner : NULL;
}

/* Keeps the frames up to `depth`. The last gets no site. */
bool cg_trail_keep(const struct cg_trail *trail, uint32_t depth, struct cg_place *place);
/* The gap has been closed, and the last frame of what was kept makes the next call. */
void cg_trail_note_last_site(const struct cg_trail *trail, struct cg_place *place);
/* Keeps the stack at which the detail at `index` of the side's transfers was passed. False if it
 * never was, and on failure. It takes a pass over all marks. */
bool cg_trail_find_transfer(struct cg_trail *trail, uint64_t index, struct cg_place *place,
			    struct cg_moment *when);

#endif
