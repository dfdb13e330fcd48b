/* The body of a profile: names, calls and cost lines. */
#include "formats/profile/parser.h"
#include "formats/spans.h"
#include "symbols/normalise.h"

static bool add_own_costs(struct cg_parser *parser, const int64_t *costs)
{
	struct cg_profile *profile = parser->profile;
	const struct cg_cost_centre centre = { parser->function - 1,
					       parser->current.section.thread };
	size_t index;
	if (!cg_index_pair(&profile->centre_ids, centre.thread, centre.symbol, &index,
			   parser->err) ||
	    (index == profile->centres.count && !CG_PUSH(profile->centres, centre, parser->err)))
		return false;
	for (size_t i = 0; i < profile->column_count; i++) {
		struct cg_cost_column *column = &profile->columns[i];
		if (costs[i] != 0 && !(CG_RESERVE(column->own, index + 1, parser->err) &&
				       cg_parser_add(parser, &column->own.at[index], costs[i]) &&
				       cg_parser_add(parser, &column->sum, costs[i]) &&
				       cg_parser_add(parser, &parser->current.sums[i], costs[i])))
			return false;
	}
	return true;
}

bool cg_parse_cost_line(struct cg_parser *parser, struct cg_span text)
{
	if (!parser->function)
		return cg_parser_fail(parser, "a cost comes before any fn= line");
	for (size_t i = 0; i < parser->current.positions; i++) {
		uint64_t position;
		bool negative;
		if (text.length == 0 || !cg_take_profile_field(&text, &position, &negative))
			return cg_parser_fail(parser, "a position is missing, or is not a number");
	}
	int64_t costs[CG_MAX_PROFILE_EVENTS];
	if (!cg_parse_costs(parser, text, costs))
		return false;
	if (!parser->in_call)
		return add_own_costs(parser, costs);
	parser->in_call = false;
	for (size_t i = 0; parser->call_count == 0 && i < parser->profile->column_count; i++)
		if (!cg_parser_add(parser, &parser->profile->columns[i].uncalled, costs[i]))
			return false;
	return true;
}

static bool take_alias(struct cg_span *text, uint64_t *alias)
{
	struct cg_span rest = *text;
	if (!cg_take(&rest, "(") || !cg_take_number(&rest, 10, alias) || !cg_take(&rest, ")"))
		return false;
	*text = cg_trim(rest);
	return true;
}

/* "check" of "check.cold" and of "check [clone .cold]". */
static struct cg_span without_cold_suffix(struct cg_span name)
{
	if (cg_is_cold_part(name)) {
		name.length = cg_find_last(name, ".cold");
		cg_take_end(&name, " [clone ");
	}
	return name;
}

/* Takes "name", "(7) name" or "(7)". With --compress-mangled the name is itself "(5)'(3)". */
static bool resolve_name(struct cg_parser *parser, enum cg_name_kind kind, struct cg_span text,
			 const char **name)
{
	struct cg_interner *texts = &parser->profile->texts;
	const struct cg_span whole = text;
	uint64_t alias = 0;
	const bool aliased = take_alias(&text, &alias);
	uint64_t target = alias;
	const bool refers = aliased && (text.length == 0 || take_alias(&text, &target));
	const uint64_t known = refers ? cg_map_get(&parser->aliases[kind], target) : 0;
	/* Objects are not compared, so one whose name was edited out can go by its number. */
	if (refers && !known && kind == CG_FUNCTION_NAME) {
		cg_parser_fail(parser, "a function's number was never given a name");
		return false;
	}
	uint32_t id = (uint32_t)known - 1;
	if (!known) {
		if (refers)
			text = whole;
		else if (kind == CG_OBJECT_NAME)
			text = cg_last_component(text);
		else if (parser->by_callgrind)
			text = cg_without_context(text);
		if (!cg_intern(texts, text.at, text.length, &id, parser->err))
			return false;
	}
	*name = cg_interned(texts, id)->bytes;
	return !aliased || cg_map_set(&parser->aliases[kind], alias, (uint64_t)id + 1, parser->err);
}

