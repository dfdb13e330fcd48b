/* The sentences on test cases, and on baselines from elsewhere. */
#ifndef CG_WORDS_CASES_H
#define CG_WORDS_CASES_H

#include "trace/facts.h"
#include "words/sentence.h"

struct cg_sentence cg_word_missing_cases(struct cg_words *words, const struct cgdiff_case *first,
					 size_t count);
/* NULL unless the two runs are known to have had other compilers or another C library. */
const char *cg_word_toolchains(struct cg_words *words, const struct cg_facts *a,
			       const struct cg_facts *b);

#endif
