#include "words/hunks.h"

#include <inttypes.h>

#include "aspects/calls/endings.h"
#include "aspects/calls/loops.h"
#include "base/shorten.h"
#include "words/findings.h"

enum {
	LISTED_NAMES = 3,
	LIST_COLUMNS = 64,
	WHOLE_NAME = 40,
	LIST_SEARCH_CALLS = 4096,
	MANY_CALLS = 10
};

static const char *first_name(const struct cg_draft_side *own)
{
	return cg_side_name(own->lane->side, &own->first);
}

/* As many as fit a line, once a report has shortened them. */
static size_t count_listed(const struct cg_names *names, const uint32_t *keys, size_t count)
{
	size_t listed = 0;
	for (size_t columns = 0; listed < CG_MIN(count, LISTED_NAMES); listed++) {
		const struct cg_span name = cg_span_of(cg_name(names, keys[listed]));
		struct cg_brief brief;
		cg_abridge(name, 0, &brief);
		columns += name.length <= WHOLE_NAME ? name.length : brief.length;
		if (listed > 0 && columns > LIST_COLUMNS)
			break;
	}
	return listed;
}

/* `more` says that there are others too. */
static void say_names(struct cg_words *words, const struct cg_names *names, const uint32_t *keys,
		      size_t count, bool more)
{
	const size_t listed = count_listed(names, keys, count);
	more |= listed < count;
	for (size_t i = 0; i < listed; i++) {
		cg_say(words, "%s", i == 0 ? "" : i + 1 == listed && !more ? " and " : ", ");
		cg_say_name(words, cg_name(names, keys[i]));
	}
	if (more)
		cg_say(words, " and more");
}

/* Returns the new count. There is room for one name more than is listed. */
static size_t add_if_new(uint32_t *keys, size_t count, uint32_t name)
{
	size_t known = 0;
	while (known < count && keys[known] != name)
		known++;
	if (known == count && count <= LISTED_NAMES)
		keys[count++] = name;
	return count;
}

/* "parse, check and store (120 calls)": the outermost calls of a side's part. */
static void say_calls(struct cg_words *words, const struct cg_draft_side *own)
{
	uint32_t keys[LISTED_NAMES + 1] = { 0 }, depth = UINT32_MAX;
	size_t count = 0;
	bool more = false;
	struct cg_call call;
	const struct cg_names *names = own->lane->side->names;
	const uint64_t end = CG_MIN(own->end, own->start + LIST_SEARCH_CALLS);
	for (uint64_t at = own->start;
	     at < end && count < CG_COUNT(keys) && cg_lane_get(own->lane, at, &call); at++) {
		if (cg_call_depth(&call) > depth)
			continue;
		depth = cg_call_depth(&call);
		if (count > 0 && call.name != keys[0] &&
		    cg_is_housekeeping(cg_name(names, call.name)))
			more = true;
		else
			count = add_if_new(keys, count, call.name);
	}
	say_names(words, names, keys, count, more);
	if (own->end - own->start >= MANY_CALLS)
		cg_say(words, " (%s calls in all)", cgdiff_cardinal(own->end - own->start).text);
}

static void say_lone_excerpt(struct cg_words *words, const struct cg_draft_side *own, int side)
{
	const struct cg_excerpt *excerpt = own->lane->excerpt;
	if (excerpt->is_job) {
		cg_say(words, "%c does a job that %c does not: the %s call of ", cg_letter(side),
		       cg_letter(!side),
		       cgdiff_ordinal(cg_lane_ordinal(own->lane, own->start, 1)).text);
	} else if (excerpt->calls[!side] > 0) {
		cg_say(words, "Between jobs, %c makes %s calls and %c only %s of ", cg_letter(side),
		       cgdiff_cardinal(excerpt->calls[side]).text, cg_letter(!side),
		       cgdiff_cardinal(excerpt->calls[!side]).text);
	} else {
		cg_say(words, "Between jobs, only %c ever calls ", cg_letter(side));
	}
	say_calls(words, own);
	if (!excerpt->is_job && excerpt->caller) {
		cg_say(words, " from ");
		cg_say_name(words, excerpt->caller);
	}
	if (excerpt->calls[!side] == 0)
		cg_say(words, " in thread %u", own->lane->thread.number);
}

