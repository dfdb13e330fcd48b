/* Records the flow of data and control, as wire/flow.h describes, while the budget lasts. */
#ifndef TRACER_FLOW_H
#define TRACER_FLOW_H

#include "core.h"
#include "wire/flow.h"

/* Translated code writes here. */
extern struct flow {
	Bool is_on;
	ULong *next, *limit; /* Before `limit` there is room for any record. */
	ULong *last_run;     /* The head of the latest RUN that is still in the buffer, or NULL. */
	ULong instructions;
} flow;

void flow_init(void);
Bool flow_is_recorded_at(Addr code);
/* Makes room. */
void flow_flush(void);
/* Returns where the words after the head go. */
ULong *flow_record(enum cg_flow_kind kind, ULong value, SizeT words);
/* Numbers a block that starts at this address in memory. */
UInt flow_number_block(Addr start);

void flow_thread_runs(ThreadId tid);
/* No translated code is running, so this is where recording can end. */
void flow_thread_stops(void);
void flow_thread_is_created(ThreadId child);
void flow_signal_arrives(ThreadId tid, Int signal);
void flow_signal_returns(ThreadId tid);
void flow_kernel_wrote(ThreadId tid, Addr address, SizeT length);
void flow_forked(UInt parent_pid);
void flow_before_exec(void);
void flow_finish(Bool was_killed);

#endif
