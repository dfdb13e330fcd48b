/*
 * Input that is the answer to a question: a variable's value, a locale, which library a name stands
 * for, whether a system call works. Threads and processes ask in any order, so what is compared is
 * the set of answers that each side got to a question.
 */
#ifndef CG_ANSWERS_H
#define CG_ANSWERS_H

#include "aspects/masks.h"
#include "aspects/transfers/transfers.h"
#include "base/interner.h"

struct cg_answer {
	uint64_t number; /* Equal for equal answers. */
	uint64_t mark, line;
	uint32_t name, text; /* As in the transfer; ids in `texts`. */
	uint32_t next;       /* The side's next answer to the question, plus 1. */
	bool in_child;
};

struct cg_lookup {
	enum cg_transfer_kind kind;
	uint32_t first[2]; /* Each side's first answer, plus 1. */
	bool varies;       /* It had too many answers to compare. */
};

/* Zeroed, with `context` set, is empty. */
struct cg_answers {
	struct cg_aspect_context *context;
	struct cg_masks *masks; /* For the values of variables; it may be NULL. */
	struct cg_interner keys, texts;
	CG_ARRAY(struct cg_lookup) questions; /* By the id of their key. */
	CG_ARRAY(struct cg_answer) all;
	bool is_full;
};

/* An answer of each side. Only a library may lack one. */
struct cg_disagreement {
	enum cg_transfer_kind kind;
	const struct cg_answer *of[2];
};

void cg_answers_free(struct cg_answers *answers);
bool cg_answers_take(struct cg_answers *answers, const struct cg_io *io);
/* Once all has been taken: whether the sides got different answers to the question. */
bool cg_answers_differ(const struct cg_answers *answers, size_t question,
		       struct cg_disagreement *found);

static inline const char *cg_answer_text(const struct cg_answers *answers, uint32_t id)
{
	return cg_interned(&answers->texts, id)->bytes;
}

/* Fills in a finding that has been started. */
bool cg_describe_answers(const struct cg_answers *answers, struct cg_disagreement found,
			 struct cg_finding *finding);

#endif
