/* Puts a folder's entries in an order that does not depend on the file system. */
#ifndef TRACER_LISTINGS_H
#define TRACER_LISTINGS_H

#include "core.h"

/* Sorts or shuffles what one call of getdents64 has returned, which is some thousand names. */
void order_listing(Addr address, SizeT length);

#endif
