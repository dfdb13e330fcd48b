/* Finds system calls that both runs made shortly before they parted, and that went differently. */
#ifndef CG_SYSCALL_HINTS_H
#define CG_SYSCALL_HINTS_H

#include "align/stacks.h"
#include "aspects/finding.h"

/* A call this near to the divergence came "just before" it. */
#define CG_RECENT_CALLS 16

/* Adds at most two hints: on the last that failed on one side, and on the last that differed in its
 * path or its bytes. Returns whether one of the first kind came just before. */
bool cg_hint_at_syscalls(const struct cg_stacks *stacks, struct cg_finding *finding);
/* Whether two paths differ as temporary names do: in one stretch of jumbled letters and digits. */
bool cg_differ_by_chance(const char *a, const char *b);

#endif
