/* The names of system calls, and where they keep their arguments. */
#ifndef TRACER_NAMES_H
#define TRACER_NAMES_H

#include "core.h"

struct syscall {
	const HChar *name; /* As --trace-syscalls=yes prints it; NULL if Valgrind lacks the call. */
	UChar paths;       /* A bit for each argument that it prints as a string. */
};

struct syscall describe_syscall(UInt number);
/* Of a call that opens a path. */
UWord open_flags(UInt number, const UWord *arguments);

#endif
