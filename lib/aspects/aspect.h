/* What the comparison of each aspect is given, and what it leaves. */
#ifndef CG_ASPECT_H
#define CG_ASPECT_H

#include "aspects/branches/trail.h"
#include "aspects/calls/advice.h"
#include "aspects/calls/sentence.h"

/* The earliest difference of one aspect, and the memory behind it. Zeroed has none. */
struct cg_finding {
	bool found;
	struct cg_moment when;
	/* The aspect sets the numbers and source lines. The rest is set from the members below, but
	 * for those that are empty. */
	struct cgdiff_first lent;
	struct cg_text sentence, signature, name, text[2];
	bool has_text[2]; /* Even if it is empty. */
	struct cg_place places[2];
	struct cg_signs signs;
};

bool cg_is_before(struct cg_moment a, struct cg_moment b);
/* Whether a difference at this moment would be the first. */
bool cg_is_earlier(struct cg_moment when, const struct cg_finding *finding);
/* Empties the finding, for a difference at this moment. */
void cg_finding_start(struct cg_finding *finding, struct cg_moment when);
const struct cgdiff_first *cg_finding_publish(struct cg_finding *finding,
					      enum cgdiff_aspect aspect);
/* Into two that are empty. */
bool cg_copy_places(struct cg_place to[2], const struct cg_place from[2], struct cgdiff_error *err);
void cg_finding_free(const struct cg_finding *finding);

struct cg_inquiry {
	struct cg_side *sides[2];
	const struct cgdiff_compare_options *options;
	const struct cg_view_setup *setup;
	struct cgdiff_error *err;
	const struct cg_stacks *stacks; /* The walk's, which is ahead of the trails. */
	struct cg_trail trails[2];
	struct cgdiff_binaries *binaries[2];
	/* On each side, the line of the first call that has no partner; 0 if there is none. */
	uint64_t parting_lines[2];
	uint64_t transfers_taken[2][2]; /* By side: how far input and output have read its tape. */
	/* What led to the divergence of the calls, and what led to that. Published once found. */
	struct cg_finding causes[2];
	struct cg_map code_matches; /* From two functions to their cg_code_match plus 1. */
	/* While two good runs are compared, it takes a rule for each place where they differ. */
	struct cg_interner *noise;
	struct cg_strings unread_texts;
	CG_ARRAY(struct cgdiff_unread) unread;
};

/* The moment of a detail of A's gap, which stands at `index` on its tape. */
static inline struct cg_moment cg_moment_of(const struct cg_inquiry *inquiry,
					    const struct cg_detail *detail, uint64_t index)
{
	return (struct cg_moment){ cg_origin_line(detail->origin), inquiry->trails[CGDIFF_B].at,
				   index };
}

/* The moment just before A's next call. It also serves for the gap of a call that only B makes. */
static inline struct cg_moment cg_end_of_gap(const struct cg_inquiry *inquiry)
{
	return (struct cg_moment){ inquiry->trails[CGDIFF_A].end_line - 1,
				   inquiry->trails[CGDIFF_B].at, UINT64_MAX };
}

static inline struct cg_writer cg_writer_of(const struct cg_inquiry *inquiry, struct cg_text *text)
{
	return (struct cg_writer){ text, inquiry->options->name_width, inquiry->err };
}

/* A side's binaries, once reading has stopped. NULL on failure. */
struct cgdiff_binaries *cg_binaries_of(struct cg_inquiry *inquiry, int side);
/* Adds a cgdiff_unread with a printf-formatted text. */
#define cg_add_unread(inquiry, aspect, number, ...)                                                \
	(cg_strings_printf(&(inquiry)->unread_texts, (inquiry)->err, __VA_ARGS__) &&               \
	 CG_PUSH((inquiry)->unread,                                                                \
		 ((struct cgdiff_unread){                                                          \
			 aspect, number,                                                           \
			 (inquiry)->unread_texts.at[(inquiry)->unread_texts.count - 1] }),         \
		 (inquiry)->err))

/* Which sides have just passed a call, and so have a gap to read. */
enum cg_gap {
	CG_GAP_OF_A,
	CG_GAP_OF_B,
	CG_GAP_OF_BOTH, /* The calls are partners, or the threads have just started. */
};

/* How one aspect is compared. All but `finish` may be NULL. A failure is left in the inquiry. */
struct cg_aspect_ops {
	enum cgdiff_aspect aspect;
	size_t state_size; /* The state starts zeroed. */
	/* The trails stand before the first calls of two more threads. */
	void (*start_threads)(void *state, struct cg_inquiry *inquiry);
	/* Comes for every gap in order. Details are released some way behind the trails. */
	void (*follow)(void *state, struct cg_inquiry *inquiry, enum cg_gap gap,
		       struct cg_finding *finding);
	/* The trails stand where the calls part, at the earliest place so far. */
	void (*part)(void *state, struct cg_inquiry *inquiry, const struct cgdiff_point points[2]);
	/* Reading has stopped, perhaps early. Returns whether the aspect could be compared at all.
	 */
	bool (*finish)(void *state, struct cg_inquiry *inquiry, struct cg_finding *finding);
	void (*release)(void *state); /* What the state points to. */
};

extern const struct cg_aspect_ops cg_input_ops;
extern const struct cg_aspect_ops cg_output_ops;
extern const struct cg_aspect_ops cg_code_ops;
extern const struct cg_aspect_ops cg_branches_ops;
extern const struct cg_aspect_ops cg_values_ops;
extern const struct cg_aspect_ops cg_status_ops;

#endif
