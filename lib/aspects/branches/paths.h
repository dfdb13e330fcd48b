/* The paths of both sides, in terms that can be compared. */
#ifndef CG_PATHS_H
#define CG_PATHS_H

#include "base/map.h"
#include "trace/steps.h"
#include "view/stream/side.h"

struct cg_known_path {
	/* Equal on both sides for the same ways at the same offsets in their functions; 0 if the
	 * definition is invalid. */
	uint32_t shared;
	uint32_t parent, last; /* The numbers of the shorter path and of the last step. */
	uint32_t length;
};

/* Zeroed is empty. */
struct cg_paths {
	CG_ARRAY(struct cg_known_path) of[2];
	struct cg_map steps, longer; /* To shared ids. */
	uint32_t shared_count;
};

/* Takes in the definitions that the side has filed since the last time. */
bool cg_paths_update(struct cg_paths *paths, int side, const struct cg_side *from);
/* Stores the numbers of the steps of a path's event in order, and returns how many it has. */
size_t cg_paths_expand(const struct cg_paths *paths, int side, struct cg_event event,
		       uint32_t steps[CG_LONGEST_WAY]);
void cg_paths_free(const struct cg_paths *paths);

static inline uint32_t cg_shared_path(const struct cg_paths *paths, int side, uint32_t number)
{
	number &= ~CG_PATH_IN_HIDDEN_FRAME;
	return number < paths->of[side].count ? paths->of[side].at[number].shared : 0;
}

/* The next path before the call on `end_line`. Other details are passed. */
static inline const struct cg_detail *cg_peek_path(struct cg_detail_reader *reader,
						   uint64_t end_line)
{
	const struct cg_detail *detail;
	while ((detail = cg_peek_detail(reader, end_line)) &&
	       cg_event_kind(detail->event) != CG_EVENT_PATH)
		cg_skip_detail(reader);
	return detail;
}

#endif
