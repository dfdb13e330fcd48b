/* The sentences on files and streams: where two differ, and which could not be compared. */
#include "aspects/quote.h"
#include "aspects/transfers/files.h"

enum {
	REACH = 512, /* How much of a line is kept on either side of the difference. */
	HEX_BYTES = 4,
};

/* The bytes of one side around the difference. */
struct excerpt {
	char bytes[2 * REACH];
	size_t length;
	size_t at; /* Of the difference. */
};

struct wording {
	struct cg_writer sentence;
	const struct cg_match *match;
	const struct cg_file *files[2];
	const char *names[2];
	bool is_output, has_one_name, is_binary;
	struct excerpt excerpts[2];
};

static bool take_excerpt(struct cg_pages *pages, const struct cg_file *file,
			 const struct cg_match *match, int side, struct excerpt *excerpt)
{
	const uint64_t before =
		match->has_gap || match->is_binary ? 0 : match->offset - match->line_start;
	uint64_t end;
	excerpt->at = (size_t)CG_MIN(before, REACH);
	const uint64_t start = cg_offset_in(match, side) - excerpt->at;
	if (cg_content_has(&file->content, start, &end))
		excerpt->length = (size_t)CG_MIN(end - start, excerpt->at + REACH);
	return cg_content_read(pages, &file->content, start, excerpt->bytes, excerpt->length);
}

static struct cg_span line_of(const struct excerpt *excerpt)
{
	const char *end = memchr(excerpt->bytes, '\n', excerpt->length);
	return (struct cg_span){ excerpt->bytes,
				 end ? (size_t)(end - excerpt->bytes) : excerpt->length };
}

/* Where there is no byte, a gap in a new file holds a zero. */
static void say_hex(const struct cg_writer *writer, const struct excerpt *excerpt)
{
	cg_say(writer, "%02x",
	       excerpt->length > excerpt->at ? (uint8_t)excerpt->bytes[excerpt->at] : 0);
	for (size_t i = excerpt->at + 1; i < CG_MIN(excerpt->length, excerpt->at + HEX_BYTES); i++)
		cg_say(writer, " %02x", (uint8_t)excerpt->bytes[i]);
}

static void say_data(const struct wording *wording, int side)
{
	const struct excerpt *excerpt = &wording->excerpts[side];
	if (wording->is_binary)
		say_hex(&wording->sentence, excerpt);
	else
		cg_say_around(&wording->sentence, line_of(excerpt), excerpt->at);
}

static void say_file(const struct wording *wording, int side)
{
	const struct cg_file *file = wording->files[side];
	const bool is_all = !wording->is_output || file->is_sized ||
			    cg_is_standard_stream(cg_span_of(wording->names[side]));
	if (!wording->has_one_name)
		cg_say(&wording->sentence, "%c's ", cg_letter(side));
	else if (!is_all)
		cg_say(&wording->sentence, "what is %s to ",
		       file->is_added_to ? "added" : "written");
	cg_say_escaped(&wording->sentence, cg_span_of(wording->names[side]));
}

/* "A", or "A's a.txt" where the names differ. */
static void say_side(const struct wording *wording, int side)
{
	if (wording->has_one_name)
		cg_say(&wording->sentence, "%c", cg_letter(side));
	else
		say_file(wording, side);
}

static void say_both(const struct wording *wording, uint64_t line)
{
	const struct cg_writer *sentence = &wording->sentence;
	if (line > 0)
		cg_say(sentence, "line %s", cgdiff_cardinal(line).text);
	else
		cg_say(sentence, "at offset %s", cgdiff_cardinal(wording->match->offset).text);
	if (wording->has_one_name) {
		cg_say(sentence, line > 0 ? " of " : ", ");
		say_file(wording, CGDIFF_A);
	}
	cg_say(sentence, line > 0 ? " is " : wording->has_one_name ? " has " : " there is ");
	for (int side = 0; side < 2; side++) {
		cg_say(sentence, side == CGDIFF_B ? ", " : "");
		say_data(wording, side);
		cg_say(sentence, " in ");
		say_side(wording, side);
		if (wording->match->lacks[side])
			cg_say(sentence, " (where it ends)");
	}
}

