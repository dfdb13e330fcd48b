/* Takes apart the demangled names of C++ and Rust. */
#ifndef CG_QUALIFIED_H
#define CG_QUALIFIED_H

#include "base/text.h"

/*
 * The function's own name, without its scope, template arguments and parameters: "push_back". It is
 * the same for a trace's name and for that in DWARF. Every closure of Rust is "{".
 */
struct cg_span cg_simple_name(struct cg_span name);
/* Whether it is a function of the standard library of C++ or Rust. */
bool cg_is_standard_library(struct cg_span name);
/* The same for a source file. `path` may be NULL. */
bool cg_is_standard_library_source(const char *path);
/* Replaces `out` with a spelling that all compilers and both of Rust's manglings lead to. */
bool cg_neutral_name(struct cg_span name, struct cg_text *out, struct cgdiff_error *err);

#endif
