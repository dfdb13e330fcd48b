/* The first pass over a run's flow: it follows processes, threads, memory and channels. */
#include <xxhash.h>

#include "cause/blocks.h"
#include "cause/notes.h"

enum {
	MOST_SHADOW_PAGES = (384 << 20) / sizeof(struct cg_shadow_page),
	MOST_THREADS = 1 << 16, /* At once, in one process. */
	MOST_FILLED_BYTES = 1 << 24,
	MOST_CHANNELS = 1 << 22,
	LONGEST_LINE = 1 << 20,
	/* More than any real piece of flow gives. */
	MOST_CHUNK_NODES = 1 << 18,
	MOST_NOTE_WORDS = 80000,
};

#define MOST_NODES (UINT32_C(1) << 31)

struct thread {
	uint32_t number;   /* In the graph, plus 1; 0 until it has started. */
	uint32_t children; /* The threads and processes that it has made. */
	struct cg_thread_state state;
	struct cg_flow_frames calls;
	CG_ARRAY(struct cg_thread_state) interrupted;
};

struct process {
	uint32_t image; /* Plus 1. */
	struct cg_shadow memory;
	CG_ARRAY(struct thread) threads; /* By Valgrind's number. */
	size_t running;
};

struct builder {
	struct cg_flow_graph *graph;
	struct cgdiff_error *err;
	struct cg_shadow_totals totals;
	struct cg_shadow channels;
	struct cg_map channel_indexes, process_indexes; /* Plus 1, by id and by pid. */
	CG_ARRAY(struct process *) processes;
	struct process *process;
	uint64_t lines; /* So far, in the wanted output. */

	struct cg_flow_chunk chunk;
	struct cg_image *image; /* NULL unless a chunk is open. */
	struct cg_note_taker taker;
};

static struct thread *running_thread(const struct builder *builder)
{
	const struct process *process = builder->process;
	return process && process->image && process->threads.at[process->running].number
		       ? &process->threads.at[process->running]
		       : NULL;
}

static bool open_chunk(struct builder *builder, uint32_t piece, size_t at)
{
	struct cg_note_taker *taker = &builder->taker;
	struct thread *thread = running_thread(builder);
	if (!thread)
		return false;
	builder->chunk = (struct cg_flow_chunk){ .piece = piece,
						 .begin = (uint32_t)at,
						 .thread = thread->number - 1,
						 .image = builder->process->image - 1,
						 .first = builder->graph->node_count + 1 };
	builder->image = &builder->graph->images.at[builder->chunk.image];
	taker->memory = &builder->process->memory;
	taker->state = &thread->state;
	taker->calls = &thread->calls;
	return cg_start_note(taker);
}

static bool close_chunk(struct builder *builder, size_t at)
{
	struct cg_flow_graph *graph = builder->graph;
	builder->image = NULL;
	builder->chunk.end = (uint32_t)at;
	builder->chunk.count = builder->taker.last_node - graph->node_count;
	if (builder->chunk.count == 0)
		return true;
	graph->node_count = builder->taker.last_node;
	if (builder->process == builder->processes.at[0])
		graph->last_node = graph->node_count;
	return cg_keep_note(&builder->taker) &&
	       CG_PUSH(graph->chunks, builder->chunk, builder->err);
}

static void end_thread(struct thread *thread)
{
	free(thread->calls.at);
	free(thread->interrupted.at);
	*thread = (struct thread){ .number = 0 };
}

static void empty_process(struct process *process)
{
	for (size_t i = 0; i < process->threads.capacity; i++)
		end_thread(&process->threads.at[i]);
	cg_shadow_clear(&process->memory);
	process->image = 0;
}

