/*
 * A pruned dump brings its rules along, so an expression may come from anyone. glibc writes every
 * repetition out, recurses on every group, and takes time exponential in the ways to match nothing.
 * So an expression is weighed before it is compiled. Syntax errors are left to regcomp.
 */
#include "view/rules/expression.h"

#include <errno.h>
#include <stdlib.h>

enum {
	MOST_WEIGHT = 2048, /* A plain character weighs 1. */
	GROUP_WEIGHT = 8,
	ANCHOR_WEIGHT = 32,
	FORK_WEIGHT = 256, /* A second way to match nothing. */
	QUOTED_BYTES = 200,
};

struct part {
	uint64_t weight;
	bool may_be_empty;
};

struct scale {
	struct cg_span rest;
	unsigned open_groups;
	const char *problem;
};

static const char too_large[] = "is too large; split it into several rules";

static char take_character(struct scale *scale)
{
	if (scale->rest.length == 0)
		return '\0';
	scale->rest = cg_span_from(scale->rest, 1);
	return scale->rest.at[-1];
}

static void skip_bracket(struct scale *scale)
{
	cg_take(&scale->rest, "^");
	cg_take(&scale->rest, "]");
	for (char c; (c = take_character(scale)) != '\0' && c != ']';) {
		if (c != '[' || scale->rest.length == 0 || !strchr(":.=", scale->rest.at[0]))
			continue;
		const char closer[] = { take_character(scale), ']', '\0' };
		while (!cg_take(&scale->rest, closer) && take_character(scale) != '\0')
			continue;
	}
}

static struct part weigh_escape(struct scale *scale)
{
	const char c = take_character(scale);
	if (c >= '1' && c <= '9')
		scale->problem =
			"has a back-reference, which only the new name of a rename may have";
	if (c == 'b' || c == 'B')
		return (struct part){ FORK_WEIGHT, true };
	if (c != '\0' && strchr("<>`'", c))
		return (struct part){ ANCHOR_WEIGHT, true };
	return (struct part){ 1, false };
}

/* NOLINTBEGIN(misc-no-recursion): the weight of open groups bounds the depth. */
static struct part weigh_alternatives(struct scale *scale);

static struct part weigh_atom(struct scale *scale)
{
	const char c = take_character(scale);
	if (c == '\\')
		return weigh_escape(scale);
	if (c == '^' || c == '$')
		return (struct part){ ANCHOR_WEIGHT, true };
	if (c == '[')
		skip_bracket(scale);
	if (c != '(')
		return (struct part){ 1, false };
	if (++scale->open_groups * GROUP_WEIGHT > MOST_WEIGHT)
		scale->problem = too_large;
	struct part group = weigh_alternatives(scale);
	cg_take(&scale->rest, ")");
	scale->open_groups--;
	group.weight += GROUP_WEIGHT;
	return group;
}

struct repetition {
	uint64_t least, most;
	bool endless;
};

static bool take_repetition(struct scale *scale, struct repetition *out)
{
	if (scale->rest.length == 0 || !strchr("*+?{", scale->rest.at[0]))
		return false;
	const char c = take_character(scale);
	*out = (struct repetition){ .least = c == '+', .most = 1, .endless = c == '*' || c == '+' };
	if (c != '{')
		return true;
	cg_take_number(&scale->rest, 10, &out->least);
	out->most = out->least;
	if (cg_take(&scale->rest, ","))
		out->endless = !cg_take_number(&scale->rest, 10, &out->most);
	if (!cg_take(&scale->rest, "}"))
		scale->problem = "has a { that starts no count; write \\{ for the character";
	return true;
}

static struct part weigh_piece(struct scale *scale)
{
	struct part part = weigh_atom(scale);
	for (struct repetition times; !scale->problem && take_repetition(scale, &times);) {
		if (part.may_be_empty && times.endless)
			scale->problem = "repeats something that can be empty";
		const uint64_t copies = CG_MIN(CG_MAX(times.least, times.most), MOST_WEIGHT);
		part.weight += part.may_be_empty ? FORK_WEIGHT : 0;
		part.weight = part.weight * CG_MAX(copies + (times.endless && times.least), 1) + 1;
		part.may_be_empty |= times.least == 0;
		if (part.weight > MOST_WEIGHT && !scale->problem)
			scale->problem = too_large;
	}
	return part;
}

static bool branch_goes_on(const struct scale *scale)
{
	return !scale->problem && scale->rest.length > 0 && scale->rest.at[0] != '|' &&
	       (scale->rest.at[0] != ')' || scale->open_groups == 0);
}

static struct part weigh_alternatives(struct scale *scale)
{
	struct part whole = { 0, false };
	do {
		bool may_be_empty = true;
		while (branch_goes_on(scale)) {
			const struct part piece = weigh_piece(scale);
			whole.weight += piece.weight;
			may_be_empty &= piece.may_be_empty;
		}
		whole.weight += whole.may_be_empty && may_be_empty ? FORK_WEIGHT : 1;
		whole.may_be_empty |= may_be_empty;
	} while (!scale->problem && cg_take(&scale->rest, "|"));
	if (whole.weight > MOST_WEIGHT && !scale->problem)
		scale->problem = too_large;
	return whole;
}
/* NOLINTEND(misc-no-recursion) */

static bool compile(regex_t *expression, const char *keyword, const char *text,
		    struct cgdiff_error *err)
{
	struct scale scale = { .rest = cg_span_of(text) };
	weigh_alternatives(&scale);
	if (scale.problem)
		return cg_fail(err, CGDIFF_ERR_USAGE, "%s: '%.*s' %s", keyword, QUOTED_BYTES, text,
			       scale.problem);
	const int problem = regcomp(expression, text, REG_EXTENDED);
	if (problem == 0)
		return true;
	if (problem == REG_ESPACE)
		return cg_fail_memory(err);
	char reason[128];
	regerror(problem, expression, reason, sizeof(reason));
	return cg_fail(err, CGDIFF_ERR_USAGE, "%s: '%.*s' is no regular expression: %s", keyword,
		       QUOTED_BYTES, text, reason);
}

regex_t *cg_expression_new(const char *keyword, struct cg_span text, struct cgdiff_error *err)
{
	char *terminated = cg_copy_string(text.at, text.length, err);
	regex_t *expression = cg_allocate(sizeof(*expression), err);
	if (!terminated || !expression || !compile(expression, keyword, terminated, err)) {
		free(expression);
		expression = NULL;
	}
	free(terminated);
	return expression;
}

void cg_expression_free(regex_t *expression)
{
	if (expression)
		regfree(expression);
	free(expression);
}

bool cg_expression_matches(const regex_t *expression, const char *text, int flags,
			   regmatch_t *groups, size_t group_count, struct cgdiff_error *err)
{
	/* glibc answers "no match" when it runs out of memory. */
	errno = 0;
	const int result = regexec(expression, text, group_count, groups, flags);
	if (result != 0 && (result != REG_NOMATCH || errno == ENOMEM))
		return cg_fail_memory(err);
	return result == 0;
}
