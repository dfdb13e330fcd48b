/* The arguments and results of matched calls. */
#include <inttypes.h>

#include "aspects/values/noise.h"
#include "aspects/values/tally.h"
#include "base/bytes.h"
#include "trace/value_text.h"
#include "view/stream/call_values.h"

enum {
	SHOWN_TEXT_BYTES = 40,
	SHOWN_BEFORE_DIFFERENCE = 24
};

/* The arguments or the result of a matched call. */
struct entry {
	uint64_t rank; /* Between two matched calls, each side's entries come by falling rank. */
	struct cg_trail_frame frame;
	uint32_t caller; /* Its name. */
	struct cg_moment when;
	size_t start, length; /* Of the payload, in the queue's bytes. */
};

/* A call's partner may make more calls, and so return in a later gap. Its entry waits here. */
struct queue {
	CG_ARRAY(struct entry) entries;
	size_t first;
	struct cg_text bytes;
};

struct state {
	struct cg_detail_reader readers[2];
	struct queue queues[2];
	struct cg_pairings pairings;
	struct cg_value_comparer comparer;
	struct cg_value_tally tally;
	struct cg_value_rules rules;
	struct cg_value_noise noise;
	struct cg_values values[2];
};

static bool is_result(const struct entry *entry)
{
	return entry->rank % 2 == 0;
}

static void empty(struct queue *queue)
{
	queue->entries.count = queue->first = queue->bytes.count = 0;
}

static void start_threads(void *own, struct cg_aspect_context *context)
{
	struct state *state = own;
	state->comparer.tolerance = context->options->tolerance;
	state->comparer.err = context->err;
	if (!state->comparer.masks)
		state->comparer.masks = cg_masks_new(context, CGDIFF_ASPECT_VALUES);
	state->rules.sets[0] = context->setup->view.rules;
	state->rules.sets[1] = context->setup->stored_for_values;
	for (int side = 0; side < 2; side++) {
		empty(&state->queues[side]);
		if (context->trails[side].lane)
			cg_seek_details(&state->readers[side], context->trails[side].lane->details,
					0);
	}
}

/* The gap's next reading, or values of a call that has a partner. */
static inline const struct cg_detail *peek_values(struct cg_detail_reader *reader,
						  const struct cg_trail *trail)
{
	const struct cg_detail *detail;
	for (; (detail = cg_peek_detail(reader, trail->end_line)); cg_skip_detail(reader)) {
		const enum cg_event_kind kind = cg_event_kind(detail->event);
		if (kind == CG_EVENT_READING ||
		    ((kind == CG_EVENT_ARGUMENTS || kind == CG_EVENT_RESULT) &&
		     cg_frame_of(trail, detail)->pair != 0))
			break;
	}
	return detail;
}

/* Reads on in the side's gap until it has queued one more entry. False at the gap's end. */
static bool queue_entry(struct state *state, struct cg_aspect_context *context, int side)
{
	const struct cg_trail *trail = &context->trails[side];
	struct cg_detail_reader *reader = &state->readers[side];
	struct queue *queue = &state->queues[side];
	for (const struct cg_detail *detail; (detail = peek_values(reader, trail));) {
		const enum cg_event_kind kind = cg_event_kind(detail->event);
		const struct cg_trail_frame *frame = cg_frame_of(trail, detail);
		if (queue->first == queue->entries.count)
			empty(queue);
		if (!CG_RESERVE(queue->bytes, queue->bytes.count + sizeof(struct cg_payload),
				context->err) ||
		    !CG_RESERVE(queue->entries, queue->entries.count + 1, context->err))
			return false;
		const struct cg_moment when =
			cg_moment_of(context, detail, cg_detail_index(reader));
		const struct cg_span payload = cg_take_detail(
			reader, (struct cg_payload *)(queue->bytes.at + queue->bytes.count));
		if (kind == CG_EVENT_READING) {
			cg_add_reading(&state->comparer.clocks[side], payload);
			state->tally.has_cut_texts |=
				payload.length == sizeof(uint64_t) &&
				cg_load_u64(payload.at) == CG_READING_CUT_TEXT;
		} else if (payload.length >= CG_SIGNATURE_NUMBER_BYTES) {
			queue->entries.at[queue->entries.count++] =
				(struct entry){ 2 * frame->pair + (kind == CG_EVENT_ARGUMENTS),
						*frame,
						frame[-1].call.name,
						when,
						queue->bytes.count,
						payload.length };
			queue->bytes.count += payload.length;
			return true;
		}
	}
	return false;
}

