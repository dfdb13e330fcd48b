/* What the ELF headers in the program's memory say. */
#ifndef TRACER_IMAGE_H
#define TRACER_IMAGE_H

#include "core.h"

/* Whether a file that starts with these bytes of ELF is a program for this tool. */
Bool is_native_elf(const UChar *head, SizeT length);
/* Where the loader hands over to the executable. */
Addr program_entry(void);
Bool is_go_program(void);
/* Whether the unwind tables, which stripping keeps, have a function that starts at the address. */
Bool starts_unwind_entry(Addr address);

#endif
