/* A batch as JSON. cgdiff-batch(1) describes the keys. */
#include "report/json/json.h"
#include "batch/batch.h"

static bool json_outcome(struct json *json, const struct batch *batch,
			 const struct outcome *outcome)
{
	static const char *const verdicts[] = {
		[VERDICT_SAME] = "same",       [VERDICT_DIVERGED] = "diverged",
		[VERDICT_UNKNOWN] = "unknown", [VERDICT_MISSING] = "missing",
		[VERDICT_ERROR] = "error",
	};
	const struct suite_pair *pair = pair_of(batch, outcome);
	json_open(json, NULL, '{', false);
	json_string(json, "name", pair->name);
	json_string(json, "verdict", verdicts[outcome->verdict]);
	for (int side = 0; side < 2; side++)
		json_string(json, side_key(side), pair->paths[side]);
	json_string(json, "message", outcome->verdict == VERDICT_SAME ? NULL : message_of(outcome));
	if (outcome->verdict == VERDICT_DIVERGED)
		json_number(json, "group", outcome->group);
	else
		json_string(json, "group", NULL);
	json_string(json, "updated", outcome->updated);
	json_bool(json, "removed", outcome->was_pruned);
	if (outcome->case_count > 0)
		json_cases(json, outcome->cases, outcome->case_count);
	json_member(json, "report");
	if (outcome->report.start == outcome->report.end)
		fputs("null", json->file);
	const bool ok = put_saved(json->file, &outcome->report, IN_JSON);
	json_close(json, '}');
	return ok;
}

static void json_group(struct json *json, const struct batch *batch, const struct group *group)
{
	json_open(json, NULL, '{', false);
	json_string(json, "place", group->members[0]->place);
	json_string(json, "kind", group->members[0]->kind);
	json_string(json, "sentence", group->members[0]->message);
	json_open(json, "pairs", '[', true);
	for (size_t i = 0; i < group->count; i++)
		json_string(json, NULL, pair_of(batch, group->members[i])->name);
	json_close(json, ']');
	json_close(json, '}');
}

static bool write_json(const struct batch *batch, const struct sink *out)
{
	struct json json = { .file = out->file };
	json_open(&json, NULL, '{', false);
	json_number(&json, "schema", JSON_SCHEMA);
	json_open(&json, "summary", '{', true);
	json_number(&json, "same", batch->tally[VERDICT_SAME]);
	json_number(&json, "diverged", batch->tally[VERDICT_DIVERGED]);
	json_number(&json, "unknown", batch->tally[VERDICT_UNKNOWN]);
	json_number(&json, "missing", batch->tally[VERDICT_MISSING]);
	json_number(&json, "errors", batch->tally[VERDICT_ERROR]);
	json_close(&json, '}');
	json_open(&json, "limited", '[', true);
	for (size_t i = 0; i < batch->suite.count; i++)
		if (entry_of(&batch->outcomes[i], SECTION_LIMITED))
			json_string(&json, NULL, batch->suite.pairs[i].name);
	json_close(&json, ']');
	json_open(&json, "groups", '[', false);
	for (size_t i = 0; i < batch->group_count; i++)
		json_group(&json, batch, &batch->groups[i]);
	json_close(&json, ']');
	json_open(&json, "pairs", '[', false);
	for (size_t i = 0; i < batch->suite.count; i++)
		if (!json_outcome(&json, batch, &batch->outcomes[i]))
			return false;
	json_close(&json, ']');
	json_open(&json, "warnings", '[', false);
	for (size_t i = 0; i < batch->suite.warnings.count; i++)
		json_string(&json, NULL, batch->suite.warnings.at[i]);
	json_close(&json, ']');
	json_close(&json, '}');
	return true;
}

const struct batch_format json_batch = { .write = write_json, .reports_same_pairs = true };
