/* Follows each thread's stack through a run's events, and lets the events pass while it is open. */
#ifndef CG_GATE_H
#define CG_GATE_H

#include "cgdiff.h"
#include "trace/processes.h"
#include "trace/symbols.h"
#include "trace/threads.h"

struct cg_gate_frame {
	struct cg_event call; /* Zeroed for a level that had no line. */
	uint64_t line;
};

struct cg_gate_thread {
	CG_ARRAY(struct cg_gate_frame) frames; /* By depth, from 1 to `top`. */
	uint32_t top;
	uint32_t passed;  /* The frames up to this depth have passed the gate. */
	uint32_t signals; /* Handlers whose start has passed, and whose end must too. */
	uint64_t calls;
	struct cg_emitter place;
	bool exited;
};

struct cg_gate {
	const struct cg_symbols *symbols;
	bool closed;
	CG_ARRAY(uint8_t) roles; /* An enum cg_role for each symbol. */
	struct cg_map indexes;
	CG_ARRAY(struct cg_gate_thread) threads;
	size_t current; /* Its index plus 1; 0 after a switch. */
	struct cg_emitter taken, passed;
	uint64_t calls, calls_out;
	bool dropped;
	CG_ARRAY(struct cg_event) out; /* What has passed. The gate's user empties it. */
};

void cg_gate_init(struct cg_gate *gate, const struct cg_symbols *symbols);
void cg_gate_free(const struct cg_gate *gate);
/* Only on the thread that adds to the symbols. */
bool cg_gate_take(struct cg_gate *gate, const struct cg_batch *batch, struct cgdiff_error *err);
bool cg_gate_visit(const struct cg_gate *gate, const struct cg_facts *facts,
		   void (*visit)(void *context, const struct cgdiff_whereabouts *thread),
		   void *context, struct cgdiff_error *err);

#endif