/* Threads are told apart by who made them, and how many that one had made before. */
static bool start_thread(struct builder *builder, size_t index, struct thread *maker)
{
	struct cg_flow_graph *graph = builder->graph;
	struct process *process = builder->process;
	const uint64_t key =
		maker ? cg_mix(graph->threads.at[maker->number - 1], ++maker->children) : 1;
	const struct thread fresh = {
		.number = (uint32_t)graph->threads.count + 1,
		.state = maker ? maker->state : (struct cg_thread_state){ .position.last = 0 }
	};
	if (index >= MOST_THREADS || !CG_RESERVE(process->threads, index + 1, builder->err))
		return false;
	end_thread(&process->threads.at[index]);
	process->threads.at[index] = fresh;
	return CG_PUSH(graph->threads, key, builder->err);
}

static bool select_process(struct builder *builder, uint64_t pid)
{
	if (!cg_map_get(&builder->process_indexes, pid)) {
		struct process *process =
			CG_RESERVE(builder->processes, builder->processes.count + 1, builder->err)
				? cg_allocate(sizeof(*process), builder->err)
				: NULL;
		if (!process)
			return false;
		process->memory.totals = &builder->totals;
		builder->processes.at[builder->processes.count++] = process;
		if (!cg_map_set(&builder->process_indexes, pid, builder->processes.count,
				builder->err))
			return false;
	}
	builder->process = builder->processes.at[cg_map_get(&builder->process_indexes, pid) - 1];
	return true;
}

static bool add_image(struct builder *builder, uint32_t inherited)
{
	struct cg_flow_graph *graph = builder->graph;
	if (!CG_PUSH(graph->images, (struct cg_image){ 0 }, builder->err))
		return false;
	builder->process->image = (uint32_t)graph->images.count;
	for (size_t i = 0; inherited && i < graph->images.at[inherited - 1].blocks.count; i++)
		if (!CG_PUSH(graph->images.at[graph->images.count - 1].blocks,
			     graph->images.at[inherited - 1].blocks.at[i], builder->err))
			return false;
	return true;
}

static bool start_program(struct builder *builder)
{
	struct process *process = builder->process;
	const struct thread *old = running_thread(builder);
	struct thread maker = { .number = old ? old->number : 0,
				.children = old ? old->children : 0 };
	if (!process)
		return false;
	empty_process(process);
	process->running = 1;
	return start_thread(builder, 1, old ? &maker : NULL) && add_image(builder, 0);
}

static bool fork_from(struct builder *builder, uint64_t pid)
{
	struct process *child = builder->process;
	if (!child || !select_process(builder, pid) || builder->process == child ||
	    !running_thread(builder))
		return false;
	const struct process *parent = builder->process;
	struct thread *maker = running_thread(builder);
	builder->process = child;
	empty_process(child);
	child->running = parent->running;
	if (!start_thread(builder, child->running, maker) || !add_image(builder, parent->image))
		return false;
	for (size_t i = 0; i < maker->calls.count; i++)
		if (!CG_PUSH(running_thread(builder)->calls, maker->calls.at[i], builder->err))
			return false;
	return cg_shadow_copy(&child->memory, &parent->memory);
}

/* Takes a record that ends a chunk. */
static bool switch_over(struct builder *builder, enum cg_flow_kind kind, uint64_t value)
{
	struct thread *thread = running_thread(builder);
	switch (kind) {
	case CG_FLOW_PROCESS:
		return select_process(builder, value);
	case CG_FLOW_START:
		return start_program(builder);
	case CG_FLOW_FORK:
		return fork_from(builder, value);
	case CG_FLOW_THREAD:
		if (!thread || value >= builder->process->threads.capacity)
			return false;
		builder->process->running = (size_t)value;
		return running_thread(builder);
	case CG_FLOW_NEW_THREAD:
		return thread && (value == builder->process->running ||
				  start_thread(builder, (size_t)value, thread));
	case CG_FLOW_SIGNAL:
		return thread && CG_PUSH(thread->interrupted, thread->state, builder->err);
	case CG_FLOW_SIGNAL_END:
		if (thread && thread->interrupted.count > 0)
			thread->state = thread->interrupted.at[--thread->interrupted.count];
		return true;
	default:
		builder->graph->is_cut = true;
		return true;
	}
}

static struct cg_channel *find_channel(struct builder *builder, uint64_t id)
{
	const uint64_t index = cg_map_get(&builder->channel_indexes, id);
	return index ? &builder->graph->channels.at[index - 1] : NULL;
}

