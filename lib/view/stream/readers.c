#define _GNU_SOURCE /* For SCHED_BATCH. */
#include "view/stream/readers.h"

#include <errno.h>
#include <sched.h>

#include "base/threads.h"
#include "cgdiff_support.h"

enum {
	SHORTEST_QUEUE = 2,
	LONGEST_QUEUE_OF_FILE = 24,
	CHUNKS_PER_GROWTH = 8,
};

void cg_exchange_init(struct cg_exchange *exchange)
{
	pthread_mutex_init(&exchange->lock, NULL);
	pthread_cond_init(&exchange->news, NULL);
	pthread_cond_init(&exchange->room, NULL);
}

void cg_exchange_destroy(struct cg_exchange *exchange)
{
	pthread_mutex_lock(&exchange->lock);
	exchange->is_closed = true;
	pthread_cond_broadcast(&exchange->room);
	pthread_mutex_unlock(&exchange->lock);
	for (size_t i = 0; i < exchange->reader_count; i++)
		pthread_join(exchange->readers[i], NULL);
	pthread_mutex_destroy(&exchange->lock);
	pthread_cond_destroy(&exchange->news);
	pthread_cond_destroy(&exchange->room);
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

static uint64_t queued_now(const struct cg_side *side)
{
	return side->queued - side->taken;
}

static bool has_step(const struct cg_side *side)
{
	return !side->reader_done && queued_now(side) < queue_length(side);
}

static bool can_step(const struct cg_side *side)
{
	return side && !side->is_being_read && has_step(side);
}

/* The caller's thread leaves it to a reader, as it could neither keep a deadline nor interrupt. */
static bool may_block(const struct cg_side *side)
{
	return side->trace->live || cg_trace_may_block(side->trace);
}

static void offer_room(struct cg_side *side)
{
	if (can_step(side) && queued_now(side) <= queue_length(side) / 2)
		pthread_cond_broadcast(&side->exchange->room);
}

/* Gives up the lock meanwhile. */
static void step(struct cg_side *side)
{
	struct cg_exchange *exchange = side->exchange;
	side->is_being_read = true;
	pthread_mutex_unlock(&exchange->lock);
	const bool more =
		cg_pipeline_step(side->pipeline, &side->queue[side->queued % longest_queue(side)]);
	pthread_mutex_lock(&exchange->lock);
	side->is_being_read = false;
	side->queued++;
	side->reader_done = !more;
	const bool is_stopped = exchange->reading[0] != side && exchange->reading[1] != side;
	if (!more || is_stopped || may_block(side) || queued_now(side) >= queue_length(side) / 2)
		pthread_cond_signal(&exchange->news);
}

/* The one with the shorter queue, of those that can take a step; or NULL. */
static struct cg_side *neediest(const struct cg_exchange *exchange)
{
	struct cg_side *a = exchange->reading[0], *b = exchange->reading[1];
	if (can_step(a) && can_step(b))
		return queued_now(b) < queued_now(a) ? b : a;
	return can_step(a) ? a : can_step(b) ? b : NULL;
}

static void *read_chunks(void *argument)
{
	struct cg_exchange *exchange = argument;
	/* Woken with half a queue in hand, it need not push the comparing thread off its core. */
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	pthread_mutex_lock(&exchange->lock);
	while (!exchange->is_closed) {
		struct cg_side *side = neediest(exchange);
		if (side)
			step(side);
		else
			pthread_cond_wait(&exchange->room, &exchange->lock);
	}
	pthread_mutex_unlock(&exchange->lock);
	return NULL;
}

bool cg_start_reading(struct cg_side *side)
{
	struct cg_exchange *exchange = side->exchange;
	const size_t index = exchange->sides[0] != NULL;
	const size_t wanted = may_block(side) || (index > 0 && may_block(exchange->sides[0]))
				      ? index + 1
				      : CG_MIN(index + 1, cgdiff_processors() - 1);
	for (; exchange->reader_count < wanted; exchange->reader_count++)
		if (!cg_start_thread(&exchange->readers[exchange->reader_count], read_chunks,
				     exchange, side->err))
			return false;
	pthread_mutex_lock(&exchange->lock);
	exchange->sides[index] = exchange->reading[index] = side;
	offer_room(side);
	pthread_mutex_unlock(&exchange->lock);
	return true;
}

/* Takes a step of this side, or else of its partner. False if the caller can only wait. */
static bool help(struct cg_side *side)
{
	struct cg_side *const *reading = side->exchange->reading;
	if (may_block(side))
		return false;
	if (!can_step(side))
		side = reading[reading[0] == side];
	if (!can_step(side) || may_block(side))
		return false;
	step(side);
	offer_room(side);
	return true;
}

struct cg_side *cg_wait_for_chunk(struct cg_side *side)
{
	struct cg_exchange *exchange = side->exchange;
	struct cg_side *partner = exchange->sides[exchange->sides[0] == side], *ready = NULL;
	const bool timed = side->limited && cg_trace_may_block(side->trace);
	pthread_mutex_lock(&exchange->lock);
	for (int waited = 0; !ready && waited != ETIMEDOUT;) {
		if (queued_now(side) > 0)
			ready = side;
		else if (partner && partner->trace->live && !partner->trace->reads_ahead &&
			 !timed && queued_now(partner) > 0)
			ready = partner;
		else if (!help(side))
			waited = timed ? pthread_cond_timedwait(&exchange->news, &exchange->lock,
								&side->deadline)
				       : pthread_cond_wait(&exchange->news, &exchange->lock);
	}
	pthread_mutex_unlock(&exchange->lock);
	return ready;
}

struct cg_chunk *cg_next_chunk(struct cg_side *side)
{
	return &side->queue[side->taken % longest_queue(side)];
}

bool cg_release_chunk(struct cg_side *side)
{
	pthread_mutex_lock(&side->exchange->lock);
	side->taken++;
	const bool was_last = side->reader_done && queued_now(side) == 0;
	offer_room(side);
	pthread_mutex_unlock(&side->exchange->lock);
	return was_last;
}

bool cg_stop_reading(struct cg_side *side, bool interrupt)
{
	struct cg_exchange *exchange = side->exchange;
	pthread_mutex_lock(&exchange->lock);
	interrupt &= !side->reader_done;
	pthread_mutex_unlock(&exchange->lock);
	if (interrupt)
		cg_trace_interrupt(side->trace);
	pthread_mutex_lock(&exchange->lock);
	exchange->reading[exchange->reading[0] != side] = NULL;
	while (side->is_being_read)
		pthread_cond_wait(&exchange->news, &exchange->lock);
	while (has_step(side))
		step(side);
	pthread_mutex_unlock(&exchange->lock);
	return interrupt;
}
