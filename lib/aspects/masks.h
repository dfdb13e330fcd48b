/*
 * The parts of a text that do not count, in output and in values: what a mask rule matches, and the
 * circumstances of a run, such as its pid or its folder. Those come from what the run was told, not
 * from patterns, and are masked only where both texts have their own at the same place.
 */
#ifndef CG_MASKS_H
#define CG_MASKS_H

#include "aspects/aspect.h"

/* Takes the place of each byte that a mask rule has kept out of a dump. */
#define CG_MASKED_BYTE '\x1a'

struct cg_masks;

/* For the texts of one aspect. It keeps up with what the sides have read. NULL on failure. */
struct cg_masks *cg_masks_new(struct cg_aspect_context *context, enum cgdiff_aspect aspect);
void cg_masks_free(struct cg_masks *masks);

/* How far two texts agree. */
struct cg_agreement {
	bool is_whole; /* They are equal but for what is masked. */
	size_t at[2];  /* In each text, where they stop agreeing. */
};

/* Each text is one line with its newline, or one value. */
struct cg_agreement cg_masks_compare(struct cg_masks *masks, const struct cg_span given[2]);
/* Whether each number is the id of a process or thread in its run, or minus that for a group. */
bool cg_masks_are_pids(struct cg_masks *masks, const int64_t numbers[2]);
/* Whether mask rules leave nothing of a line but its newline. Such a line does not count. */
bool cg_masks_hide_line(struct cg_masks *masks, struct cg_span line);
/* Equal for texts that agree. It guides a search, and proves nothing. */
uint64_t cg_masks_hash(struct cg_masks *masks, struct cg_span text);

/* The text with CG_MASKED_BYTE for each byte that a rule masks. It may lie in `copy`. */
struct cg_span cg_masks_apply(const struct cg_masks *masks, struct cg_span text,
			      struct cg_text *copy);
/* The same in place, for a dump. */
bool cg_blank_masked(const struct cgdiff_rules *rules, char *text, size_t length,
		     struct cgdiff_error *err);

/* Adds a limit for each kind of circumstance that has made two texts or numbers agree. */
bool cg_masks_report(const struct cg_masks *masks);

#endif
