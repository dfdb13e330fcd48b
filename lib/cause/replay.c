#include "cause/replay.h"

#include "cause/blocks.h"
#include "cause/notes.h"

enum {
	MOST_VALUES_OF_EFFECT = 1 + CG_FLOW_WIDEST / CG_WORD
};

struct replay {
	struct cg_flow_graph *graph;
	const struct cg_flow_chunk *chunk;
	struct cg_chunk_contents *out;
	const uint64_t *noted; /* It moves through the note. */
	struct cg_flow_position position;
	uint32_t writers[CG_FLOW_REGISTER_BYTES / CG_WORD];
	uint8_t bytes[CG_FLOW_REGISTER_BYTES + CG_WORD];
};

/* So that nothing in between need check for room. */
static bool reserve(struct replay *replay, size_t effects)
{
	struct cg_chunk_contents *out = replay->out;
	struct cgdiff_error *err = replay->graph->err;
	return CG_RESERVE(out->nodes, out->nodes.count + effects + 1, err) &&
	       CG_RESERVE(out->values, out->values.count + effects * MOST_VALUES_OF_EFFECT, err) &&
	       CG_RESERVE(out->mixed_writers, out->mixed_writers.count + effects * CG_FLOW_WIDEST,
			  err);
}

static inline uint32_t recall_node(struct replay *replay)
{
	return cg_from_note(replay->position.last, *replay->noted++);
}

static inline void add_node(struct replay *replay, uint32_t site)
{
	struct cg_chunk_contents *out = replay->out;
	struct cg_flow_position *position = &replay->position;
	position->last = replay->chunk->first + (uint32_t)out->nodes.count;
	out->nodes.at[out->nodes.count++] =
		(struct cg_flow_node){ site, (uint32_t)out->values.count, position->control,
				       position->caller, position->context };
}

static inline struct cg_flow_value *add_value(struct replay *replay, enum cg_role_of_value role,
					      const void *bytes, size_t size, size_t offset)
{
	struct cg_flow_value *value = &replay->out->values.at[replay->out->values.count++];
	uint64_t bits;
	memcpy(&bits, (const char *)bytes + offset, sizeof(bits));
	size = CG_MIN(size - offset, CG_WORD);
	*value = (struct cg_flow_value){ .bits = bits & UINT64_MAX >> 8 * (CG_WORD - size),
					 .role = (uint8_t)role,
					 .size = (uint8_t)size,
					 .offset = (uint8_t)offset };
	return value;
}

static void read_register(struct replay *replay, const struct cg_flow_effect *effect)
{
	const enum cg_role_of_value role =
		effect->flags & CG_EFFECT_FOR_ADDRESS ? CG_IS_INDEX : CG_IS_DATA;
	for (size_t offset = 0; offset < effect->size; offset += CG_WORD)
		add_value(replay, role, replay->bytes + effect->place, effect->size, offset)
			->writer = replay->writers[(effect->place + offset) / CG_WORD];
}

static void write_register(struct replay *replay, const struct cg_flow_effect *effect,
			   const uint64_t *words)
{
	const enum cg_role_of_value role =
		effect->flags & CG_EFFECT_OF_FLAGS ? CG_IS_FLAGS : CG_IS_RESULT;
	cg_write_register(replay->bytes, replay->writers, replay->position.last, effect->place,
			  effect->size, words);
	for (size_t offset = 0; offset < effect->size; offset += CG_WORD)
		add_value(replay, role, words, effect->size, offset)->writer = effect->other;
}

static void alias_register(struct replay *replay, const struct cg_flow_effect *effect)
{
	for (size_t offset = 0; offset < effect->size; offset += CG_WORD) {
		memmove(replay->bytes + effect->other + offset,
			replay->bytes + effect->place + offset, CG_WORD);
		replay->writers[(effect->other + offset) / CG_WORD] =
			replay->writers[(effect->place + offset) / CG_WORD];
	}
}

