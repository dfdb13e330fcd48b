/* Recognises a profile and reads it, line by line and file by file. See cgdiff-profile(5). */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/profile/parser.h"

enum line_kind {
	LINE_BLANK, /* Or a comment. */
	LINE_HEADER,
	LINE_SPECIFICATION,
	LINE_COSTS,
	LINE_FOREIGN,
};

/* Splits "key: value" and "key=value". The line has been trimmed. */
static enum line_kind classify(struct cg_span line, struct cg_span *key, struct cg_span *value)
{
	if (line.length == 0 || line.at[0] == '#')
		return LINE_BLANK;
	if (cg_is_digit(line.at[0]) || line.at[0] == '+' || line.at[0] == '-' || line.at[0] == '*')
		return LINE_COSTS;
	size_t length = 0;
	while (length < line.length && cg_is_letter(line.at[length]))
		length++;
	if (length == 0 || length == line.length ||
	    (line.at[length] != ':' && line.at[length] != '='))
		return cg_starts_with(line, CG_XDEBUG_RULER) ? LINE_BLANK : LINE_FOREIGN;
	*key = cg_span_head(line, length);
	*value = cg_trim(cg_span_from(line, length + 1));
	return line.at[length] == ':' ? LINE_HEADER : LINE_SPECIFICATION;
}

/* What a file's first bytes show. */
struct first_look {
	bool has_marker, has_events;
	bool decided;    /* A whole line has ended the header. */
	bool is_foreign; /* That line is none of a profile's. */
};

static struct first_look look_at(struct cg_span head)
{
	struct first_look look = { .has_marker = cg_starts_with(head, CG_PROFILE_MARKER) };
	look.decided = look.has_marker;
	while (!look.decided && head.length > 0) {
		size_t length = 0;
		while (length < head.length && head.at[length] != '\n' && head.at[length] != '\r')
			length++;
		struct cg_span key, value;
		const enum line_kind kind =
			classify(cg_trim(cg_span_head(head, length)), &key, &value);
		look.has_events |= kind == LINE_HEADER && cg_equals(key, "events");
		look.decided = kind > LINE_HEADER && length < head.length;
		look.is_foreign = look.decided && kind == LINE_FOREIGN;
		head = cg_span_from(head, CG_MIN(length + 1, head.length));
	}
	return look;
}

static bool needs_more(struct cg_span head)
{
	return !look_at(head).decided;
}

static bool recognises(struct cg_span head)
{
	const struct first_look look = look_at(head);
	return look.has_marker || (look.has_events && !look.is_foreign);
}

static void *open_profile(struct cg_source *source, struct cgdiff_error *err)
{
	(void)err;
	return source;
}

static bool refuse_events(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	const struct cg_source *source = reader;
	(void)batch;
	return cg_fail(err, CGDIFF_ERR_USAGE,
		       "%s is a profile, which counts calls but holds no order; this needs a log, "
		       "as `cgdiff record` makes one",
		       source->label);
}

static void close_profile(void *reader)
{
	(void)reader;
}

const struct cg_reader_ops cg_profile_reader = {
	.format = CGDIFF_FORMAT_PROFILE,
	.needs_more = needs_more,
	.recognises = recognises,
	.open = open_profile,
	.fill = refuse_events,
	.close = close_profile,
};

bool cg_parser_fail(const struct cg_parser *parser, const char *problem)
{
	return cg_fail(parser->err, CGDIFF_ERR_FORMAT,
		       "%s is a damaged profile: on line %" PRIu64 ", %s", parser->label,
		       parser->line, problem);
}

const char *cg_parser_keep(const struct cg_parser *parser, struct cg_span text)
{
	uint32_t id;
	return cg_intern(&parser->profile->texts, text.at, text.length, &id, parser->err)
		       ? cg_interned(&parser->profile->texts, id)->bytes
		       : NULL;
}

bool cg_parser_add(const struct cg_parser *parser, int64_t *sum, int64_t cost)
{
	return cg_add_cost(sum, cost) ||
	       cg_parser_fail(parser, "the costs add up to more than 2^62");
}

static bool parse_line(struct cg_parser *parser, struct cg_span line)
{
	struct cg_span key, value;
	const enum line_kind kind = classify(line, &key, &value);
	if (kind == LINE_BLANK)
		return true;
	if (kind == LINE_FOREIGN || (kind != LINE_COSTS && memchr(line.at, '\0', line.length)))
		return cg_parser_fail(parser, "the text is none of the format's");
	if (parser->in_call && kind != LINE_COSTS)
		return cg_parser_fail(parser, "the cost line of a call is missing");
	if (kind == LINE_HEADER)
		return cg_parse_header(parser, key, value);
	if (!parser->current.has_events)
		return cg_parser_fail(parser, "the body starts before any events: line");
	parser->current.has_body = true;
	return kind == LINE_COSTS ? cg_parse_cost_line(parser, line)
				  : cg_parse_specification(parser, key, value);
}

