/* Reads the program's registers and memory, and never faults. */
#ifndef TRACER_MACHINE_H
#define TRACER_MACHINE_H

#include "core.h"
#include "wire/value_plan.h"

/* The state of the machine as a function starts or returns. */
struct machine {
	const void *registers;
	Addr entry_sp;
};

/* Those of the running thread. A helper that reads them has to be declared so. */
const void *running_registers(void);
/* At a function's first instruction, notes where its result is to go. */
void note_result_address(const struct machine *machine);
/* 0 if it cannot be read. */
Addr return_address_of(const struct machine *machine);

/* NULL if they cannot be read. `size` is from 1 to that of a page. */
const UChar *readable_bytes(Addr address, SizeT size);
/* A system call may have taken memory away. */
void forget_readable_pages(void);

/* Of a location in memory. 0 if the pointer to it is null or cannot be read. */
Addr address_of(const struct machine *machine, const struct cg_value_location *at);
Bool fetch(const struct machine *machine, const struct cg_value_location *at, ULong *number);

#endif