static void load(struct replay *replay, uint64_t address, const uint64_t *words, size_t size)
{
	struct cg_chunk_contents *out = replay->out;
	add_value(replay, CG_IS_PLACE, &address, CG_WORD, 0);
	for (size_t offset = 0; offset < size; offset += CG_WORD) {
		struct cg_flow_value *value = add_value(replay, CG_IS_LOADED, words, size, offset);
		if (*replay->noted != CG_MIXED_WRITERS) {
			value->writer = recall_node(replay);
			continue;
		}
		replay->noted++;
		value->is_mixed = true;
		value->writer = (uint32_t)out->mixed_writers.count;
		for (size_t i = 0; i < value->size; i++)
			out->mixed_writers.at[out->mixed_writers.count++] = recall_node(replay);
	}
}

static void store(struct replay *replay, uint64_t address, const uint64_t *words, size_t size)
{
	add_value(replay, CG_IS_PLACE, &address, CG_WORD, 0);
	for (size_t offset = 0; offset < size; offset += CG_WORD)
		add_value(replay, CG_IS_STORED, words, size, offset);
}

static void leave_frames(struct replay *replay)
{
	const uint64_t context = *replay->noted++;
	if (context == 0)
		return;
	replay->position.context = (uint32_t)(context - 1);
	replay->position.control = recall_node(replay);
	replay->position.caller = recall_node(replay);
}

static void call(struct replay *replay, uint32_t site, uint64_t stack_pointer)
{
	struct cg_flow_position *position = &replay->position;
	add_value(replay, CG_IS_STACK, &stack_pointer, CG_WORD, 0);
	leave_frames(replay);
	position->control = position->caller = position->last;
	position->context = (uint32_t)cg_mix(position->context, replay->graph->tokens.at[site]);
}

/* Where a run stands in its block. */
struct run {
	const uint64_t *next, *value;
	uint32_t site; /* The next. */
};

static inline const uint64_t *take_value(struct run *run, const struct cg_flow_effect *effect)
{
	if (!(effect->flags & CG_EFFECT_SAME_VALUE)) {
		run->value = run->next;
		run->next += cg_words_of(effect->size);
	}
	return run->value;
}

/* Returns whether the run goes on. */
static inline bool apply(struct replay *replay, struct run *run,
			 const struct cg_flow_effect *effect)
{
	switch ((enum cg_effect_kind)effect->kind) {
	case CG_EFFECT_INSTRUCTION:
		add_node(replay, run->site++);
		break;
	case CG_EFFECT_ALIAS:
		alias_register(replay, effect);
		break;
	case CG_EFFECT_READ:
		read_register(replay, effect);
		break;
	case CG_EFFECT_WRITE:
		write_register(replay, effect, take_value(run, effect));
		break;
	case CG_EFFECT_LOAD:
	case CG_EFFECT_STORE: {
		const uint64_t address = *run->next++ & ~CG_IN_CHANNEL,
			       *value = take_value(run, effect);
		if (address)
			(effect->kind == CG_EFFECT_LOAD ? load : store)(replay, address, value,
									effect->size);
		break;
	}
	case CG_EFFECT_TEST: {
		const uint64_t *guard = take_value(run, effect);
		if (effect->other) {
			add_value(replay, CG_IS_FLAGS, guard, 1, 0);
			replay->position.control = replay->position.last;
		}
		return !(uint8_t)*guard;
	}
	case CG_EFFECT_JUMP:
		if (effect[1].kind != CG_EFFECT_CALL)
			replay->position.control = replay->position.last;
		break;
	case CG_EFFECT_CALL:
		call(replay, run->site - 1, *take_value(run, effect));
		break;
	case CG_EFFECT_RETURN:
		take_value(run, effect);
		leave_frames(replay);
		break;
	default:
		break;
	}
	return true;
}

