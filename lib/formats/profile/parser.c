/* What the header and the body of a profile both need: numbers, costs and failures. */
#include "formats/profile/parser.h"

#include <inttypes.h>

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

const struct cg_cost_column *cg_profile_column(const struct cg_profile *profile,
					       struct cg_span name)
{
	for (size_t i = 0; i < profile->column_count; i++)
		if (cg_equals(name, profile->columns[i].name))
			return &profile->columns[i];
	return NULL;
}

bool cg_take_profile_number(struct cg_span *text, uint64_t *value)
{
	struct cg_span rest = *text;
	const bool hex = rest.length > 2 && rest.at[1] == 'x' && cg_take(&rest, "0x");
	if (!cg_take_number(&rest, hex ? 16 : 10, value) ||
	    (rest.length > 0 && !cg_is_blank(rest.at[0])))
		return false;
	*text = cg_trim(rest);
	return true;
}

bool cg_take_profile_field(struct cg_span *text, uint64_t *size, bool *negative)
{
	const char first = text->at[0];
	*negative = first == '-';
	*size = 0;
	if (first == '+' || first == '-' || first == '*' || first == '.')
		*text = cg_span_from(*text, 1);
	if (first != '*' && first != '.')
		return cg_take_profile_number(text, size);
	const size_t length = text->length;
	*text = cg_trim(*text);
	return length == 0 || text->length < length;
}

bool cg_parse_costs(const struct cg_parser *parser, struct cg_span text, int64_t *costs)
{
	memset(costs, 0, parser->profile->column_count * sizeof(*costs));
	for (size_t i = 0; text.length > 0; i++) {
		uint64_t size;
		bool negative;
		if (!cg_take_profile_field(&text, &size, &negative) || size > INT64_MAX)
			return cg_parser_fail(parser, "a cost is not a whole number below 2^63");
		if (i == parser->column_count)
			return cg_parser_fail(parser, "there are more costs than events");
		costs[parser->columns[i]] = negative ? -(int64_t)size : (int64_t)size;
	}
	return true;
}
