/* The sentences on two files or streams that differ. */
#include "words/findings.h"

struct wording {
	struct cg_words *words;
	const struct cgdiff_finding *lent;
	const struct cg_file_side *of;
	bool has_one_name, is_binary;
};

static void say_data(const struct wording *wording, int side)
{
	const char *text = wording->lent->text[side] ? wording->lent->text[side] : "";
	const size_t empty_lines = wording->of[side].empty_lines;
	if (empty_lines == 1)
		cg_say(wording->words, "an empty line");
	else if (empty_lines > 1)
		cg_say(wording->words, "%s empty lines", cgdiff_cardinal(empty_lines).text);
	if (empty_lines > 0 && *text)
		cg_say(wording->words, ", then ");
	if (wording->is_binary)
		cg_say(wording->words, "%s", text);
	else if (*text || empty_lines == 0)
		cg_say_around(wording->words, cg_span_of(text), wording->of[side].column);
}

static void say_file(const struct wording *wording, int side)
{
	const struct cg_file_side *file = &wording->of[side];
	if (!wording->has_one_name)
		cg_say(wording->words, "%c's ", cg_letter(side));
	else if (!file->is_whole)
		cg_say(wording->words, "what is %s to ", file->is_added_to ? "added" : "written");
	cg_say_escaped(wording->words, cg_span_of(file->name));
}

/* "A", or "A's a.txt" where the names differ. */
static void say_side(const struct wording *wording, int side)
{
	if (wording->has_one_name)
		cg_say(wording->words, "%c", cg_letter(side));
	else
		say_file(wording, side);
}

static void say_both(const struct wording *wording)
{
	struct cg_words *words = wording->words;
	const uint64_t line = wording->of[CGDIFF_A].line, line_in_b = wording->of[CGDIFF_B].line;
	if (line > 0)
		cg_say(words, "line %s", cgdiff_cardinal(line).text);
	else
		cg_say(words, "at offset %s", cgdiff_cardinal(wording->lent->offset).text);
	if (wording->has_one_name) {
		cg_say(words, line > 0 ? " of " : ", ");
		say_file(wording, CGDIFF_A);
	}
	cg_say(words, line > 0 ? " is " : wording->has_one_name ? " has " : " there is ");
	for (int side = 0; side < 2; side++) {
		if (side == CGDIFF_B && line_in_b != line)
			cg_say(words, "; line %s is ", cgdiff_cardinal(line_in_b).text);
		else if (side == CGDIFF_B)
			cg_say(words, ", ");
		say_data(wording, side);
		cg_say(words, " in ");
		say_side(wording, side);
		if (wording->of[side].lacks_byte)
			cg_say(words, " (where it ends)");
	}
}

static void say_shorter(const struct wording *wording, int side)
{
	struct cg_words *words = wording->words;
	const uint64_t size = wording->of[side].size, line = wording->of[side].line;
	say_file(wording, side);
	if (size == 0)
		cg_say(words, " is empty");
	else if (line > 0)
		cg_say(words, " ends after line %s", cgdiff_cardinal(line - 1).text);
	else
		cg_say(words, " ends after %s byte%s", cgdiff_cardinal(size).text, cg_plural(size));
	if (wording->has_one_name)
		cg_say(words, " in %c", cg_letter(side));
	cg_say(words, "; %s", wording->has_one_name ? "in " : "");
	say_side(wording, !side);
	cg_say(words, "%s %s", wording->has_one_name ? " it" : "",
	       size == 0 && wording->lent->offset == 0 ? "starts" : "goes on");
	if (size == wording->of[side].offset) {
		cg_say(words, " with ");
		say_data(wording, !side);
	}
}

static void say_name(const struct wording *wording, int side)
{
	cg_say_escaped(wording->words, cg_span_of(wording->of[side].name));
}

static void say_lone_writer(const struct wording *wording, int side)
{
	struct cg_words *words = wording->words;
	cg_say(words, "only %c writes to ", cg_letter(side));
	say_name(wording, side);
	if (wording->lent->offset > 0)
		cg_say(words, " at offset %s", cgdiff_cardinal(wording->lent->offset).text);
	if (!wording->is_binary && wording->lent->text[side]) {
		cg_say(words, ": ");
		say_data(wording, side);
	}
}