/* Only a function without a name shows its address, by which a JIT map can name it. */
static bool add_symbol(const struct cg_parser *parser, const char *name, const char *object,
		       uint32_t *symbol)
{
	struct cg_span digits = cg_span_of(name);
	uint64_t address = 0;
	if (cg_take(&digits, "0x"))
		cg_take_number(&digits, 16, &address);
	return cg_symbols_add(&parser->source->symbols, without_cold_suffix(cg_span_of(name)),
			      cg_span_of(object ? object : ""), address, symbol, parser->err);
}

static bool enter_function(struct cg_parser *parser, struct cg_span text)
{
	const char *name;
	uint32_t symbol;
	if (!resolve_name(parser, CG_FUNCTION_NAME, text, &name) ||
	    !add_symbol(parser, name, parser->object, &symbol))
		return false;
	parser->function = symbol + 1;
	parser->callee_object = NULL;
	return true;
}

static bool add_calls(struct cg_parser *parser, struct cg_arc arc, uint64_t calls)
{
	struct cg_profile *profile = parser->profile;
	size_t id;
	if (!cg_index_pair(&profile->arc_ids, arc.caller, arc.callee, &id, parser->err) ||
	    (id == profile->arcs.count && !CG_PUSH(profile->arcs, arc, parser->err)))
		return false;
	/* A count before the section's first is left from an earlier section. */
	uint64_t count = cg_map_get(&parser->count_ids, id);
	if (count <= parser->current.section.first_count) {
		const struct cg_arc_count fresh = { .arc = (uint32_t)id };
		count = profile->counts.count + 1;
		if (!CG_PUSH(profile->counts, fresh, parser->err) ||
		    !cg_map_set(&parser->count_ids, id, count, parser->err))
			return false;
	}
	profile->counts.at[count - 1].calls += calls;
	return true;
}

static bool parse_call(struct cg_parser *parser, struct cg_span text)
{
	if (!parser->function || !parser->callee)
		return cg_parser_fail(parser, "a call has no fn= or no cfn= line before it");
	if (!cg_take_profile_number(&text, &parser->call_count))
		return cg_parser_fail(parser, "a call's count is not a whole number");
	if (parser->call_count > (uint64_t)INT64_MAX - parser->source->calls)
		return cg_parser_fail(parser, "the calls add up to more than 2^63");
	struct cg_arc arc = { .caller = parser->function - 1 };
	const char *object = parser->callee_object ? parser->callee_object : parser->object;
	parser->callee_object = NULL;
	parser->in_call = true;
	parser->source->calls += parser->call_count;
	if (!add_symbol(parser, parser->callee, object, &arc.callee))
		return false;
	/* Callgrind counts a function's jump to its own cold part as a call. */
	return (arc.callee == arc.caller && cg_is_cold_part(cg_span_of(parser->callee))) ||
	       add_calls(parser, arc, parser->call_count);
}

bool cg_parse_specification(struct cg_parser *parser, struct cg_span key, struct cg_span value)
{
	const char *unused;
	if (cg_equals(key, "calls"))
		return parse_call(parser, value);
	if (cg_equals(key, "cfn"))
		return resolve_name(parser, CG_FUNCTION_NAME, value, &parser->callee);
	if (cg_equals(key, "fn"))
		return enter_function(parser, value);
	if (cg_equals(key, "cob"))
		return resolve_name(parser, CG_OBJECT_NAME, value, &parser->callee_object);
	if (cg_equals(key, "ob"))
		return resolve_name(parser, CG_OBJECT_NAME, value, &parser->object);
	/* These may define a name that a later line refers to. */
	if (cg_is_one_of(key, "jfn frfn"))
		return resolve_name(parser, CG_FUNCTION_NAME, value, &unused);
	if (!cg_is_one_of(key, "fl fi fe cfi cfl jfi frfi jump jcnd bb ln rec") &&
	    parser->unknown_lines++ == 0)
		parser->first_unknown_line = parser->line;
	return true;
}