static void keep_texts(const struct cg_aspect_context *context, struct cg_finding *finding,
		       const struct cg_value *const values[2], size_t from)
{
	const struct cg_value_writer writer = cg_value_writer_of(context->sides[CGDIFF_A]);
	const bool differ_in_rests =
		values[0]->rest_hash && values[1]->rest_hash && from == CG_TEXT_START_BYTES;
	finding->detail.value.is_result = values[0]->field.position == CG_RESULT_POSITION;
	if (differ_in_rests || from < SHOWN_TEXT_BYTES - 4)
		from = SHOWN_BEFORE_DIFFERENCE;
	for (int side = 0; side < 2; side++) {
		struct cg_text *excerpt = &finding->excerpts[side];
		if (differ_in_rests && side == CGDIFF_B)
			cg_append_same_start(&writer, excerpt);
		else
			cg_append_value(&writer, excerpt, values[side],
					from - SHOWN_BEFORE_DIFFERENCE, SHOWN_TEXT_BYTES);
		cg_append_value(&writer, &finding->text[side], values[side], 0, CG_LONGEST_TEXT);
	}
}

static void note_difference(struct cg_aspect_context *context, struct cg_finding *finding,
			    const struct entry *const entries[2],
			    const struct cg_value *const values[2], size_t from)
{
	cg_finding_start(finding, entries[0]->when);
	cg_find_reader(&finding->clues, context->stacks, context->trails[CGDIFF_A].at);
	finding->lent.function = cg_side_name(context->sides[0], &entries[0]->frame.call);
	finding->lent.ordinal = entries[0]->frame.ordinal;
	cg_text_append(&finding->name, cg_span_of(values[0]->field.name), context->err);
	cg_text_printf(&finding->signature, context->err, "values\n%s\n%s", finding->lent.function,
		       values[0]->field.name);
	keep_texts(context, finding, values, from);
	for (int side = 0; side < 2; side++) {
		const struct cg_trail *trail = &context->trails[side];
		const uint32_t depth = cg_call_depth(&entries[side]->frame.call);
		if (depth <= trail->top &&
		    trail->frames.at[depth].pair == entries[side]->frame.pair)
			cg_trail_keep(trail, depth, &finding->places[side]);
	}
}

/* While noise is being learnt, every difference is ignored, and leaves a rule. */
static bool is_ignored(struct state *state, struct cg_aspect_context *context,
		       const struct entry *entry, const struct cg_value *value)
{
	const struct cg_side *side = context->sides[0];
	struct cg_ruled_value ruled = {
		.function = cg_side_name(side, &entry->frame.call),
		.caller = cg_call_depth(&entry->frame.call) > 1
				  ? cg_name(side->names, entry->caller)
				  : "",
		.object = cg_side_describe(side, &entry->frame.call).object,
		.name = value->field.name,
	};
	if (cg_value_is_ignored(&state->rules, &ruled, context->err))
		return true;
	if (context->noise)
		return cg_note_noisy_value(&state->noise, &ruled, entry->frame.ordinal,
					   context->err);
	struct cg_text in_one_call = { 0 };
	ruled.name = cg_text_printf(&in_one_call, context->err, CG_ONE_CALL_FORMAT, ruled.name,
				    entry->frame.ordinal)
			     ? in_one_call.at
			     : "";
	const bool ignored = cg_value_is_ignored(&state->rules, &ruled, context->err);
	free(in_one_call.at);
	return ignored;
}

static void compare_values(struct state *state, struct cg_aspect_context *context,
			   struct cg_finding *finding, const struct entry *const entries[2],
			   const uint8_t *partners)
{
	const char *function = cg_side_name(context->sides[0], &entries[0]->frame.call);
	for (size_t i = 0; i < state->values[0].count; i++) {
		size_t from;
		if (partners[i] >= state->values[1].count)
			continue;
		const struct cg_value *const values[] = { &state->values[0].at[i],
							  &state->values[1].at[partners[i]] };
		const enum cg_equality equality =
			cg_compare_values(&state->comparer, function, values[0], values[1], &from);
		state->tally.equalities[equality]++;
		if (equality == CG_VALUES_DIFFER &&
		    !is_ignored(state, context, entries[0], values[0]) &&
		    !cg_differs_by_guess(context, &entries[0]->frame)) {
			note_difference(context, finding, entries, values, from);
			return;
		}
	}
}

