/* Says how far two runs are the same. */
#ifndef CG_WORDS_VERDICT_H
#define CG_WORDS_VERDICT_H

#include "aspects/finding.h"
#include "trace/limits.h"
#include "words/sentence.h"

/* "B is cut off" */
void cg_say_kind_of_limit(struct cg_words *words, enum cgdiff_doubt kind, uint32_t sides);
/* "their values and output differ" */
void cg_say_differing(struct cg_words *words, uint32_t aspects);
/* "values, branches and output", with `last_joint` before the last. */
void cg_say_aspects(struct cg_words *words, uint32_t aspects, const char *joint,
		    const char *last_joint);

/* What the runs have in common, and what they have not. */
struct cg_sameness {
	uint32_t same, differing; /* Of enum cgdiff_aspect. */
	uint32_t decisive;
	enum cgdiff_outcome outcome;
	bool is_unsure; /* A difference was seen, and withdrawn. */
	bool compilers_differ, compilers_count;
	const struct cg_finding *status; /* If it differs. */
};

/* "The runs made the same calls, but both traces are cut off" */
struct cg_sentence cg_word_verdict(struct cg_words *words, const struct cg_sameness *sameness,
				   const struct cg_limits *limits);

#endif
