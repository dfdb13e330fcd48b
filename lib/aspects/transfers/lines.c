/*
 * Noise in output, by line and word. Comparing ends at the first difference that counts, so up to
 * there a line has the same number in both runs.
 *
 *	took 0.31 s for 12 jobs
 *	took 10.2 s for 12 jobs        ignore-output stdout:1:2
 */
#include <inttypes.h>
#include <stdio.h>

#include "aspects/ignored.h"
#include "aspects/transfers/files.h"
#include "view/rules/value_rules.h"

enum {
	LONGEST_LINE = 4096,
	WORDS = 64,       /* Told apart in one line. Word 0 stands for all of it. */
	MOST_RANGES = 32, /* Learnt for one file, before the gaps between them are taken in. */
};

#define WHOLE_LINE UINT64_C(1)

struct line {
	char bytes[LONGEST_LINE];
	size_t length; /* With its newline. */
};

struct range {
	uint64_t first, last;
};

struct passing {
	struct cg_files *files;
	const struct cg_file *pair[2];
	const char *names[2];
	CG_ARRAY(const struct cg_rule *) rules; /* Those for these files. */
	struct line lines[2];

	struct range open[WORDS]; /* While learning; 0 for none. */
	size_t ranges;
	uint64_t first_unlike; /* The first line that differs in more than its words. */
};

bool cg_has_output_rules(const struct cg_aspect_context *context)
{
	const struct cg_rule *rule;
	for (size_t i = 0; (rule = cg_detail_rule(context, i)); i++)
		if (rule->aspect == CGDIFF_ASPECT_OUTPUT)
			return true;
	return false;
}

/* False if the side has no line of text there. */
static bool read_line(struct passing *passing, const struct cg_match *match, int side)
{
	const struct cg_content *content = &passing->pair[side]->content;
	const uint64_t start = cg_offset_in(match, side) - (match->offset - match->line_start);
	struct line *line = &passing->lines[side];
	uint64_t end;
	if (match->has_gap || match->is_binary ||
	    match->offset - match->line_start >= LONGEST_LINE ||
	    !cg_content_has(content, start, &end))
		return false;
	const size_t length = (size_t)CG_MIN(end - start, LONGEST_LINE);
	if (!cg_content_read(&passing->files->pages, content, start, line->bytes, length))
		return false;
	const char *newline = memchr(line->bytes, '\n', length);
	line->length = newline ? (size_t)(newline + 1 - line->bytes) : length;
	return (newline || length < LONGEST_LINE) && !memchr(line->bytes, '\0', line->length);
}

static bool is_in_word(char c)
{
	return cg_is_letter(c) || cg_is_digit(c) || (unsigned char)c > 0x7f || strchr("._:+-", c);
}

/* A word or any other character. Blanks are skipped, since they pad a number to its column. */
static struct cg_span take_piece(struct cg_span *rest)
{
	while (cg_take(rest, " ") || cg_take(rest, "\t"))
		continue;
	size_t length = rest->length > 0;
	while (length < rest->length && is_in_word(rest->at[0]) && is_in_word(rest->at[length]))
		length++;
	const struct cg_span piece = cg_span_head(*rest, length);
	*rest = cg_span_from(*rest, length);
	return piece;
}

/* A bit for each word that differs. */
static uint64_t compare_words(const struct line lines[2])
{
	struct cg_span rests[2] = { { lines[0].bytes, lines[0].length },
				    { lines[1].bytes, lines[1].length } };
	uint64_t differing = 0;
	for (uint32_t word = 0; rests[0].length > 0 || rests[1].length > 0;) {
		const struct cg_span a = take_piece(&rests[0]), b = take_piece(&rests[1]);
		const bool are_words =
			a.length > 0 && b.length > 0 && is_in_word(a.at[0]) && is_in_word(b.at[0]);
		word += are_words;
		if (a.length == b.length && memcmp(a.at, b.at, a.length) == 0)
			continue;
		if (!are_words || word >= WORDS)
			return WHOLE_LINE;
		differing |= UINT64_C(1) << word;
	}
	return differing ? differing : WHOLE_LINE;
}

