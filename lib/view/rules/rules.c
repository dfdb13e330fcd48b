#include "view/rules/rules.h"

#include <stdlib.h>
#include <xxhash.h>

#include "cgdiff_support.h"
#include "io/input.h"
#include "view/rules/pattern.h"

static const struct keyword {
	const char *word;
	const char *argument;
	enum cg_action action;
	enum cgdiff_aspect aspect;
} keywords[] = {
	{ "ignore", "a function", CG_IGNORE, CGDIFF_ASPECT_CALLS },
	{ "hide", "a function", CG_HIDE, CGDIFF_ASPECT_CALLS },
	{ "leaf", "a function", CG_LEAF, CGDIFF_ASPECT_CALLS },
	{ "focus", "a function", CG_FOCUS, CGDIFF_ASPECT_CALLS },
	{ "unordered", "a function", CG_UNORDERED, CGDIFF_ASPECT_CALLS },
	{ "ignore-repeats", NULL, CG_IGNORE_REPEATS, CGDIFF_ASPECT_CALLS },
	{ "rename", "REGEX=NAME", CG_RENAME, CGDIFF_ASPECT_CALLS },
	{ "max-depth", "a number", CG_MAX_DEPTH_RULE, CGDIFF_ASPECT_CALLS },
	{ "thread", "a number", CG_THREAD_RULE, CGDIFF_ASPECT_CALLS },
	{ "ignore-value", "a function", CG_IGNORE_VALUE, CGDIFF_ASPECT_VALUES },
	{ "ignore-branches", "a function", CG_IGNORE_VALUE, CGDIFF_ASPECT_BRANCHES },
	{ "ignore-input", "a file or a variable", CG_IGNORE_VALUE, CGDIFF_ASPECT_INPUT },
	{ "ignore-output", "a file or a stream", CG_IGNORE_VALUE, CGDIFF_ASPECT_OUTPUT },
	{ "ignore-count", "a function", CG_IGNORE_VALUE, CGDIFF_ASPECT_COUNTS },
	{ "mask", "a regular expression", CG_IGNORE_VALUE, CGDIFF_ASPECT_CALLS },
	{ "only", "a function", CG_ONLY, CGDIFF_ASPECT_CALLS },
	{ "noise", "a function", CG_NOISE, CGDIFF_ASPECT_CALLS },
	{ "known", "a call", CG_KNOWN, CGDIFF_ASPECT_CALLS },
	{ "expected", "a call", CG_KNOWN, CGDIFF_ASPECT_CALLS },
	{ "task", "a function", CG_TASK, CGDIFF_ASPECT_CALLS },
	{ "case", "a function", CG_IGNORE_VALUE, CGDIFF_ASPECT_STATUS },
};

static void free_rule(const struct cg_rule *rule)
{
	cg_expression_free(rule->regex);
	cg_expression_free(rule->mask);
	free(rule->text);
	free(rule->pattern);
	free(rule->caller);
	free(rule->value);
}

static bool parse_number(struct cg_rule *rule, const struct keyword *keyword,
			 struct cg_span argument, struct cgdiff_error *err)
{
	struct cg_span rest = argument;
	uint64_t number;
	if (!cg_take_number(&rest, 10, &number) || rest.length > 0 || number == 0 ||
	    number > UINT32_MAX)
		return cg_fail(err, CGDIFF_ERR_USAGE,
			       "%s needs a whole number from 1 up, not '%.*s'", keyword->word,
			       (int)argument.length, argument.at);
	rule->number = (uint32_t)number;
	return true;
}

static bool parse_rename(struct cg_rule *rule, struct cg_span argument, struct cgdiff_error *err)
{
	const size_t equals = cg_find_last(argument, "=");
	if (equals == CG_NOT_FOUND || equals == 0)
		return cg_fail(err, CGDIFF_ERR_USAGE, "rename needs REGEX=NAME, not '%.*s'",
			       (int)argument.length, argument.at);
	rule->regex = cg_expression_new("rename", cg_span_head(argument, equals), err);
	rule->pattern = cg_copy_string(argument.at + equals + 1, argument.length - equals - 1, err);
	return !cg_failed(err);
}

