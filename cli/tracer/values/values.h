/* Reads arguments and results as their function's plan says. */
#ifndef TRACER_VALUES_H
#define TRACER_VALUES_H

#include "core.h"

/* Comes after each statement is added to a block. */
void add_arguments(IRSB *block, const VexGuestLayout *layout, const IRStmt *statement);
/* Comes before the helper that follows a return. */
void add_results(IRSB *block, const VexGuestLayout *layout);
/* In a forked child: the frames that it inherits got their arguments in the parent. */
void send_inherited_arguments(void);
/* A system call may have taken memory away. */
void forget_readable_pages(void);

#endif
