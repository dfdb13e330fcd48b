/* The functions that choose a variant of memcpy and the like. The loader calls them, at the first
 * call of each, in the middle of that call. */
#ifndef TRACER_FLOW_RESOLVERS_H
#define TRACER_FLOW_RESOLVERS_H

#include "core.h"

Bool is_in_resolver(const DebugInfo *object, Addr code);

#endif
