#include "cause/replay.h"

#define MIXED UINT32_MAX

enum {
	MOST_VALUES_OF_EFFECT = 1 + CG_FLOW_WIDEST / CG_WORD,
	MOST_NOTES_OF_EFFECT = CG_FLOW_WIDEST + CG_FLOW_WIDEST / CG_WORD,
};

static size_t words_of(uint64_t bytes)
{
	return (size_t)(bytes + CG_WORD - 1) / CG_WORD;
}

size_t cg_record_words(const struct cg_flow_graph *graph, const struct cg_image *image,
		       const uint64_t *record, size_t available)
{
	const uint64_t value = cg_flow_value_of(*record);
	uint64_t words = 1;
	switch (cg_flow_kind_of(*record)) {
	case CG_FLOW_RUN:
		if (!image || (uint32_t)value >= image->blocks.count)
			return 0;
		words += graph->blocks.at[image->blocks.at[(uint32_t)value]].words;
		break;
	case CG_FLOW_BLOCK:
		words += 4 + value + (available > 4 ? (uint32_t)record[4] : 0);
		break;
	case CG_FLOW_CHANNEL:
		words += 1 + value;
		break;
	case CG_FLOW_READ:
	case CG_FLOW_WRITE:
		words += 3 + words_of(value);
		break;
	case CG_FLOW_RESULT:
	case CG_FLOW_FILLED:
	case CG_FLOW_MAPPED:
	case CG_FLOW_UNWRITTEN:
		words++;
		break;
	default:
		return cg_flow_kind_of(*record) < CG_FLOW_KINDS;
	}
	return words <= CG_MIN(available, CG_FLOW_MOST_WORDS) ? (size_t)words : 0;
}

void cg_replay_start(struct cg_replay *replay, const struct cg_thread_state *state)
{
	replay->position = state->position;
	memcpy(replay->writers, state->writers, sizeof(state->writers));
	memcpy(replay->bytes, state->bytes, sizeof(state->bytes));
	replay->out->nodes.count = replay->out->values.count = replay->out->mixed_writers.count = 0;
}

void cg_replay_save(const struct cg_replay *replay, struct cg_thread_state *state)
{
	state->position = replay->position;
	memcpy(state->writers, replay->writers, sizeof(state->writers));
	memcpy(state->bytes, replay->bytes, sizeof(state->bytes));
}

/* So that nothing in between need check for room. */
static bool reserve(struct cg_replay *replay, size_t effects)
{
	struct cg_chunk_contents *out = replay->out;
	return CG_RESERVE(out->nodes, out->nodes.count + effects + 1, replay->err) &&
	       CG_RESERVE(out->values, out->values.count + effects * MOST_VALUES_OF_EFFECT,
			  replay->err) &&
	       CG_RESERVE(out->mixed_writers, out->mixed_writers.count + effects * CG_FLOW_WIDEST,
			  replay->err) &&
	       (!replay->memory ||
		CG_RESERVE(replay->notes, replay->notes.count + effects * MOST_NOTES_OF_EFFECT,
			   replay->err));
}

/* The first time, only the nodes and the notes are wanted. */
static inline bool keeps_values(const struct cg_replay *replay)
{
	return !replay->memory;
}

/* The first time it notes the number; later it gives that number back. */
static inline uint32_t recall(struct cg_replay *replay, uint32_t number)
{
	return replay->memory ? (replay->notes.at[replay->notes.count++] = number)
			      : *replay->noted++;
}

static inline void add_node(struct cg_replay *replay, uint32_t site)
{
	struct cg_chunk_contents *out = replay->out;
	struct cg_flow_position *position = &replay->position;
	position->last = replay->chunk->first + (uint32_t)out->nodes.count;
	out->nodes.at[out->nodes.count++] =
		(struct cg_flow_node){ site, (uint32_t)out->values.count, position->control,
				       position->caller, position->context };
}

