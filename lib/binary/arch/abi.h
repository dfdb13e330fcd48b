/* Where a machine passes arguments and results. */
#ifndef CG_ABI_H
#define CG_ABI_H

#include "binary/values/shape.h"

/* Where a whole value is: its words in registers, or all of it in memory. */
struct cg_passing {
	uint8_t bases[2]; /* The first is of enum cg_base for memory. */
	int offset;
};

#define CG_NOT_PASSED ((struct cg_passing){ { CG_BASE_NONE, CG_BASE_NONE }, 0 })

/* The registers and the stack that earlier arguments have taken. Zeroed is nothing. */
struct cg_abi_state {
	unsigned integers, floats;
	uint64_t stack_bytes;
	bool is_unknown; /* One of them was of a type whose passing is not known. */
};

struct cg_abi {
	uint16_t machine; /* As ELF numbers them. */
	/* How far the canonical frame address is above the stack pointer on entry. */
	int frame_address_offset;
	bool (*is_argument_register)(unsigned number);
	/* For C and C++. The result comes first, as its address may be an argument. */
	struct cg_passing (*pass_result)(struct cg_abi_state *state, const struct cg_shape *shape);
	struct cg_passing (*pass_argument)(struct cg_abi_state *state,
					   const struct cg_shape *shape);
};

/* Each has a row in values/planner.c. */
extern const struct cg_abi cg_amd64_abi;

#endif
