/* The text by which a system call is known, whichever Valgrind tool saw it. */
#ifndef CG_SYSCALL_TEXT_H
#define CG_SYSCALL_TEXT_H

#include "formats/log/paths.h"
#include "formats/log/syscall_line.h"

/* Whether a call of this function means that the next path has a random part. */
bool cg_invents_path(struct cg_span function);

/* Appends the call as trace/syscall.h describes, or nothing if it is to be left out. */
bool cg_append_syscall(struct cg_text *text, struct cg_path_noise *noise,
		       const struct cg_syscall_line *call, struct cgdiff_error *err);

#endif
