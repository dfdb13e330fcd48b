/*
 * Catch2 and doctest name the function of a test case by a counter, so one more case renames all
 * after it. Its title stands on its line of the source, and takes the place of that name.
 */
#ifndef TRACER_TEST_TITLES_H
#define TRACER_TEST_TITLES_H

#include "core.h"

/* `name` itself, or a titled copy that lasts until the next call. */
const HChar *with_test_title(const HChar *name, Addr function);

#endif
