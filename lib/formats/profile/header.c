/* The headers of a profile: where its sections start and end, and which events they record. */
#include "formats/profile/parser.h"
#include "trace/limits.h"

static struct cg_span take_until(struct cg_span *text, const char *stops)
{
	size_t length = 0;
	while (length < text->length && !strchr(stops, text->at[length]))
		length++;
	const struct cg_span taken = cg_span_head(*text, length);
	*text = cg_trim(cg_span_from(*text, length));
	return taken;
}

static struct cg_cost_column *add_column(const struct cg_parser *parser, struct cg_span name)
{
	struct cg_profile *profile = parser->profile;
	const struct cg_cost_column *known = cg_profile_column(profile, name);
	if (known)
		return &profile->columns[known - profile->columns];
	if (profile->column_count == CG_MAX_PROFILE_EVENTS) {
		cg_fail(parser->err, CGDIFF_ERR_LIMIT,
			"%s has more than %d events, which is the limit", parser->label,
			CG_MAX_PROFILE_EVENTS);
		return NULL;
	}
	struct cg_cost_column *column = &profile->columns[profile->column_count];
	column->name = cg_parser_keep(parser, name);
	return column->name ? &profile->columns[profile->column_count++] : NULL;
}

static bool parse_events(struct cg_parser *parser, struct cg_span names)
{
	parser->current.has_events = true;
	for (parser->column_count = 0; names.length > 0; parser->column_count++) {
		const struct cg_cost_column *column = add_column(parser, take_until(&names, " \t"));
		if (!column)
			return false;
		const uint8_t index = (uint8_t)(column - parser->profile->columns);
		if (memchr(parser->columns, index, parser->column_count))
			return cg_parser_fail(parser, "an event is named twice");
		parser->columns[parser->column_count] = index;
	}
	return parser->column_count > 0 || cg_parser_fail(parser, "no event is named");
}

static bool parse_positions(struct cg_parser *parser, struct cg_span names)
{
	for (parser->current.positions = 0; names.length > 0; parser->current.positions++)
		if (!cg_is_one_of(take_until(&names, " \t"), "instr bb line"))
			return cg_parser_fail(parser, "a position is none of instr, bb and line");
	return true;
}

static bool parse_identity(struct cg_parser *parser, struct cg_span key, struct cg_span value)
{
	uint64_t number;
	if (!cg_take_profile_number(&value, &number) || number > UINT32_MAX)
		return cg_parser_fail(parser, "a pid, part or thread is not a whole number");
	if (cg_equals(key, "part")) {
		parser->current.section.part = number;
		parser->current.has_part = true;
	} else if (cg_equals(key, "thread")) {
		parser->current.section.thread = (uint32_t)number;
	} else {
		parser->profile->pid = number;
	}
	return true;
}

static bool parse_version(const struct cg_parser *parser, struct cg_span value)
{
	uint64_t major;
	return !cg_take_number(&value, 10, &major) || major <= 1 ||
	       cg_fail(parser->err, CGDIFF_ERR_UNSUPPORTED,
		       "%s is a profile of format version %s; only version 1 is known",
		       parser->label, cgdiff_cardinal(major).text);
}

static bool parse_stated(struct cg_parser *parser, struct cg_stated_costs *stated,
			 struct cg_span value)
{
	stated->given = true;
	return cg_parse_costs(parser, value, stated->costs);
}

bool cg_parse_header(struct cg_parser *parser, struct cg_span key, struct cg_span value)
{
	struct cg_section_state *current = &parser->current;
	/* These two may stand anywhere in their section. */
	if (cg_equals(key, "summary"))
		return parse_stated(parser, &current->summary, value);
	if (cg_equals(key, "totals"))
		return parse_stated(parser, &current->totals, value);
	if (cg_equals(key, "event"))
		return cg_strings_printf(&parser->definitions, parser->err, "%.*s",
					 (int)value.length, value.at);
	if (!cg_is_one_of(key, "version creator pid cmd part thread desc positions events"))
		return true;
	if ((current->has_body || (current->has_events && current->totals.given)) &&
	    !cg_end_section(parser))
		return false;
	if (cg_equals(key, "events"))
		return parse_events(parser, value);
	if (cg_equals(key, "positions"))
		return parse_positions(parser, value);
	if (cg_is_one_of(key, "pid part thread"))
		return parse_identity(parser, key, value);
	if (cg_equals(key, "version"))
		return parse_version(parser, value);
	if (cg_equals(key, "creator"))
		parser->by_callgrind = cg_starts_with(value, "callgrind-");
	if (cg_equals(key, "desc") && cg_take(&value, "Trigger:"))
		current->section.trigger = cg_parser_keep(parser, cg_trim(value));
	struct cg_facts *facts = &parser->source->facts;
	if (cg_equals(key, "cmd") && !cg_facts_get(facts, CG_FACT_COMMAND))
		cg_facts_add(facts, CG_FACT_COMMAND, value, parser->err);
	return !cg_failed(parser->err);
}