static void count_read_call(struct cg_value_tally *tally, const struct cg_trail_frame *frame,
			    const struct cg_pairing *pairing)
{
	const uint32_t symbol = cg_call_symbol(&frame->call);
	tally->read_calls++;
	if (symbol < tally->calls.capacity && tally->calls.at[symbol].count > 0)
		tally->calls.at[symbol].count--;
	for (size_t i = 0; i < CG_OMISSIONS; i++)
		tally->omitted[i] += pairing->omitted[i];
}

static void compare_entries(struct state *state, struct cg_aspect_context *context,
			    struct cg_finding *finding, const struct entry *const entries[2])
{
	struct cg_span signatures[2], data[2];
	uint32_t numbers[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_span payload = {
			state->queues[side].bytes.at + entries[side]->start, entries[side]->length
		};
		numbers[side] = cg_load_u32(payload.at);
		signatures[side] = cg_definition(&context->sides[side]->signatures, numbers[side]);
		data[side] = cg_span_from(payload, CG_SIGNATURE_NUMBER_BYTES);
	}
	const struct cg_pairing *pairing =
		cg_pairing_of(&state->pairings, numbers, context->sides, context->err);
	const bool of_result = is_result(entries[0]);
	if (!pairing || !state->comparer.masks)
		return;
	if (!of_result && context->noise)
		cg_count_compared_call(&state->noise,
				       cg_side_name(context->sides[0], &entries[0]->frame.call),
				       context->err);
	if (!of_result)
		count_read_call(&state->tally, &entries[0]->frame, pairing);
	if ((pairing->is_identity && data[0].length == data[1].length &&
	     memcmp(data[0].at, data[1].at, data[0].length) == 0) ||
	    !cg_is_earlier(entries[0]->when, finding))
		return;
	for (int side = 0; side < 2; side++)
		cg_decode_values(signatures[side], of_result, data[side], &state->values[side]);
	compare_values(state, context, finding, entries, pairing->partners[of_result]);
}

/* But for their first word, which is the number of the signature. */
static bool have_equal_payloads(const struct cg_detail *a, const struct cg_detail *b, size_t size)
{
	uint32_t differences =
		(a->event.value ^ b->event.value) | (a[1].event.tag ^ b[1].event.tag);
	for (size_t i = 2; i < size; i++)
		differences |=
			(a[i].event.value ^ b[i].event.value) | (a[i].event.tag ^ b[i].event.tag);
	return differences == 0;
}

/* Nearly all values are those of partners, and equal byte for byte. They need not be queued.
 * Returns whether that was all of both gaps. */
static bool pass_equal_values(struct state *state, struct cg_aspect_context *context)
{
	struct cg_detail_reader *readers = state->readers;
	const struct cg_trail *trails = context->trails;
	for (;;) {
		const struct cg_detail *a = peek_values(&readers[0], &trails[0]),
				       *b = peek_values(&readers[1], &trails[1]);
		if (!a || !b)
			return a == b;
		const enum cg_event_kind kind = cg_event_kind(a->event);
		const struct cg_trail_frame *frame = cg_frame_of(&trails[0], a);
		const size_t size = cg_event_size(a->event);
		if (kind == CG_EVENT_READING || kind != cg_event_kind(b->event) ||
		    frame->pair != cg_frame_of(&trails[1], b)->pair ||
		    a->event.value < CG_SIGNATURE_NUMBER_BYTES ||
		    readers[0].at + size > readers[0].count ||
		    readers[1].at + size > readers[1].count || !have_equal_payloads(a, b, size))
			return false;
		const struct cg_pairing *pairing = cg_pairing_of(
			&state->pairings, (uint32_t[]){ cg_load_u32(&a[1]), cg_load_u32(&b[1]) },
			context->sides, context->err);
		if (!pairing || !pairing->is_identity)
			return false;
		if (kind == CG_EVENT_ARGUMENTS)
			count_read_call(&state->tally, frame, pairing);
		readers[0].at += size;
		readers[1].at += size;
	}
}