static bool parse_pattern(struct cg_rule *rule, const struct keyword *keyword,
			  struct cg_span argument, struct cgdiff_error *err)
{
	const size_t arrow = cg_find(argument, CG_CALLER_ARROW);
	if (arrow != CG_NOT_FOUND) {
		if (cg_starts_with(argument, "@"))
			return cg_fail(err, CGDIFF_ERR_USAGE,
				       "%s: in CALLER -> FUNCTION, both are functions, not objects",
				       keyword->word);
		const struct cg_span caller = cg_trim(cg_span_head(argument, arrow));
		rule->caller = cg_copy_string(caller.at, caller.length, err);
		argument = cg_trim(cg_span_from(argument, arrow + strlen(CG_CALLER_ARROW)));
	}
	rule->on_object = !rule->caller && cg_take(&argument, "@");
	rule->pattern = cg_copy_string(argument.at, argument.length, err);
	return !cg_failed(err);
}

/* The colons of Shop::price:amount and of name[abi:cxx11] are not all alike. */
static bool parse_value(struct cg_rule *rule, const struct keyword *keyword,
			struct cg_span argument, struct cgdiff_error *err)
{
	const size_t colon = cg_find_last(argument, ":");
	if (colon == CG_NOT_FOUND || (colon > 0 && argument.at[colon - 1] == ':') ||
	    cg_ends_with(cg_span_head(argument, colon), "[abi"))
		return parse_pattern(rule, keyword, argument, err);
	if (colon == 0 || colon + 1 == argument.length)
		return cg_fail(err, CGDIFF_ERR_USAGE,
			       "%s needs FUNCTION or FUNCTION:NAME, not '%.*s'", keyword->word,
			       (int)argument.length, argument.at);
	rule->value = cg_copy_string(argument.at + colon + 1, argument.length - colon - 1, err);
	return parse_pattern(rule, keyword, cg_span_head(argument, colon), err);
}

/* NAME[:LINES[:WORD]], where LINES is 3, 3-9 or 3-. A colon in the name takes a backslash. */
static bool parse_file(struct cg_rule *rule, struct cg_span argument, struct cgdiff_error *err)
{
	size_t length = 0;
	while (length < argument.length &&
	       (argument.at[length] != ':' || rule->aspect == CGDIFF_ASPECT_INPUT))
		length += argument.at[length] == '\\' && length + 1 < argument.length ? 2 : 1;
	struct cg_span rest = cg_span_from(argument, length);
	uint64_t word = 0;
	bool ok = length > 0;
	rule->first_line = 1;
	rule->last_line = UINT64_MAX;
	if (cg_take(&rest, ":")) {
		ok &= cg_take_number(&rest, 10, &rule->first_line);
		if (cg_take(&rest, "-"))
			cg_take_number(&rest, 10, &rule->last_line);
		else
			rule->last_line = rule->first_line;
		if (cg_take(&rest, ":"))
			ok &= cg_take_number(&rest, 10, &word) && word > 0 && word <= UINT32_MAX;
	}
	if (!ok || rest.length > 0 || rule->first_line == 0 || rule->last_line < rule->first_line)
		return cg_fail(
			err, CGDIFF_ERR_USAGE,
			"ignore-output needs NAME[:LINES[:WORD]], such as stdout:3-9:2, not '%.*s'",
			(int)argument.length, argument.at);
	rule->number = (uint32_t)word;
	rule->value = cg_copy_string(argument.at, length, err);
	return rule->value != NULL;
}

static uint64_t key_of_call(struct cg_span text, bool from_any_caller)
{
	return XXH3_64bits_withSeed(text.at, text.length, from_any_caller);
}

/* There may be thousands of these, so they are looked up by their text, and match as no pattern. */
static bool add_known_call(struct cgdiff_rules *rules, struct cg_span call,
			   enum cg_call_knowledge knowledge, struct cgdiff_error *err)
{
	const size_t arrow = cg_find(call, CG_CALLER_ARROW);
	const struct cg_span callee =
		cg_span_from(call, arrow == CG_NOT_FOUND ? 0 : arrow + strlen(CG_CALLER_ARROW));
	const uint64_t keys[] = { key_of_call(call, false), key_of_call(callee, true) };
	for (size_t i = 0; i < CG_COUNT(keys); i++)
		if (cg_map_get(&rules->known, keys[i]) < knowledge)
			cg_map_set(&rules->known, keys[i], knowledge, err);
	return !cg_failed(err);
}

