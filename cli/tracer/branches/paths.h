/*
 * The route of a function through its code. A step is a branch instruction and its outcome. A path
 * is a step, or a shorter path and one more step. Each is described once, and then sent as one
 * word.
 */
#ifndef TRACER_PATHS_H
#define TRACER_PATHS_H

#include "core.h"

struct step;

/* Where an instruction is, in terms that do not depend on where its object was loaded. */
struct point {
	const HChar *object; /* Equal paths are the same pointer. */
	Addr address, function;
};

/* Never freed, since translations point to it. Addresses are link-time ones, or 0. */
struct step *find_step(const struct point *point, enum cg_way kind, Addr destination,
		       Addr alternative);

/* Called by translated code. The last step is the one that leaves the function's code. */
void on_step(struct step *step);
void on_last_step(struct step *step);
/* `leaving` is the step of this jump where it is a call. */
void on_indirect_step(struct step *leaving, Addr to, UWord section, Addr bias);

/* Sends the steps that have not been sent. They belong to the innermost frame. */
void send_path(void);
/* In a forked child, whose definitions must all be sent again. */
void forget_paths(void);

#endif
