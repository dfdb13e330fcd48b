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
	if (wording->is_binary)
		cg_say(wording->words, "%s", text);
	else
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
	const uint64_t line = wording->lent->line;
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
		cg_say(words, "%s", side == CGDIFF_B ? ", " : "");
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
	const uint64_t size = wording->of[side].size, line = wording->lent->line;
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

static void say_lone_writer(const struct wording *wording, int side)
{
	struct cg_words *words = wording->words;
	cg_say(words, "only %c writes to ", cg_letter(side));
	cg_say_escaped(words, cg_span_of(wording->of[side].name));
	if (wording->lent->offset > 0)
		cg_say(words, " at offset %s", cgdiff_cardinal(wording->lent->offset).text);
	if (!wording->is_binary && wording->lent->text[side]) {
		cg_say(words, ": ");
		say_data(wording, side);
	}
}

static void say_missing_newline(const struct wording *wording, int side)
{
	cg_say(wording->words, "line %s of ", cgdiff_cardinal(wording->lent->line).text);
	say_file(wording, side);
	cg_say(wording->words, " ends without a newline");
	if (wording->has_one_name)
		cg_say(wording->words, " in %c", cg_letter(side));
}

void cg_say_files(struct cg_words *words, const struct cg_finding *finding)
{
	const struct cg_files_detail *files = &finding->detail.files;
	const struct wording wording = { words, &finding->lent, files->of,
					 files->of[0].name == files->of[1].name, files->is_binary };
	const int side = files->of[CGDIFF_B].lacks_byte;
	const struct cg_file_side *shorter = &files->of[side], *longer = &files->of[!side];
	const bool ends = shorter->lacks_byte;
	if (ends && finding->lent.aspect == CGDIFF_ASPECT_OUTPUT &&
	    (!shorter->exists || shorter->size > shorter->offset))
		say_lone_writer(&wording, !side);
	else if (ends && (finding->lent.line == 0 || longer->column == 0))
		say_shorter(&wording, side);
	else if (ends && finding->text[!side].count == longer->column)
		say_missing_newline(&wording, side);
	else
		say_both(&wording);
	if (files->is_also_written)
		cg_say(words, " (the runs also write it)");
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
		[CG_UNSEEN_TOO_MANY] = "to more files than are kept",
		[CG_UNSEEN_REASONS] = "in too many scattered pieces",
	};
	const uint64_t others = limit->numbers[0] - 1;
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