static void say_resumed(struct cg_words *words, const struct cg_draft_side *own, int side)
{
	struct cg_call entry, call;
	if (!cg_lane_get(own->lane, own->end - 1, &entry))
		return;
	/* What it does at its furthest out, before it goes back in. */
	struct cg_draft_side between = *own;
	uint32_t outermost = UINT32_MAX;
	for (uint64_t at = own->start; at < own->end && cg_lane_get(own->lane, at, &call); at++) {
		if (cg_call_depth(&call) < outermost) {
			outermost = cg_call_depth(&call);
			between.start = at;
		}
		if (cg_call_depth(&call) == outermost)
			between.end = at;
	}
	struct cg_draft_side before = *own;
	before.end = cg_range_end(
		&(struct cg_range){ own->lane, own->start, own->end, cg_call_depth(&entry) });
	cg_say(words, "%c ", cg_letter(side));
	if (before.start < before.end) {
		cg_say(words, "calls ");
		say_calls(words, &before);
		cg_say(words, ", ");
	}
	cg_say(words, "returns from ");
	cg_say_name(words, cg_side_name(own->lane->side, &entry));
	if (between.start < between.end) {
		cg_say(words, ", calls ");
		say_calls(words, &between);
		cg_say(words, ",");
	}
	cg_say(words, " and enters it again, where %c stays in it", cg_letter(!side));
}

static void say_one_sided(struct cg_words *words, const struct cg_draft *draft, int side)
{
	const struct cg_draft_side *own = &draft->side[side], *other = &draft->side[!side];
	if (!other->lane) {
		say_lone_excerpt(words, own, side);
		return;
	}
	if (draft->edit.kind == CG_EDIT_RESUME) {
		say_resumed(words, own, side);
		return;
	}
	if (other->goes_on && first_name(own) == first_name(other)) {
		struct cg_token token;
		const bool one =
			cg_read_token(&(struct cg_range){ own->lane, own->start, own->end, 0 },
				      UINT64_MAX, &token) &&
			token.size == own->end - own->start;
		cg_say(words, "%c makes %s of ", cg_letter(side),
		       one ? "an extra call" : "extra calls");
		say_calls(words, own);
		return;
	}
	cg_say(words, "%c %s ", cg_letter(side),
	       cg_call_is(&own->first, CG_CALL_SIGNAL) ? "handles" : "calls");
	say_calls(words, own);
	if (other->goes_on || (other->has_first && cg_call_is(&own->first, CG_CALL_CAPPED))) {
		cg_say(words, ", where %c goes on to ", cg_letter(!side));
		cg_say_name(words, first_name(other));
	} else {
		cg_say(words, ", where %c %s", cg_letter(!side),
		       draft->lifted                 ? "does not"
		       : draft->hunk.stack_depth > 0 ? "returns"
						     : "is done");
	}
}

/* Names the caller, if that is not the function in which the hunk is placed. */
static void say_calls_from(struct cg_words *words, const struct cg_draft *draft,
			   const struct cg_draft_side *own)
{
	const struct cgdiff_hunk *hunk = &draft->hunk;
	say_calls(words, own);
	if (draft->lifted && own->caller &&
	    (hunk->stack_depth == 0 || own->caller != hunk->stack[hunk->stack_depth - 1])) {
		cg_say(words, " from ");
		cg_say_name(words, own->caller);
	}
}

static void say_namesake(struct cg_words *words, const struct cg_draft_side *a,
			 const struct cg_draft_side *b)
{
	const struct cgdiff_call in_a = cg_lane_describe(a->lane, a->start, &a->first),
				 in_b = cg_lane_describe(b->lane, b->start, &b->first);
	cg_say(words, "another function named ");
	cg_say_name(words, first_name(b));
	if (strcmp(in_a.object, in_b.object) != 0 && in_a.offset == in_b.offset)
		cg_say(words, " than A does (in %s, not %s)", in_b.object, in_a.object);
	else
		cg_say(words, " than A does (at 0x%" PRIx64 ", not 0x%" PRIx64 ")", in_b.offset,
		       in_a.offset);
}

