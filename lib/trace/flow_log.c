#include "trace/flow_log.h"

#include "base/bytes.h"
#include "wire/flow.h"

/* The walk back must replay a whole piece to look at one instruction. */
enum {
	USUAL_PIECE_BYTES = 1 << 16
};

bool cg_flow_log_flush(struct cg_flow_log *log, struct cgdiff_error *err)
{
	const struct cg_span pending = { log->pending.at, log->pending.count };
	log->pending.count = 0;
	return pending.length == 0 || cg_blobs_add(&log->pieces, pending, err);
}

bool cg_flow_log_add(struct cg_flow_log *log, uint32_t pid, struct cg_span records,
		     struct cgdiff_error *err)
{
	char head[sizeof(uint64_t)];
	if (log->pending.count + sizeof(head) + records.length > USUAL_PIECE_BYTES &&
	    !cg_flow_log_flush(log, err))
		return false;
	cg_store_u64(head, (uint64_t)pid << CG_FLOW_KIND_BITS | CG_FLOW_PROCESS);
	if (pid != log->pid &&
	    !cg_text_append(&log->pending, (struct cg_span){ head, sizeof(head) }, err))
		return false;
	log->pid = pid;
	return cg_text_append(&log->pending, records, err);
}

void cg_flow_log_free(const struct cg_flow_log *log)
{
	cg_blobs_free(&log->pieces);
	free(log->pending.at);
}