static inline struct cg_flow_value *add_value(struct cg_replay *replay, enum cg_role_of_value role,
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

static void read_register(struct cg_replay *replay, const struct cg_flow_effect *effect)
{
	const enum cg_role_of_value role =
		effect->flags & CG_EFFECT_FOR_ADDRESS ? CG_IS_INDEX : CG_IS_DATA;
	for (size_t offset = 0; offset < effect->size; offset += CG_WORD)
		add_value(replay, role, replay->bytes + effect->place, effect->size, offset)
			->writer = replay->writers[(effect->place + offset) / CG_WORD];
}

static void write_register(struct cg_replay *replay, const struct cg_flow_effect *effect,
			   const uint64_t *words)
{
	const enum cg_role_of_value role =
		effect->flags & CG_EFFECT_OF_FLAGS ? CG_IS_FLAGS : CG_IS_RESULT;
	if (CG_LIKELY(effect->size == CG_WORD))
		memcpy(replay->bytes + effect->place, words, CG_WORD);
	else
		memcpy(replay->bytes + effect->place, words, effect->size);
	for (size_t offset = 0; offset < effect->size; offset += CG_WORD) {
		if (keeps_values(replay))
			add_value(replay, role, words, effect->size, offset)->writer =
				effect->other;
		replay->writers[(effect->place + offset) / CG_WORD] = replay->position.last;
	}
}

static void alias_register(struct cg_replay *replay, const struct cg_flow_effect *effect)
{
	for (size_t offset = 0; offset < effect->size; offset += CG_WORD) {
		memmove(replay->bytes + effect->other + offset,
			replay->bytes + effect->place + offset, CG_WORD);
		replay->writers[(effect->other + offset) / CG_WORD] =
			replay->writers[(effect->place + offset) / CG_WORD];
	}
}

static struct cg_shadow *shadow_at(const struct cg_replay *replay, uint64_t address)
{
	return address & CG_IN_CHANNEL ? replay->channels : replay->memory;
}

static void note_writers(struct cg_replay *replay, uint64_t address, size_t size)
{
	for (size_t offset = 0; offset < size; offset += CG_WORD) {
		const size_t length = CG_MIN(size - offset, CG_WORD);
		uint32_t writers[CG_WORD] = { 0 }, mixed = 0;
		cg_shadow_read(shadow_at(replay, address), address + offset, length, writers);
		for (size_t i = 1; i < length; i++)
			mixed |= writers[i] ^ writers[0];
		recall(replay, mixed ? MIXED : writers[0]);
		for (size_t i = 0; mixed && i < length; i++)
			recall(replay, writers[i]);
	}
}

static void load(struct cg_replay *replay, uint64_t address, const uint64_t *words, size_t size)
{
	struct cg_chunk_contents *out = replay->out;
	if (!keeps_values(replay)) {
		note_writers(replay, address, size);
		return;
	}
	add_value(replay, CG_IS_PLACE, &address, CG_WORD, 0);
	for (size_t offset = 0; offset < size; offset += CG_WORD) {
		struct cg_flow_value *value = add_value(replay, CG_IS_LOADED, words, size, offset);
		value->writer = *replay->noted++;
		if (value->writer != MIXED)
			continue;
		value->is_mixed = true;
		value->writer = (uint32_t)out->mixed_writers.count;
		for (size_t i = 0; i < value->size; i++)
			out->mixed_writers.at[out->mixed_writers.count++] = *replay->noted++;
	}
}

static void store(struct cg_replay *replay, uint64_t address, const uint64_t *words, size_t size)
{
	if (!keeps_values(replay)) {
		cg_shadow_write(shadow_at(replay, address), address, size, replay->position.last);
		return;
	}
	add_value(replay, CG_IS_PLACE, &address, CG_WORD, 0);
	for (size_t offset = 0; offset < size; offset += CG_WORD)
		add_value(replay, CG_IS_STORED, words, size, offset);
}

/* Frames end by the stack pointer, so that longjmp and exceptions end them too. */
static void leave_frames(struct cg_replay *replay, uint64_t stack_pointer)
{
	struct cg_flow_position *position = &replay->position, after = *position;
	for (struct cg_flow_frames *calls = replay->calls;
	     calls && calls->count > 0 &&
	     calls->at[calls->count - 1].stack_pointer < stack_pointer;)
		after = calls->at[--calls->count].before;
	position->control = recall(replay, after.control);
	position->caller = recall(replay, after.caller);
	position->context = recall(replay, after.context);
}

static void call(struct cg_replay *replay, uint32_t site, uint64_t stack_pointer)
{
	struct cg_flow_position *position = &replay->position;
	const struct cg_flow_graph *graph = replay->graph;
	add_value(replay, CG_IS_STACK, &stack_pointer, CG_WORD, 0);
	leave_frames(replay, stack_pointer + 1);
	if (replay->calls)
		(void)CG_PUSH(*replay->calls, ((struct cg_flow_frame){ stack_pointer, *position }),
			      replay->err);
	position->control = position->caller = position->last;
	position->context = (uint32_t)cg_mix(position->context,
					     graph->sites->of[graph->side].list.at[site].token);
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
		run->next += words_of(effect->size);
	}
	return run->value;
}

