/* Whether two addresses, one in each of two builds, lead to the same thing. */
#ifndef CG_REFERENCES_H
#define CG_REFERENCES_H

#include "binary/layout.h"

enum cg_reference_match {
	CG_UNLIKELY_ADDRESSES, /* Outside all sections, or in the middle of a function. */
	CG_MAY_BE_THE_SAME,    /* Nothing says that they differ. */
	CG_OTHER_SYMBOLS,      /* Other functions or variables of the binary. */
	CG_OTHER_CONTENTS,     /* Constants with other bytes, or other imports. */
};

/* How an instruction uses an address. */
struct cg_reference {
	uint64_t addresses[2];
	bool is_taken;     /* The address itself is the value. */
	size_t bytes_read; /* 0 if it is not known. */
};

/* Both files have their layouts. */
enum cg_reference_match cg_match_reference(struct cg_elf *const builds[2],
					   struct cg_reference reference);
/* The name that a stub or a slot at the address stands for, or NULL. */
const char *cg_import_at(const struct cg_layout *layout, uint64_t address);
/* The addresses are offsets from the thread pointer. */
bool cg_same_thread_variable(struct cg_elf *const builds[2], const uint64_t offsets[2]);

#endif
