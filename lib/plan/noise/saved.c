/* Writes learnt rules so that they hide no new or missing call, though the good runs are gone:
 *
 *	ignore main -> retry    becomes    noise main -> retry
 *	                                   expected main -> retry
 *	                                   known retry -> connect
 */
#include "plan/noise/learn.h"

struct line_writer {
	struct cgdiff_rules *rules;
	struct cgdiff_error *err;
	struct cg_text text;
};

static const char *name_of(const struct line_writer *writer, uint32_t id)
{
	return cg_interned(&writer->rules->departures->texts, id)->bytes;
}

static bool has_ignore_rule(struct line_writer *writer, const char *caller, const char *callee)
{
	return cg_spell_rule(&writer->text, "ignore", caller, callee, writer->err) &&
	       cg_rules_contain(writer->rules, writer->text.at);
}

static bool is_ignored(struct line_writer *writer, struct cg_good_call call)
{
	const char *caller = name_of(writer, call.caller), *callee = name_of(writer, call.callee);
	return has_ignore_rule(writer, caller, callee) || has_ignore_rule(writer, caller, NULL) ||
	       has_ignore_rule(writer, NULL, callee);
}

/* Lists the calls that are ignored, and all that can be reached from them. */
static void list_known_calls(struct line_writer *writer)
{
	const struct cg_departures *departures = writer->rules->departures;
	const size_t count = departures->good_calls.count;
	bool *listed = cg_allocate(count + 1, writer->err);
	bool *reached = cg_allocate(departures->texts.table.count + 1, writer->err);
	for (bool first = true, grew = true; grew && listed && reached; first = false) {
		grew = false;
		for (size_t i = 0; i < count; i++) {
			const struct cg_good_call call = departures->good_calls.at[i];
			if (listed[i] ||
			    !(reached[call.caller] || (first && is_ignored(writer, call))))
				continue;
			grew = listed[i] = reached[call.callee] = true;
			if (cg_spell_rule(&writer->text, call.is_expected ? "expected" : "known",
					  name_of(writer, call.caller),
					  name_of(writer, call.callee), writer->err))
				cg_strings_printf(&writer->rules->noise_lines, writer->err, "%s",
						  writer->text.at);
		}
	}
	free(listed);
	free(reached);
}

bool cg_list_noise_lines(struct cgdiff_rules *rules, struct cgdiff_error *err)
{
	struct line_writer writer = { .rules = rules, .err = err };
	for (size_t i = 0; i < rules->list.count; i++) {
		struct cg_span text = cg_span_of(rules->list.at[i].text);
		const char *keyword = cg_take(&text, "ignore ") ? "noise " : "";
		if (rules->list.at[i].learnt)
			cg_strings_printf(&rules->noise_lines, err, "%s%s", keyword, text.at);
	}
	list_known_calls(&writer);
	free(writer.text.at);
	return !cg_failed(err);
}
