#include "view/rules/detail_hash.h"

#include <xxhash.h>

#include "trace/steps.h"

#define STEP_SHIFT UINT64_C(0x9e3779b97f4a7c15)

struct cg_path_hash cg_hash_path(struct cg_path_hashes *hashes, const struct cg_definitions *steps,
				 uint32_t number, struct cgdiff_error *err)
{
	while (hashes->count < steps->ends.count) {
		const struct cg_path_hash *known = hashes->at;
		const size_t next = hashes->count;
		const struct cg_span payload = cg_definition(steps, next);
		struct cg_path_hash hash = { 0, 1 };
		struct cg_step step;
		if (cg_read_step(payload, &step)) {
			hash = (struct cg_path_hash){
				XXH3_64bits((uint64_t[]){ step.address - step.function, step.way },
					    2 * sizeof(uint64_t)),
				STEP_SHIFT
			};
		} else if (payload.length == CG_LONGER_PATH_BYTES &&
			   CG_MAX(cg_load_u32(payload.at), cg_load_u32(payload.at + 4)) < next) {
			const struct cg_path_hash start = known[cg_load_u32(payload.at)],
						  last = known[cg_load_u32(payload.at + 4)];
			hash = (struct cg_path_hash){ start.sum * last.shift + last.sum,
						      start.shift * last.shift };
		}
		if (!CG_PUSH(*hashes, hash, err))
			break;
	}
	number &= ~CG_PATH_IN_HIDDEN_FRAME;
	return number < hashes->count ? hashes->at[number] : (struct cg_path_hash){ 0, 1 };
}

uint64_t cg_hash_value(const struct cg_value *value)
{
	if (cg_has_text(value))
		return XXH3_64bits_withSeed(value->text.at, value->text.length, value->rest_hash);
	const bool is_pointer =
		value->field.kind == CG_FIELD_POINTER || value->field.kind == CG_FIELD_TEXT;
	return XXH3_64bits((uint64_t[]){ is_pointer ? !value->low : value->low, value->high },
			   2 * sizeof(uint64_t));
}
