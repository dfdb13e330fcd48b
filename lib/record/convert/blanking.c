#include "record/convert/blanking.h"

#include <xxhash.h>

#include "aspects/masks.h"
#include "base/bytes.h"
#include "symbols/normalise.h"
#include "trace/signature.h"
#include "wire/transfers.h"

enum {
	TRANSFER_NAME_AT = 9, /* After its kind and its number. */
	MOST_STUBS = 3        /* Between a call and its caller. */
};

bool cg_rules_blank(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].mask ||
		    rules->list.at[i].aspect &
			    (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_INPUT | CGDIFF_ASPECT_OUTPUT))
			return true;
	return false;
}

static uint64_t thread_key(const struct cg_blanker *blanker)
{
	return (uint64_t)blanker->place.process << 32 | blanker->place.thread;
}

/* A handler's calls count their depth anew. */
static uint64_t frame_key(const struct cg_blanker *blanker, uint32_t depth)
{
	const uint64_t handlers = CG_MAX(cg_map_get(&blanker->handlers, thread_key(blanker)), 1);
	return cg_mix(cg_mix(0, thread_key(blanker)), handlers << 32 | depth);
}

static bool follow(struct cg_blanker *blanker, struct cg_event event, struct cg_span payload)
{
	const enum cg_event_kind kind = cg_event_kind(event);
	cg_follow(&blanker->place, event);
	if (cg_event_is_call(event))
		return cg_map_set(&blanker->frames, frame_key(blanker, cg_event_depth(event)),
				  (uint64_t)event.value + 1, blanker->err);
	if (kind == CG_EVENT_SIGNAL || kind == CG_EVENT_SIGNAL_END) {
		const uint64_t open =
			CG_MAX(cg_map_get(&blanker->handlers, thread_key(blanker)), 1);
		return cg_map_set(&blanker->handlers, thread_key(blanker),
				  kind == CG_EVENT_SIGNAL ? open + 1 : CG_MAX(open - 1, 1),
				  blanker->err);
	}
	return kind != CG_EVENT_SIGNATURE ||
	       (CG_PUSH(blanker->signatures, (struct cg_text){ 0 }, blanker->err) &&
		cg_text_append(&blanker->signatures.at[blanker->signatures.count - 1], payload,
			       blanker->err));
}

/* The symbol of the program's function at this depth, with its name as rules see it; else NULL. */
static const struct cg_symbol *name_frame(struct cg_blanker *blanker, uint32_t depth,
					  struct cg_text *name)
{
	const uint64_t known = cg_map_get(&blanker->frames, frame_key(blanker, depth));
	const struct cg_symbol *symbol =
		known ? cg_symbol(blanker->symbols, (uint32_t)known - 1) : NULL;
	struct cg_normal_form form;
	return symbol && cg_normal_form(symbol, CG_LATEST_VIEW, &form, name, blanker->err) &&
			       form.role == CG_ROLE_PROGRAM
		       ? symbol
		       : NULL;
}

/* The payload has a copy of the text at `start`. Returns whether a mask has changed that. */
static bool mask_text(struct cg_blanker *blanker, size_t start, struct cg_span text)
{
	char *copy = blanker->payload.at + start;
	return cg_blank_masked(blanker->rules, copy, text.length, blanker->err) &&
	       memcmp(copy, text.at, text.length) != 0;
}

/* Leaves the new payload in the blanker. Returns whether it is to replace the old one. */
static bool blank_values(struct cg_blanker *blanker, struct cg_event event, struct cg_span payload)
{
	const uint32_t depth = cg_event_depth(event);
	const struct cg_symbol *symbol = name_frame(blanker, depth, &blanker->function);
	if (payload.length < CG_SIGNATURE_NUMBER_BYTES ||
	    cg_load_u32(payload.at) >= blanker->signatures.count)
		return false;
	struct cg_ruled_value ruled = { blanker->function.at, "", symbol ? symbol->object : "",
					NULL };
	for (uint32_t up = 1; up < depth && up <= MOST_STUBS + 1 && !*ruled.caller; up++)
		if (name_frame(blanker, depth - up, &blanker->caller))
			ruled.caller = blanker->caller.at;

	const struct cg_text *signature = &blanker->signatures.at[cg_load_u32(payload.at)];
	struct cg_values values;
	cg_decode_values((struct cg_span){ signature->at, signature->count },
			 cg_event_kind(event) == CG_EVENT_RESULT,
			 cg_span_from(payload, CG_SIGNATURE_NUMBER_BYTES), &values);
	cg_text_append(&blanker->payload, cg_span_head(payload, CG_SIGNATURE_NUMBER_BYTES),
		       blanker->err);
	bool blanked = false;
	for (size_t i = 0; i < values.count; i++) {
		/* A field of 128 bits has two numbers. */
		static const char unreadable[2] = { CG_FORM_MISSING << CG_FORM_SHIFT, 0 };
		struct cg_span bytes = values.at[i].stored;
		ruled.name = values.at[i].field.name;
		if (symbol && bytes.length > 0 &&
		    cg_rules_cover_call(blanker->rules, CGDIFF_ASPECT_VALUES, &ruled,
					blanker->err)) {
			const size_t length = values.at[i].field.bits > 64 ? 2 : 1;
			bytes = (struct cg_span){ unreadable, CG_MIN(length, bytes.length) };
			blanked = true;
		}
		if (cg_text_append(&blanker->payload, bytes, blanker->err) &&
		    bytes.at != unreadable && cg_has_text(&values.at[i]))
			blanked |= mask_text(
				blanker,
				blanker->payload.count -
					(size_t)(bytes.at + bytes.length - values.at[i].text.at),
				values.at[i].text);
	}
	return blanked;
}

