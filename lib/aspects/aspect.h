/* What the comparison of each aspect is given, and what it leaves. */
#ifndef CG_ASPECT_H
#define CG_ASPECT_H

#include "aspects/calls/advice.h"
#include "aspects/trail.h"
#include "trace/limits.h"

struct cg_aspect_context {
	struct cg_side *sides[2];
	const struct cgdiff_compare_options *options;
	const struct cg_view_setup *setup;
	struct cgdiff_error *err;
	const struct cg_stacks *stacks; /* The walk's, which is ahead of the trails. */
	struct cg_trail trails[2];
	struct cgdiff_binaries *binaries[2];
	/* On each side, the line of the first call that has no partner; 0 if there is none. */
	uint64_t parting_lines[2];
	const struct cg_lane *exits_apart[2]; /* The first children whose exit statuses differ. */
	uint64_t transfers_taken[2][2]; /* By side: how far input and output have read its tape. */
	/* What led to the divergence of the calls, and what led to that. Published once found. */
	struct cg_finding causes[2];
	struct cg_map code_matches; /* From two functions to their cg_code_match plus 1. */
	/* While two good runs are compared, it takes a rule for each place where they differ. */
	struct cg_interner *noise;
	CG_ARRAY(struct cgdiff_inlined *) inlined; /* What frames point to. */
	struct cg_limits *limits;
	uint64_t guessed_differences;
};

/* The moment of a detail of A's gap, which stands at `index` on its tape. */
static inline struct cg_moment cg_moment_of(const struct cg_aspect_context *context,
					    const struct cg_detail *detail, uint64_t index)
{
	return (struct cg_moment){ cg_origin_line(detail->origin), context->trails[CGDIFF_B].at,
				   index };
}

/* The moment just before A's next call. It also serves for the gap of a call that only B makes. */
static inline struct cg_moment cg_end_of_gap(const struct cg_aspect_context *context)
{
	return (struct cg_moment){ context->trails[CGDIFF_A].end_line - 1,
				   context->trails[CGDIFF_B].at, UINT64_MAX };
}

/* A difference within a frame counts only if its partner is no guess. This notes those that do not.
 */
static inline bool cg_differs_by_guess(struct cg_aspect_context *context,
				       const struct cg_trail_frame *frame)
{
	context->guessed_differences += frame->is_guess;
	return frame->is_guess;
}

/* A side's binaries, once reading has stopped. NULL on failure. */
struct cgdiff_binaries *cg_binaries_of(struct cg_aspect_context *context, int side);
/* cg_add_unread(context, CGDIFF_ASPECT_CODE, CG_LIMIT_MACHINE_CODE, .numbers = { functions }) */
#define cg_add_unread(context, of_aspect, ...)                                                     \
	cg_add_limit((context)->limits, (context)->err, __VA_ARGS__, .aspect = (of_aspect))

/* Which sides have just passed a call, and so have a gap to read. */
enum cg_gap {
	CG_GAP_OF_A,
	CG_GAP_OF_B,
	CG_GAP_OF_BOTH, /* The calls are partners, or the threads have just started. */
};

/* How one aspect is compared. All but `finish` may be NULL. A failure is left in the context. */
struct cg_aspect_ops {
	enum cgdiff_aspect aspect;
	size_t state_size; /* The state starts zeroed. */
	/* The trails stand before the first calls of two more threads. */
	void (*start_threads)(void *state, struct cg_aspect_context *context);
	/* Comes for every gap in order. Details are released some way behind the trails. */
	void (*follow)(void *state, struct cg_aspect_context *context, enum cg_gap gap,
		       struct cg_finding *finding);
	/* The trails stand where the calls diverge, at the earliest place so far. */
	void (*part)(void *state, struct cg_aspect_context *context,
		     const struct cgdiff_place *const places[2]);
	/* Reading has stopped, perhaps early. Returns whether the aspect could be compared at all.
	 */
	bool (*finish)(void *state, struct cg_aspect_context *context, struct cg_finding *finding);
	/* It has found nothing itself, and `earliest` is the first difference in the others. */
	void (*explain)(void *state, struct cg_aspect_context *context,
			const struct cg_finding *earliest, struct cg_finding *finding);
	void (*release)(void *state); /* What the state points to. */
};

extern const struct cg_aspect_ops cg_input_ops;
extern const struct cg_aspect_ops cg_output_ops;
extern const struct cg_aspect_ops cg_code_ops;
extern const struct cg_aspect_ops cg_branches_ops;
extern const struct cg_aspect_ops cg_values_ops;
extern const struct cg_aspect_ops cg_status_ops;

#endif
