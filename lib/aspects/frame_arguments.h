/*
 * The arguments of the frames in a finding's stack. A finding is complete long after its calls have
 * been released, so the arguments of each stack that may be shown are saved on a tape.
 */
#ifndef CG_FRAME_ARGUMENTS_H
#define CG_FRAME_ARGUMENTS_H

#include "aspects/finding.h"
#include "view/stream/side.h"

/* Those of one side. */
struct cg_frame_arguments;

/* NULL on failure. */
struct cg_frame_arguments *cg_frame_arguments_new(struct cg_side *side);
void cg_frame_arguments_free(struct cg_frame_arguments *arguments);

/* The reader stands at the arguments of this call. It moves past them. */
bool cg_take_frame_arguments(struct cg_frame_arguments *arguments, const struct cg_call *call,
			     struct cg_detail_reader *reader);
/* Saves the arguments of all open frames. Those of the innermost may be yet to come. */
bool cg_save_frame_arguments(struct cg_frame_arguments *arguments, const struct cg_call *innermost);

/* Gives the place's frames the arguments that were saved. They last as long as `arguments`, which
 * may be NULL. */
bool cg_fill_frame_arguments(struct cg_frame_arguments *arguments, struct cg_place *place);
/* What a frame that stands for both sides shows. Either text may be NULL. */
const char *cg_arguments_of_both(struct cg_frame_arguments *arguments, const char *a,
				 const char *b);

#endif
