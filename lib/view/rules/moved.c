#include "view/rules/moved.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/bytes.h"
#include "view/rules/detail_hash.h"
#include "view/rules/value_rules.h"

/* "moved-values=MAY_REPEAT CALLS ALL FIRST FUNCTION" */
static const char *const keys[] = { "moved-values", "moved-branches" };

enum summed_aspect {
	VALUES,
	BRANCHES,
	SUMMED_ASPECTS
};

struct moved_frame {
	struct cg_call call;
	enum cg_movement movement;
	uint64_t hashes[SUMMED_ASPECTS];
	bool may_loop; /* Its branches depend on the number of repeats among its callees. */
};

struct moved_thread {
	CG_ARRAY(struct moved_frame) frames; /* The open ones, outermost first. */
};

struct moved_function {
	uint32_t name;
	struct cg_moved_sum sums[SUMMED_ASPECTS];
};

struct cg_moved {
	const struct cg_matcher *matcher;
	const struct cgdiff_rules *value_rules[2];
	struct cg_map ignored; /* By a hash of the place: 2 if so, and else 1. */
	CG_ARRAY(struct moved_thread) threads;
	CG_ARRAY(struct moved_function) functions; /* By name id. */
	struct cg_definitions signatures, steps;
	struct cg_path_hashes paths;
	struct cg_values values;
};

struct cg_moved *cg_moved_new(const struct cg_matcher *matcher,
			      const struct cgdiff_rules *const value_rules[2])
{
	struct cg_moved *moved = cg_allocate(sizeof(*moved), matcher->err);
	if (moved) {
		moved->matcher = matcher;
		memcpy(moved->value_rules, value_rules, sizeof(moved->value_rules));
	}
	return moved;
}

void cg_moved_free(struct cg_moved *moved)
{
	if (!moved)
		return;
	for (size_t i = 0; i < moved->threads.capacity; i++)
		free(moved->threads.at[i].frames.at);
	free(moved->threads.at);
	free(moved->functions.at);
	free(moved->ignored.slots);
	free(moved->paths.at);
	cg_definitions_free(&moved->signatures);
	cg_definitions_free(&moved->steps);
	free(moved);
}

static void close_frames(struct cg_moved *moved, uint32_t lane, size_t left)
{
	struct moved_thread *thread = &moved->threads.at[lane];
	while (thread->frames.count > left) {
		const struct moved_frame *frame = &thread->frames.at[--thread->frames.count];
		const uint32_t id = cg_name_id(frame->call.name);
		if (frame->movement == CG_NOT_SUMMED ||
		    !CG_RESERVE(moved->functions, (size_t)id + 1, moved->matcher->err))
			continue;
		moved->functions.at[id].name = frame->call.name;
		for (int aspect = 0; aspect < SUMMED_ASPECTS; aspect++) {
			struct cg_moved_sum *sum = &moved->functions.at[id].sums[aspect];
			const uint64_t hash =
				aspect == BRANCHES && frame->may_loop ? 0 : frame->hashes[aspect];
			sum->first = sum->calls++ == 0 && lane == 0 ? hash : sum->first;
			sum->all += hash ? XXH3_64bits(&hash, sizeof(hash)) : 0;
			sum->may_repeat |= frame->movement == CG_MAY_REPEAT;
		}
	}
}

void cg_moved_take_call(struct cg_moved *moved, uint32_t lane, const struct cg_call *call,
			enum cg_movement movement)
{
	if (!CG_RESERVE(moved->threads, (size_t)lane + 1, moved->matcher->err))
		return;
	close_frames(moved, lane, cg_call_depth(call) - 1);
	struct moved_thread *thread = &moved->threads.at[lane];
	if (thread->frames.count > 0 && (moved->matcher->everywhere & CG_IGNORE_REPEATS))
		thread->frames.at[thread->frames.count - 1].may_loop = true;
	const struct moved_frame frame = { .call = *call, .movement = movement };
	(void)CG_PUSH(thread->frames, frame, moved->matcher->err);
}

void cg_moved_end_thread(struct cg_moved *moved, uint32_t lane)
{
	if (lane >= moved->threads.capacity)
		return;
	close_frames(moved, lane, 0);
	free(moved->threads.at[lane].frames.at);
	moved->threads.at[lane] = (struct moved_thread){ 0 };
}

/* `name` is that of a value, or empty for the branches. */
static bool is_ignored(struct cg_moved *moved, const struct moved_frame *frame, const char *name)
{
	const struct cg_matcher *matcher = moved->matcher;
	const uint32_t symbol = cg_call_symbol(&frame->call);
	const struct cg_ruled_value value = {
		.function = cg_name(matcher->names, frame->call.name),
		.caller = cg_call_depth(&frame->call) > 1
				  ? cg_name(matcher->names, frame[-1].call.name)
				  : "",
		.object = symbol == CG_NO_SYMBOL ? "" : cg_symbol(matcher->symbols, symbol)->object,
	};
	const uint64_t key =
		XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(&value, sizeof(value)));
	uint64_t answer = cg_map_get(&moved->ignored, key);
	if (answer == 0) {
		const struct cg_ruled_value named = { value.function, value.caller, value.object,
						      name };
		answer = 1;
		for (size_t i = 0; i < CG_COUNT(moved->value_rules); i++)
			if (cg_rules_cover_call(moved->value_rules[i],
						*name ? CGDIFF_ASPECT_VALUES
						      : CGDIFF_ASPECT_BRANCHES,
						&named, matcher->err))
				answer = 2;
		cg_map_set(&moved->ignored, key, answer, matcher->err);
	}
	return answer == 2;
}

