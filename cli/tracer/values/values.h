/* Reads arguments and results as their function's plan says. */
#ifndef TRACER_VALUES_H
#define TRACER_VALUES_H

#include "values/machine.h"

/* Call this after adding each statement to a block. */
void add_arguments(IRSB *block, const VexGuestLayout *layout, const IRStmt *statement);
/* Call this before adding the helper that tracks a return. */
void add_results(IRSB *block, const VexGuestLayout *layout);
/* In a forked child: the frames that it inherits got their arguments in the parent. */
void send_inherited_arguments(void);

#endif