static void count_matched_call(struct cg_value_tally *tally, struct cg_aspect_context *context)
{
	const struct cg_trail *a = &context->trails[0], *b = &context->trails[1];
	const uint32_t symbol = cg_call_symbol(&a->frames.at[a->top].call),
		       partner = cg_call_symbol(&b->frames.at[b->top].call);
	/* The callers that an excerpt starts with have no arguments on its lane. */
	if (a->lane && a->lane->excerpt && a->at <= a->lane->excerpt->index)
		return;
	if (a->top > 0 && symbol != CG_NO_SYMBOL && partner != CG_NO_SYMBOL &&
	    CG_RESERVE(tally->calls, (size_t)symbol + 1, context->err)) {
		tally->calls.at[symbol].count++;
		tally->calls.at[symbol].partner = partner;
		tally->calls.at[symbol].name =
			cg_name(a->side->names, a->frames.at[a->top].call.name);
	}
}

static void follow(void *own, struct cg_aspect_context *context, enum cg_gap gap,
		   struct cg_finding *finding)
{
	struct state *state = own;
	struct queue *queues = state->queues;
	bool has_more[] = { gap != CG_GAP_OF_B, gap != CG_GAP_OF_A };
	if (gap == CG_GAP_OF_BOTH) {
		empty(&queues[0]);
		empty(&queues[1]);
		count_matched_call(&state->tally, context);
		if (!context->noise && pass_equal_values(state, context))
			return;
	}
	for (;;) {
		for (int side = 0; side < 2; side++)
			if (has_more[side] && queues[side].first == queues[side].entries.count)
				has_more[side] = queue_entry(state, context, side);
		if (queues[0].first == queues[0].entries.count ||
		    queues[1].first == queues[1].entries.count)
			break;
		const struct entry *const entries[] = { &queues[0].entries.at[queues[0].first],
							&queues[1].entries.at[queues[1].first] };
		if (entries[0]->rank == entries[1]->rank)
			compare_entries(state, context, finding, entries);
		queues[0].first += entries[0]->rank >= entries[1]->rank;
		queues[1].first += entries[0]->rank <= entries[1]->rank;
	}
	for (int side = 0; side < 2; side++)
		while (has_more[side])
			has_more[side] = queue_entry(state, context, side);
}

static void locate(struct cg_aspect_context *context, struct cg_finding *finding)
{
	for (int side = 0; side < 2; side++) {
		struct cg_place *place = &finding->places[side];
		struct cgdiff_binaries *binaries =
			place->lent.stack_depth > 0 ? cg_binaries_of(context, side) : NULL;
		if (!binaries)
			continue;
		struct cgdiff_frame *frame = &place->frames.at[place->lent.stack_depth - 1];
		frame->site = 0;
		finding->lent.source[side] = cgdiff_binaries_entry_line(
			binaries, frame->call.object, frame->call.offset);
	}
}

static bool finish(void *own, struct cg_aspect_context *context, struct cg_finding *finding)
{
	const struct state *state = own;
	if (finding->found && context->options->extent != CGDIFF_EXTENT_VERDICT)
		locate(context, finding);
	return (!context->noise ||
		cg_write_value_rules(&state->noise, context->noise, context->err)) &&
	       (!state->comparer.masks || cg_masks_report(state->comparer.masks)) &&
	       cg_report_tally(&state->tally, context) &&
	       (state->tally.read_calls > 0 || context->sides[CGDIFF_A]->pipeline->reshapes ||
		context->options->decisive != CGDIFF_ASPECT_VALUES);
}

static void release(void *own)
{
	struct state *state = own;
	for (int side = 0; side < 2; side++) {
		free(state->queues[side].entries.at);
		free(state->queues[side].bytes.at);
	}
	cg_pairings_free(&state->pairings);
	cg_masks_free(state->comparer.masks);
	free(state->comparer.excused.slots);
	cg_value_rules_free(&state->rules);
	cg_value_noise_free(&state->noise);
	free(state->tally.calls.at);
}

const struct cg_aspect_ops cg_values_ops = {
	.aspect = CGDIFF_ASPECT_VALUES,
	.state_size = sizeof(struct state),
	.start_threads = start_threads,
	.follow = follow,
	.finish = finish,
	.release = release,
};
