/*
 * Text in output that does not count: what is masked, and the lines and words that rules name.
 * Those are numbered as in A.
 *
 *	took 0.31 s for 12 jobs
 *	took 10.2 s for 12 jobs        ignore-output stdout:1:2
 */
#include "aspects/transfers/lines.h"

#include <inttypes.h>
#include <stdio.h>

#include "aspects/ignored.h"
#include "view/rules/value_rules.h"

enum {
	LONGEST_LINE = 1 << 20,
	WORDS = 64, /* Told apart in one line. Word 0 stands for all of it. */
	/* While learning, for one file: */
	MOST_RANGES = 32,      /* Beyond these, neighbouring ranges are joined. */
	MOST_EXTRA_LINES = 32, /* Different ones. Beyond these, the rest of the file is noise. */
	LITERAL_LINES = 8,     /* Beyond these, the rule for an extra line fits any numbers. */
	LONGEST_EXTRA_LINE = 200,
	LINES_SEARCHED = 256, /* For the place where the sides are in step again. */
};

#define WHOLE_LINE UINT64_C(1)

struct range {
	uint64_t first, last;
};

struct comparing {
	struct cg_files *files;
	struct cg_match *match;
	const char *names[2];
	CG_ARRAY(const struct cg_rule *) rules; /* Those for these files. */
	struct cg_line_reader readers[2];
	struct cg_text copies[2]; /* Of the lines, with the masks applied. */

	bool learns;
	struct range open[WORDS]; /* 0 for none. */
	size_t ranges, extra_lines;
};

struct cg_span cg_read_line(struct cg_line_reader *reader, uint64_t offset)
{
	struct cg_text *window = &reader->window;
	uint64_t end;
	if (!cg_content_has(reader->content, offset, &end))
		return cg_span_of("");
	const size_t most = (size_t)CG_MIN(end - offset, LONGEST_LINE);
	for (size_t wanted = CG_PAGE_BYTES;; wanted *= 4) {
		const uint64_t skipped = offset - reader->window_start;
		if (skipped < window->count) {
			const struct cg_span rest = { window->at + skipped,
						      CG_MIN(window->count - skipped, most) };
			const char *newline = memchr(rest.at, '\n', rest.length);
			if (newline || rest.length == most)
				return newline ? cg_span_head(rest, (size_t)(newline + 1 - rest.at))
					       : rest;
		}
		const size_t length = CG_MIN(wanted, most);
		window->count = 0;
		if (!CG_RESERVE(*window, length, reader->pages->err) ||
		    !cg_content_read(reader->pages, reader->content, offset, window->at, length))
			return cg_span_of("");
		window->count = length;
		reader->window_start = offset;
	}
}

/* Of a stream, only the page before its first difference is still there. */
void cg_rewind_to_line(const struct cg_files *files, struct cg_file_difference *difference)
{
	struct cg_match *match = &difference->match;
	for (int side = 0; side < 2; side++) {
		struct cg_position *at = &match->at[side];
		const uint64_t start =
			at->offset - CG_MIN(at->offset - at->line_start, CG_PAGE_BYTES / 2);
		uint64_t end;
		if (cg_content_has(&cg_file_of(files, difference, side)->content, start, &end) &&
		    end >= at->offset)
			at->offset = start;
	}
	match->differs = match->lacks[CGDIFF_A] = match->lacks[CGDIFF_B] = false;
}

static bool is_in_word(char c)
{
	return cg_is_letter(c) || cg_is_digit(c) || (unsigned char)c > 0x7f ||
	       c == CG_MASKED_BYTE || (c && strchr("._:+-", c));
}

bool cg_is_word(struct cg_span token)
{
	return token.length > 0 && is_in_word(token.at[0]);
}

struct cg_span cg_take_token(struct cg_span *rest)
{
	while (cg_take(rest, " ") || cg_take(rest, "\t"))
		continue;
	size_t length = rest->length > 0;
	while (length < rest->length && is_in_word(rest->at[0]) && is_in_word(rest->at[length]))
		length++;
	const struct cg_span token = cg_span_head(*rest, length);
	*rest = cg_span_from(*rest, length);
	return token;
}

/* A bit for each word that differs. */
static uint64_t compare_words(struct comparing *comparing, const struct cg_span lines[2])
{
	struct cg_masks *masks = comparing->files->masks;
	struct cg_span rests[2] = { cg_masks_apply(masks, lines[0], &comparing->copies[0]),
				    cg_masks_apply(masks, lines[1], &comparing->copies[1]) };
	uint64_t differing = 0;
	for (uint32_t word = 0; rests[0].length > 0 || rests[1].length > 0;) {
		const struct cg_span a = cg_take_token(&rests[0]), b = cg_take_token(&rests[1]);
		const bool are_words = cg_is_word(a) && cg_is_word(b);
		word += are_words;
		if (cg_masks_compare(masks, (const struct cg_span[]){ a, b }).is_whole)
			continue;
		if (!are_words || word >= WORDS)
			return WHOLE_LINE;
		differing |= UINT64_C(1) << word;
	}
	return differing ? differing : WHOLE_LINE;
}

