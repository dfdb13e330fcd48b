/* Stores the fingerprint of each secret that the trace comes to hold. See trace/secrets.h. */
#include <inttypes.h>

#include "base/bytes.h"
#include "formats/tracer/secrets.h"
#include "wire/value_plan.h"

bool cg_tracer_note_secrets(struct cg_tracer *tracer, struct cg_span data, struct cgdiff_error *err)
{
	struct cg_source *source = tracer->source;
	char reading[2 * sizeof(uint64_t)];
	cg_store_u64(reading, CG_READING_SECRET);
	while (tracer->batch->count < CG_BATCH_EVENTS) {
		const uint64_t fingerprint = cg_secrets_new_fingerprint(source->secrets, data);
		if (fingerprint == 0)
			return true;
		cg_store_u64(reading + sizeof(uint64_t), fingerprint);
		/* A dump's facts come at its end, which is too late for `cgdiff show`. */
		if (!cg_strings_printf(&source->facts.entries, err, CG_FACT_SECRET "=%" PRIx64,
				       fingerprint) ||
		    (source->aspects &&
		     !cg_tracer_add_detail(tracer, CG_EVENT_READING,
					   (struct cg_span){ reading, sizeof(reading) }, err)))
			return false;
	}
	return false;
}

bool cg_tracer_take_variable(struct cg_tracer *tracer, struct cg_span reading,
			     struct cgdiff_error *err)
{
	uint64_t kind;
	if (!cg_tracer_take_number(&reading, &kind) || kind != CG_READING_VARIABLE)
		return false;
	cg_secrets_add_variable(tracer->source->secrets, reading, err);
	return true;
}
