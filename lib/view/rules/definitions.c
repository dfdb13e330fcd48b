#include "view/rules/definitions.h"

#include "trace/signature.h"
#include "trace/steps.h"

/* What a damaged trace gets for a number that it has not defined. */
#define UNDEFINED (CG_PATH_IN_HIDDEN_FRAME - 1)

/* Returns the new number. `parts` is how many paths may still lie inside a path. */
/* NOLINTNEXTLINE(misc-no-recursion): that bounds the depth. */
static uint32_t need(struct cg_definition_filter *filter, enum cg_event_kind kind, uint32_t number,
		     unsigned parts, const struct cg_detail *user, struct cgdiff_error *err)
{
	struct cg_held_definitions *held =
		kind == CG_EVENT_STEP ? &filter->steps : &filter->signatures;
	if (number >= held->all.ends.count || parts == 0 ||
	    !CG_RESERVE(held->numbers, held->all.ends.count, err))
		return UNDEFINED;
	if (held->numbers.at[number] != 0)
		return held->numbers.at[number] - 1;
	struct cg_span payload = cg_definition(&held->all, number);
	uint8_t longer[CG_LONGER_PATH_BYTES];
	held->numbers.at[number] = UNDEFINED + 1; /* In case it refers to itself. */
	if (kind == CG_EVENT_STEP && payload.length == sizeof(longer)) {
		for (size_t at = 0; at < sizeof(longer); at += sizeof(uint32_t))
			cg_store_u32(longer + at, need(filter, kind, cg_load_u32(payload.at + at),
						       parts - 1, user, err));
		payload = (struct cg_span){ (const char *)longer, sizeof(longer) };
	}
	/* The definition goes just before the detail `user`. */
	cg_add_detail(&filter->out, kind, payload, &(struct cg_detail){ .origin = user->origin },
		      err);
	held->numbers.at[number] = ++held->passed;
	return held->passed - 1;
}

static void hold(struct cg_definition_filter *filter, const struct cg_detail *definition,
		 struct cgdiff_error *err)
{
	if (cg_event_kind(definition->event) == CG_EVENT_STEP) {
		cg_define(&filter->steps.all, definition, err);
		return;
	}
	struct cg_definitions *all = &filter->signatures.all;
	const uint32_t number = (uint32_t)all->ends.count;
	/* Nothing refers to the signature that says why an object has no values. */
	if (cg_define(all, definition, err) && definition->event.value > 0 &&
	    cg_definition(all, number).at[0] != CG_SIGNATURE_OF_FUNCTION)
		need(filter, CG_EVENT_SIGNATURE, number, 1, definition, err);
}

static void take_detail(struct cg_definition_filter *filter, struct cg_detail *detail,
			struct cgdiff_error *err)
{
	const enum cg_event_kind kind = cg_event_kind(detail->event);
	const uint32_t value = detail->event.value;
	if (cg_event_is_definition(detail->event)) {
		hold(filter, detail, err);
		return;
	}
	if (kind == CG_EVENT_PATH)
		detail->event.value = (value & CG_PATH_IN_HIDDEN_FRAME) |
				      need(filter, CG_EVENT_STEP, value & ~CG_PATH_IN_HIDDEN_FRAME,
					   CG_LONGEST_WAY, detail, err);
	else if ((kind == CG_EVENT_ARGUMENTS || kind == CG_EVENT_RESULT) &&
		 value >= CG_SIGNATURE_NUMBER_BYTES)
		cg_store_u32((uint8_t *)&detail[1].event,
			     need(filter, CG_EVENT_SIGNATURE,
				  cg_load_u32((const char *)&detail[1].event), 1, detail, err));
	for (size_t i = 0; i < cg_event_size(detail->event); i++)
		(void)CG_PUSH(filter->out, detail[i], err);
}

bool cg_drop_unused_definitions(struct cg_definition_filter *filter, struct cg_chunk *chunk,
				struct cgdiff_error *err)
{
	const struct cg_details given = chunk->details;
	size_t at = 0;
	filter->out.count = 0;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		struct cg_segment *segment = &chunk->segments.at[i];
		for (; at < segment->details_end; at += cg_event_size(given.at[at].event))
			take_detail(filter, &given.at[at], err);
		segment->details_end = filter->out.count;
	}
	chunk->details = filter->out;
	filter->out = given;
	return !cg_failed(err);
}

void cg_definition_filter_free(const struct cg_definition_filter *filter)
{
	cg_definitions_free(&filter->signatures.all);
	cg_definitions_free(&filter->steps.all);
	free(filter->signatures.numbers.at);
	free(filter->steps.numbers.at);
	free(filter->out.at);
}
