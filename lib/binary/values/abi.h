/* Where arguments and results are passed. abi_amd64.c is the only architecture so far. */
#ifndef CG_ABI_H
#define CG_ABI_H

#include "binary/values/shape.h"

/* Where a whole value is: its words in registers, or all of it in memory. */
struct cg_passing {
	uint8_t bases[2]; /* The first is of enum cg_base for memory. */
	int offset;
};

#define CG_NOT_PASSED ((struct cg_passing){ { CG_BASE_NONE, CG_BASE_NONE }, 0 })

/* What earlier arguments have taken. Zeroed is nothing. */
struct cg_abi {
	unsigned integers, floats;
	uint64_t stack_bytes;
	bool is_lost; /* One of them was of a type whose passing is not known. */
};

/* How far the canonical frame address is above the stack pointer on entry. */
extern const int cg_frame_address_offset;

bool cg_abi_serves(Elf *file);
bool cg_passes_arguments(unsigned base);
/* For C and C++. The result comes first, as its address may be an argument. */
struct cg_passing cg_pass_result(struct cg_abi *abi, const struct cg_shape *shape);
struct cg_passing cg_pass_argument(struct cg_abi *abi, const struct cg_shape *shape);

#endif
