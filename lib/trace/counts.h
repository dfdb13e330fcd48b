/* What one function did by itself, without its callees. */
#ifndef CG_COUNTS_H
#define CG_COUNTS_H

#include <stdint.h>

struct cg_counts {
	uint64_t instructions;         /* Ir */
	uint64_t integer_operations;   /* Iop */
	uint64_t float_operations;     /* Fop */
	uint64_t loads;                /* Dr */
	uint64_t stores;               /* Dw */
	uint64_t kernel_read_bytes;    /* Kr: of the program's memory, for its system calls. */
	uint64_t kernel_written_bytes; /* Kw */
};

#endif
