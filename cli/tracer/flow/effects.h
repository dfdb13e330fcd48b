/* Describes a block's effects, and makes it write their values as it runs. */
#ifndef TRACER_FLOW_EFFECTS_H
#define TRACER_FLOW_EFFECTS_H

#include "core.h"

/* These add to `block`, the copy that is being made of `original`. */
void flow_starts_block(const IRSB *original, IRSB *block, const VexGuestLayout *layout, Addr start);
void flow_before_statement(Int index);
/* The tool adds an exit of its own, between two instructions. */
void flow_before_exit(IRExpr *guard);
void flow_after_statement(Int index);
void flow_ends_block(void);

#endif
