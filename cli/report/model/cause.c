/* What is said of the cause, and of the steps from there to the symptom. */
#include "report/model/sections.h"

static void put_version(const struct document *doc, const struct cgdiff_step *step, int side)
{
	if (step->code[side])
		put_block(doc, BLOCK_SUBLINE,
			  !step->is_edited   ? ""
			  : side == CGDIFF_A ? "- "
					     : "+ ",
			  step->code[side]);
}

/* A step opens onto the lines and stacks of both sides. */
static void put_sides(const struct document *doc, const struct cgdiff_step *step)
{
	begin_block(doc, BLOCK_FOLDED);
	for (int side = 0; side < 2; side++) {
		if (step->stack_depth[side] == 0) {
			if (!step->kind)
				say_block(doc, BLOCK_FOOTNOTE, "This step has no match in %c.",
					  side_letter(side));
			continue;
		}
		say_block(doc, BLOCK_PARAGRAPH, "In %c:", side_letter(side));
		put_stack(doc, &(struct stack){ .frames = step->stack[side],
						.depth = step->stack_depth[side] });
		if (step->code[side])
			put_block(doc, BLOCK_SUBLINE, step->code[side], "");
	}
	end_block(doc, BLOCK_FOLDED);
}

void put_step(const struct document *doc, const struct cgdiff_step *step, const char *label,
	      bool with_code)
{
	begin_block(doc, BLOCK_ROW);
	say_block(doc, BLOCK_LABEL, "%-*s", LABEL_WIDTH, label);
	put_sentence(doc, step->sentence, step->names);
	put_source(doc, "", step->source[step->side]);
	for (int side = 0; with_code && side < 2; side++)
		if (step->is_edited || side == (int)step->side)
			put_version(doc, step, side);
	if (doc->renderer->tags[BLOCK_FOLDED][0] && step->function)
		put_sides(doc, step);
	end_block(doc, BLOCK_ROW);
}

static void put_suspect(const struct document *doc, const char *before, const char *function,
			struct cgdiff_line source)
{
	say(doc, "%s", before);
	put_code(doc, function, doc->out->columns / 2);
	if (!source.file)
		return;
	say(doc, " (");
	put_words(doc, shown_path(source.file));
	say(doc, ":%u)", source.number);
}

const struct cgdiff_step *shown_cause(const struct report *report)
{
	const struct cgdiff_cause *cause = report->summary->cause;
	return cause && cause->step_count > 0 &&
			       (cause->stands_out || report->settings->why || report->settings->at)
		       ? first_step_in_code(cause)
		       : NULL;
}

static void put_ranking(const struct document *doc, const struct cgdiff_cause *cause, bool is_shown)
{
	const struct cgdiff_step *first = first_step_in_code(cause);
	if (cause->stands_out && cause->other_count == 0 && cause->omitted_steps == 0)
		return;
	begin_block(doc, BLOCK_PARAGRAPH);
	if (!cause->stands_out)
		say(doc, "No cause stands out%s.%s", is_shown ? ", so this one is a guess" : "",
		    !is_shown || cause->other_count > 0 || cause->omitted_steps > 0 ? " " : "");
	if (!is_shown)
		put_suspect(doc, "The likeliest is ", first->function, first->source[first->side]);
	for (size_t i = 0; i < cause->other_count; i++)
		put_suspect(doc,
			    i > 0      ? ", "
			    : is_shown ? "Less likely: "
				       : ", then ",
			    cause->others[i].function, cause->others[i].source);
	if (!is_shown || cause->other_count > 0)
		say(doc, is_shown ? "." : "; --why shows the way from there.");
	if (is_shown && cause->omitted_steps > 0)
		say(doc, "%s%s of the way %s left out.", cause->other_count > 0 ? " " : "",
		    counted(cause->omitted_steps, "line").text,
		    cause->omitted_steps == 1 ? "is" : "are");
	end_block(doc, BLOCK_PARAGRAPH);
}

static void put_chain(const struct document *doc, const struct report *report,
		      const struct cgdiff_step *first)
{
	const struct cgdiff_cause *cause = report->summary->cause;
	begin_block(doc, BLOCK_TABLE);
	for (const struct cgdiff_step *step = cause->steps; step < cause->steps + cause->step_count;
	     step++)
		put_step(doc, step,
			 step == cause->steps && report->summary->incident_count == 0 ? "cause"
										      : "  then",
			 step == first);
	if (cause->symptom)
		put_first(doc, cause->symptom);
	end_block(doc, BLOCK_TABLE);
}

void put_cause(const struct document *doc, const struct report *report)
{
	const struct cgdiff_cause *cause = report->summary->cause;
	const struct cgdiff_step *first = shown_cause(report);
	if (!cause || (cause->step_count == 0 && !*cause->caveat.sentence))
		return;
	if (first)
		put_chain(doc, report, first);
	if (cause->step_count > 0)
		put_ranking(doc, cause, first != NULL);
	if (*cause->caveat.sentence)
		put_sentence_block(doc, BLOCK_CAVEAT, cause->caveat.sentence, cause->caveat.names);
	put_gap(doc);
}
