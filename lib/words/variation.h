/* The sentences on varied runs. */
#ifndef CG_WORDS_VARIATION_H
#define CG_WORDS_VARIATION_H

#include "cause/incidents.h"
#include "words/sentence.h"

/* Fills in the kind and the words of a step that has its side and its function, if there is one. */
void cg_word_incident(struct cg_words *words, const struct cg_noted_incident *incident,
		      struct cgdiff_step *step);
/* What a search has found. */
struct cg_sentence cg_word_flakiness(struct cg_words *words, const struct cgdiff_flakiness *found);

#endif
