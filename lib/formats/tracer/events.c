/* What the parts of the reader all need: adding events, and taking a record's data apart. */
#include "base/bytes.h"
#include "formats/tracer/tracer.h"
#include "trace/syscall.h"

bool cg_tracer_refuse(const struct cg_tracer *tracer, const char *harm, struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_FORMAT,
		       "%s, byte %s: the tracer's stream is damaged: %s; record it again",
		       tracer->source->label, cgdiff_cardinal(tracer->offset).text, harm);
}

void cg_tracer_select(struct cg_tracer *tracer, const struct cg_traced_process *process,
		      const struct cg_traced_thread *thread)
{
	struct cg_batch *batch = tracer->batch;
	batch->count += cg_emit_switch(&tracer->emitted, process->index, thread->number,
				       batch->events + batch->count);
}

void cg_tracer_settle_returns(struct cg_tracer *tracer, const struct cg_traced_process *process,
			      struct cg_traced_thread *thread)
{
	if (!thread->returned)
		return;
	cg_tracer_select(tracer, process, thread);
	cg_batch_add(tracer->batch, CG_EVENT_RETURN, 0, thread->depth);
	thread->returned = false;
}

bool cg_tracer_finish_syscall(struct cg_tracer *tracer, const struct cg_traced_process *process,
			      struct cg_traced_thread *thread, int64_t result,
			      struct cgdiff_error *err)
{
	const struct cg_span call = { thread->syscall.at, thread->syscall.count };
	uint32_t symbol;
	if (call.length == 0)
		return true;
	if (!cg_syscall_add(&tracer->source->symbols, call, result, &symbol, err))
		return false;
	thread->syscall.count = 0;
	cg_tracer_select(tracer, process, thread);
	cg_batch_add(tracer->batch, CG_EVENT_SYSCALL, symbol, 0);
	return true;
}

bool cg_tracer_add_detail(struct cg_tracer *tracer, enum cg_event_kind kind, struct cg_span payload,
			  struct cgdiff_error *err)
{
	const struct cg_traced_thread *thread = cg_running_thread(tracer->process);
	if (payload.length > CG_MAX_PAYLOAD_BYTES)
		return cg_tracer_refuse(tracer, "a record's data is too long", err);
	cg_tracer_select(tracer, tracer->process, thread);
	tracer->batch->is_plain = false;
	cg_batch_add_payload(tracer->batch, kind, payload.at, payload.length, thread->depth);
	return true;
}

bool cg_tracer_take_number(struct cg_span *data, uint64_t *number)
{
	if (data->length < sizeof(*number))
		return false;
	*number = cg_load_u64(data->at);
	*data = cg_span_from(*data, sizeof(*number));
	return true;
}