static void say_shorter(const struct wording *wording, int side, uint64_t line)
{
	const struct cg_writer *sentence = &wording->sentence;
	const uint64_t size = wording->files[side]->size;
	say_file(wording, side);
	if (size == 0)
		cg_say(sentence, " is empty");
	else if (line > 0)
		cg_say(sentence, " ends after line %s", cgdiff_cardinal(line - 1).text);
	else
		cg_say(sentence, " ends after %s byte%s", cgdiff_cardinal(size).text,
		       cg_plural(size));
	if (wording->has_one_name)
		cg_say(sentence, " in %c", cg_letter(side));
	cg_say(sentence, "; %s", wording->has_one_name ? "in " : "");
	say_side(wording, !side);
	cg_say(sentence, "%s %s", wording->has_one_name ? " it" : "",
	       size == 0 && wording->match->offset == 0 ? "starts" : "goes on");
	if (size == cg_offset_in(wording->match, side)) {
		cg_say(sentence, " with ");
		say_data(wording, !side);
	}
}

static void say_lone_writer(const struct wording *wording, int side)
{
	const struct cg_writer *sentence = &wording->sentence;
	cg_say(sentence, "only %c writes to ", cg_letter(side));
	cg_say_escaped(sentence, cg_span_of(wording->names[side]));
	if (wording->match->offset > 0)
		cg_say(sentence, " at offset %s", cgdiff_cardinal(wording->match->offset).text);
	if (!wording->is_binary && wording->excerpts[side].length > 0) {
		cg_say(sentence, ": ");
		say_data(wording, side);
	}
}

static void say_difference(const struct wording *wording, uint64_t line)
{
	const struct cg_match *match = wording->match;
	const int shorter = match->lacks[CGDIFF_B];
	const struct cg_file *file = wording->files[shorter];
	const struct excerpt *longer = &wording->excerpts[!shorter];
	const bool ends = match->lacks[shorter];
	if (ends && wording->is_output &&
	    (file->mark == 0 || file->size > cg_offset_in(match, shorter))) {
		say_lone_writer(wording, !shorter);
	} else if (ends && (line == 0 || longer->at == 0)) {
		say_shorter(wording, shorter, line);
	} else if (ends && line_of(longer).length == longer->at) {
		cg_say(&wording->sentence, "line %s of ", cgdiff_cardinal(line).text);
		say_file(wording, shorter);
		cg_say(&wording->sentence, " ends without a newline%s%s",
		       wording->has_one_name ? " in " : "",
		       !wording->has_one_name ? ""
		       : shorter              ? "B"
					      : "A");
	} else {
		say_both(wording, line);
	}
}

/* One cause gives other numbers in each test. */
static void sign(const struct cg_writer *signature, struct cg_span line)
{
	cg_say(signature, "\n");
	for (size_t i = 0; i < line.length; i++)
		if (!cg_is_digit(line.at[i]))
			cg_say(signature, "%c", line.at[i]);
}