static bool name_channel(struct builder *builder, const uint64_t *record)
{
	struct cg_flow_graph *graph = builder->graph;
	const char *name = (const char *)(record + 2);
	uint32_t id;
	if (!cg_intern(&graph->sites->names, name,
		       strnlen(name, cg_flow_value_of(*record) * CG_WORD), &id, builder->err))
		return false;
	if (!find_channel(builder, record[1]) &&
	    (graph->channels.count == MOST_CHANNELS ||
	     /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room is memory. */
	     !CG_PUSH(graph->channels, (struct cg_channel){ 0 }, builder->err) ||
	     !cg_map_set(&builder->channel_indexes, record[1], graph->channels.count,
			 builder->err)))
		return false;
	find_channel(builder, record[1])->name = cg_interned(&graph->sites->names, id)->bytes;
	return true;
}

/* A report names a file from the run's folder. */
static bool is_wanted(const struct cg_flow_graph *graph, const struct cg_channel *channel)
{
	struct cg_span name = cg_span_of(channel->name);
	return graph->wanted.name && cg_take_end(&name, graph->wanted.name) &&
	       (name.length == 0 || cg_ends_with(name, "/"));
}

/* `first` is the first node of a write that starts at `offset` in the wanted channel. */
static void look_for_output(struct builder *builder, const uint64_t *record, uint64_t offset,
			    uint32_t first)
{
	struct cg_flow_graph *graph = builder->graph;
	const char *bytes = (const char *)(record + 4);
	for (uint64_t i = 0; i < cg_flow_value_of(*record); i++) {
		const struct cg_line_byte byte = { { first + (uint32_t)(i / CG_FLOW_WIDEST),
						     (uint8_t)(i % CG_FLOW_WIDEST) },
						   bytes[i] };
		if (graph->wanted.line == 0 && offset + i == graph->wanted.position)
			graph->output = byte.writer;
		if (graph->wanted.line == builder->lines + 1 && graph->line.count < LONGEST_LINE)
			(void)CG_PUSH(graph->line, byte, builder->err);
		builder->lines += bytes[i] == '\n';
	}
}

static bool transfer(struct builder *builder, const uint64_t *record)
{
	struct cg_flow_graph *graph = builder->graph;
	struct cg_channel *channel = find_channel(builder, record[1]);
	const bool writes = cg_flow_kind_of(*record) == CG_FLOW_WRITE;
	const uint32_t first = builder->taker.last_node + 1;
	if (!channel)
		return false;
	const uint64_t offset = record[2] == CG_FLOW_NEXT ? channel->next[writes] : record[2];
	channel->next[writes] = offset + cg_flow_value_of(*record);
	if (writes && is_wanted(graph, channel))
		look_for_output(builder, record, offset, first);
	if (!writes)
		channel->digest = XXH3_64bits_withSeed(
			record + 4, (size_t)cg_flow_value_of(*record), channel->digest);
	if (!writes && !graph->first_input && !(record[1] & CG_IN_CHANNEL))
		graph->first_input = first;
	return cg_note_transfer(
		&builder->taker, record,
		CG_IN_CHANNEL | (uint64_t)(channel - graph->channels.at) << CG_CHANNEL_SHIFT |
			offset % (UINT64_C(1) << CG_CHANNEL_SHIFT));
}

static bool take_definition(struct builder *builder, const uint64_t *record)
{
	pthread_mutex_lock(builder->graph->sites_lock);
	const bool ok = cg_flow_kind_of(*record) == CG_FLOW_BLOCK
				? cg_define_block(builder->graph, builder->image, record)
				: name_channel(builder, record);
	pthread_mutex_unlock(builder->graph->sites_lock);
	return ok;
}

