/* The tool's command line. */
#ifndef TRACER_OPTIONS_H
#define TRACER_OPTIONS_H

#include "core.h"

#define FIXED_START_NS 1704067200000000000ULL /* 2024-01-01 00:00:00 UTC */

extern struct options {
	Bool input, values, branches, output;
	Bool children, counts, pin;
	Bool varies_threads, varies_memory, varies_addresses, varies_listings;
	Bool orders_listings, hides_terminal, ends_deadlock, finds_conflicts;
	ULong vary_seed;
	const HChar *only;        /* The choices to make, between commas; NULL for all. */
	ULong plan_fd, claims_fd; /* 0 for none. */
	ULong shared_fd;          /* From an earlier image; 0 for none. */
	ULong seed;
	ULong flow;           /* The instructions whose flow is to be recorded. */
	ULong start_ns;       /* The time of day at which the pinned clock starts. */
	ULong elapsed_ns;     /* On the pinned clock, when an earlier image called exec. */
	const HChar *streams; /* Where an earlier image left stdin, stdout and stderr; or NULL. */
} options;

Bool parse_option(const HChar *argument);
void print_options(void);
void print_debug_options(void);

/* The value that Valgrind was last given for an option such as "--log-fd=", or NULL. */
const HChar *given_option(const HChar *prefix);
/* Sets an option for the image that exec starts. */
void pass_option(const HChar *prefix, ULong value);
void pass_text_option(const HChar *prefix, const HChar *value);
/* Moves the descriptor that an option gives out of the program's reach. -1 if there is none. */
Int adopt_descriptor(ULong given);
/* Before an exec, and with `keeps` false after one that failed. `fd` may be -1. */
void keep_descriptor_across_exec(const HChar *prefix, Int fd, Bool keeps);

#endif
