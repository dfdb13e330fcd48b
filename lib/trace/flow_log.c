#include "trace/flow_log.h"

#include "wire/flow.h"
#include "wire/packed_words.h"

bool cg_flow_log_flush(struct cg_flow_log *log, struct cgdiff_error *err)
{
	const struct cg_span pending = { log->pending.at, log->pending.count };
	const size_t words = log->pending_words;
	log->pending.count = log->pending_words = 0;
	return pending.length == 0 || cg_blobs_add_stored(&log->pieces, pending, words, err);
}

static bool name_process(struct cg_flow_log *log, uint32_t pid, struct cgdiff_error *err)
{
	const uint64_t head = (uint64_t)pid << CG_FLOW_KIND_BITS | CG_FLOW_PROCESS;
	unsigned char packed[CG_PACKED_BYTES(1)];
	const size_t length = (size_t)(cg_pack_words(packed, &head, 1) - packed);
	log->pid = pid;
	log->pending_words++;
	return cg_text_append(&log->pending, (struct cg_span){ (const char *)packed, length }, err);
}

bool cg_flow_log_add(struct cg_flow_log *log, uint32_t pid, struct cg_span packed, size_t words,
		     struct cgdiff_error *err)
{
	const bool is_full = log->pending_words + words > CG_FLOW_USUAL_WORDS ||
			     log->pending.count > CG_PACKED_BYTES(CG_FLOW_USUAL_WORDS);
	if ((is_full && !cg_flow_log_flush(log, err)) ||
	    (pid != log->pid && !name_process(log, pid, err)))
		return false;
	log->pending_words += words;
	return cg_text_append(&log->pending, packed, err);
}

void cg_flow_log_free(const struct cg_flow_log *log)
{
	cg_blobs_free(&log->pieces);
	free(log->pending.at);
}
