#include "view/stream/side.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "view/stream/readers.h"
#include "wire/value_plan.h"

enum {
	STORE_BYTES = 32 << 20,
	MOST_CIRCUMSTANCES = 1 << 16,
	BUDGET_EVENTS = 1 << 15,
	BUDGET_NS = 300000000,
	SECOND_NS = 1000000000,
};

static bool add_lanes_up_to(struct cg_side *side, uint32_t index)
{
	while (side->lanes.count <= index) {
		const bool has_details = side->aspects != 0 || side->lanes.count == 0;
		struct cg_lane *lane = cg_allocate(
			sizeof(*lane) + has_details * sizeof(struct cg_tape), side->err);
		if (!lane || !CG_PUSH(side->lanes, lane, side->err)) {
			free(lane);
			return false;
		}
		*lane = (struct cg_lane){ .side = side,
					  .thread = { 1, 1 },
					  .calls.store = side->store,
					  .hidden.store = side->store,
					  .syscalls.store = side->store,
					  .details = has_details ? (struct cg_tape *)(lane + 1)
								 : &side->no_details };
		lane->details->store = side->store;
	}
	return true;
}

/* An empty array may have no memory to point into. */
#define APPEND_RANGE(tape, array, start, end)                                                      \
	((start) == (end) || cg_tape_append(tape, (array).at + (start), (end) - (start)))

/* Files one that concerns more than its thread. */
static bool file_shared_detail(struct cg_side *side, uint32_t lane, struct cg_detail *detail)
{
	const enum cg_event_kind kind = cg_event_kind(detail->event);
	if (cg_event_is_definition(detail->event))
		return cg_define(kind == CG_EVENT_STEP ? &side->steps : &side->signatures, detail,
				 side->err);
	struct cg_detail mark[2] = {
		{ cg_event(kind, sizeof(side->transfers.count), cg_event_depth(detail->event)),
		  detail->origin },
		{ .origin = cg_origin(cg_origin_line(detail->origin), 0) },
	};
	memcpy(&mark[1].event, &side->transfers.count, sizeof(side->transfers.count));
	detail->origin += lane;
	return cg_tape_append(side->lanes.at[lane]->details, mark, CG_COUNT(mark)) &&
	       cg_tape_append(&side->transfers, detail, cg_event_size(detail->event));
}

static bool note_circumstance(struct cg_side *side, const struct cg_detail *reading)
{
	struct cg_payload payload;
	uint32_t id;
	cg_copy_payload(&payload, reading);
	return reading->event.value <= sizeof(uint64_t) ||
	       cg_load_u64(payload.bytes) == CG_READING_CLOCK ||
	       side->circumstances.table.count == MOST_CIRCUMSTANCES ||
	       cg_intern(&side->circumstances, payload.bytes, reading->event.value, &id, side->err);
}

static bool file_details(struct cg_side *side, uint32_t lane, const struct cg_chunk *chunk,
			 size_t start, size_t end)
{
	const struct cg_details *details = &chunk->details;
	struct cg_tape *own = side->lanes.at[lane]->details;
	for (size_t at = start; chunk->has_shared_details && at < end;
	     at += cg_event_size(details->at[at].event)) {
		const struct cg_event event = details->at[at].event;
		const bool is_reading = cg_event_kind(event) == CG_EVENT_READING;
		if (is_reading && !note_circumstance(side, &details->at[at]))
			return false;
		if (is_reading || cg_event_needs_frame(event))
			continue;
		if (!APPEND_RANGE(own, *details, start, at) ||
		    !file_shared_detail(side, lane, &details->at[at]))
			return false;
		start = at + cg_event_size(event);
	}
	return APPEND_RANGE(own, *details, start, end);
}

static bool note_first_calls(struct cg_side *side, const struct cg_calls *calls)
{
	for (const struct cg_call *call = calls->at,
				  *end = calls->count ? call + calls->count : call;
	     call < end; call++) {
		const size_t symbol = cg_call_symbol(call);
		if (CG_LIKELY(symbol < side->was_called.capacity && side->was_called.at[symbol]) ||
		    symbol == CG_NO_SYMBOL)
			continue;
		if (cg_has_too_many_functions(side))
			break;
		if (!CG_RESERVE(side->was_called, symbol + 1, side->err) ||
		    !CG_PUSH(side->first_calls, *call, side->err))
			return false;
		side->was_called.at[symbol] = true;
	}
	return true;
}

static bool file_chunk(struct cg_side *side, struct cg_chunk *chunk)
{
	struct cg_segment done = { 0 };
	if (side->first_calls.count < chunk->functions && !note_first_calls(side, &chunk->calls))
		return false;
	side->aspects = chunk->aspects;
	for (size_t i = 0; i < chunk->segments.count; done = chunk->segments.at[i++]) {
		const struct cg_segment *segment = &chunk->segments.at[i];
		const bool has_all = segment->calls_end > 0 &&
				     segment->calls_end - done.calls_end == chunk->calls.count;
		if (!add_lanes_up_to(side, segment->lane))
			return false;
		struct cg_lane *lane = side->lanes.at[segment->lane];
		if (!(has_all ? cg_tape_take(&lane->calls, &chunk->calls)
			      : APPEND_RANGE(&lane->calls, chunk->calls, done.calls_end,
					     segment->calls_end)) ||
		    (chunk->ranks.count > 0 &&
		     !cg_lane_add_ranks(lane, chunk->ranks.at + done.calls_end,
					segment->calls_end - done.calls_end)) ||
		    !APPEND_RANGE(&lane->hidden, chunk->hidden, done.hidden_end,
				  segment->hidden_end) ||
		    !APPEND_RANGE(&lane->syscalls, chunk->syscalls, done.syscalls_end,
				  segment->syscalls_end) ||
		    !file_details(side, segment->lane, chunk, done.details_end,
				  segment->details_end))
			return false;
		lane->thread = segment->thread;
		lane->process = segment->process;
		lane->ended = segment->ends;
	}
	side->calls += done.calls_end;
	side->budget -= CG_MIN(side->budget, chunk->events);
	side->name_count = cg_names_count(side->names);
	return cg_tape_append(&side->entries, chunk->entries.at, chunk->entries.count);
}