/* The words that rules discount in all lines of the range. */
static uint64_t discounted_words(const struct passing *passing, struct range lines)
{
	uint64_t words = 0;
	for (size_t i = 0; i < passing->rules.count; i++) {
		const struct cg_rule *rule = passing->rules.at[i];
		if (rule->first_line <= lines.first && lines.last <= rule->last_line &&
		    rule->number < WORDS)
			words |= rule->number == 0 ? UINT64_MAX : UINT64_C(1) << rule->number;
	}
	return words;
}

static void note_range(struct passing *passing, struct range lines, uint32_t word)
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
	passing->ranges++;
	cg_note_file_noise(passing->files->context, "ignore-output", passing->names, suffix);
}

static void learn_line(struct passing *passing, uint64_t line, uint64_t words)
{
	if ((words & WHOLE_LINE) && passing->first_unlike == 0)
		passing->first_unlike = line;
	for (uint32_t word = 0; word < WORDS; word++) {
		struct range *open = &passing->open[word];
		if (!(words >> word & 1))
			continue;
		if (open->first == 0 || (open->last + 1 < line && passing->ranges < MOST_RANGES)) {
			note_range(passing, *open, word);
			open->first = line;
		}
		open->last = line;
	}
}

/* Where one run has more lines, those after the first odd one are out of step. */
static void finish_learning(struct passing *passing, struct cg_match *match)
{
	const uint64_t rest = !match->differs         ? UINT64_MAX
			      : passing->first_unlike ? passing->first_unlike
						      : match->newlines + 1;
	for (uint32_t word = 0; word < WORDS; word++)
		if (passing->open[word].first < rest)
			note_range(passing, passing->open[word], word);
	if (match->differs)
		note_range(passing, (struct range){ rest, UINT64_MAX }, 0);
	match->differs = false;
}

static void skip_line(const struct passing *passing, struct cg_match *match)
{
	const struct line *lines = passing->lines;
	match->offset = match->line_start += lines[CGDIFF_A].length;
	match->shift += (uint64_t)lines[CGDIFF_B].length - lines[CGDIFF_A].length;
	match->newlines++;
	match->differs = match->lacks[CGDIFF_A] = match->lacks[CGDIFF_B] = false;
}

static void pass_lines(struct passing *passing, struct cg_match *match)
{
	const bool learns = passing->files->context->noise != NULL;
	while (match->differs) {
		const uint64_t line = match->newlines + 1;
		if (discounted_words(passing, (struct range){ line, UINT64_MAX }) & WHOLE_LINE)
			match->differs = false;
		if (!match->differs || !read_line(passing, match, CGDIFF_A) ||
		    !read_line(passing, match, CGDIFF_B))
			break;
		const uint64_t words = compare_words(passing->lines) &
				       ~discounted_words(passing, (struct range){ line, line });
		if (words && !learns)
			break;
		learn_line(passing, line, words);
		skip_line(passing, match);
		if (!cg_files_match(passing->files, passing->pair, match))
			break;
	}
	if (learns)
		finish_learning(passing, match);
}

bool cg_pass_noisy_lines(struct cg_files *files, struct cg_file_difference *difference)
{
	struct cg_aspect_context *context = files->context;
	struct passing passing = { .files = files };
	const struct cg_rule *rule;
	for (int side = 0; side < 2; side++) {
		passing.pair[side] = &files->named.at[difference->names[side]].of[side];
		passing.names[side] = cg_file_name(files, difference->names[side]);
	}
	for (size_t i = 0; (rule = cg_detail_rule(context, i)); i++)
		if (cg_rule_covers_file(rule, CGDIFF_ASPECT_OUTPUT, passing.names[0]) ||
		    cg_rule_covers_file(rule, CGDIFF_ASPECT_OUTPUT, passing.names[1]))
			(void)CG_PUSH(passing.rules, rule, context->err);
	pass_lines(&passing, &difference->match);
	free(passing.rules.at);
	return !cg_failed(context->err);
}
