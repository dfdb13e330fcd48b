/* What is said of the earliest difference of each aspect: from the cause to the symptom. */
#include <stdlib.h>

#include "report/model/sections.h"
#include "support/aspects.h"

enum {
	LABEL_WIDTH = 8
};

const char *first_key(enum cgdiff_aspect aspect)
{
	return aspect == CGDIFF_ASPECT_VALUES     ? "value"
	       : aspect == CGDIFF_ASPECT_BRANCHES ? "branch"
	       : aspect == CGDIFF_ASPECT_CALLS    ? "call"
						  : cgdiff_aspect_name(aspect);
}

static void put_line(const struct document *doc, const char *before, struct cgdiff_line line)
{
	struct source_line shown = copy_line(line);
	if (shown.file) {
		begin_block(doc, BLOCK_ASIDE);
		say(doc, "%s", before);
		put_words(doc, shown.file);
		say(doc, ":%u", shown.line);
		end_block(doc, BLOCK_ASIDE);
	}
	free(shown.file);
}

static void put_first(const struct document *doc, const struct cgdiff_first *first)
{
	const struct cgdiff_line *sources = first->source;
	const bool two_lines = sources[CGDIFF_A].file && sources[CGDIFF_B].file &&
			       sources[CGDIFF_A].number != sources[CGDIFF_B].number;
	begin_block(doc, BLOCK_ROW);
	say_block(doc, BLOCK_LABEL, "%-*s", LABEL_WIDTH, first_key(first->aspect));
	put_words(doc, first->sentence);
	put_line(doc, "", sources[sources[CGDIFF_A].file == NULL]);
	if (two_lines)
		put_line(doc, "in B ", sources[CGDIFF_B]);
	put_line(doc, "inlined at ", first->inlined_at);
	if (first->code)
		put_block(doc, BLOCK_SUBLINE, first->code, "");
	end_block(doc, BLOCK_ROW);
}

void put_firsts(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	if (summary->first_count == 0 ||
	    (summary->first_count == 1 &&
	     (summary->firsts[0]->aspect & (CGDIFF_ASPECT_CALLS | CGDIFF_ASPECT_STATUS))))
		return;
	begin_block(doc, BLOCK_TABLE);
	for (size_t i = 0; i < summary->first_count; i++)
		put_first(doc, summary->firsts[i]);
	end_block(doc, BLOCK_TABLE);
	if (summary->firsts[0]->hint)
		put_block(doc, BLOCK_PARAGRAPH, summary->firsts[0]->hint, ".");
	put_gap(doc);
}

static void put_frames(const struct document *doc, const struct cgdiff_place *place)
{
	const size_t depth = place->stack_depth;
	const char **names = checked(calloc(depth, sizeof(*names)));
	uint64_t *ordinals = checked(calloc(depth, sizeof(*ordinals)));
	struct source_line *sources = checked(calloc(depth, sizeof(*sources)));
	bool has_sources = false;
	for (size_t i = 0; names && ordinals && sources && i < depth; i++) {
		names[i] = place->stack[i].call.name;
		ordinals[i] = place->stack[i].ordinal;
		sources[i] = copy_line(place->stack[i].source);
		has_sources |= sources[i].file != NULL;
	}
	if (names && ordinals && sources)
		put_stack(doc, &(struct stack){ names, depth, 0, ordinals,
						has_sources ? sources : NULL });
	for (size_t i = 0; sources && i < depth; i++)
		free(sources[i].file);
	free(names);
	free(ordinals);
	free(sources);
}

/* Returns whether it has one. */
static bool put_first_stack(const struct document *doc, const struct cgdiff_first *first)
{
	const int side = !first->place[CGDIFF_A] || first->place[CGDIFF_A]->stack_depth == 0;
	const struct cgdiff_place *place = first->place[side];
	if (!place || place->stack_depth == 0)
		return false;
	const struct cgdiff_frame *last = &place->stack[place->stack_depth - 1];
	begin_block(doc, BLOCK_PARAGRAPH);
	say(doc, "%c %s", side_letter(side),
	    first->aspect == CGDIFF_ASPECT_INPUT      ? "gets that input"
	    : first->aspect == CGDIFF_ASPECT_VALUES   ? "has that value"
	    : first->aspect == CGDIFF_ASPECT_BRANCHES ? "takes that branch"
						      : "passes that output to the system");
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
	put_frames(doc, place);
	put_gap(doc);
	return true;
}

/* Whether the stack of the calls' divergence serves for this one too. */
static bool shares_stack(const struct cgdiff_first *first, const struct cgdiff_first *call)
{
	const struct cgdiff_place *own = first->place[CGDIFF_A],
				  *other = call ? call->place[CGDIFF_A] : NULL;
	return own && other && own->stack_depth > 0 && own->stack_depth <= other->stack_depth &&
	       own->stack[own->stack_depth - 1].call.line ==
		       other->stack[own->stack_depth - 1].call.line;
}

void put_first_stacks(const struct document *doc, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct cgdiff_first *call = first_of(summary, CGDIFF_ASPECT_CALLS);
	bool has_cause = false;
	for (size_t i = 0; i < summary->first_count; i++) {
		const struct cgdiff_first *first = summary->firsts[i];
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
	const struct cgdiff_summary *summary = report->summary;
	for (size_t i = 0; i < summary->unread_count; i++) {
		begin_block(doc, BLOCK_FOOTNOTE);
		say(doc, "Not compared: ");
		put_words(doc, summary->unread[i]->text);
		say(doc, ".");
		end_block(doc, BLOCK_FOOTNOTE);
	}
}
