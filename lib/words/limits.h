/* Puts limits into words. */
#ifndef CG_WORDS_LIMITS_H
#define CG_WORDS_LIMITS_H

#include "formats/reader.h"
#include "trace/limits.h"
#include "words/sentence.h"

/* Continues the sentence under way. `labels` name the traces; without them, the sentence on a trace
 * starts with its verb. */
void cg_say_limit(struct cg_words *words, const struct cg_limit *limit,
		  const char *const labels[2]);
/* Fills in `lent`, once for each distinct sentence. Returns how many limits, at the start of that
 * list, narrow a verdict on the `decisive` aspects. */
size_t cg_word_limits(struct cg_limits *limits, const struct cg_source *const sources[2],
		      uint32_t decisive, struct cgdiff_error *err);

#endif