/* These differ between equal runs. */
static bool is_circumstance(const struct cg_value *value)
{
	const enum cg_meaning meaning = value->field.meaning;
	return value->form == CG_FORM_MISSING || value->form == CG_FORM_ADDRESS ||
	       value->set_bytes != UINT64_MAX || meaning == CG_MEANS_PID ||
	       meaning == CG_MEANS_ADDRESS;
}

static void take_values(struct cg_moved *moved, struct moved_frame *frame,
			const struct cg_detail *detail)
{
	struct cg_payload payload;
	cg_copy_payload(&payload, detail);
	cg_decode_values(cg_definition(&moved->signatures, cg_load_u32(payload.bytes)),
			 cg_event_kind(detail->event) == CG_EVENT_RESULT,
			 cg_span_from((struct cg_span){ payload.bytes, detail->event.value },
				      CG_SIGNATURE_NUMBER_BYTES),
			 &moved->values);
	for (size_t i = 0; i < moved->values.count; i++) {
		const struct cg_value *value = &moved->values.at[i];
		const bool counts =
			!is_circumstance(value) && !is_ignored(moved, frame, value->field.name);
		frame->hashes[VALUES] =
			cg_mix(frame->hashes[VALUES] + 1, counts ? cg_hash_value(value) : 0);
	}
}

void cg_moved_take_detail(struct cg_moved *moved, uint32_t lane, uint32_t depth,
			  const struct cg_detail *detail)
{
	struct cgdiff_error *err = moved->matcher->err;
	const enum cg_event_kind kind = cg_event_kind(detail->event);
	if (cg_event_is_definition(detail->event))
		cg_define(kind == CG_EVENT_STEP ? &moved->steps : &moved->signatures, detail, err);
	if (!cg_event_needs_frame(detail->event) || lane >= moved->threads.capacity || depth == 0 ||
	    depth > moved->threads.at[lane].frames.count)
		return;
	struct moved_frame *frame = &moved->threads.at[lane].frames.at[depth - 1];
	if (frame->movement == CG_NOT_SUMMED)
		return;
	if (kind != CG_EVENT_PATH) {
		if (detail->event.value >= CG_SIGNATURE_NUMBER_BYTES)
			take_values(moved, frame, detail);
	} else if (!is_ignored(moved, frame, "")) {
		const struct cg_path_hash path =
			cg_hash_path(&moved->paths, &moved->steps, detail->event.value, err);
		frame->hashes[BRANCHES] = frame->hashes[BRANCHES] * path.shift + path.sum;
	}
}

bool cg_moved_store(struct cg_moved *moved, struct cg_facts *facts)
{
	struct cgdiff_error *err = moved->matcher->err;
	for (uint32_t lane = 0; lane < moved->threads.capacity; lane++)
		cg_moved_end_thread(moved, lane);
	for (size_t id = 0; id < moved->functions.capacity; id++)
		for (int aspect = 0; aspect < SUMMED_ASPECTS; aspect++) {
			const struct cg_moved_sum *sum = &moved->functions.at[id].sums[aspect];
			if (sum->all != 0)
				cg_strings_printf(&facts->entries, err,
						  "%s=%d %" PRIx64 " %" PRIx64 " %" PRIx64 " %s",
						  keys[aspect], sum->may_repeat, sum->calls,
						  sum->all, sum->first,
						  cg_name(moved->matcher->names,
							  moved->functions.at[id].name));
		}
	return !cg_failed(err);
}

bool cg_read_moved_sums(struct cg_moved_sums *sums, int side, const struct cg_facts *facts,
			enum cgdiff_aspect aspect, struct cgdiff_error *err)
{
	const char *key = keys[aspect == CGDIFF_ASPECT_VALUES ? VALUES : BRANCHES], *text;
	for (size_t at = 0; (text = cg_facts_next(facts, key, &at));) {
		struct cg_span rest = cg_span_of(text);
		uint64_t numbers[4] = { 0 };
		uint32_t id;
		for (size_t i = 0; i < CG_COUNT(numbers) && cg_take_number(&rest, 16, &numbers[i]);
		     i++)
			cg_take(&rest, " ");
		if (!cg_intern(&sums->functions, rest.at, rest.length, &id, err) ||
		    !CG_RESERVE(sums->of[0], (size_t)id + 1, err) ||
		    !CG_RESERVE(sums->of[1], (size_t)id + 1, err))
			return false;
		/* A dump that was pruned twice has two facts. */
		struct cg_moved_sum *sum = &sums->of[side].at[id];
		sum->may_repeat |= numbers[0] != 0;
		sum->calls += numbers[1];
		sum->all += numbers[2];
		sum->first += numbers[3];
	}
	return true;
}

bool cg_moved_sums_differ(const struct cg_moved_sums *sums, uint32_t function)
{
	const struct cg_moved_sum *a = &sums->of[0].at[function], *b = &sums->of[1].at[function];
	if (a->calls == 0 || b->calls == 0)
		return false;
	return a->calls == b->calls ? a->all != b->all
	       : a->may_repeat      ? a->first != b->first && a->first != 0 && b->first != 0
				    : true;
}

void cg_moved_sums_free(struct cg_moved_sums *sums)
{
	cg_interner_free(&sums->functions);
	free(sums->of[0].at);
	free(sums->of[1].at);
}
