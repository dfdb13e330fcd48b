/* The sentences on the way from a cause to its symptom. */
#ifndef CG_WORDS_CAUSE_H
#define CG_WORDS_CAUSE_H

#include "cause/cause.h"
#include "words/sentence.h"

/* Fills in the words and values of the link's step. Secret values are masked. */
void cg_word_link(struct cg_words *words, struct cg_chain_link *link, bool is_secret,
		  bool quotes_code);
/* What a reader should know of the result, or why there is none. Empty if there is nothing. */
struct cg_sentence cg_word_cause_caveat(struct cg_words *words, const struct cg_cause *cause,
					bool was_asked);

#endif
