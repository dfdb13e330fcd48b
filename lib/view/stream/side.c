#define _GNU_SOURCE /* For SCHED_BATCH. */
#include "view/stream/side.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/threads.h"
#include "wire/value_plan.h"

enum {
	STORE_BYTES = 32 << 20,
	MOST_CIRCUMSTANCES = 1 << 16,
	SHORTEST_QUEUE = 2,
	LONGEST_QUEUE_OF_FILE = 24,
	CHUNKS_PER_GROWTH = 8,
	BUDGET_EVENTS = 1 << 15,
	BUDGET_NS = 300000000,
	SECOND_NS = 1000000000,
};

void cg_exchange_init(struct cg_exchange *exchange)
{
	pthread_mutex_init(&exchange->lock, NULL);
	pthread_cond_init(&exchange->news, NULL);
}

void cg_exchange_destroy(struct cg_exchange *exchange)
{
	pthread_mutex_destroy(&exchange->lock);
	pthread_cond_destroy(&exchange->news);
}

/* A live run has more threads than there may be cores, and must get through their time slices. */
static uint64_t longest_queue(const struct cg_side *side)
{
	return side->trace->live ? CG_QUEUE_CHUNKS : LONGEST_QUEUE_OF_FILE;
}

/* The queue starts short, as a comparison that stops early waits for it to fill. Waking a thread
 * costs about as much as a chunk, so each side of the queue waits for half of it. */
static uint64_t queue_length(const struct cg_side *side)
{
	return CG_MIN(SHORTEST_QUEUE + side->taken / CHUNKS_PER_GROWTH, longest_queue(side));
}

/* Once told to stop, it still fills the queue: so how much of a file was read never varies. */
static void *read_chunks(void *argument)
{
	struct cg_side *side = argument;
	struct cg_exchange *exchange = side->exchange;
	const bool may_block = cg_trace_may_block(side->trace);
	/* Woken with half a queue in hand, it need not push the comparing thread off its core. */
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	for (bool more = true; more;) {
		more = cg_pipeline_step(side->pipeline,
					&side->queue[side->queued % longest_queue(side)]);
		pthread_mutex_lock(&exchange->lock);
		side->queued++;
		side->reader_done = !more;
		if (!more || may_block || side->queued - side->taken >= queue_length(side) / 2)
			pthread_cond_signal(&exchange->news);
		while (more && side->queued - side->taken == queue_length(side)) {
			more = !side->stopping;
			if (more)
				pthread_cond_wait(&side->room, &exchange->lock);
		}
		pthread_mutex_unlock(&exchange->lock);
	}
	return NULL;
}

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

static void join_reader(struct cg_side *side)
{
	if (side->running)
		pthread_join(side->reader, NULL);
	side->running = false;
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

/* The queue has a chunk. */
static bool take_chunk(struct cg_side *side)
{
	if (!file_chunk(side, &side->queue[side->taken % longest_queue(side)]))
		return false;
	pthread_mutex_lock(&side->exchange->lock);
	side->taken++;
	side->ended = side->reader_done && side->taken == side->queued;
	if (side->queued - side->taken <= queue_length(side) / 2)
		pthread_cond_signal(&side->room);
	pthread_mutex_unlock(&side->exchange->lock);
	if (!side->ended)
		return true;
	join_reader(side);
	const struct cgdiff_trace_info *info = cgdiff_trace_info(side->trace);
	if (!adopt_reader_error(side) || !adopt_true_counts(side) ||
	    !cg_list_processes(&side->trace->source.facts, &side->processes, side->err))
		return false;
	side->processes.at[0] =
		(struct cg_process){ info->command ? info->command : "", info->ending, info->signal,
				     info->exit_status, 0 };
	return true;
}

/* Returns `side` once it has a chunk, or meanwhile a live partner, whose program must not be held
 * up by this one. NULL if the budget's time runs out. */
static struct cg_side *wait_for_chunk(struct cg_side *side)
{
	struct cg_exchange *exchange = side->exchange;
	struct cg_side *partner = exchange->sides[exchange->sides[0] == side], *ready = NULL;
	const bool timed = side->limited && cg_trace_may_block(side->trace);
	pthread_mutex_lock(&exchange->lock);
	for (int waited = 0; !ready && waited != ETIMEDOUT;) {
		if (side->queued > side->taken)
			ready = side;
		else if (partner && partner->trace->live && !partner->trace->reads_ahead &&
			 !timed && partner->queued > partner->taken)
			ready = partner;
		else
			waited = timed ? pthread_cond_timedwait(&exchange->news, &exchange->lock,
								&side->deadline)
				       : pthread_cond_wait(&exchange->news, &exchange->lock);
	}
	pthread_mutex_unlock(&exchange->lock);
	return ready;
}

bool cg_side_pull(struct cg_side *side)
{
	struct cg_side *ready;
	do {
		if (!side->running || cg_failed(side->err) || (side->limited && side->budget == 0))
			return false;
		ready = wait_for_chunk(side);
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

static void halt_reader(struct cg_side *side, bool interrupt)
{
	if (!side->running)
		return;
	pthread_mutex_lock(&side->exchange->lock);
	side->stopping = true;
	interrupt &= !side->reader_done;
	pthread_cond_signal(&side->room);
	pthread_mutex_unlock(&side->exchange->lock);
	if (interrupt)
		cg_trace_interrupt(side->trace);
	join_reader(side);
	if (interrupt) {
		/* The end that the reader saw was of our making. */
		side->trace->ended = false;
		side->reader_error.status = CGDIFF_OK;
		if (cg_facts_ending(&side->trace->source.facts) == CGDIFF_ENDING_CUT_OFF)
			cg_facts_drop_ending(&side->trace->source.facts);
	}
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
	pthread_cond_init(&side->room, NULL);
	side->entries.store = side->transfers.store = side->store = cg_store_new(STORE_BYTES, err);
	side->pipeline = cg_pipeline_new(trace, setup, &side->reader_error);
	if (adopt_reader_error(side) && side->store && add_lanes_up_to(side, 0) &&
	    (side->running = cg_start_thread(&side->reader, read_chunks, side, err))) {
		exchange->sides[exchange->sides[0] != NULL] = side;
		return side;
	}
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
	pthread_cond_destroy(&side->room);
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