/* The words that rules discount in all lines of the range. */
static uint64_t discounted_words(const struct comparing *comparing, struct range lines)
{
	uint64_t words = 0;
	for (size_t i = 0; i < comparing->rules.count; i++) {
		const struct cg_rule *rule = comparing->rules.at[i];
		if (rule->first_line <= lines.first && lines.last <= rule->last_line &&
		    rule->number < WORDS)
			words |= rule->number == 0 ? UINT64_MAX : UINT64_C(1) << rule->number;
	}
	return words;
}

static void note_range(struct comparing *comparing, struct range lines, uint32_t word)
{
	char suffix[80] = "";
	int used = 0;
	if (lines.first == 0)
		return;
	if (lines.first > 1 || lines.last != UINT64_MAX)
		used = snprintf(suffix, sizeof(suffix), ":%" PRIu64 "%s", lines.first,
				lines.last > lines.first ? "-" : "");
	if (lines.last > lines.first && lines.last != UINT64_MAX)
		used += snprintf(suffix + used, sizeof(suffix) - (size_t)used, "%" PRIu64,
				 lines.last);
	if (word > 0)
		snprintf(suffix + used, sizeof(suffix) - (size_t)used, ":%u", word);
	comparing->ranges++;
	cg_note_file_noise(comparing->files->context, "ignore-output", comparing->names, suffix);
}

static void learn_line(struct comparing *comparing, uint64_t line, uint64_t words)
{
	for (uint32_t word = 0; word < WORDS; word++) {
		struct range *open = &comparing->open[word];
		if (!(words >> word & 1))
			continue;
		if (open->first == 0 ||
		    (open->last + 1 < line && comparing->ranges < MOST_RANGES)) {
			note_range(comparing, *open, word);
			open->first = line;
		}
		open->last = line;
	}
}

static void skip_line(struct cg_match *match, int side, struct cg_span line)
{
	struct cg_position *at = &match->at[side];
	match->is_binary = match->is_binary || memchr(line.at, '\0', line.length);
	at->offset += line.length;
	if (cg_ends_with(line, "\n")) {
		at->line_start = at->offset;
		at->newlines++;
	}
}

/* Equal for lines that differ only in digits and blanks. */
static uint64_t shape_of(struct cg_span line)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < line.length; i++)
		if (!cg_is_digit(line.at[i]) && !cg_is_blank(line.at[i]))
			hash = cg_mix(hash, (uint8_t)line.at[i] + 1U);
	return hash;
}

/* How many lines the side has before the next of that shape; 0 stands for its end. */
static size_t distance_to(struct comparing *comparing, int side, uint64_t shape)
{
	uint64_t offset = comparing->match->at[side].offset;
	for (size_t count = 0; count < LINES_SEARCHED; count++) {
		const struct cg_span line = cg_read_line(&comparing->readers[side], offset);
		if (shape_of(line) == shape)
			return count;
		if (line.length == 0)
			break;
		offset += line.length;
	}
	return SIZE_MAX;
}

/* The side whose next line has no counterpart, or -1. It moves the readers, so `lines` go stale. */
static int find_extra_line(struct comparing *comparing, const struct cg_span lines[2])
{
	const uint64_t shapes[] = { shape_of(lines[0]), shape_of(lines[1]) };
	if (lines[0].length == 0 || lines[1].length == 0)
		return lines[0].length == 0;
	if (shapes[0] == shapes[1])
		return -1;
	const size_t in_a = distance_to(comparing, CGDIFF_A, shapes[CGDIFF_B]),
		     in_b = distance_to(comparing, CGDIFF_B, shapes[CGDIFF_A]);
	return CG_MIN(in_a, in_b) == SIZE_MAX ? -1 : in_b < in_a;
}

/* A line that one good run has and another lacks is known by its text, as its number varies. */
static bool learn_extra_line(struct comparing *comparing, int side)
{
	struct cg_aspect_context *context = comparing->files->context;
	const struct cg_span line =
		cg_read_line(&comparing->readers[side], comparing->match->at[side].offset);
	const uint32_t known = context->noise->table.count;
	struct cg_span text = line;
	cg_take_end(&text, "\n");
	if (text.length == 0 || text.length > LONGEST_EXTRA_LINE ||
	    memchr(text.at, '\0', text.length) || comparing->extra_lines == MOST_EXTRA_LINES ||
	    !cg_note_line_noise(context, text, comparing->extra_lines >= LITERAL_LINES))
		return false;
	comparing->extra_lines += context->noise->table.count - known;
	skip_line(comparing->match, side, line);
	return true;
}

static void read_both(struct comparing *comparing, struct cg_span lines[2])
{
	for (int side = 0; side < 2; side++)
		lines[side] =
			cg_read_line(&comparing->readers[side], comparing->match->at[side].offset);
}

