/* What the kernel says that a thread is doing. */
#ifndef TRACER_KERNEL_STATE_H
#define TRACER_KERNEL_STATE_H

#include "core.h"

enum kernel_state {
	KERNEL_RUNS,
	KERNEL_BLOCKS, /* On the disk, or in vfork. */
	KERNEL_SLEEPS,
	KERNEL_STOPPED,
	KERNEL_GONE,
};

/* It needs no lock of Valgrind's. It takes a descriptor for a moment, which the program would see
 * if it opened a file at that same moment. */
enum kernel_state kernel_state_of(Int pid, Int lwp);

#endif
