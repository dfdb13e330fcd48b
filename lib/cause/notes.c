#include "cause/notes.h"

#include "cause/blocks.h"

enum {
	MOST_WORDS_OF_EFFECT = CG_FLOW_WIDEST + CG_FLOW_WIDEST / CG_WORD
};

bool cg_start_note(struct cg_note_taker *taker)
{
	taker->site_ranges.count = 0;
	taker->note.count = sizeof(*taker->state) / CG_WORD;
	if (!CG_RESERVE(taker->note, taker->note.count, taker->graph->err))
		return false;
	memcpy(taker->note.at, taker->state, sizeof(*taker->state));
	return true;
}

bool cg_keep_note(struct cg_note_taker *taker)
{
	struct cg_flow_graph *graph = taker->graph;
	return cg_blobs_add_words(&graph->notes, taker->note.at, taker->note.count, graph->err) &&
	       cg_blobs_add_words(&graph->site_ranges, taker->site_ranges.at,
				  taker->site_ranges.count, graph->err);
}

/* So that nothing in between need check for room. */
static bool reserve(struct cg_note_taker *taker, size_t effects)
{
	return CG_RESERVE(taker->note, taker->note.count + effects * MOST_WORDS_OF_EFFECT,
			  taker->graph->err);
}

/* Each of these adds to the note at `next`, and returns where that then ends. */
static inline uint64_t *note_load(uint64_t *next, struct cg_shadow *shadow, uint32_t node,
				  uint64_t address, size_t size)
{
	for (size_t offset = 0; offset < size; offset += CG_WORD) {
		const size_t length = CG_MIN(size - offset, CG_WORD);
		uint32_t copy[CG_WORD], mixed = 0;
		const uint32_t *writers = cg_shadow_read(shadow, address + offset, length, copy);
		for (size_t i = 1; i < length; i++)
			mixed |= writers[i] ^ writers[0];
		*next++ = mixed ? CG_MIXED_WRITERS : cg_to_note(node, writers[0]);
		for (size_t i = 0; mixed && i < length; i++)
			*next++ = cg_to_note(node, writers[i]);
	}
	return next;
}

/* Frames end by the stack pointer, so that longjmp and exceptions end them too. */
static uint64_t *leave_frames(uint64_t *next, struct cg_note_taker *taker, uint32_t node,
			      uint64_t stack_pointer)
{
	struct cg_flow_frames *calls = taker->calls;
	struct cg_flow_position *position = &taker->state->position;
	const size_t open = calls->count;
	while (calls->count > 0 && calls->at[calls->count - 1].stack_pointer < stack_pointer)
		*position = calls->at[--calls->count].before;
	if (calls->count == open) {
		*next++ = 0;
		return next;
	}
	*next++ = (uint64_t)position->context + 1;
	*next++ = cg_to_note(node, position->control);
	*next++ = cg_to_note(node, position->caller);
	return next;
}

static uint64_t *enter_frame(uint64_t *next, struct cg_note_taker *taker, uint32_t node,
			     uint32_t site, uint64_t stack_pointer)
{
	struct cg_flow_position *position = &taker->state->position;
	next = leave_frames(next, taker, node, stack_pointer + 1);
	(void)CG_PUSH(*taker->calls, ((struct cg_flow_frame){ stack_pointer, *position }),
		      taker->graph->err);
	position->control = position->caller = node;
	position->context = (uint32_t)cg_mix(position->context, taker->graph->tokens.at[site]);
	return next;
}

static bool add_nodes(struct cg_note_taker *taker, uint32_t first_site, uint32_t count)
{
	if (count == 0)
		return true;
	taker->state->position.last = taker->last_node += count;
	return CG_PUSH(taker->site_ranges, cg_site_range(first_site, count), taker->graph->err);
}

bool cg_note_run(struct cg_note_taker *taker, const struct cg_flow_block *block,
		 const uint64_t *record)
{
	const struct cg_lasting_effect *at = taker->graph->lasting_effects.at +
					     block->first_lasting,
				       *end = at + block->lasting_count;
	const uint32_t faulted = cg_faulted_instruction(taker->graph, block, *record),
		       before = taker->last_node;
	uint32_t count = faulted ? faulted : block->instructions;
	struct cg_thread_state *state = taker->state;
	if (!reserve(taker, block->lasting_count))
		return false;
	while (faulted && end > at && end[-1].instruction >= faulted)
		end--;
	uint64_t *next = taker->note.at + taker->note.count;
	for (; at < end; at++) {
		const struct cg_lasting_effect effect = *at;
		const uint32_t node = before + effect.instruction;
		const uint64_t word = record[effect.word], address = word & ~CG_IN_CHANNEL;
		if (effect.kind == CG_EFFECT_WRITE) {
			cg_write_register(state->bytes, state->writers, node, effect.place,
					  effect.size, record + effect.word);
		} else if (effect.kind == CG_EFFECT_LOAD) {
			if (address)
				next = note_load(next, taker->memory, node, address, effect.size);
		} else if (effect.kind == CG_EFFECT_STORE) {
			if (address)
				cg_shadow_write(taker->memory, address, effect.size, node);
		} else if (effect.kind == CG_EFFECT_TEST) {
			state->position.control = effect.place ? node : state->position.control;
			if ((uint8_t)word) {
				count = effect.instruction;
				break;
			}
		} else if (effect.kind == CG_EFFECT_JUMP) {
			state->position.control = node;
		} else if (effect.kind == CG_EFFECT_CALL) {
			next = enter_frame(next, taker, node,
					   block->first_site + effect.instruction - 1, word);
		} else {
			next = leave_frames(next, taker, node, word);
		}
	}
	taker->note.count = (size_t)(next - taker->note.at);
	return add_nodes(taker, block->first_site, count);
}

bool cg_note_transfer(struct cg_note_taker *taker, const uint64_t *record, uint64_t in_channel)
{
	const bool reads = cg_flow_kind_of(*record) == CG_FLOW_READ;
	const size_t length = (size_t)cg_flow_value_of(*record);
	const uint64_t places[] = { record[3] & ~CG_IN_CHANNEL, in_channel };
	struct cg_shadow *const shadows[] = { taker->memory, taker->channels };
	if (!reserve(taker, length / CG_FLOW_WIDEST + 2))
		return false;
	uint64_t *next = taker->note.at + taker->note.count;
	*next++ = in_channel;
	for (size_t done = 0; done < length; done += CG_FLOW_WIDEST) {
		const size_t size = CG_MIN(length - done, CG_FLOW_WIDEST);
		if (!add_nodes(taker, reads ? CG_READ_SITE : CG_WRITE_SITE, 1))
			return false;
		next = note_load(next, shadows[reads], taker->last_node, places[reads] + done,
				 size);
		cg_shadow_write(shadows[!reads], places[!reads] + done, size, taker->last_node);
	}
	taker->note.count = (size_t)(next - taker->note.at);
	return true;
}
