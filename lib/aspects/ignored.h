/* The details that rules discount, and the rules that good runs call for. */
#ifndef CG_IGNORED_H
#define CG_IGNORED_H

#include "aspects/aspect.h"

/* The rule at `index` of all that apply to details; NULL past the last. */
const struct cg_rule *cg_detail_rule(const struct cg_aspect_context *context, size_t index);

/* Whether a rule leaves out all of this input or output. */
bool cg_ignores_file(const struct cg_aspect_context *context, enum cgdiff_aspect aspect,
		     const char *name);

/* Each of these says whether a difference is to be passed over. While learning that is always so,
 * and it leaves a rule. `known` remembers answers; free its slots. */
bool cg_discounts_branches(struct cg_aspect_context *context, struct cg_map *known,
			   const struct cg_trail_frame *frame, int side);
bool cg_discounts_input(struct cg_aspect_context *context, const char *const names[2]);

/* Leaves a rule that masks this line, or with `any_number` all that differ from it only in digits.
 */
bool cg_note_line_noise(struct cg_aspect_context *context, struct cg_span line, bool any_number);
/* Leaves the rule "KEYWORD NAME" and the suffix, with a glob that matches both names. */
bool cg_note_file_noise(struct cg_aspect_context *context, const char *keyword,
			const char *const names[2], const char *suffix);

#endif