/* Takes a record within a chunk. */
static bool take_record(struct builder *builder, const uint64_t *record)
{
	struct cg_note_taker *taker = &builder->taker;
	struct cg_thread_state *state = taker->state;
	const uint64_t value = cg_flow_value_of(*record);
	switch (cg_flow_kind_of(*record)) {
	case CG_FLOW_RUN:
		return cg_note_run(taker, cg_block_of_run(builder->graph, builder->image, *record),
				   record);
	case CG_FLOW_BLOCK:
	case CG_FLOW_CHANNEL:
		return take_definition(builder, record);
	case CG_FLOW_READ:
	case CG_FLOW_WRITE:
		return transfer(builder, record);
	case CG_FLOW_UNWRITTEN:
		if (find_channel(builder, record[1]))
			find_channel(builder, record[1])->next[true] -= value;
		return true;
	case CG_FLOW_FILLED:
		cg_shadow_write(taker->memory, record[1], CG_MIN(value, MOST_FILLED_BYTES),
				state->position.last);
		return true;
	case CG_FLOW_MAPPED:
		cg_shadow_forget(taker->memory, record[1], value);
		return true;
	default:
		cg_set_result(state->bytes, state->writers, state->position.last, record);
		return true;
	}
}

static bool ends_chunk(enum cg_flow_kind kind)
{
	return (kind >= CG_FLOW_PROCESS && kind <= CG_FLOW_SIGNAL_END) || kind == CG_FLOW_END;
}

static bool take_piece(struct builder *builder, uint32_t index)
{
	struct cg_flow_graph *graph = builder->graph;
	if (!cg_blobs_read_words(&graph->log->pieces, index, &graph->piece, builder->err))
		return false;
	const uint64_t *words = graph->piece.at;
	const size_t count = graph->piece.count;
	size_t at = 0;
	for (size_t length; at < count && builder->totals.pages < MOST_SHADOW_PAGES; at += length) {
		const enum cg_flow_kind kind = cg_flow_kind_of(words[at]);
		if (ends_chunk(kind)) {
			length = 1;
			if (!close_chunk(builder, at) ||
			    !switch_over(builder, kind, cg_flow_value_of(words[at])))
				return false;
			continue;
		}
		if (!builder->image && !open_chunk(builder, index, at))
			return false;
		length = cg_record_words(graph, builder->image, words + at, count - at);
		if (length == 0 || !take_record(builder, words + at) ||
		    builder->taker.last_node - graph->node_count > MOST_CHUNK_NODES ||
		    builder->taker.note.count > MOST_NOTE_WORDS)
			return false;
	}
	return close_chunk(builder, at) && !cg_failed(builder->err);
}

static void *build(void *argument)
{
	struct cg_flow_graph *graph = argument;
	struct cgdiff_error *err = graph->err;
	struct builder *builder = cg_allocate(sizeof(*builder), err);
	if (!builder)
		return NULL;
	builder->graph = builder->taker.graph = graph;
	builder->err = err;
	builder->totals = (struct cg_shadow_totals){ .regions = &graph->regions, .err = err };
	builder->channels.totals = &builder->totals;
	builder->taker.channels = &builder->channels;
	bool ok = cg_flow_log_flush(graph->log, err), has_room = true;
	for (uint32_t i = 0; ok && has_room && i < graph->log->pieces.list.count; i++) {
		ok = take_piece(builder, i);
		has_room =
			builder->totals.pages < MOST_SHADOW_PAGES && graph->node_count < MOST_NODES;
	}
	graph->is_cut |= !has_room;
	graph->is_damaged = !ok;
	for (size_t i = 0; i < builder->processes.count; i++) {
		empty_process(builder->processes.at[i]);
		free(builder->processes.at[i]->threads.at);
		free(builder->processes.at[i]);
	}
	cg_shadow_clear(&builder->channels);
	free(builder->processes.at);
	free(builder->channel_indexes.slots);
	free(builder->process_indexes.slots);
	free(builder->taker.note.at);
	free(builder->taker.site_ranges.at);
	free(builder);
	return NULL;
}

bool cg_flow_graphs_build(struct cg_flow_graph graphs[2])
{
	return cg_define_transfers(&graphs[0]) && cg_define_transfers(&graphs[1]) &&
	       cg_work_on_graphs(graphs, build, &graphs[0], &graphs[1]);
}
