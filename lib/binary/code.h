/* Whether a function has the same machine code in two builds, addresses aside. */
#ifndef CG_CODE_H
#define CG_CODE_H

#include "binary/layout.h"

enum cg_code_match {
	CG_CODE_UNKNOWN,
	CG_CODE_SAME,    /* Padding aside. If the sizes are equal, so are all offsets. */
	CG_CODE_DIFFERS, /* Or it reads other constants, or calls other functions. */
};

/* The functions are those of the two files. A failure is left in `err`. */
enum cg_code_match cg_compare_code(struct cg_elf *const builds[2],
				   const struct cg_elf_function *const functions[2],
				   struct cgdiff_error *err);

#endif
