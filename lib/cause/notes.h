/*
 * The first pass over a chunk, while memory and the stack are at hand. It notes what they say, so
 * that a replay can later do without them. It makes no node, but only counts them.
 *
 * A note is words: the thread's state at the start, and then in the order of the flow
 * - for each word that is loaded, its writer, or CG_MIXED_WRITERS and the writer of each byte;
 * - for each call and return, 0 if no frame ends, or else the context that is restored plus 1, the
 *   control node and the caller;
 * - for each read and write, the address of its first byte in the channel.
 */
#ifndef CG_CAUSE_NOTES_H
#define CG_CAUSE_NOTES_H

#include "cause/graph.h"
#include "cause/shadow.h"

#define CG_MIXED_WRITERS 1

/* Where a thread is. */
struct cg_flow_position {
	uint32_t last, control, caller, context;
};

/* A value may start in the last word of the registers, and so there are some more. */
struct cg_thread_state {
	struct cg_flow_position position;
	uint32_t writers[(CG_FLOW_GUEST_BYTES + CG_FLOW_WIDEST) / CG_WORD];
	uint8_t bytes[CG_FLOW_GUEST_BYTES + CG_FLOW_WIDEST];
};

struct cg_flow_frame {
	uint64_t stack_pointer;
	struct cg_flow_position before;
};

struct cg_flow_frames {
	struct cg_flow_frame *at;
	size_t count, capacity;
};

struct cg_note_taker {
	struct cg_flow_graph *graph;
	struct cg_shadow *memory, *channels;
	struct cg_thread_state *state;
	struct cg_flow_frames *calls;
	uint32_t last_node; /* Of any thread. */
	struct cg_word_array note;
	struct cg_word_array site_ranges; /* Of the chunk's nodes; see cg_site_range. */
};

/* The thread's memory, state and calls have been set. */
bool cg_start_note(struct cg_note_taker *taker);
bool cg_note_run(struct cg_note_taker *taker, const struct cg_flow_block *block,
		 const uint64_t *record);
bool cg_note_transfer(struct cg_note_taker *taker, const uint64_t *record, uint64_t in_channel);
/* Keeps the note as that of the graph's next chunk. */
bool cg_keep_note(struct cg_note_taker *taker);

static inline void cg_write_register(uint8_t *bytes, uint32_t *writers, uint32_t node, size_t place,
				     size_t size, const uint64_t *value)
{
	if (CG_LIKELY(size == CG_WORD)) {
		memcpy(bytes + place, value, CG_WORD);
		writers[place / CG_WORD] = node;
		return;
	}
	CG_COPY(bytes + place, value, size);
	for (size_t offset = 0; offset < size; offset += CG_WORD)
		writers[(place + offset) / CG_WORD] = node;
}

/* Takes the result of a system call. */
static inline void cg_set_result(uint8_t *bytes, uint32_t *writers, uint32_t node,
				 const uint64_t *record)
{
	cg_write_register(bytes, writers, node,
			  (size_t)(cg_flow_value_of(*record) % CG_FLOW_GUEST_BYTES), CG_WORD,
			  record + 1);
}

/* A note names a node by how far it lies before the current one, as that takes fewer bytes. */
static inline uint64_t cg_to_note(uint32_t current, uint32_t node)
{
	return node ? (uint64_t)(current - node) + CG_MIXED_WRITERS + 1 : 0;
}

static inline uint32_t cg_from_note(uint32_t current, uint64_t word)
{
	return word ? current - (uint32_t)(word - CG_MIXED_WRITERS - 1) : 0;
}

#endif