static bool run_block(struct replay *replay, const struct cg_flow_block *block,
		      const uint64_t *record)
{
	const struct cg_flow_effect *effect = replay->graph->effects.at + block->first_effect,
				    *end = effect + block->effect_count;
	struct run run = { record + 1, record, block->first_site };
	if (!reserve(replay, block->effect_count))
		return false;
	/* The instruction that faulted has only read its registers. */
	uint32_t left = cg_faulted_instruction(replay->graph, block, *record);
	if (left > 0) {
		const struct cg_flow_effect *last = effect;
		for (; left > 0 || (last < end && last->kind == CG_EFFECT_READ); last++)
			left -= last->kind == CG_EFFECT_INSTRUCTION;
		end = last;
	}
	while (effect < end && apply(replay, &run, effect))
		effect++;
	return true;
}

static bool transfer(struct replay *replay, const uint64_t *record)
{
	const bool reads = cg_flow_kind_of(*record) == CG_FLOW_READ;
	const size_t length = (size_t)cg_flow_value_of(*record);
	const uint64_t places[] = { record[3] & ~CG_IN_CHANNEL, *replay->noted++ };
	if (!reserve(replay, 2 * (length / CG_FLOW_WIDEST + 2)))
		return false;
	for (size_t done = 0; done < length; done += CG_FLOW_WIDEST) {
		const size_t size = CG_MIN(length - done, CG_FLOW_WIDEST);
		add_node(replay, reads ? CG_READ_SITE : CG_WRITE_SITE);
		load(replay, places[reads] + done, record + 4 + done / CG_WORD, size);
		store(replay, places[!reads] + done, record + 4 + done / CG_WORD, size);
	}
	return true;
}

/* A record that makes no node and changes no register is passed over. */
static bool replay_records(struct replay *replay, const uint64_t *record, const uint64_t *end)
{
	const struct cg_flow_graph *graph = replay->graph;
	const struct cg_image *image = &graph->images.at[replay->chunk->image];
	bool ok = true;
	for (; ok && record < end;
	     record += cg_record_words(graph, image, record, (size_t)(end - record))) {
		const enum cg_flow_kind kind = cg_flow_kind_of(*record);
		if (kind == CG_FLOW_RUN)
			ok = run_block(replay, cg_block_of_run(graph, image, *record), record);
		else if (kind == CG_FLOW_READ || kind == CG_FLOW_WRITE)
			ok = transfer(replay, record);
		else if (kind == CG_FLOW_RESULT)
			cg_set_result(replay->bytes, replay->writers, replay->position.last,
				      record);
	}
	return ok;
}

bool cg_replay_chunk(struct cg_flow_graph *graph, uint32_t index, struct cg_chunk_contents *out)
{
	const struct cg_flow_chunk *chunk = &graph->chunks.at[index];
	struct replay replay = { .graph = graph, .chunk = chunk, .out = out };
	if ((graph->piece_index != chunk->piece + 1 &&
	     !cg_blobs_read_words(&graph->log->pieces, chunk->piece, &graph->piece, graph->err)) ||
	    !cg_blobs_read_words(&graph->notes, index, &graph->note, graph->err))
		return false;
	graph->piece_index = chunk->piece + 1;
	struct cg_thread_state state;
	memcpy(&state, graph->note.at, sizeof(state));
	memcpy(replay.writers, state.writers, sizeof(state.writers));
	memcpy(replay.bytes, state.bytes, sizeof(state.bytes));
	replay.position = state.position;
	replay.noted = graph->note.at + sizeof(state) / CG_WORD;
	out->nodes.count = out->values.count = out->mixed_writers.count = 0;
	if (!replay_records(&replay, graph->piece.at + chunk->begin,
			    graph->piece.at + chunk->end) ||
	    !reserve(&replay, 1))
		return false;
	out->nodes.at[out->nodes.count] =
		(struct cg_flow_node){ .first_value = (uint32_t)out->values.count };
	return true;
}
