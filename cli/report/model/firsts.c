/* What is said of the earliest difference of each aspect: from the cause to the symptom. */
#include <stdlib.h>

#include "report/model/sections.h"

const char *first_key(enum cgdiff_aspect aspect)
{
	return aspect == CGDIFF_ASPECT_VALUES     ? "value"
	       : aspect == CGDIFF_ASPECT_BRANCHES ? "branch"
	       : aspect == CGDIFF_ASPECT_CALLS    ? "call"
						  : cgdiff_aspect_name(aspect);
}

static void put_sources(const struct document *doc, const struct cgdiff_finding *first)
{
	const struct cgdiff_line *sources = first->source;
	/* An edit is best shown as it is now. */
	const int shown = !sources[CGDIFF_A].file || (first->aspect == CGDIFF_ASPECT_CODE &&
						      first->code && sources[CGDIFF_B].file);
	put_source(doc, "", sources[shown]);
	if (shown == CGDIFF_A && sources[CGDIFF_A].number != sources[CGDIFF_B].number)
		put_source(doc, "in B ", sources[CGDIFF_B]);
	put_source(doc, "inlined at ", first->inlined_at);
	if (first->code)
		put_block(doc, BLOCK_SUBLINE, first->code, "");
}

void put_first(const struct document *doc, const struct cgdiff_finding *first)
{
	begin_block(doc, BLOCK_ROW);
	say_block(doc, BLOCK_LABEL, "%-*s", LABEL_WIDTH, first_key(first->aspect));
	put_sentence(doc, first->sentence, first->names);
	/* The lines of the calls stand under their stack. */
	if (!first->hunk && first->own_frame && first->function)
		put_source(doc, "", first->own_frame->source);
	else if (!first->hunk)
		put_sources(doc, first);
	end_block(doc, BLOCK_ROW);
}

void put_hints(const struct document *doc, const struct cgdiff_finding *finding)
{
	for (size_t i = 0; i < finding->hint_count; i++)
		put_sentence_block(doc, BLOCK_PARAGRAPH, finding->hints[i].sentence,
				   finding->hints[i].names);
}

void put_firsts(const struct document *doc, const struct report *report)
{
	const struct cgdiff_finding *const *firsts = report->summary->firsts;
	/* Costs come last, and have a section of their own. */
	const size_t count = report->summary->first_count - (report->costs && !report->costs->same);
	const struct cgdiff_finding *shown =
		shown_cause(report) ? report->summary->cause->symptom : NULL;
	if (count == 0 || (count == 1 && firsts[0] == shown) ||
	    (count == 1 && (firsts[0]->aspect & (CGDIFF_ASPECT_CALLS | CGDIFF_ASPECT_STATUS))))
		return;
	if (shown_cause(report))
		say_block(doc, BLOCK_CAPTION, "The first differences, which may be harmless");
	begin_block(doc, BLOCK_TABLE);
	for (size_t i = 0; i < count; i++)
		if (!shown || firsts[i] != shown)
			put_first(doc, firsts[i]);
	end_block(doc, BLOCK_TABLE);
	if (!firsts[0]->hunk)
		put_hints(doc, firsts[0]);
	put_gap(doc);
}

/* Returns whether it has one. */
static bool put_first_stack(const struct document *doc, const struct cgdiff_finding *first)
{
	const int side = !first->side[CGDIFF_A] || first->side[CGDIFF_A]->stack_depth == 0;
	const struct cgdiff_place *place = first->side[side];
	if (!place || place->stack_depth == 0)
		return false;
	const struct cgdiff_frame *last = &place->stack[place->stack_depth - 1];
	begin_block(doc, BLOCK_PARAGRAPH);
	say(doc, "%c %s", side_letter(side),
	    first->aspect == CGDIFF_ASPECT_INPUT      ? "gets that input"
	    : first->aspect == CGDIFF_ASPECT_VALUES   ? "has that value"
	    : first->aspect == CGDIFF_ASPECT_BRANCHES ? "takes that branch"
						      : "writes that output");
	if (place->process || !same_thread(place->thread, (struct cgdiff_thread){ 1, 1 })) {
		say(doc, " in ");
		put_thread(doc->out->file, doc->renderer->words, place->process, place->thread);
		say(doc, ",");
	}
	say(doc, " in ");
	if (last->ordinal > 1)
		say(doc, "the %s call of ", cgdiff_ordinal(last->ordinal).text);
	put_code(doc, last->call.name, doc->out->columns * 2 / 3);
	say(doc, ":");
	end_block(doc, BLOCK_PARAGRAPH);
	put_stack(doc, &(struct stack){ .frames = place->stack, .depth = place->stack_depth });
	put_gap(doc);
	return true;
}

/* Whether the stack of the calls' divergence serves for this one too. */
static bool shares_stack(const struct cgdiff_finding *first, const struct cgdiff_finding *call)
{
	const struct cgdiff_place *own = first->side[CGDIFF_A],
				  *other = call ? call->side[CGDIFF_A] : NULL;
	return own && other && own->stack_depth > 0 && own->stack_depth <= other->stack_depth &&
	       own->stack[own->stack_depth - 1].call.line ==
		       other->stack[own->stack_depth - 1].call.line;
}

void put_first_stacks(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct cgdiff_finding *call = summary->first;
	bool has_cause = false;
	for (size_t i = 0; i < summary->first_count; i++) {
		const struct cgdiff_finding *first = summary->firsts[i];
		if (first->aspect == CGDIFF_ASPECT_CODE)
			continue;
		if (first->aspect == CGDIFF_ASPECT_OUTPUT)
			put_first_stack(doc, first);
		else if (!has_cause)
			has_cause = first == call || shares_stack(first, call) ||
				    put_first_stack(doc, first);
	}
}

void put_unread(const struct document *doc, const struct report *report)
{
	const struct cgdiff_caveats *caveats = report->summary->caveats;
	for (size_t i = 0; i < caveats->count; i++) {
		if (caveats->all[i].kind != CGDIFF_DOUBT_UNREAD)
			continue;
		begin_block(doc, BLOCK_FOOTNOTE);
		say(doc, "Not compared: ");
		put_words(doc, caveats->all[i].text);
		say(doc, ".");
		end_block(doc, BLOCK_FOOTNOTE);
	}
}
