/*
 * Turns records of flow into nodes. The first time, memory and the stack are at hand, and what they
 * say is noted. Later, a chunk is replayed from its words and those notes alone.
 */
#ifndef CG_CAUSE_REPLAY_H
#define CG_CAUSE_REPLAY_H

#include "cause/graph.h"
#include "cause/shadow.h"

#define CG_WORD sizeof(uint64_t)

/* Where a thread is. */
struct cg_flow_position {
	uint32_t last, control, caller, context;
};

/* With these, a chunk's note starts. */
struct cg_thread_state {
	struct cg_flow_position position;
	uint32_t writers[CG_FLOW_GUEST_BYTES / CG_WORD];
	uint8_t bytes[CG_FLOW_GUEST_BYTES];
};

struct cg_flow_frame {
	uint64_t stack_pointer;
	struct cg_flow_position before;
};

struct cg_flow_frames {
	struct cg_flow_frame *at;
	size_t count, capacity;
};

struct cg_replay {
	struct cg_flow_graph *graph;
	struct cgdiff_error *err;
	const struct cg_flow_chunk *chunk;
	struct cg_chunk_contents *out;
	struct cg_flow_position position;
	uint32_t writers[CG_FLOW_REGISTER_BYTES / CG_WORD];
	uint8_t bytes[CG_FLOW_REGISTER_BYTES + CG_WORD];

	/* The first time. Otherwise they are NULL, and `noted` moves through the note. */
	struct cg_shadow *memory, *channels;
	struct cg_flow_frames *calls;
	CG_ARRAY(uint32_t) notes;
	const uint32_t *noted;
};

/* The words of the record that starts here, head and all; 0 if it is damaged. */
size_t cg_record_words(const struct cg_flow_graph *graph, const struct cg_image *image,
		       const uint64_t *record, size_t available);
void cg_replay_start(struct cg_replay *replay, const struct cg_thread_state *state);
void cg_replay_save(const struct cg_replay *replay, struct cg_thread_state *state);
/* A record that makes no node and changes no register is passed over. For a read or a write the
 * first time, `in_channel` is the address of its first byte there. */
bool cg_replay_record(struct cg_replay *replay, const uint64_t *record, uint64_t in_channel);
bool cg_replay_finish(struct cg_replay *replay);

static inline enum cg_flow_kind cg_flow_kind_of(uint64_t head)
{
	return (enum cg_flow_kind)(uint8_t)head;
}

static inline uint64_t cg_flow_value_of(uint64_t head)
{
	return head >> CG_FLOW_KIND_BITS;
}

#endif
