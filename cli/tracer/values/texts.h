/* Writes the text that a pointer leads to. */
#ifndef TRACER_TEXTS_H
#define TRACER_TEXTS_H

#include "values/machine.h"

/* `word` is what lies at the read's location. It may take `spare` bytes more than the start of a
 * text does. Returns where the value ends. */
UChar *put_text(UChar *out, SizeT spare, const struct machine *machine, const struct cg_read *read,
		ULong word);

#endif