bool cg_spell_rule(struct cg_text *text, const char *keyword, const char *caller,
		   const char *callee, struct cgdiff_error *err)
{
	text->count = 0;
	return cg_text_printf(text, err, "%s ", keyword) &&
	       (!caller || !*caller ||
		(cg_append_pattern(text, cg_span_of(caller), "", err) &&
		 cg_text_printf(text, err, CG_CALLER_ARROW))) &&
	       (callee ? cg_append_pattern(text, cg_span_of(callee), "", err)
		       : cg_text_printf(text, err, "*"));
}

enum cg_call_knowledge cg_rules_know_call(const struct cgdiff_rules *rules, const char *caller,
					  const char *callee, struct cgdiff_error *err)
{
	struct cg_text text = { 0 };
	const uint64_t known =
		cg_spell_rule(&text, "", caller, callee, err)
			? cg_map_get(&rules->known, key_of_call(cg_span_of(text.at + 1), !caller))
			: CG_UNKNOWN_CALL;
	free(text.at);
	return (enum cg_call_knowledge)known;
}

static const struct keyword *find_keyword(struct cg_span word, struct cgdiff_error *err)
{
	struct cg_nearest nearest = { .wanted = word };
	for (size_t i = 0; i < CG_COUNT(keywords); i++) {
		if (cg_equals(word, keywords[i].word))
			return &keywords[i];
		cg_nearest_offer(&nearest, keywords[i].word);
	}
	cg_fail(err, CGDIFF_ERR_USAGE,
		"'%.*s' is no rule; the nearest is '%s' (see cgdiff-rules(5))",
		(int)CG_MIN(word.length, 80), word.at, nearest.best);
	return NULL;
}

static bool is_quote(char c)
{
	return c == '\'' || c == '"';
}

static bool is_quoted(struct cg_span text)
{
	return text.length >= 2 && is_quote(text.at[0]) && text.at[text.length - 1] == text.at[0];
}

/* A # starts a comment at a line's start or after a blank. Names have it too: {closure#0}. */
static size_t find_comment(struct cg_span text, size_t from)
{
	for (size_t at = from; at < text.length; at++)
		if (text.at[at] == '#' && (at == 0 || cg_is_blank(text.at[at - 1])))
			return at;
	return text.length;
}

/* What must stand around an argument for a file or a dump to give it back as it is. */
static const char *quote_for(struct cg_span argument)
{
	if (cg_trim(argument).length == argument.length && !is_quoted(argument) &&
	    find_comment(argument, 0) == argument.length)
		return "";
	return cg_find(argument, "\"") == CG_NOT_FOUND ? "\"" : "'";
}

static bool add_rule(struct cgdiff_rules *rules, struct cg_span word, struct cg_span argument,
		     struct cgdiff_error *err)
{
	const struct keyword *keyword = find_keyword(word, err);
	if (!keyword)
		return false;
	if (argument.length == 0 && keyword->argument)
		return cg_fail(err, CGDIFF_ERR_USAGE, "%s needs %s", keyword->word,
			       keyword->argument);
	if (cg_find(argument, "\n") != CG_NOT_FOUND || cg_find(argument, "\r") != CG_NOT_FOUND)
		return cg_fail(err, CGDIFF_ERR_USAGE, "%s: a rule is one line", keyword->word);
	struct cg_rule rule = { .action = keyword->action,
				.aspect = keyword->aspect,
				.names_cases = cg_equals(word, "case") };
	struct cg_text text = { 0 };
	const char *quote = quote_for(argument);
	bool ok = cg_text_printf(&text, err, "%s%s%s%.*s%s", keyword->word,
				 argument.length ? " " : "", quote, (int)argument.length,
				 argument.at, quote);
	rule.text = text.at;
	if (ok && rule.action == CG_RENAME)
		ok = parse_rename(&rule, argument, err);
	else if (ok && rule.action == CG_KNOWN)
		ok = add_known_call(rules, argument,
				    cg_equals(word, "known") ? CG_KNOWN_CALL : CG_EXPECTED_CALL,
				    err);
	else if (ok && cg_equals(word, "mask"))
		ok = (rule.mask = cg_expression_new("mask", argument, err)) != NULL;
	else if (ok && (rule.action == CG_MAX_DEPTH_RULE || rule.action == CG_THREAD_RULE))
		ok = parse_number(&rule, keyword, argument, err);
	else if (ok && (rule.aspect == CGDIFF_ASPECT_INPUT || rule.aspect == CGDIFF_ASPECT_OUTPUT))
		ok = parse_file(&rule, argument, err);
	else if (ok && rule.aspect == CGDIFF_ASPECT_VALUES)
		ok = parse_value(&rule, keyword, argument, err);
	else if (ok && argument.length > 0)
		ok = parse_pattern(&rule, keyword, argument, err);
	if (ok && CG_PUSH(rules->list, rule, err))
		return true;
	free_rule(&rule);
	return false;
}