static void say_replaced(struct cg_words *words, const struct cg_draft *draft)
{
	const struct cg_draft_side *a = &draft->side[0], *b = &draft->side[1];
	struct cg_span handlers[2] = { cg_span_of(first_name(a)), cg_span_of(first_name(b)) };
	if (cg_take(&handlers[0], CG_HANDLER_PREFIX) && cg_take(&handlers[1], CG_HANDLER_PREFIX)) {
		cg_say(words, "B handles the signal with ");
		cg_say_name(words, handlers[1].at);
		cg_say(words, ", A with ");
		cg_say_name(words, handlers[0].at);
		return;
	}
	cg_say(words, "B calls ");
	if (a->first.name != b->first.name && first_name(a) == first_name(b)) {
		say_namesake(words, a, b);
		return;
	}
	if (a->first.name != b->first.name || !a->caller || !b->caller ||
	    (a->caller == b->caller && draft->edit.kind != CG_EDIT_RENAME)) {
		say_calls_from(words, draft, b);
		cg_say(words,
		       draft->edit.kind == CG_EDIT_RENAME ? " in place of " : ", where A calls ");
		say_calls_from(words, draft, a);
		return;
	}
	cg_say_name(words, first_name(b));
	if (a->caller == b->caller) {
		const bool deeper = (b->first.shape & CG_CALL_GAP) > (a->first.shape & CG_CALL_GAP);
		cg_say(words, " from %s frame than A does", deeper ? "a deeper" : "a shallower");
		return;
	}
	cg_say(words, " from ");
	cg_say_name(words, b->caller);
	cg_say(words, ", A from ");
	cg_say_name(words, a->caller);
}

static void say_times(struct cg_words *words, uint64_t times, const char *more)
{
	if (times == 1)
		cg_say(words, "once%s", more);
	else
		cg_say(words, "%s%s times", cgdiff_cardinal(times).text, more);
}

static void say_loop(struct cg_words *words, const struct cg_draft *draft, int side)
{
	uint64_t rounds[2];
	uint32_t keys[LISTED_NAMES + 1] = { 0 };
	size_t count = 0;
	const struct cg_names *names = draft->side[side].lane->side->names;
	for (size_t i = 0; i < draft->loop.length; i++)
		if (!cg_is_housekeeping(cg_name(names, draft->loop.body[i])))
			count = add_if_new(keys, count, draft->loop.body[i]);
	for (size_t i = 0, others = count; others == 0 && i < draft->loop.length; i++)
		count = add_if_new(keys, count, draft->loop.body[i]);
	cg_say(words, "%s", draft->loop.length > 1 ? "The loop of " : "");
	say_names(words, names, keys, count, false);
	cg_say(words, " runs ");
	const bool counted = cg_count_rounds(draft, rounds);
	if (counted && rounds[side] > rounds[!side]) {
		say_times(words, rounds[1], "");
		cg_say(words, " in B, ");
		if (rounds[0] == 1 || rounds[1] == 1)
			say_times(words, rounds[0], "");
		else
			cg_say(words, "%s", cgdiff_cardinal(rounds[0]).text);
		/* The function may be called elsewhere too. */
		cg_say(words, draft->loop.length == 1 ? " in A at this place" : " in A");
	} else {
		say_times(words, draft->loop.extra_rounds, " more");
		cg_say(words, " in %c than in %c here", cg_letter(side), cg_letter(!side));
		if (counted && rounds[0] == rounds[1])
			cg_say(words, ", but the loop has %s rounds in both",
			       cgdiff_cardinal(rounds[0]).text);
	}
}

static void say_reordered(struct cg_words *words, const struct cg_draft *draft)
{
	const bool alike = first_name(&draft->side[0]) == first_name(&draft->side[1]);
	cg_say(words, alike ? "B makes the same calls of " : "B calls ");
	cg_say_name(words, first_name(&draft->side[1]));
	cg_say(words, alike ? " in another order" : " before ");
	if (!alike)
		cg_say_name(words, first_name(&draft->side[0]));
}

static bool is_under_first(const struct cg_draft_side *own, uint32_t name)
{
	struct cg_call call;
	for (uint64_t at = own->start + 1;
	     at < own->start + LIST_SEARCH_CALLS && cg_lane_get(own->lane, at, &call) &&
	     cg_call_depth(&call) > cg_call_depth(&own->first);
	     at++)
		if (call.name == name)
			return true;
	return false;
}

static void say_wrapped(struct cg_words *words, const struct cg_draft *draft, int side)
{
	cg_say(words, "%c goes through ", cg_letter(side));
	cg_say_name(words, first_name(&draft->side[side]));
	if (!is_under_first(&draft->side[side], draft->side[!side].first.name)) {
		cg_say(words, ", a frame that %c does not have here", cg_letter(!side));
		return;
	}
	cg_say(words, " to reach ");
	cg_say_name(words, first_name(&draft->side[!side]));
	cg_say(words, ", which %c calls directly", cg_letter(!side));
}

