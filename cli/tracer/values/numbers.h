/* Writes numbers, with the evidence that one is an address or the number of a line. */
#ifndef TRACER_NUMBERS_H
#define TRACER_NUMBERS_H

#include "values/machine.h"

/* The program has this address as a pointer, or has just been given it by an allocator. */
void note_pointer(Addr address);
Bool is_mapped(Addr address);

/* Each returns where the value ends. */
UChar *put_integer(UChar *out, const struct machine *machine, const struct cg_read *read,
		   ULong number);

static inline UChar *put_number(UChar *out, enum cg_form form, ULong number)
{
	const UInt count = number ? 8 - (UInt)__builtin_clzll(number) / 8 : 0;
	*out = (UChar)(form << CG_FORM_SHIFT | count);
	__builtin_memcpy(out + 1, &number, sizeof(number));
	return out + 1 + count;
}

#endif