/* Takes the keyword off a line, and leaves its argument. A rule may be written as its option is. */
static struct cg_span take_keyword(struct cg_span *line)
{
	cg_take(line, "--");
	size_t length = 0;
	while (length < line->length && !cg_is_blank(line->at[length]) && line->at[length] != '=')
		length++;
	const struct cg_span word = cg_span_head(*line, length);
	*line = cg_trim(cg_span_from(*line, CG_MIN(length + 1, line->length)));
	return word;
}

static struct cg_span without_comment(struct cg_span line)
{
	const size_t plain = find_comment(line, 0);
	struct cg_span argument = line;
	take_keyword(&argument);
	/* No comment starts inside quotes. */
	for (size_t end = 0; plain > 0 && end < argument.length;) {
		end = find_comment(argument, end + 1);
		if (is_quoted(cg_trim(cg_span_head(argument, end))))
			return cg_span_head(line, (size_t)(argument.at - line.at) + end);
		if (!is_quote(argument.at[0]))
			break;
	}
	return cg_span_head(line, plain);
}

bool cg_rules_add_line(struct cgdiff_rules *rules, struct cg_span line, struct cgdiff_error *err)
{
	const struct cg_span word = take_keyword(&line);
	if (is_quoted(line))
		line = (struct cg_span){ line.at + 1, line.length - 2 };
	return add_rule(rules, word, line, err);
}

static void load_lines(struct cgdiff_rules *rules, struct cg_input *input, struct cgdiff_error *err)
{
	struct cgdiff_error problem = { 0 };
	struct cg_span line;
	for (size_t number = 1; cg_input_line(input, &line, err); number++) {
		line = cg_trim(without_comment(cg_trim(line)));
		if (memchr(line.at, '\0', line.length))
			cg_fail(&problem, CGDIFF_ERR_USAGE, "a NUL byte; a rule file is text");
		else if (line.length > 0)
			cg_rules_add_line(rules, line, &problem);
		if (cg_failed(&problem)) {
			cg_fail(err, problem.status, "%s:%zu: %s", cg_input_label(input), number,
				problem.message);
			return;
		}
	}
}

enum cgdiff_status cgdiff_rules_load(struct cgdiff_rules *rules, const char *path,
				     struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cg_input *input = cg_input_open(path, &fault);
	if (input)
		load_lines(rules, input, &fault);
	cg_input_close(input);
	return cg_report(&fault, err);
}

enum cgdiff_status cgdiff_rules_add(struct cgdiff_rules *rules, const char *keyword,
				    const char *argument, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	add_rule(rules, cg_span_of(keyword), cg_trim(cg_span_of(argument ? argument : "")), &fault);
	return cg_report(&fault, err);
}

enum cgdiff_status cgdiff_rules_new(struct cgdiff_rules **out, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = cg_allocate(sizeof(**out), &fault);
	return cg_report(&fault, err);
}

enum cgdiff_status cgdiff_rules_of_values(struct cgdiff_rules **out, const struct cgdiff_rules *all,
					  struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = cg_allocate(sizeof(**out), &fault);
	for (size_t i = 0; !cg_failed(&fault) && i < cgdiff_rules_count(all); i++)
		if (all->list.at[i].action == CG_IGNORE_VALUE)
			cg_rules_add_line(*out, cg_span_of(all->list.at[i].text), &fault);
	if (cg_failed(&fault)) {
		cgdiff_rules_free(*out);
		*out = NULL;
	}
	return cg_report(&fault, err);
}