static bool adopt_reader_error(struct cg_side *side)
{
	return !cg_failed(&side->reader_error) ||
	       cg_fail(side->err, side->reader_error.status, "%s", side->reader_error.message);
}

static bool adopt_true_counts(struct cg_side *side)
{
	size_t count;
	const uint64_t *counts =
		cg_pruner_true_counts(side->pipeline->pruners[CG_GIVEN_RULES], &count);
	if (!CG_RESERVE(side->true_counts, count, side->err))
		return false;
	for (size_t id = 0; id < count; id++)
		side->true_counts.at[id] = counts[id];
	return true;
}

static void halt_reader(struct cg_side *side, bool interrupt)
{
	if (side->running && cg_stop_reading(side, interrupt)) {
		/* The end that the reader saw was of our making. */
		side->trace->ended = false;
		side->reader_error.status = CGDIFF_OK;
		if (cg_facts_ending(&side->trace->source.facts) == CGDIFF_ENDING_CUT_OFF)
			cg_facts_drop_ending(&side->trace->source.facts);
	}
	side->running = false;
}

/* The queue has a chunk. */
static bool take_chunk(struct cg_side *side)
{
	if (!file_chunk(side, cg_next_chunk(side)))
		return false;
	side->ended = cg_release_chunk(side);
	if (!side->ended)
		return true;
	halt_reader(side, false);
	const struct cgdiff_trace_info *info = cgdiff_trace_info(side->trace);
	if (!adopt_reader_error(side) || !adopt_true_counts(side) ||
	    !cg_list_processes(&side->trace->source.facts, &side->processes, side->err))
		return false;
	side->processes.at[0] =
		(struct cg_process){ info->command ? info->command : "", info->ending, info->signal,
				     info->exit_status, 0 };
	return true;
}

bool cg_side_pull(struct cg_side *side)
{
	struct cg_side *ready;
	do {
		if (!side->running || cg_failed(side->err) || (side->limited && side->budget == 0))
			return false;
		ready = cg_wait_for_chunk(side);
		if (!ready)
			side->budget = 0;
	} while (ready != side && (!ready || take_chunk(ready)));
	return ready == side && take_chunk(side);
}

void cg_side_limit_reading(struct cg_side *side)
{
	side->limited = true;
	side->budget = BUDGET_EVENTS;
	clock_gettime(CLOCK_REALTIME, &side->deadline);
	side->deadline.tv_nsec += BUDGET_NS;
	side->deadline.tv_sec += side->deadline.tv_nsec / SECOND_NS;
	side->deadline.tv_nsec %= SECOND_NS;
}

void cg_side_abandon(struct cg_side *side)
{
	halt_reader(side, cg_trace_may_block(side->trace));
}

bool cg_side_stop(struct cg_side *side)
{
	halt_reader(side, cg_trace_may_block(side->trace) && !side->trace->ops->verify_rest);
	return adopt_reader_error(side) && cg_trace_verify_rest(side->trace, side->err);
}

struct cg_side *cg_side_new(struct cgdiff_trace *trace, const struct cg_view_setup *setup,
			    struct cg_exchange *exchange, struct cgdiff_error *err)
{
	struct cg_side *side = cg_allocate(sizeof(*side), err);
	if (!side)
		return NULL;
	side->trace = trace;
	side->names = setup->names;
	side->err = err;
	side->exchange = exchange;
	side->entries.store = side->transfers.store = side->store = cg_store_new(STORE_BYTES, err);
	side->pipeline = cg_pipeline_new(trace, setup, &side->reader_error);
	if (adopt_reader_error(side) && side->store && add_lanes_up_to(side, 0) &&
	    (side->running = cg_start_reading(side)))
		return side;
	cg_side_free(side);
	return NULL;
}

void cg_side_free(struct cg_side *side)
{
	if (!side)
		return;
	halt_reader(side, cg_trace_may_block(side->trace));
	for (size_t i = 0; i < side->lanes.count && side->lanes.at[i]; i++) {
		cg_lane_clear(side->lanes.at[i]);
		free(side->lanes.at[i]);
	}
	for (size_t i = 0; i < CG_QUEUE_CHUNKS; i++)
		cg_chunk_free(&side->queue[i]);
	free(side->processes.at);
	free(side->true_counts.at);
	free(side->lanes.at);
	free(side->first_calls.at);
	free(side->was_called.at);
	cg_tape_free(&side->entries);
	cg_tape_free(&side->transfers);
	cg_definitions_free(&side->signatures);
	cg_definitions_free(&side->steps);
	cg_interner_free(&side->circumstances);
	cg_store_free(side->store);
	cg_pipeline_free(side->pipeline);
	free(side);
}

enum cg_linkage cg_side_linkage(struct cg_side *side, const struct cg_call *call)
{
	if (cg_call_symbol(call) == CG_NO_SYMBOL)
		return CG_LINKAGE_UNKNOWN;
	const uint64_t object =
		cg_symbol(&side->trace->source.symbols, cg_call_symbol(call))->object_id;
	const struct cg_functions *functions =
		&cg_nester_findings(side->pipeline->nester)->functions;
	while (cg_linkage_of(functions, object) == CG_LINKAGE_UNKNOWN && cg_side_pull(side))
		continue;
	return cg_linkage_of(functions, object);
}
