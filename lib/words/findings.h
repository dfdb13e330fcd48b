/* Puts findings and their hints into words. */
#ifndef CG_WORDS_FINDINGS_H
#define CG_WORDS_FINDINGS_H

#include "aspects/finding.h"
#include "trace/limits.h"
#include "words/sentence.h"

/* Gives a published finding its sentence, unless it has that of a hunk, and words its hints. */
bool cg_word_finding(struct cg_words *words, struct cg_finding *finding);
/* The first difference of two profiles or counts. `good_runs` is 0 unless B departs from them. */
struct cg_sentence cg_word_edge(struct cg_words *words, const struct cgdiff_edge *edge,
				uint32_t good_runs);
struct cg_sentence cg_word_cost(struct cg_words *words, const struct cgdiff_event *event);

/* These continue the sentence under way. */
void cg_say_files(struct cg_words *words, const struct cg_finding *finding);
void cg_say_unseen(struct cg_words *words, const struct cg_limit *limit);
void cg_say_lookup(struct cg_words *words, const struct cg_lookup_detail *lookup);
void cg_say_status(struct cg_words *words, const struct cg_finding *finding);
void cg_say_hint(struct cg_words *words, const struct cg_hint *hint,
		 const struct cgdiff_finding *finding);
/* "B calls reject from job, which none of the 4 good runs does" */
void cg_say_departure(struct cg_words *words, const char *caller, const char *callee,
		      enum cgdiff_side side, uint64_t good_runs);

#endif