void cgdiff_rules_free(struct cgdiff_rules *rules)
{
	if (!rules)
		return;
	for (size_t i = 0; i < rules->list.count; i++)
		free_rule(&rules->list.at[i]);
	free(rules->list.at);
	cg_departures_free(rules->departures);
	free(rules->known.slots);
	cg_strings_free(&rules->noise_lines);
	cg_strings_free(&rules->still_noisy);
	free(rules);
}

size_t cgdiff_rules_count(const struct cgdiff_rules *rules)
{
	return rules ? rules->list.count : 0;
}

const char *cgdiff_rules_text(const struct cgdiff_rules *rules, size_t index)
{
	return index < cgdiff_rules_count(rules) ? rules->list.at[index].text : NULL;
}

bool cgdiff_rules_is_learnt(const struct cgdiff_rules *rules, size_t index)
{
	return index < cgdiff_rules_count(rules) && rules->list.at[index].learnt;
}

const char *cgdiff_rules_noise_line(const struct cgdiff_rules *rules, size_t index)
{
	return rules && index < rules->noise_lines.count ? rules->noise_lines.at[index] : NULL;
}

bool cg_rules_add_learnt(struct cgdiff_rules *rules, const char *line, struct cgdiff_error *err)
{
	if (cg_rules_contain(rules, line))
		return true;
	if (!cg_rules_add_line(rules, cg_span_of(line), err))
		return false;
	rules->list.at[rules->list.count - 1].learnt = true;
	return true;
}

void cg_rules_withdraw(struct cgdiff_rules *rules, const char *text)
{
	for (size_t i = 0; i < rules->list.count; i++) {
		struct cg_rule *rule = &rules->list.at[i];
		if (rule->learnt && strcmp(rule->text, text) == 0) {
			free_rule(rule);
			memmove(rule, rule + 1, (--rules->list.count - i) * sizeof(*rule));
			return;
		}
	}
}

bool cg_rules_concern_calls(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action != CG_IGNORE_VALUE)
			return true;
	return false;
}

bool cg_rules_name_cases(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].names_cases)
			return true;
	return false;
}

bool cg_rules_contain(const struct cgdiff_rules *rules, const char *text)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (strcmp(rules->list.at[i].text, text) == 0)
			return true;
	return false;
}

bool cg_rules_have_action(const struct cgdiff_rules *rules, uint32_t actions)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action & actions)
			return true;
	return false;
}

bool cg_rules_tell_apart(const struct cgdiff_rules *rules, const char *one, const char *other,
			 struct cgdiff_error *err)
{
	struct cg_spellings a = { 0 }, b = { 0 };
	const bool spelt = cg_spell(&a, one, err) && cg_spell(&b, other, err);
	bool apart = false;
	for (size_t i = 0; spelt && !apart && i < cgdiff_rules_count(rules); i++) {
		const struct cg_rule *rule = &rules->list.at[i];
		regmatch_t match;
		if (rule->regex)
			apart = cg_expression_matches(rule->regex, one, 0, &match, 1, err) ||
				cg_expression_matches(rule->regex, other, 0, &match, 1, err);
		else if (rule->pattern && !rule->on_object)
			apart = cg_pattern_matches(rule->pattern, &a) !=
				cg_pattern_matches(rule->pattern, &b);
	}
	cg_spellings_free(&a);
	cg_spellings_free(&b);
	return apart;
}

bool cg_rules_ignore_repeats(const struct cgdiff_rules *rules, const char *caller,
			     const char *callee, struct cgdiff_error *err)
{
	struct cg_spellings outer = { 0 }, inner = { 0 };
	const bool spelt = cgdiff_rules_count(rules) > 0 && cg_spell(&outer, caller, err) &&
			   cg_spell(&inner, callee, err);
	bool found = false;
	for (size_t i = 0; spelt && !found && i < rules->list.count; i++) {
		const struct cg_rule *rule = &rules->list.at[i];
		if (rule->action != CG_IGNORE_REPEATS)
			continue;
		found = rule->caller ? cg_pattern_matches(rule->caller, &outer) &&
					       cg_pattern_matches(rule->pattern, &inner)
				     : !rule->pattern || cg_pattern_matches(rule->pattern, &outer);
	}
	cg_spellings_free(&outer);
	cg_spellings_free(&inner);
	return found;
}
