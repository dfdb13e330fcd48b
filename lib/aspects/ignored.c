#include "aspects/ignored.h"

#include "view/rules/pattern.h"
#include "view/rules/value_rules.h"

enum answer {
	COUNTS = 1,
	IS_DISCOUNTED
};

const struct cg_rule *cg_detail_rule(const struct cg_aspect_context *context, size_t index)
{
	const struct cgdiff_rules *given = context->setup->view.rules,
				  *stored = context->setup->stored_for_values;
	const size_t count = cgdiff_rules_count(given);
	return index < count                                ? &given->list.at[index]
	       : index - count < cgdiff_rules_count(stored) ? &stored->list.at[index - count]
							    : NULL;
}

bool cg_ignores_file(const struct cg_aspect_context *context, enum cgdiff_aspect aspect,
		     const char *name)
{
	const struct cg_rule *rule;
	for (size_t i = 0; (rule = cg_detail_rule(context, i)); i++)
		if (cg_rule_covers_file(rule, aspect, name) && cg_rule_covers_all_lines(rule))
			return true;
	return false;
}

/* Takes the text over. */
static bool note(struct cg_aspect_context *context, struct cg_text *line)
{
	uint32_t id;
	const bool ok = !cg_failed(context->err) &&
			cg_intern(context->noise, line->at, line->count, &id, context->err);
	free(line->at);
	return ok;
}

static bool note_branches(struct cg_aspect_context *context, const char *function)
{
	struct cg_text line = { 0 };
	cg_text_printf(&line, context->err, "ignore-branches ");
	cg_append_pattern(&line, cg_span_of(function), "", context->err);
	return note(context, &line);
}

bool cg_discounts_branches(struct cg_aspect_context *context, struct cg_map *known,
			   const struct cg_trail_frame *frame, int side)
{
	const struct cg_side *own = context->sides[side];
	const bool has_caller = cg_call_depth(&frame->call) > 1;
	const uint64_t key =
		(uint64_t)(has_caller ? frame[-1].call.name : 0) << 32 | frame->call.name;
	const uint64_t answer = cg_map_get(known, key);
	if (answer || cg_call_depth(&frame->call) == 0)
		return answer == IS_DISCOUNTED;
	const struct cg_ruled_value call = {
		.function = cg_side_name(own, &frame->call),
		.caller = has_caller ? cg_side_name(own, &frame[-1].call) : "",
		.object = cg_side_describe(own, &frame->call).object,
	};
	const bool discounted = cg_rules_cover_call(context->setup->view.rules,
						    CGDIFF_ASPECT_BRANCHES, &call, context->err) ||
				cg_rules_cover_call(context->setup->stored_for_values,
						    CGDIFF_ASPECT_BRANCHES, &call, context->err) ||
				(context->noise && note_branches(context, call.function));
	cg_map_set(known, key, discounted ? IS_DISCOUNTED : COUNTS, context->err);
	return discounted;
}

bool cg_note_line_noise(struct cg_aspect_context *context, struct cg_span line, bool any_number)
{
	struct cg_text rule = { 0 };
	cg_text_printf(&rule, context->err, "mask ^");
	for (size_t i = 0; i < line.length; i++) {
		const char c = line.at[i];
		if (any_number && cg_is_digit(c))
			cg_text_printf(&rule, context->err, "%s",
				       i > 0 && cg_is_digit(line.at[i - 1]) ? "" : "[0-9]+");
		else if ((unsigned char)c < ' ')
			cg_text_printf(&rule, context->err, ".");
		else if (c == '#') /* After a blank it would start a comment. */
			cg_text_printf(&rule, context->err, "[#]");
		else
			cg_text_printf(&rule, context->err, "%s%c",
				       strchr(".[()*+?{|^$\\", c) ? "\\" : "", c);
	}
	cg_text_printf(&rule, context->err, "$");
	return note(context, &rule);
}

static bool is_random_looking(char c)
{
	return cg_is_letter(c) || cg_is_digit(c);
}

/* Narrows the ends of a name that a pattern keeps, if they would hold part of a secret. A secret
 * that is kept whole is masked where the rule is shown. */
static void leave_out_secrets(const struct cg_aspect_context *context, struct cg_span name,
			      size_t *head, size_t *tail)
{
	char *masked = cg_copy_string(name.at, name.length, context->err);
	for (int side = 0; masked && side < 2; side++)
		cg_mask_text(context->sides[side]->trace->source.secrets, masked, name.length);
	for (size_t i = 0; masked && i < name.length; i++)
		if (masked[i] != name.at[i]) {
			*head = CG_MIN(*head, i);
			*tail = CG_MIN(*tail, name.length - 1 - i);
		}
	free(masked);
}

/* /tmp/job.4711.log and /tmp/job.4790.log make /tmp/job.*.log. */
bool cg_note_file_noise(struct cg_aspect_context *context, const char *keyword,
			const char *const names[2], const char *suffix)
{
	const struct cg_span a = cg_span_of(names[0]), b = cg_span_of(names[1]);
	const size_t shorter = CG_MIN(a.length, b.length);
	const bool are_equal = cg_equals(a, names[1]);
	size_t head = 0, tail = 0;
	while (head < shorter && a.at[head] == b.at[head])
		head++;
	while (!are_equal && head > 0 && is_random_looking(a.at[head - 1]))
		head--;
	while (head + tail < shorter && a.at[a.length - 1 - tail] == b.at[b.length - 1 - tail])
		tail++;
	while (tail > 0 && is_random_looking(a.at[a.length - tail]))
		tail--;
	for (int side = 0; side < 2 && !are_equal; side++)
		leave_out_secrets(context, cg_span_of(names[side]), &head, &tail);
	struct cg_text line = { 0 };
	cg_text_printf(&line, context->err, "%s ", keyword);
	cg_append_pattern(&line, cg_span_head(a, head), ":", context->err);
	cg_text_printf(&line, context->err, "%s", are_equal ? "" : "*");
	cg_append_pattern(&line, cg_span_from(a, a.length - tail), ":", context->err);
	cg_text_printf(&line, context->err, "%s", suffix);
	return note(context, &line);
}

bool cg_discounts_input(struct cg_aspect_context *context, const char *const names[2])
{
	if (cg_ignores_file(context, CGDIFF_ASPECT_INPUT, names[0]) &&
	    cg_ignores_file(context, CGDIFF_ASPECT_INPUT, names[1]))
		return true;
	return context->noise && *names[0] &&
	       cg_note_file_noise(context, "ignore-input", names, "");
}
