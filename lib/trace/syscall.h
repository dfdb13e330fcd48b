/*
 * How a system call is kept in a symbol. The name is the call with its paths, as in
 * openat("app.conf"), and the offset is its outcome. Nothing that changes between equal runs, such
 * as an address or a descriptor, gets in.
 */
#ifndef CG_SYSCALL_H
#define CG_SYSCALL_H

#include "trace/symbols.h"

#define CG_SYSCALL_OBJECT "(kernel)"
/* The result of a call that was interrupted, replaced the program, or was still waiting. */
#define CG_NO_RESULT INT64_MIN

/* `call` is a name such as "read", with any paths in quotes and parentheses after it. `result` is
 * as the kernel returns it: minus the error's number on failure. */
bool cg_syscall_add(struct cg_symbols *symbols, struct cg_span call, int64_t result, uint32_t *id,
		    struct cgdiff_error *err);

/* Minus an error's number, CG_NO_RESULT, the bytes moved, or 0 for any other success. */
static inline int64_t cg_syscall_outcome(const struct cg_symbol *symbol)
{
	return (int64_t)symbol->offset;
}

/* The call without its paths. */
struct cg_span cg_syscall_name(struct cg_span call);
/* "read" or "wrote" if the call's result counts bytes, else NULL. */
const char *cg_syscall_verb(struct cg_span call);
/* Whether it is up to the scheduler or the allocator if and when the call is made. */
bool cg_syscall_is_housekeeping(const struct cg_symbol *symbol);
/* What follows the call where it is shown as one: " = ENOENT", " = 512", or nothing. */
struct cgdiff_number cg_syscall_result(const struct cg_symbol *symbol);
/* "ENOENT" for the outcome -2, by Linux's numbering. */
struct cgdiff_number cg_syscall_error(int64_t outcome);

#endif
