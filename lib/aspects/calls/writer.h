/* The text of a sentence, as it is written. */
#ifndef CG_EXPLAIN_WRITER_H
#define CG_EXPLAIN_WRITER_H

#include "base/text.h"

/* A failure is left in `err`, and later writes do no harm. */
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

#endif
