/* Each process numbers its own paths. The trace has one definition for all that are equal. */
#include "formats/tracer/tracer.h"
#include "trace/steps.h"

#define BAD_PATH "a path is out of order, or lacks its data"

static bool define(struct cg_tracer *tracer, uint32_t number, struct cg_span payload,
		   struct cgdiff_error *err)
{
	const uint32_t known = tracer->steps.table.count;
	uint32_t id;
	if (number != tracer->process->paths.count)
		return cg_tracer_refuse(tracer, BAD_PATH, err);
	return cg_intern(&tracer->steps, payload.at, payload.length, &id, err) &&
	       CG_PUSH(tracer->process->paths, id, err) &&
	       (id < known || cg_tracer_add_detail(tracer, CG_EVENT_STEP, payload, err));
}

bool cg_tracer_read_step(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
			 struct cgdiff_error *err)
{
	const size_t address_bytes = CG_STEP_BYTES - sizeof(uint32_t);
	struct cg_payload payload;
	uint64_t object, way;
	if (!cg_tracer_take_number(&data, &object) || !cg_tracer_take_number(&data, &way) ||
	    data.length != address_bytes || way >= CG_WAYS ||
	    object > tracer->process->objects.count)
		return cg_tracer_refuse(tracer, BAD_PATH, err);
	const struct cg_span name = cg_tracer_object_name(tracer, object);
	const size_t length = CG_MIN(name.length, sizeof(payload) - CG_STEP_BYTES);
	cg_store_u32(payload.bytes, (uint32_t)way);
	memcpy(payload.bytes + sizeof(uint32_t), data.at, address_bytes);
	memcpy(payload.bytes + CG_STEP_BYTES, name.at, length);
	return define(tracer, number, (struct cg_span){ payload.bytes, CG_STEP_BYTES + length },
		      err);
}

bool cg_tracer_read_longer_path(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
				struct cgdiff_error *err)
{
	char payload[CG_LONGER_PATH_BYTES];
	for (size_t at = 0; at < sizeof(payload); at += sizeof(uint32_t)) {
		uint64_t part;
		if (!cg_tracer_take_number(&data, &part) || part >= tracer->process->paths.count)
			return cg_tracer_refuse(tracer, BAD_PATH, err);
		cg_store_u32(payload + at, tracer->process->paths.at[part]);
	}
	return define(tracer, number, (struct cg_span){ payload, sizeof(payload) }, err);
}