static bool parse_file(struct cg_parser *parser, struct cg_input *input)
{
	struct cg_span line;
	parser->label = cg_input_label(input);
	parser->line = parser->unknown_lines = 0;
	while (cg_input_line(input, &line, parser->err)) {
		parser->line++;
		if (!parse_line(parser, cg_trim(line)))
			return false;
	}
	return !cg_failed(parser->err) && cg_end_section(parser) &&
	       (parser->unknown_lines == 0 ||
		cg_facts_warn(&parser->source->facts, parser->err,
			      "has %s line%s of an unknown kind, left out; the first is line %s",
			      cgdiff_cardinal(parser->unknown_lines).text,
			      cg_plural(parser->unknown_lines),
			      cgdiff_cardinal(parser->first_unknown_line).text));
}

static bool parse_earlier_part(struct cg_parser *parser, const char *path)
{
	const uint64_t pid = parser->profile->pid;
	struct cg_input *input = cg_input_open(path, parser->err);
	const bool ok = input && parse_file(parser, input);
	cg_input_close(input);
	parser->label = parser->source->label;
	return ok && (parser->profile->pid == pid ||
		      cg_fail(parser->err, CGDIFF_ERR_FORMAT,
			      "%s should be an earlier part of %s, but another process wrote it",
			      path, parser->label));
}

/* Unless told to combine its dumps, callgrind writes part N to FILE.N, and the last to FILE. */
static bool parse_earlier_parts(struct cg_parser *parser, const char *path)
{
	const struct cg_profile *profile = parser->profile;
	uint64_t lowest = UINT64_MAX;
	for (size_t i = 0; i < profile->sections.count; i++)
		lowest = CG_MIN(lowest, profile->sections.at[i].part);
	struct cg_text name = { 0 };
	uint64_t part = 1;
	for (; path && part < lowest; part++) {
		name.count = 0;
		if (!cg_text_printf(&name, parser->err, "%s.%" PRIu64, path, part) ||
		    access(name.at, F_OK) != 0 || !parse_earlier_part(parser, name.at))
			break;
	}
	free(name.at);
	return !cg_failed(parser->err) &&
	       (part >= lowest ||
		cg_facts_warn(&parser->source->facts, parser->err,
			      "is not the whole run: it starts at part %s, and part %s is missing",
			      cgdiff_cardinal(lowest).text, cgdiff_cardinal(part).text));
}

static int by_part(const void *left, const void *right)
{
	const struct cg_section *a = left, *b = right;
	if (a->part != b->part)
		return cg_order(a->part, b->part);
	return a->thread != b->thread ? cg_order(a->thread, b->thread)
				      : cg_order(a->first_tally, b->first_tally);
}

bool cg_profile_read(struct cg_profile *profile, struct cg_source *source, const char *path,
		     struct cgdiff_error *err)
{
	struct cg_parser parser = {
		.profile = profile, .source = source, .err = err, .current.positions = 1
	};
	const bool ok = parse_file(&parser, source->input) && parse_earlier_parts(&parser, path) &&
			cg_define_events(&parser);
	cg_sort(profile->sections.at, profile->sections.count, sizeof(struct cg_section), by_part);
	cg_strings_free(&parser.definitions);
	free(parser.tally_ids.slots);
	for (int kind = 0; kind < CG_NAME_KINDS; kind++)
		free(parser.aliases[kind].slots);
	return ok;
}

const struct cg_cost_column *cg_profile_column(const struct cg_profile *profile,
					       struct cg_span name)
{
	for (size_t i = 0; i < profile->column_count; i++)
		if (cg_equals(name, profile->columns[i].name))
			return &profile->columns[i];
	return NULL;
}

void cg_profile_free(struct cg_profile *profile)
{
	cg_interner_free(&profile->texts);
	free(profile->arcs.at);
	free(profile->tallies.at);
	free(profile->sections.at);
	free(profile->spenders.at);
	free(profile->arc_ids.slots);
	free(profile->spender_ids.slots);
	for (size_t i = 0; i < profile->column_count; i++)
		free(profile->columns[i].own.at);
}
