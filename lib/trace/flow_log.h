/* The flow of a run, as wire/flow.h describes it, kept apart from its events. */
#ifndef CG_TRACE_FLOW_LOG_H
#define CG_TRACE_FLOW_LOG_H

#include "trace/blobs.h"

#define CG_FLOW_PIECE_BYTES ((size_t)1 << 18) /* At most. A piece holds whole records. */

/* Zeroed is empty. */
struct cg_flow_log {
	struct cg_blobs pieces;
	struct cg_text pending; /* Packed. */
	size_t pending_words;
	uint32_t pid;   /* Of the last record. */
	bool is_wanted; /* Else a dump's flow is skipped. */
	bool was_skipped;
	bool is_stored; /* A dump of the trace is to have it. */
};

/* Adds whole records of one process, which are that many words. */
bool cg_flow_log_add(struct cg_flow_log *log, uint32_t pid, struct cg_span packed, size_t words,
		     struct cgdiff_error *err);
/* Makes a piece of what is pending. */
bool cg_flow_log_flush(struct cg_flow_log *log, struct cgdiff_error *err);
void cg_flow_log_free(const struct cg_flow_log *log);

static inline bool cg_has_flow(const struct cg_flow_log *log)
{
	return log->pieces.list.count > 0 || log->pending.count > 0;
}

#endif
