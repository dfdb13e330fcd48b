/* Puts a hunk into words. */
#ifndef CG_SENTENCE_H
#define CG_SENTENCE_H

#include "explain/draft.h"

/* Text being written. A failure is left in `err`, and later writes do no harm. */
struct cg_writer {
	struct cg_text *text;
	uint32_t name_width;
	struct cgdiff_error *err;
};

#define cg_say(writer, ...) cg_text_printf((writer)->text, (writer)->err, __VA_ARGS__)
void cg_say_name(const struct cg_writer *writer, const char *name);

static inline char cg_letter(int side)
{
	return side ? 'B' : 'A';
}

/* Replaces the text. The draft is closed, and the stacks stand at or after its end. */
bool cg_write_sentence(const struct cg_writer *writer, const struct cg_draft *draft,
		       const struct cg_stacks *stacks);

#endif