bool cg_describe_files(struct cg_files *files, const struct cg_file_difference *difference,
		       struct cg_finding *finding)
{
	struct cg_inquiry *inquiry = files->inquiry;
	const struct cg_match *match = &difference->match;
	struct wording wording = { .sentence = cg_writer_of(inquiry, &finding->sentence),
				   .match = match,
				   .is_output = files->aspect == CGDIFF_ASPECT_OUTPUT,
				   .has_one_name = difference->names[0] == difference->names[1],
				   .is_binary = match->is_binary };
	for (int side = 0; side < 2; side++) {
		struct excerpt *excerpt = &wording.excerpts[side];
		wording.files[side] = &files->named.at[difference->names[side]].of[side];
		wording.names[side] = cg_file_name(files, difference->names[side]);
		if (!take_excerpt(&files->pages, wording.files[side], match, side, excerpt))
			return false;
		wording.is_binary |= memchr(excerpt->bytes, '\0', excerpt->length) ||
				     (!match->lacks[side] && excerpt->length <= excerpt->at);
	}
	finding->lent.offset = match->offset;
	finding->lent.line = wording.is_binary || match->has_gap ? 0 : match->newlines + 1;
	say_difference(&wording, finding->lent.line);
	const struct cg_writer signature = cg_writer_of(inquiry, &finding->signature);
	cg_say(&signature, "%s\n%s", cgdiff_aspect_name(files->aspect),
	       wording.has_one_name ? wording.names[0] : "");
	for (int side = 0; side < 2; side++) {
		const struct excerpt *excerpt = &wording.excerpts[side];
		const struct cg_writer text = cg_writer_of(inquiry, &finding->text[side]);
		if (!wording.is_binary && excerpt->length > 0) {
			cg_text_append(text.text, line_of(excerpt), inquiry->err);
			sign(&signature, line_of(excerpt));
		} else if (wording.is_binary && !match->lacks[side]) {
			say_hex(&text, excerpt);
		}
	}
	return cg_text_append(&finding->name, cg_span_of(wording.names[0]), inquiry->err) &&
	       !cg_failed(inquiry->err);
}

/* Past the last reason comes one of our own. */
static const char *const hows[CG_UNSEEN_REASONS + 1] = {
	[CG_UNSEEN_MAPPED] = "through a memory mapping",
	[CG_UNSEEN_IN_KERNEL] = "without passing through the program",
	[CG_UNSEEN_QUEUED] = "with asynchronous I/O",
	[CG_UNSEEN_SOCKET] = "to sockets",
	[CG_UNSEEN_REASONS] = "in too many scattered pieces",
};

static bool is_unseen_for(const struct cg_file *file, size_t reason)
{
	return reason == CG_UNSEEN_REASONS ? file->content.is_scattered
					   : file->is_unseen && file->reason == reason;
}

static bool tell_unseen_files(const struct cg_files *files, size_t reason, const char *verb)
{
	size_t count = 0, first = 0;
	for (size_t i = files->named.count; i-- > 0;)
		if (is_unseen_for(&files->named.at[i].of[0], reason) ||
		    is_unseen_for(&files->named.at[i].of[1], reason)) {
			count++;
			first = i;
		}
	if (count == 0)
		return true;
	struct cg_text names = { 0 };
	const struct cg_writer writer = cg_writer_of(files->inquiry, &names);
	cg_say_escaped(&writer, cg_span_of(cg_file_name(files, first)));
	if (count > 1)
		cg_say(&writer, " and %s other file%s", cgdiff_cardinal(count - 1).text,
		       cg_plural(count - 1));
	const bool ok = names.at &&
			cg_add_unread(files->inquiry, files->aspect, count, "%s, which %s %s %s",
				      names.at, count > 1 ? "were" : "was", verb, hows[reason]);
	free(names.at);
	return ok;
}

bool cg_files_tell_unseen(const struct cg_files *files)
{
	struct cg_inquiry *inquiry = files->inquiry;
	const char *verb = files->aspect == CGDIFF_ASPECT_INPUT ? "read" : "written";
	for (size_t reason = 0; reason < CG_COUNT(hows); reason++)
		if (!tell_unseen_files(files, reason, verb) ||
		    (reason < CG_UNSEEN_REASONS && files->has_unseen[reason] &&
		     !cg_add_unread(inquiry, files->aspect, 1, "what was %s %s", verb,
				    hows[reason])))
			return false;
	return (!files->is_full || cg_add_unread(inquiry, files->aspect, 1,
						 "the files that were %s after the first %s", verb,
						 cgdiff_cardinal(files->named.count).text)) &&
	       (!(cg_was_paused(inquiry, CGDIFF_A) || cg_was_paused(inquiry, CGDIFF_B)) ||
		cg_add_unread(inquiry, files->aspect, 1, "what was %s while recording was paused",
			      verb));
}