/* Returns whether the run goes on. */
static inline bool apply(struct cg_replay *replay, struct run *run,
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
		if (keeps_values(replay))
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
		leave_frames(replay, *take_value(run, effect));
		break;
	default:
		break;
	}
	return true;
}

static bool run_block(struct cg_replay *replay, const uint64_t *record)
{
	const struct cg_flow_graph *graph = replay->graph;
	const struct cg_flow_block *block =
		&graph->blocks.at[graph->images.at[replay->chunk->image]
					  .blocks.at[(uint32_t)cg_flow_value_of(*record)]];
	const struct cg_flow_effect *effect = graph->effects.at + block->first_effect,
				    *end = effect + block->effect_count;
	const uint64_t cut = *record >> CG_FLOW_CUT_SHIFT;
	struct run run = { record + 1, record, block->first_site };
	if (!reserve(replay, block->effect_count))
		return false;
	/* The instruction that faulted has only read its registers. */
	for (const struct cg_flow_effect *last = effect; cut && last < end; last++) {
		if (last->kind != CG_EFFECT_INSTRUCTION || last->place + 1U < cut)
			continue;
		while (++last < end && last->kind == CG_EFFECT_READ)
			continue;
		end = last;
	}
	while (effect < end && apply(replay, &run, effect))
		effect++;
	return true;
}

static bool transfer(struct cg_replay *replay, const uint64_t *record, uint64_t in_channel)
{
	const bool reads = cg_flow_kind_of(*record) == CG_FLOW_READ;
	const size_t length = (size_t)cg_flow_value_of(*record);
	if (!reserve(replay, 2 * (length / CG_FLOW_WIDEST + 2)))
		return false;
	const uint64_t low = recall(replay, (uint32_t)in_channel);
	const uint64_t places[] = { record[3] & ~CG_IN_CHANNEL,
				    (uint64_t)recall(replay, (uint32_t)(in_channel >> 32)) << 32 |
					    low };
	for (size_t done = 0; done < length; done += CG_FLOW_WIDEST) {
		const size_t size = CG_MIN(length - done, CG_FLOW_WIDEST);
		add_node(replay, reads ? CG_READ_SITE : CG_WRITE_SITE);
		load(replay, places[reads] + done, record + 4 + done / CG_WORD, size);
		store(replay, places[!reads] + done, record + 4 + done / CG_WORD, size);
	}
	return true;
}

bool cg_replay_record(struct cg_replay *replay, const uint64_t *record, uint64_t in_channel)
{
	switch (cg_flow_kind_of(*record)) {
	case CG_FLOW_RUN:
		return run_block(replay, record);
	case CG_FLOW_READ:
	case CG_FLOW_WRITE:
		return transfer(replay, record, in_channel);
	case CG_FLOW_RESULT: {
		const size_t place = (size_t)(cg_flow_value_of(*record) % CG_FLOW_GUEST_BYTES);
		memcpy(replay->bytes + place, record + 1, CG_WORD);
		replay->writers[place / CG_WORD] = replay->position.last;
		return true;
	}
	default:
		return true;
	}
}

bool cg_replay_finish(struct cg_replay *replay)
{
	struct cg_chunk_contents *out = replay->out;
	if (!reserve(replay, 1))
		return false;
	out->nodes.at[out->nodes.count] =
		(struct cg_flow_node){ .first_value = (uint32_t)out->values.count };
	return true;
}