static bool covers_whole_file(const struct cgdiff_rules *rules, enum cgdiff_aspect aspect,
			      const char *name)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++) {
		const struct cg_rule *rule = &rules->list.at[i];
		if (cg_rule_covers_file(rule, aspect, name) && cg_rule_covers_all_lines(rule))
			return true;
	}
	return false;
}

/* Likewise, for input and output. */
static bool blank_transfer(struct cg_blanker *blanker, struct cg_event event,
			   struct cg_span payload)
{
	if (payload.length <= TRANSFER_NAME_AT ||
	    !cg_text_append(&blanker->payload, payload, blanker->err))
		return false;
	char *bytes = blanker->payload.at, *name = bytes + TRANSFER_NAME_AT;
	const size_t data = TRANSFER_NAME_AT + strlen(name) + 1;
	const enum cg_transfer_kind kind = bytes[0] & (CG_TRANSFER_AT_EXIT - 1);
	const bool is_variable =
		kind == CG_TRANSFER_VARIABLE || kind == CG_TRANSFER_LOCALE_VARIABLE;
	if (is_variable && data < payload.length &&
	    mask_text(blanker, data, cg_span_from(payload, data)) &&
	    !covers_whole_file(blanker->rules, CGDIFF_ASPECT_INPUT, name)) {
		cg_store_u64(bytes + 1, XXH3_64bits(bytes + data, payload.length - data) | 1);
		return true;
	}
	if (data >= payload.length ||
	    !(is_variable || kind == CG_TRANSFER_BYTES || kind == CG_TRANSFER_MORE ||
	      kind == CG_TRANSFER_LISTING) ||
	    !covers_whole_file(blanker->rules,
			       (enum cgdiff_aspect)cg_aspects_of(cg_event_kind(event)), name))
		return false;
	memset(bytes + data, 0, payload.length - data);
	if (is_variable)
		cg_store_u64(bytes + 1, 1); /* In place of its value's hash. */
	return true;
}

bool cg_write_blanked(struct cg_blanker *blanker, struct cg_dump_writer *writer,
		      const struct cg_event *events, size_t count)
{
	size_t written = 0;
	blanker->lines.rules = blanker->rules;
	blanker->lines.err = blanker->err;
	for (size_t at = 0; at < count; at += cg_event_size(events[at])) {
		const struct cg_event event = events[at];
		const enum cg_event_kind kind = cg_event_kind(event);
		const struct cg_span payload = { (const char *)&events[at + 1], event.value };
		blanker->payload.count = 0;
		const bool blanked =
			kind == CG_EVENT_ARGUMENTS || kind == CG_EVENT_RESULT
				? blank_values(blanker, event, payload)
				: (kind == CG_EVENT_INPUT || kind == CG_EVENT_OUTPUT) &&
					  blank_transfer(blanker, event, payload);
		if (cg_failed(blanker->err) || !follow(blanker, event, payload))
			return false;
		if (!blanked)
			continue;
		struct cg_event replacement[CG_BATCH_MARGIN] = { cg_event(
			kind, (uint32_t)blanker->payload.count, cg_event_depth(event)) };
		memcpy(replacement + 1, blanker->payload.at, blanker->payload.count);
		if (!cg_write_blanked_lines(&blanker->lines, writer, events + written,
					    at - written) ||
		    !cg_write_blanked_lines(&blanker->lines, writer, replacement,
					    cg_event_size(replacement[0])))
			return false;
		written = at + cg_event_size(event);
	}
	return cg_write_blanked_lines(&blanker->lines, writer, events + written, count - written);
}

bool cg_flush_blanked(struct cg_blanker *blanker, struct cg_dump_writer *writer)
{
	return !blanker->lines.rules || cg_flush_blanked_lines(&blanker->lines, writer);
}

void cg_blanker_free(const struct cg_blanker *blanker)
{
	cg_line_blanker_free(&blanker->lines);
	for (size_t i = 0; i < blanker->signatures.count; i++)
		free(blanker->signatures.at[i].at);
	free(blanker->signatures.at);
	free(blanker->frames.slots);
	free(blanker->handlers.slots);
	free(blanker->function.at);
	free(blanker->caller.at);
	free(blanker->payload.at);
}