/*
 * Lines are in no order, so what is missing from a damaged profile could be anything. Callgrind
 * writes "summary: 900" first and "totals: 900" last: with no totals and less than 900, it is cut.
 */
static bool check_whole(const struct cg_parser *parser)
{
	const struct cg_section_state *current = &parser->current;
	const size_t first = parser->columns[0];
	const bool short_of_summary =
		current->summary.given && current->sums[first] < current->summary.costs[first];
	if (parser->in_call || !current->has_events ||
	    (parser->by_callgrind && !current->totals.given && short_of_summary))
		return cg_fail(
			parser->err, CGDIFF_ERR_FORMAT,
			"%s is a profile that is cut off at line %s; record or copy it again",
			parser->label, cgdiff_cardinal(parser->line).text);
	return !current->totals.given || current->totals.costs[first] == current->sums[first] ||
	       cg_store_limit(&parser->source->facts, parser->err, CG_LIMIT_WRONG_TOTALS,
			      .numbers = { current->section.part });
}

static bool any_cost(const struct cg_stated_costs *stated)
{
	for (size_t i = 0; i < CG_COUNT(stated->costs); i++)
		if (stated->costs[i] != 0)
			return true;
	return false;
}

bool cg_end_section(struct cg_parser *parser)
{
	struct cg_profile *profile = parser->profile;
	struct cg_section_state *current = &parser->current;
	if (!current->has_part)
		current->section.part = profile->sections.count + 1;
	current->section.end_count = profile->counts.count;
	if (!check_whole(parser) || !CG_PUSH(profile->sections, current->section, parser->err))
		return false;
	const struct cg_stated_costs *stated =
		any_cost(&current->summary) ? &current->summary : &current->totals;
	profile->has_summary |= any_cost(stated);
	for (size_t i = 0; i < profile->column_count; i++)
		if (!cg_parser_add(parser, &profile->columns[i].stated, stated->costs[i]))
			return false;
	*current = (struct cg_section_state){ .section.first_count = profile->counts.count,
					      .positions = 1 };
	parser->function = 0;
	return true;
}

static bool add_multiple(const struct cg_parser *parser, int64_t *sum, int64_t cost,
			 uint64_t factor)
{
	const uint64_t size = (uint64_t)(cost < 0 ? -cost : cost);
	const bool fits = size == 0 || factor <= INT64_MAX / size;
	return cost == 0 || cg_parser_add(parser, sum, fits ? cost * (int64_t)factor : INT64_MAX);
}

/* Adds a term such as "2 * Dr" to an event that is made of others. */
static bool add_term(const struct cg_parser *parser, struct cg_cost_column *column,
		     struct cg_span term)
{
	uint64_t factor = 1;
	cg_take_number(&term, cg_take(&term, "0x") ? 16 : 10, &factor);
	term = cg_trim(term);
	cg_take(&term, "*");
	const struct cg_cost_column *from = cg_profile_column(parser->profile, cg_trim(term));
	if (!from || from == column)
		return cg_fail(parser->err, CGDIFF_ERR_FORMAT,
			       "%s makes the event %s of '%.*s', which it does not record",
			       parser->label, column->name, (int)term.length, term.at);
	bool ok = CG_RESERVE(column->own, from->own.capacity, parser->err) &&
		  add_multiple(parser, &column->sum, from->sum, factor) &&
		  add_multiple(parser, &column->stated, from->stated, factor) &&
		  add_multiple(parser, &column->uncalled, from->uncalled, factor);
	for (size_t i = 0; ok && i < from->own.capacity; i++)
		ok = add_multiple(parser, &column->own.at[i], from->own.at[i], factor);
	return ok;
}

/* Takes "NAME [= TERM + TERM...] [: DESCRIPTION]". */
static bool define_event(const struct cg_parser *parser, struct cg_span text)
{
	const struct cg_span name = take_until(&text, " \t=:");
	struct cg_span terms = take_until(&text, ":");
	const bool recorded = cg_profile_column(parser->profile, name) != NULL;
	if (!recorded && !cg_take(&terms, "="))
		return true;
	struct cg_cost_column *column = add_column(parser, name);
	if (!column)
		return false;
	while (!recorded && terms.length > 0) {
		if (!add_term(parser, column, cg_trim(take_until(&terms, "+"))))
			return false;
		cg_take(&terms, "+");
	}
	if (cg_take(&text, ":"))
		column->description = cg_parser_keep(parser, cg_trim(text));
	return !cg_failed(parser->err);
}

bool cg_define_events(struct cg_parser *parser)
{
	for (size_t i = 0; i < parser->definitions.count; i++)
		if (!define_event(parser, cg_span_of(parser->definitions.at[i])))
			return false;
	return true;
}
