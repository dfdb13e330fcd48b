#include "aspects/calls/endings.h"

#include "symbols/normalise.h"

/* Where the report lists a frame of this name, or NULL. */
static const char *find_frame(const char *report, const char *name)
{
	const size_t length = strlen(name);
	for (const char *at = report; (at = strstr(at, ": ")); at += 2)
		if (strncmp(at + 2, name, length) == 0 && strchr(" .\n", at[2 + length]))
			return at;
	return NULL;
}

/* The innermost of the program's functions in the report, or NULL. */
static const char *find_culprit(const struct cg_side *side, const char *report)
{
	const struct cg_symbols *symbols = &side->trace->source.symbols;
	const char *name = NULL, *innermost = NULL;
	for (uint32_t id = 0; id < cg_symbols_count(symbols); id++) {
		const struct cg_symbol *symbol = cg_symbol(symbols, id);
		const char *frame = find_frame(report, symbol->name);
		if (frame && (!innermost || frame < innermost) &&
		    cg_role_of(cg_span_of(symbol->name), cg_span_of(symbol->object)) ==
			    CG_ROLE_PROGRAM) {
			name = symbol->name;
			innermost = frame;
		}
	}
	return name;
}

/* The log shows no returns, so the last frames may have been left. Valgrind's report knows. */
struct cg_last_place cg_find_last_place(const struct cg_stack *stack, const char *report)
{
	const struct cg_side *side = stack->lane->side;
	const char *last = NULL, *reported = NULL;
	for (uint32_t depth = stack->top; depth > 0 && !reported; depth--) {
		const struct cg_call *call = &stack->frames.at[depth].call;
		const char *name = cg_side_name(side, call);
		if (cg_call_is(call, CG_CALL_RUNTIME))
			continue;
		last = last ? last : name;
		reported = report && find_frame(report, name) ? name : NULL;
	}
	/* Only the main thread asks, as the search is long and there may be a million threads. */
	const bool elsewhere = !reported && report && stack->lane == side->lanes.at[0];
	if (elsewhere)
		reported = find_culprit(side, report);
	return (struct cg_last_place){ reported ? reported : last, reported != NULL,
				       elsewhere && reported &&
					       find_frame(report, "start_thread") };
}
