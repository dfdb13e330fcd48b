/*
 * Input that often differs between equal runs without harm: the order of a folder, a file's time or
 * size, the clock, random bytes. It is named only to explain a difference in something else.
 */
#ifndef CG_SURROUNDINGS_H
#define CG_SURROUNDINGS_H

#include "aspects/transfers/answers.h"
#include "aspects/transfers/files.h"

/* Fills in the finding if any of that, read before `effect`, is a likely cause of it. The
 * differences of `files` have their marks. */
void cg_explain_by_surroundings(struct cg_files *files, const struct cg_answers *answers,
				const struct cg_finding *effect, struct cg_finding *finding);

#endif
