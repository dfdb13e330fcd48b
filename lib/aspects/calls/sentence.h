/* Puts a hunk into words. */
#ifndef CG_SENTENCE_H
#define CG_SENTENCE_H

#include "aspects/calls/draft.h"
#include "aspects/calls/writer.h"

/* Replaces the text. The draft is closed, and the stacks stand at or after its end. */
bool cg_write_sentence(const struct cg_writer *writer, const struct cg_draft *draft,
		       const struct cg_stacks *stacks);

#endif