/* "removes cache", "makes the folder out" */
static void say_change(const struct wording *wording, int side)
{
	static const char *const verbs[CG_FILE_TYPES] = {
		[CG_FILE_ABSENT] = "removes",
		[CG_FILE_REGULAR] = "writes",
		[CG_FILE_FOLDER] = "makes the folder",
		[CG_FILE_LINK] = "makes the link",
		[CG_FILE_SPECIAL] = "makes the special file",
	};
	const struct cg_file_side *file = &wording->of[side];
	const char *verb = verbs[file->state.is_known ? file->state.type : CG_FILE_REGULAR];
	if (file->state.is_known && !(file->state.flags & CG_STATE_IS_CHANGED))
		verb = "changes the permissions of";
	else if (verb == verbs[CG_FILE_REGULAR] && file->size == 0)
		verb = file->state.flags & CG_STATE_HAD_CONTENT ? "empties"
								: "makes the empty file";
	cg_say(wording->words, "%c %s ", cg_letter(side), verb);
	say_name(wording, side);
}

static void say_lone_change(const struct wording *wording, int side)
{
	const struct cg_file_side *file = &wording->of[side];
	if (file->size > 0 && (!file->state.is_known || file->state.type == CG_FILE_REGULAR)) {
		say_lone_writer(wording, side);
	} else {
		cg_say(wording->words, "only ");
		say_change(wording, side);
	}
}

static void say_lone_line(const struct wording *wording, int side)
{
	cg_say(wording->words, "line %s of ", cgdiff_cardinal(wording->of[side].line).text);
	say_file(wording, side);
	cg_say(wording->words, " is ");
	say_data(wording, side);
	cg_say(wording->words, " in %c, and has no counterpart in %c", cg_letter(side),
	       cg_letter(!side));
}

static void say_states(const struct wording *wording, enum cg_file_change form)
{
	static const char *const types[CG_FILE_TYPES] = {
		[CG_FILE_ABSENT] = "is gone",
		[CG_FILE_REGULAR] = "is a file",
		[CG_FILE_FOLDER] = "is a folder",
		[CG_FILE_LINK] = "is a link",
		[CG_FILE_SPECIAL] = "is a special file",
	};
	struct cg_words *words = wording->words;
	for (int side = 0; side < 2; side++) {
		const struct cg_file_side *file = &wording->of[side];
		cg_say(words, "%s", side == CGDIFF_B ? ", but " : "");
		const bool is_named = side == CGDIFF_A || !wording->has_one_name;
		if (is_named) {
			say_name(wording, side);
			cg_say(words, " ");
		}
		if (form == CG_DIFFERS_IN_TYPE)
			cg_say(words, "%s", types[file->state.type]);
		else if (form == CG_DIFFERS_IN_MODE)
			cg_say(words, "%s%03o", is_named ? "has the permissions " : "",
			       file->state.mode);
		else if (form == CG_DIFFERS_IN_OLD_CONTENT)
			cg_say(words, "%s",
			       file->is_added_to ? "keeps its old content" : "is overwritten");
		cg_say(words, " in %c", cg_letter(side));
	}
}

/* For a link's target, and for the names in a folder. */
static void say_entries(const struct wording *wording, const char *noun, const char *verb)
{
	cg_say(wording->words, "the %s ", noun);
	say_name(wording, CGDIFF_A);
	cg_say(wording->words, " %s ", verb);
	for (int side = 0; side < 2; side++) {
		if (wording->lent->text[side])
			say_data(wording, side);
		else
			cg_say(wording->words, "nothing more");
		cg_say(wording->words, side == CGDIFF_A ? " in A, " : " in B");
	}
}

static void say_missing_newline(const struct wording *wording, int side)
{
	cg_say(wording->words, "line %s of ", cgdiff_cardinal(wording->of[side].line).text);
	say_file(wording, side);
	cg_say(wording->words, " ends without a newline");
	if (wording->has_one_name)
		cg_say(wording->words, " in %c", cg_letter(side));
}

