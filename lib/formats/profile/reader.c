/* Recognises a profile and reads it, line by line and file by file. See cgdiff-profile(5). */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/profile/parser.h"
#include "trace/limits.h"

/* Xdebug puts this before each run that it appends to a file. */
#define XDEBUG_RULER "==== NEW PROFILING FILE"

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
		return cg_starts_with(line, XDEBUG_RULER) ? LINE_BLANK : LINE_FOREIGN;
	*key = cg_span_head(line, length);
	*value = cg_trim(cg_span_from(line, length + 1));
	return line.at[length] == ':' ? LINE_HEADER : LINE_SPECIFICATION;
}

enum recognition {
	UNDECIDED,
	LIKELY,
	PROFILE,
	OTHER
};

/* Without the marker, a profile shows by a header with events: and then a line of its body. */
static enum recognition probe(struct cg_span head)
{
	bool has_events = false;
	if (cg_starts_with(head, "# callgrind format"))
		return PROFILE;
	while (head.length > 0) {
		size_t length = 0;
		while (length < head.length && head.at[length] != '\n' && head.at[length] != '\r')
			length++;
		struct cg_span key, value;
		const enum line_kind kind =
			classify(cg_trim(cg_span_head(head, length)), &key, &value);
		has_events |= kind == LINE_HEADER && cg_equals(key, "events");
		if (kind > LINE_HEADER && length < head.length)
			return has_events && kind != LINE_FOREIGN ? PROFILE : OTHER;
		head = cg_span_from(head, CG_MIN(length + 1, head.length));
	}
	return has_events ? LIKELY : UNDECIDED;
}

static bool needs_more(struct cg_span head)
{
	return probe(head) == UNDECIDED || probe(head) == LIKELY;
}

static bool recognises(struct cg_span head)
{
	return probe(head) == PROFILE || probe(head) == LIKELY;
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
		cg_store_limit(&parser->source->facts, parser->err, CG_LIMIT_UNKNOWN_LINES,
			       .numbers = { parser->unknown_lines, parser->first_unknown_line }));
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
		cg_store_limit(&parser->source->facts, parser->err, CG_LIMIT_MISSING_PART,
			       .numbers = { lowest, part }));
}

static int by_part(const void *left, const void *right)
{
	const struct cg_section *a = left, *b = right;
	if (a->part != b->part)
		return cg_order(a->part, b->part);
	return a->thread != b->thread ? cg_order(a->thread, b->thread)
				      : cg_order(a->first_count, b->first_count);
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
	free(parser.count_ids.slots);
	for (int kind = 0; kind < CG_NAME_KINDS; kind++)
		free(parser.aliases[kind].slots);
	return ok;
}

void cg_profile_free(struct cg_profile *profile)
{
	cg_interner_free(&profile->texts);
	free(profile->arcs.at);
	free(profile->counts.at);
	free(profile->sections.at);
	free(profile->centres.at);
	free(profile->arc_ids.slots);
	free(profile->centre_ids.slots);
	for (size_t i = 0; i < profile->column_count; i++)
		free(profile->columns[i].own.at);
}
