#include "aspects/branches/branch_words.h"

#include <inttypes.h>

static bool is_system_header(const char *path)
{
	const struct cg_span file = cg_span_of(path);
	return cg_starts_with(file, "/usr/include/") || cg_starts_with(file, "/usr/lib/") ||
	       cg_starts_with(file, "/usr/bin/../") || cg_starts_with(file, "/rustc/") ||
	       cg_starts_with(file, "/usr/src/rustc-") ||
	       cg_find(file, "/include/c++/") != CG_NOT_FOUND ||
	       cg_find(file, "/sysroot/usr/include/") != CG_NOT_FOUND;
}

/* The innermost call in the user's own files, unless the branch is in the same file. */
static struct cgdiff_line find_inlined_call(const struct cg_spot *spot)
{
	const struct cg_inlined_calls inlining =
		cg_elf_inlined_calls(spot->statement.elf, spot->step.address);
	for (size_t i = inlining.count; spot->statement.line.file && i-- > 0;) {
		const struct cgdiff_line call = inlining.calls[i];
		if (call.file && strcmp(call.file, spot->statement.line.file) != 0 &&
		    (i == 0 || !is_system_header(call.file)))
			return call;
	}
	return (struct cgdiff_line){ 0 };
}

/* A frame also has the steps of the frames that are hidden in it. */
static bool is_in_frame(const struct cg_spot *spot, const struct cgdiff_call *frame)
{
	return spot->step.function == frame->offset && strcmp(spot->object, frame->object) == 0;
}

/* "clamp+0x1c", or else the address in its object. */
static void say_instruction(const struct cg_writer *writer, const struct cg_spot *spot,
			    const struct cgdiff_call *frame)
{
	const uint64_t address = spot->step.address;
	if (is_in_frame(spot, frame)) {
		cg_say_name(writer, frame->name);
		cg_say(writer, "+0x%" PRIx64, address - frame->offset);
	} else {
		cg_say(writer, "0x%" PRIx64 " in %s", address, spot->object);
	}
}