/* Whether rules allow the two lines to differ as they do. While learning, they are made to. */
static bool is_discounted(struct comparing *comparing, const struct cg_span lines[2], bool learns)
{
	const struct cg_match *match = comparing->match;
	const uint64_t number = match->at[CGDIFF_A].newlines + 1;
	if (match->has_gap || match->is_binary || lines[0].length == 0 || lines[1].length == 0 ||
	    memchr(lines[0].at, '\0', lines[0].length) || (comparing->rules.count == 0 && !learns))
		return false;
	const uint64_t words = compare_words(comparing, lines) &
			       ~discounted_words(comparing, (struct range){ number, number });
	if (learns)
		learn_line(comparing, number, words);
	return words == 0 || learns;
}

/* Passes the next line of one side or of both. Otherwise it moves on to where they disagree. */
static bool pass_line(struct comparing *comparing)
{
	struct cg_masks *masks = comparing->files->masks;
	struct cg_match *match = comparing->match;
	struct cg_span lines[2];
	read_both(comparing, lines);
	if (lines[0].length + lines[1].length == 0)
		return false;
	for (int side = 0; side < 2; side++)
		if (cg_masks_hide_line(masks, lines[side])) {
			skip_line(match, side, lines[side]);
			return true;
		}
	const struct cg_agreement agreement = cg_masks_compare(masks, lines);
	bool passes = agreement.is_whole || is_discounted(comparing, lines, false);
	if (!passes && comparing->learns && !match->has_gap && !match->is_binary) {
		const int extra = find_extra_line(comparing, lines);
		if (extra >= 0 && learn_extra_line(comparing, extra))
			return true;
		read_both(comparing, lines);
		passes = extra < 0 && is_discounted(comparing, lines, true);
	}
	for (int side = 0; side < 2; side++)
		skip_line(match, side,
			  passes ? lines[side] : cg_span_head(lines[side], agreement.at[side]));
	return passes;
}

static bool is_rest_ignored(const struct comparing *comparing)
{
	const struct range rest = { comparing->match->at[CGDIFF_A].newlines + 1, UINT64_MAX };
	return discounted_words(comparing, rest) & WHOLE_LINE;
}

/* The lines end at a gap in what is known, and there may be more behind it. */
static void pass_lines(struct comparing *comparing, struct cg_file_difference *difference)
{
	struct cg_match *match = comparing->match;
	for (uint64_t reached = 0;
	     match->differs && match->at[0].offset + match->at[1].offset >= reached;) {
		cg_rewind_to_line(comparing->files, difference);
		while (!is_rest_ignored(comparing) && pass_line(comparing))
			continue;
		reached = CG_MAX(reached, match->at[0].offset + match->at[1].offset) + 1;
		if (is_rest_ignored(comparing) || !cg_files_match(comparing->files, difference))
			return;
	}
}

static void finish_learning(struct comparing *comparing)
{
	struct cg_match *match = comparing->match;
	for (uint32_t word = 0; word < WORDS; word++)
		note_range(comparing, comparing->open[word], word);
	if (match->differs)
		note_range(comparing,
			   (struct range){ match->at[CGDIFF_A].newlines + 1, UINT64_MAX }, 0);
	match->differs = false;
}

static bool compare_lines(struct cg_files *files, struct cg_file_difference *difference,
			  bool learns)
{
	struct cg_aspect_context *context = files->context;
	struct comparing comparing = { .files = files,
				       .match = &difference->match,
				       .learns = learns };
	const struct cg_rule *rule;
	for (int side = 0; side < 2; side++) {
		comparing.readers[side].pages = &files->pages;
		comparing.readers[side].content = &cg_file_of(files, difference, side)->content;
		comparing.names[side] = cg_file_name(files, difference->names[side]);
	}
	for (size_t i = 0;
	     files->aspect == CGDIFF_ASPECT_OUTPUT && (rule = cg_detail_rule(context, i)); i++)
		if (cg_rule_covers_file(rule, CGDIFF_ASPECT_OUTPUT, comparing.names[0]) ||
		    cg_rule_covers_file(rule, CGDIFF_ASPECT_OUTPUT, comparing.names[1]))
			(void)CG_PUSH(comparing.rules, rule, context->err);
	pass_lines(&comparing, difference);
	if (learns)
		finish_learning(&comparing);
	free(comparing.rules.at);
	for (int side = 0; side < 2; side++) {
		free(comparing.readers[side].window.at);
		free(comparing.copies[side].at);
	}
	return !cg_failed(context->err);
}

bool cg_pass_ignored_lines(struct cg_files *files, struct cg_file_difference *difference)
{
	return compare_lines(files, difference, false);
}

bool cg_learn_noisy_lines(struct cg_files *files, struct cg_file_difference *difference)
{
	return compare_lines(files, difference, true);
}
