/* The constants of x86-64. */
#ifndef TRACER_TRAITS_H
#define TRACER_TRAITS_H

enum {
	ELF_MACHINE = 62,
	O_NOFOLLOW = 0400000,
	HAS_PAIRED_RESULTS = 0,
	UNPUSHED_BYTES = 0,
	CALL_ARGUMENTS = 6,       /* In registers. */
	SAVED_REGISTER_BYTES = 64 /* The most that a function pushes before it makes its frame. */
};

#endif
