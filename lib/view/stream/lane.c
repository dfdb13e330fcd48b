/* Reading what has been filed on a lane, and letting go of it. */
#include <stdlib.h>

#include "view/stream/side.h"

enum {
	HANDLER_SEARCH_CALLS = 1 << 16,
	MOST_RECORDS = 1 << 16,
};

uint64_t cg_lane_ordinal(struct cg_lane *lane, uint64_t index, uint64_t counted)
{
	struct cg_rank rank;
	return counted > 0 && lane && lane->ranks && cg_tape_get(lane->ranks, index, &rank)
		       ? rank.ordinal
		       : counted;
}

uint64_t cg_lane_calls_before(struct cg_lane *lane, uint64_t index)
{
	struct cg_rank rank;
	if (!lane || !lane->ranks)
		return index;
	return cg_tape_get(lane->ranks, index, &rank)       ? rank.index
	       : cg_tape_get(lane->ranks, index - 1, &rank) ? (uint64_t)rank.index + 1
							    : index;
}

bool cg_lane_stands_in(struct cg_lane *lane, uint64_t index)
{
	struct cg_rank rank;
	return lane && lane->ranks && cg_tape_get(lane->ranks, index, &rank) && rank.stands_in;
}

bool cg_lane_add_ranks(struct cg_lane *lane, const struct cg_rank *ranks, size_t count)
{
	if (!lane->ranks)
		lane->ranks = cg_allocate(sizeof(*lane->ranks), lane->side->err);
	if (!lane->ranks)
		return false;
	lane->ranks->store = lane->side->store;
	return cg_tape_append(lane->ranks, ranks, count);
}

const char *cg_lane_process(const struct cg_lane *lane)
{
	return lane && lane->process > 0 && lane->side->ended
		       ? cg_masked(lane->side->trace->source.secrets,
				   cg_lane_ending(lane, NULL).command)
		       : NULL;
}

struct cg_process cg_lane_ending(const struct cg_lane *lane, const char **report)
{
	const struct cg_side *side = lane->side;
	if (report)
		*report = side->ended && lane->process == 0
				  ? cg_facts_get(&side->trace->source.facts, CG_FACT_CRASH_REPORT)
				  : NULL;
	return lane->process < side->processes.count
		       ? side->processes.at[lane->process]
		       : (struct cg_process){ .command = "", .exit_status = -1 };
}

struct cg_interval cg_lane_records_after(struct cg_lane *lane, struct cg_tape *tape, uint64_t index)
{
	struct cg_call call, next;
	const uint64_t end_line =
		cg_lane_get(lane, index + 1, &next) ? cg_call_line(&next) : UINT64_MAX;
	if (!cg_lane_get(lane, index, &call))
		return (struct cg_interval){ 0 };
	const uint64_t at = cg_tape_find_line(tape, cg_call_line(&call));
	return (struct cg_interval){ at,
				     CG_MIN(cg_tape_find_line(tape, end_line), at + MOST_RECORDS) };
}

const char *cg_side_name(const struct cg_side *side, const struct cg_call *call)
{
	struct cg_text own = { 0 };
	uint32_t key = call->name;
	if (cg_name_id(key) < side->names->groups && cg_call_symbol(call) != CG_NO_SYMBOL &&
	    cg_normalise(
		    cg_span_of(cg_symbol(&side->trace->source.symbols, cg_call_symbol(call))->name),
		    CG_ROLE_RUNTIME, &own, side->err))
		cg_names_add(side->names, cg_span_of(own.at), &key, side->err);
	free(own.at);
	return cg_name(side->names, key);
}

static const char *find_handler(struct cg_lane *lane, uint64_t index, uint32_t depth)
{
	struct cg_call call;
	for (uint64_t at = index + 1; at < index + HANDLER_SEARCH_CALLS &&
				      cg_lane_get(lane, at, &call) && cg_call_depth(&call) > depth;
	     at++) {
		struct cg_span name = cg_span_of(cg_side_name(lane->side, &call));
		if (cg_call_depth(&call) == depth + 1 && cg_take(&name, CG_HANDLER_PREFIX))
			return name.at;
	}
	return NULL;
}

struct cgdiff_call cg_side_describe(const struct cg_side *side, const struct cg_call *call)
{
	struct cgdiff_call out = {
		.name = cg_side_name(side, call),
		.object = "",
		.line = cg_call_line(call),
		.depth = cg_call_depth(call),
		.flags = (cg_call_is(call, CG_CALL_CAPPED) ? CGDIFF_CALL_CAPPED : 0U) |
			 (cg_call_is(call, CG_CALL_RUNTIME) ? CGDIFF_CALL_RUNTIME : 0U) |
			 (cg_call_is(call, CG_CALL_SIGNAL) ? CGDIFF_CALL_SIGNAL : 0U),
	};
	if (cg_call_symbol(call) != CG_NO_SYMBOL) {
		const struct cg_symbol *symbol =
			cg_symbol(&side->trace->source.symbols, cg_call_symbol(call));
		out.object = symbol->object;
		out.offset = symbol->offset;
		out.flags |= cg_symbol_flags(symbol);
		/* Such a name holds a path. */
		if (out.flags & CGDIFF_CALL_SYSCALL)
			out.name = cg_masked(side->trace->source.secrets, out.name);
	}
	return out;
}

struct cgdiff_call cg_lane_describe(struct cg_lane *lane, uint64_t index,
				    const struct cg_call *call)
{
	struct cgdiff_call out = cg_side_describe(lane->side, call);
	if (out.flags & CGDIFF_CALL_SIGNAL)
		out.handler = find_handler(lane, index, out.depth);
	if (lane->process > 0 && lane->side->ended &&
	    out.line <= cg_lane_ending(lane, NULL).last_inherited_line)
		out.flags |= CGDIFF_CALL_INHERITED;
	return out;
}

void cg_lane_release(struct cg_lane *lane, uint64_t index)
{
	const uint64_t first = lane->calls.first;
	struct cg_call oldest;
	cg_tape_release(&lane->calls, index);
	if (lane->calls.first == first || !cg_tape_get(&lane->calls, lane->calls.first, &oldest))
		return;
	cg_tape_release_lines(&lane->hidden, cg_call_line(&oldest));
	cg_tape_release_lines(&lane->syscalls, cg_call_line(&oldest));
	cg_tape_release_lines(lane->details, cg_call_line(&oldest));
	/* Other threads' turns come later, and may still need the entries. */
	if (lane->side->lanes.count == 1)
		cg_tape_release_lines(&lane->side->entries, cg_call_line(&oldest));
}

void cg_lane_clear(struct cg_lane *lane)
{
	cg_tape_free(&lane->calls);
	cg_tape_free(&lane->hidden);
	cg_tape_free(&lane->syscalls);
	cg_tape_free(lane->details);
	if (lane->ranks)
		cg_tape_free(lane->ranks);
	free(lane->ranks);
	lane->ranks = NULL;
}
