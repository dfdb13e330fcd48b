/* Where a step is in its binary and its source, and whether two steps are the same place. */
#ifndef CG_LOCATED_STEP_H
#define CG_LOCATED_STEP_H

#include "aspects/aspect.h"
#include "binary/binaries.h"
#include "trace/steps.h"

/* A line of one side's source. What is not known is zero. */
struct cg_statement {
	struct cg_elf *elf;
	const char *binary;
	struct cgdiff_line line;
	unsigned function_line; /* Of the function that holds it, if that is above in that file. */
};

struct cg_located_step {
	struct cg_step step;
	const char *object;
	struct cg_span identity;
	struct cg_statement statement;
};

/* Reading has stopped. False if there is no such step, and on failure. */
bool cg_locate_step(struct cg_aspect_context *context, int side, uint32_t step,
		    struct cg_located_step *located);
/* The statement at an address that the step may lead to, in terms of the step's own function: an
 * inlined call stands for all that is inside it. */
struct cg_statement cg_statement_after(const struct cg_located_step *located, uint64_t address);
/* `distance` lines below the statement. NULL if it is not known. */
const char *cg_statement_text(const struct cg_statement *statement, int distance);
/* One is A's and one is B's, whose source may have been edited. */
bool cg_same_statement(const struct cg_statement *a, const struct cg_statement *b);

/* Whether the steps are in functions with the same machine code. */
bool cg_same_code(struct cg_aspect_context *context, const struct cg_located_step located[2]);
/* Whether the same condition of the source went two ways. */
bool cg_went_two_ways(struct cg_aspect_context *context, const struct cg_located_step located[2]);

static inline bool cg_same_offset(const struct cg_step *a, const struct cg_step *b)
{
	return a->address - a->function == b->address - b->function;
}

#endif
