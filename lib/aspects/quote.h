/* A program's data in a sentence. */
#ifndef CG_QUOTE_H
#define CG_QUOTE_H

#include "aspects/calls/writer.h"

/* With C's escapes for control characters, quotes and all that is not UTF-8. */
void cg_say_escaped(const struct cg_writer *writer, struct cg_span bytes);
/* The same in quotes. A long text is shortened to the part around `at`: ..."the part"... */
void cg_say_around(const struct cg_writer *writer, struct cg_span bytes, size_t at);

#endif
