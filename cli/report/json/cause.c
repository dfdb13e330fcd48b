/* As JSON: the cause, the steps from there to the symptom, and what varied runs have shown. */
#include "report/json/json.h"
#include "report/model/sections.h"
#include "support/aspects.h"

static void json_function(struct json *json, const char *function, struct cgdiff_line source)
{
	json_string(json, "function", function);
	json_string(json, "file", shown_path(source.file));
	json_positive(json, "line", source.number);
}

static void json_step(struct json *json, const struct cgdiff_step *step)
{
	json_open(json, NULL, '{', false);
	if (step->kind) {
		json_string(json, "kind", step->kind);
		json_string(json, "side", side_key((int)step->side));
		json_number(json, "thread", step->thread);
	}
	json_function(json, step->function, step->source[step->side]);
	json_string(json, "sentence", step->sentence);
	json_string(json, "name", step->name);
	for (int side = 0; side < 2; side++)
		json_string(json, side_key(side), step->value[side]);
	json_bool(json, "changed", step->is_edited);
	json_open(json, "code", '{', true);
	for (int side = 0; side < 2; side++)
		json_string(json, side_key(side), step->code[side]);
	json_close(json, '}');
	json_close(json, '}');
}

void json_cause(struct json *json, const struct cgdiff_cause *cause)
{
	const char *caveat = *cause->caveat.sentence ? cause->caveat.sentence : NULL;
	if (cause->step_count == 0) {
		json_string(json, "cause", NULL);
		json_string(json, "why_no_cause", caveat);
		return;
	}
	const struct cgdiff_step *first = first_step_in_code(cause);
	json_open(json, "cause", '{', false);
	json_function(json, first->function, first->source[first->side]);
	json_string(json, "sentence", cause->steps->sentence);
	json_bool(json, "stands_out", cause->stands_out);
	json_string(json, "caveat", caveat);
	json_open(json, "steps", '[', false);
	for (size_t i = 0; i < cause->step_count; i++)
		json_step(json, &cause->steps[i]);
	json_close(json, ']');
	json_open(json, "others", '[', false);
	for (size_t i = 0; i < cause->other_count; i++) {
		json_open(json, NULL, '{', true);
		json_function(json, cause->others[i].function, cause->others[i].source);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

void json_incidents(struct json *json, const struct cgdiff_summary *summary)
{
	json_open(json, "incidents", '[', false);
	for (size_t i = 0; i < summary->incident_count; i++)
		json_step(json, &summary->incidents[i]);
	json_close(json, ']');
}

void json_flakiness(struct json *json, const struct report *report)
{
	const struct cgdiff_flakiness *found = report->flakiness;
	const bool has_source = found->kind == CGDIFF_DEPENDS_ON_SOURCE;
	json_number(json, "runs", found->runs);
	json_string(json, "leftover", found->leftover.path[0] ? found->leftover.path : NULL);
	if (found->outcome != CGDIFF_DIVERGED) {
		json_string(json, "flaky", NULL);
		return;
	}
	json_open(json, "flaky", '{', false);
	json_string(json, "source",
		    found->kind == CGDIFF_DEPENDS_ON_OUTSIDE
			    ? "outside"
			    : list_sources(has_source ? found->sources : 0).text);
	json_positive(json, "seed", has_source ? found->seed : 0);
	json_number(json, "runs", found->runs);
	json_positive(json, "choices", found->choice_count);
	json_string(json, "command", report->repeat_command);
	json_close(json, '}');
}
