/* Whether the traces support a verdict at all. */
#ifndef CG_CONCLUSIVE_H
#define CG_CONCLUSIVE_H

#include "diff/pass.h"

/* Fails if the trace lacks details that are to decide the verdict. */
bool cg_holds_decisive_aspects(struct cg_pass *pass, const struct cgdiff_trace *trace);
/* The pass is finished. Fails with the reason if they do not. */
bool cg_is_conclusive(struct cg_pass *pass);

uint32_t cg_differing_aspects(const struct cg_pass *pass);

#endif
