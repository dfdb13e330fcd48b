#include "aspects/branches/outcome.h"

#include <inttypes.h>

#include "binary/source.h"

/* The innermost call in the user's own files, unless the branch is in the same file. */
static struct cgdiff_line find_inlined_call(const struct cg_located_step *located)
{
	const struct cg_inlined_calls inlining =
		cg_elf_inlined_calls(located->statement.elf, located->step.address);
	for (size_t i = inlining.count; located->statement.line.file && i-- > 0;) {
		const struct cgdiff_line call = inlining.calls[i];
		if (call.file && strcmp(call.file, located->statement.line.file) != 0 &&
		    (i == 0 || !cg_is_library_source(call.file)))
			return call;
	}
	return (struct cgdiff_line){ 0 };
}

/* A frame also has the steps of the frames that are hidden in it. */
static bool is_in_frame(const struct cg_located_step *located, const struct cgdiff_call *frame)
{
	return located->step.function == frame->offset &&
	       strcmp(located->object, frame->object) == 0;
}

static void describe_jumps(struct cg_branch_detail *branch, const struct cg_located_step located[2],
			   const struct cgdiff_call *frame)
{
	const enum cg_way a = located[0].step.way, b = located[1].step.way;
	const bool in_frame = is_in_frame(&located[0], frame);
	branch->form = a == CG_WAY_CALL && b == CG_WAY_CALL         ? CG_BRANCH_CALLS
		       : a >= CG_WAY_LANDING || b >= CG_WAY_LANDING ? CG_BRANCH_LANDINGS
								    : CG_BRANCH_JUMP;
	branch->side = b == CG_WAY_JUMP;
	branch->address = located[0].step.address - (in_frame ? frame->offset : 0);
	branch->object = in_frame ? NULL : located[0].object;
}

/* Whether a jump back from this line can only be another round: `for (i = 0; i < n; i++) {`. */
static bool is_plain_loop(const char *code)
{
	struct cg_span text = cg_span_of(code ? code : "");
	cg_take(&text, "}");
	text = cg_trim(text);
	return (cg_take(&text, "for") || cg_take(&text, "while")) &&
	       (cg_starts_with(text, " ") || cg_starts_with(text, "(")) &&
	       !strpbrk(text.at, "|?") && cg_find(text, "if") == CG_NOT_FOUND &&
	       cg_find(text, "for") == CG_NOT_FOUND && cg_find(text, "while") == CG_NOT_FOUND;
}

static bool goes_round(const struct cg_step *step)
{
	return step->way == CG_WAY_JUMP && step->destination <= step->address;
}

static bool is_in_file(struct cgdiff_line line, const struct cg_located_step *located)
{
	return line.file && strcmp(line.file, located->statement.line.file) == 0;
}

static bool is_on_line(struct cgdiff_line line, const struct cg_located_step *located)
{
	return cg_same_line(line, located->statement.line);
}

/* Follows the further tests of a `switch`, or of `a && b`, to where they leave the line. */
static struct cg_statement find_outcome(struct cg_aspect_context *context, int side,
					const struct cg_located_step *located,
					const struct cg_next_steps *next_steps)
{
	const struct cg_statement direct = cg_statement_after(located, located->step.destination);
	struct cg_statement next = direct;
	struct cg_located_step later;
	for (size_t i = 0; is_on_line(next.line, located); i++) {
		if (i == next_steps->count ||
		    !cg_locate_step(context, side, next_steps->steps[i], &later) ||
		    later.step.way == CG_WAY_CALL || !is_on_line(later.statement.line, located))
			return direct;
		next = cg_statement_after(&later, later.step.destination);
	}
	return next;
}

/* False if lines do not tell the two ways apart. */
static bool describe_lines(struct cg_branch_detail *branch, const struct cg_located_step located[2],
			   const struct cg_statement next[2], const char *code)
{
	if (!next[0].line.file || !next[1].line.file)
		return false;
	bool stays[2];
	for (int side = 0; side < 2; side++)
		stays[side] = is_on_line(next[side].line, &located[side]);
	const int looping = goes_round(&located[1].step);
	if (is_plain_loop(code) && goes_round(&located[looping].step) &&
	    located[!looping].step.way == CG_WAY_ON &&
	    cg_same_offset(&located[0].step, &located[1].step)) {
		*branch = (struct cg_branch_detail){ CG_BRANCH_LOOP, .side = looping };
		return true;
	}
	if ((stays[0] && stays[1]) || cg_same_statement(&next[0], &next[1]))
		return false;
	*branch = (struct cg_branch_detail){ CG_BRANCH_LINES, .side = stays[0],
					     .other_stays = stays[0] || stays[1],
					     .next = { next[0].line, next[1].line } };
	return true;
}

bool cg_describe_branch(struct cg_aspect_context *context, const struct cg_located_step located[2],
			const struct cg_next_steps next_steps[2], struct cg_finding *finding)
{

	const struct cgdiff_place *place = &finding->places[CGDIFF_A].lent;
	const struct cgdiff_frame *frame = &place->stack[place->stack_depth - 1];
	struct cgdiff_finding *lent = &finding->lent;
	struct cg_statement next[] = { find_outcome(context, 0, &located[0], &next_steps[0]),
				       find_outcome(context, 1, &located[1], &next_steps[1]) };
	const bool meet_again = cg_same_statement(&next[0], &next[1]);
	for (int side = 0; side < 2; side++) {
		struct cg_place *own = &finding->places[side];
		struct cgdiff_frame *last = &own->frames.at[own->lent.stack_depth - 1];
		if (is_in_frame(&located[side], &last->call))
			last->site = located[side].step.address;
		if (meet_again)
			next[side] =
				cg_statement_after(&located[side], located[side].step.destination);
		lent->source[side] = located[side].statement.line;
		if (is_in_file(next[side].line, &located[side]))
			lent->next_line[side] = next[side].line.number;
	}
	lent->function = frame->call.name;
	lent->ordinal = frame->ordinal;
	lent->code = cg_statement_text(&located[CGDIFF_A].statement, 0);
	lent->inlined_at = find_inlined_call(&located[CGDIFF_A]);
	if (!describe_lines(&finding->detail.branch, located, next, lent->code))
		describe_jumps(&finding->detail.branch, located, &frame->call);
	return cg_text_printf(&finding->signature, context->err, "branches\n%s\n%" PRIx64,
			      frame->call.name, located[0].step.address - located[0].step.function);
}
