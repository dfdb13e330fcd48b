/* Puts a hunk into words. */
#ifndef CG_WORDS_HUNKS_H
#define CG_WORDS_HUNKS_H

#include "aspects/calls/draft.h"
#include "words/sentence.h"

/* The draft is closed, and the stacks stand at or after its end. */
struct cg_sentence cg_word_hunk(struct cg_words *words, const struct cg_draft *draft,
				const struct cg_stacks *stacks);

#endif