static void say_jumps(const struct cg_writer *writer, const struct cg_spot spots[2],
		      const struct cgdiff_call *frame, bool has_line)
{
	const enum cg_way a = spots[0].step.way, b = spots[1].step.way;
	if (a == CG_WAY_CALL && b == CG_WAY_CALL)
		cg_say(writer, "A and B reach different functions by the call ");
	else if (a >= CG_WAY_LANDING || b >= CG_WAY_LANDING)
		cg_say(writer, "A and B go to different places from the jump ");
	else if (has_line)
		cg_say(writer, "A and B go different ways ");
	else
		cg_say(writer, "only %c takes the jump ", cg_letter(b == CG_WAY_JUMP));
	if (has_line) {
		cg_say(writer, "on line %u", spots[0].statement.line.number);
		return;
	}
	cg_say(writer, "at ");
	say_instruction(writer, &spots[0], frame);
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

static bool is_in_file(struct cgdiff_line line, const struct cg_spot *spot)
{
	return line.file && strcmp(line.file, spot->statement.line.file) == 0;
}

static void say_line(const struct cg_writer *writer, struct cgdiff_line line,
		     const struct cg_spot *from)
{
	const char *slash = strrchr(line.file, '/');
	cg_say(writer, "line %u", line.number);
	if (!is_in_file(line, from))
		cg_say(writer, " of %s", slash ? slash + 1 : line.file);
}

static bool is_on_line(struct cgdiff_line line, const struct cg_spot *spot)
{
	return cg_same_line(line, spot->statement.line);
}

/* Follows the further tests of a `switch`, or of `a && b`, to where they leave the line. */
static struct cg_statement find_outcome(struct cg_inquiry *inquiry, int side,
					const struct cg_spot *spot,
					const struct cg_next_steps *next_steps)
{
	const struct cg_statement direct = cg_statement_after(spot, spot->step.destination);
	struct cg_statement next = direct;
	struct cg_spot later;
	for (size_t i = 0; is_on_line(next.line, spot); i++) {
		if (i == next_steps->count ||
		    !cg_find_spot(inquiry, side, next_steps->steps[i], &later) ||
		    later.step.way == CG_WAY_CALL || !is_on_line(later.statement.line, spot))
			return direct;
		next = cg_statement_after(&later, later.step.destination);
	}
	return next;
}

/* False if lines do not tell the two ways apart. */
static bool say_lines(const struct cg_writer *writer, const struct cg_spot spots[2],
		      const struct cg_statement next[2], const char *code)
{
	if (!next[0].line.file || !next[1].line.file)
		return false;
	bool stays[2];
	for (int side = 0; side < 2; side++)
		stays[side] = is_on_line(next[side].line, &spots[side]);
	const int looping = goes_round(&spots[1].step);
	if (is_plain_loop(code) && goes_round(&spots[looping].step) &&
	    spots[!looping].step.way == CG_WAY_ON &&
	    cg_same_offset(&spots[0].step, &spots[1].step)) {
		cg_say(writer, "%c runs a round of the loop on line %u where %c leaves it",
		       cg_letter(looping), spots[0].statement.line.number, cg_letter(!looping));
		return true;
	}
	if ((stays[0] && stays[1]) || cg_same_statement(&next[0], &next[1]))
		return false;
	const int first = stays[0];
	cg_say(writer, "%c goes from line %u to ", cg_letter(first),
	       spots[first].statement.line.number);
	say_line(writer, next[first].line, &spots[first]);
	cg_say(writer, ", %c ", cg_letter(!first));
	if (stays[!first])
		return cg_say(writer, "goes on within the line");
	if (spots[0].statement.line.number != spots[1].statement.line.number)
		cg_say(writer, "from line %u ", spots[1].statement.line.number);
	cg_say(writer, "to ");
	say_line(writer, next[1].line, &spots[1]);
	return true;
}

bool cg_describe_branch(struct cg_inquiry *inquiry, const struct cg_spot spots[2],
			const struct cg_next_steps next_steps[2], struct cg_finding *finding)
{
	const struct cg_writer writer = cg_writer_of(inquiry, &finding->sentence);
	const struct cgdiff_place *place = &finding->places[CGDIFF_A].lent;
	const struct cgdiff_frame *frame = &place->stack[place->stack_depth - 1];
	struct cgdiff_first *lent = &finding->lent;
	struct cg_statement next[] = { find_outcome(inquiry, 0, &spots[0], &next_steps[0]),
				       find_outcome(inquiry, 1, &spots[1], &next_steps[1]) };
	const bool meet_again = cg_same_statement(&next[0], &next[1]);
	for (int side = 0; side < 2; side++) {
		struct cg_place *own = &finding->places[side];
		struct cgdiff_frame *last = &own->frames.at[own->lent.stack_depth - 1];
		if (is_in_frame(&spots[side], &last->call))
			last->site = spots[side].step.address;
		if (meet_again)
			next[side] = cg_statement_after(&spots[side], spots[side].step.destination);
		lent->source[side] = spots[side].statement.line;
		if (is_in_file(next[side].line, &spots[side]))
			lent->next_line[side] = next[side].line.number;
	}
	lent->function = frame->call.name;
	lent->ordinal = frame->ordinal;
	lent->code = cg_statement_text(&spots[CGDIFF_A].statement, 0);
	lent->inlined_at = find_inlined_call(&spots[CGDIFF_A]);
	cg_say(&writer, "in ");
	if (frame->ordinal > 1)
		cg_say(&writer, "the %s call of ", cgdiff_ordinal(frame->ordinal).text);
	cg_say_name(&writer, frame->call.name);
	cg_say(&writer, ", ");
	if (!say_lines(&writer, spots, next, lent->code))
		say_jumps(&writer, spots, &frame->call, lent->source[CGDIFF_A].file != NULL);
	return cg_text_printf(&finding->signature, inquiry->err, "branches\n%s\n%" PRIx64,
			      frame->call.name, spots[0].step.address - spots[0].step.function);
}