static void say_last_place(struct cg_words *words, struct cg_last_place place)
{
	if (!place.function)
		return;
	cg_say(words, place.is_certain ? " in " : " in or after ");
	cg_say_name(words, place.function);
	if (place.in_other_thread)
		cg_say(words, " (another thread)");
}

static void say_ended(struct cg_words *words, const struct cg_draft *draft,
		      const struct cg_stacks *stacks)
{
	const int side = draft->stopped;
	const struct cg_draft_side *own = &draft->side[side];
	const char *report;
	const struct cg_process end = cg_lane_ending(own->lane, &report), *info = &end;
	const bool killed = info->ending == CGDIFF_ENDING_SIGNAL &&
			    cg_is_one_of(cg_span_of(info->signal),
					 "SIGTERM SIGINT SIGALRM SIGHUP SIGQUIT SIGXCPU");
	struct cg_call repeated = { 0 };
	cg_say(words, "%c ", cg_letter(side));
	if ((killed || info->ending == CGDIFF_ENDING_CUT_OFF) &&
	    cg_find_last_repeat(own->lane, own->start, own->end, &repeated)) {
		cg_say(words, "was still repeating ");
		cg_say_name(words, cg_side_name(own->lane->side, &repeated));
		cg_say(words, " when %s%s", killed ? info->signal : "its log ended",
		       killed ? " ended it" : "");
		return;
	}
	if (info->ending == CGDIFF_ENDING_EXIT) {
		cg_say(words, "calls ");
		if (own->end > own->start)
			say_calls(words, own);
		else
			cg_say(words, "nothing more");
		cg_say(words, " and exits");
	} else {
		if (info->ending == CGDIFF_ENDING_SIGNAL)
			cg_say(words, "died of %s", info->signal);
		else
			cg_say(words, info->ending == CGDIFF_ENDING_EXEC ? "started another program"
									 : "was cut off");
		say_last_place(words, cg_find_last_place(&stacks->side[side], report));
	}
	const uint64_t rest = draft->edit.calls[!side];
	if (rest > 0)
		cg_say(words, ", where %c makes %s more call%s", cg_letter(!side),
		       cgdiff_cardinal(rest).text, cg_plural(rest));
	const char *other_signal = cg_lane_ending(draft->side[!side].lane, NULL).signal;
	if (rest == 0 && other_signal)
		cg_say(words, ", where %c died of %s", cg_letter(!side), other_signal);
}

static void say_thread(struct cg_words *words, const struct cg_draft *draft, int side)
{
	cg_say(words, "Thread %u of %c has no partner in %c: it runs ",
	       draft->side[side].lane->thread.number, cg_letter(side), cg_letter(!side));
	say_calls(words, &draft->side[side]);
}

static void say_process(struct cg_words *words, const struct cg_draft *draft, int side)
{
	cg_say(words, "Only %c starts the process `", cg_letter(side));
	cg_say_name(words, draft->hunk.process[side] ? draft->hunk.process[side] : "");
	cg_say(words, "`, which runs ");
	say_calls(words, &draft->side[side]);
}

struct cg_sentence cg_word_hunk(struct cg_words *words, const struct cg_draft *draft,
				const struct cg_stacks *stacks)
{
	const int side = draft->edit.calls[1] > 0;
	const struct cg_departure *departure = draft->departing.departure;
	if (cg_departs_within(draft)) {
		cg_say_departure(words, departure->caller, departure->callee, departure->side,
				 draft->departing.good_runs);
		return cg_end_sentence(words);
	}
	switch (draft->hunk.kind) {
	case CGDIFF_INSERTED:
	case CGDIFF_REMOVED:
		say_one_sided(words, draft, side);
		break;
	case CGDIFF_REPLACED:
		say_replaced(words, draft);
		break;
	case CGDIFF_LOOP:
		say_loop(words, draft, side);
		break;
	case CGDIFF_REORDERED:
		say_reordered(words, draft);
		break;
	case CGDIFF_WRAPPED:
		say_wrapped(words, draft, side);
		break;
	case CGDIFF_ENDED:
		say_ended(words, draft, stacks);
		break;
	case CGDIFF_THREAD:
		say_thread(words, draft, side);
		break;
	case CGDIFF_PROCESS:
		say_process(words, draft, side);
		break;
	}
	return cg_end_sentence(words);
}
