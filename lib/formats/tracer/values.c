/* Each process sends the signatures of its own targets. The trace has one for all that are equal.
 */
#include "base/bytes.h"
#include "formats/tracer/tracer.h"
#include "trace/signature.h"

#define BAD_VALUES "values belong to no frame or signature"

bool cg_tracer_read_signature(struct cg_tracer *tracer, uint32_t target, struct cg_span data,
			      struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	const uint32_t known = tracer->signatures.table.count;
	uint32_t id;
	if (target >= process->targets.count)
		return cg_tracer_refuse(tracer, BAD_VALUES, err);
	if (!cg_intern(&tracer->signatures, data.at, data.length, &id, err) ||
	    !CG_RESERVE(process->signatures, (size_t)target + 1, err))
		return false;
	process->signatures.at[target] = id + 1;
	return id < known || cg_tracer_add_detail(tracer, CG_EVENT_SIGNATURE, data, err);
}

bool cg_tracer_read_values(struct cg_tracer *tracer, enum cg_event_kind kind, uint32_t frames_above,
			   struct cg_span data, struct cgdiff_error *err)
{
	const struct cg_traced_process *process = tracer->process;
	const struct cg_traced_thread *thread = cg_running_thread(process);
	const uint32_t target =
		data.length >= CG_SIGNATURE_NUMBER_BYTES ? cg_load_u32(data.at) : UINT32_MAX;
	if (target >= process->signatures.capacity || process->signatures.at[target] == 0 ||
	    frames_above >= thread->depth || data.length > CG_MAX_PAYLOAD_BYTES)
		return cg_tracer_refuse(tracer, BAD_VALUES, err);
	cg_tracer_select(tracer, process, thread);
	struct cg_event *event = &tracer->batch->events[tracer->batch->count];
	cg_batch_add_payload(tracer->batch, kind, data.at, data.length,
			     thread->depth - frames_above);
	cg_store_u32(event + 1, process->signatures.at[target] - 1);
	return true;
}