static void say_content(const struct wording *wording, const struct cg_finding *finding)
{
	const int side = wording->of[CGDIFF_B].lacks_byte;
	const struct cg_file_side *shorter = &wording->of[side], *longer = &wording->of[!side];
	const bool ends = shorter->lacks_byte;
	const bool is_unwritten =
		shorter->size == 0 && (!shorter->state.is_known || shorter->is_added_to);
	if (finding->detail.files.is_listing)
		say_entries(wording, "folder", "lists");
	else if (shorter->state.type == CG_FILE_LINK)
		say_entries(wording, "link", "leads to");
	else if (ends && finding->lent.aspect == CGDIFF_ASPECT_OUTPUT &&
		 (is_unwritten || shorter->size > shorter->offset))
		say_lone_writer(wording, !side);
	else if (ends && (finding->lent.line == 0 || longer->column == 0))
		say_shorter(wording, side);
	else if (ends && finding->text[!side].count == longer->column)
		say_missing_newline(wording, side);
	else
		say_both(wording);
	if (finding->detail.files.is_also_written)
		cg_say(wording->words, " (the runs also write it)");
}

void cg_say_files(struct cg_words *words, const struct cg_finding *finding)
{
	const struct cg_files_detail *files = &finding->detail.files;
	const struct wording wording = { words, &finding->lent, files->of,
					 files->of[0].name == files->of[1].name, files->is_binary };
	const int lone_side = files->of[CGDIFF_A].lacks_byte;
	switch (files->form) {
	case CG_DIFFERS_IN_CONTENT:
		say_content(&wording, finding);
		break;
	case CG_DIFFERS_IN_LINES:
		say_lone_line(&wording, lone_side);
		break;
	case CG_DIFFERS_IN_SIDE:
		say_lone_change(&wording, lone_side);
		break;
	case CG_DIFFERS_IN_NAME:
		say_change(&wording, CGDIFF_A);
		cg_say(words, ", where ");
		say_change(&wording, CGDIFF_B);
		break;
	case CG_DIFFERS_IN_TYPE:
	case CG_DIFFERS_IN_MODE:
	case CG_DIFFERS_IN_OLD_CONTENT:
		say_states(&wording, files->form);
		break;
	}
}

void cg_say_unseen(struct cg_words *words, const struct cg_limit *limit)
{
	static const char *const hows[] = {
		[CG_UNSEEN_MAPPED] = "through a memory mapping",
		[CG_UNSEEN_IN_KERNEL] = "without passing through the program",
		[CG_UNSEEN_QUEUED] = "with asynchronous I/O",
		[CG_UNSEEN_SOCKET] = "to sockets",
		[CG_UNSEEN_UNREADABLE] = "but could not be read back",
		[CG_UNSEEN_TOO_LARGE] = "to a size too large to keep",
		[CG_UNSEEN_TOO_MANY] = "to some files, as not all could be followed",
		[CG_UNSEEN_REASONS] = "in too many scattered pieces",
	};
	const uint64_t others = limit->numbers[0] - 1;
	if (limit->kind == CGDIFF_DOUBT_MISSING_OUTPUT)
		cg_say(words, "%s ",
		       limit->sides == CG_BOTH_SIDES           ? "both traces lack"
		       : limit->sides == cg_side_bit(CGDIFF_A) ? "A lacks"
							       : "B lacks");
	if (limit->code == CG_LIMIT_UNSEEN_BYTES) {
		cg_say(words, "what was");
	} else {
		cg_say_escaped(words, cg_span_of(limit->texts[0]));
		if (others > 0)
			cg_say(words, " and %s other file%s", cgdiff_cardinal(others).text,
			       cg_plural(others));
		cg_say(words, ", which %s", others > 0 ? "were" : "was");
	}
	cg_say(words, " %s %s", limit->aspect == CGDIFF_ASPECT_INPUT ? "read" : "written",
	       hows[CG_MIN(limit->numbers[1], CG_UNSEEN_REASONS)]);
}
