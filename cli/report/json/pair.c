/* The JSON report on a pair. */
#include "report/json/json.h"
#include "report/model/sections.h"

enum {
	HUNK_DEPTH = 2
};

static void json_pair(struct json *json, const char *key, const uint64_t values[2])
{
	json_open(json, key, '{', true);
	for (int side = 0; side < 2; side++)
		json_number(json, side_key(side), values[side]);
	json_close(json, '}');
}

void json_source(struct json *json, const char *key, struct cgdiff_line source)
{
	if (!source.file) {
		json_string(json, key, NULL);
		return;
	}
	json_open(json, key, '{', true);
	json_string(json, "file", shown_path(source.file));
	json_number(json, "line", source.number);
	json_close(json, '}');
}

static void json_inlined(struct json *json, const struct cgdiff_frame *frame)
{
	json_open(json, NULL, '[', true);
	for (size_t i = 0; i < frame->inlined_count; i++) {
		json_open(json, NULL, '{', true);
		json_string(json, "function", frame->inlined[i].name);
		json_source(json, "source", frame->inlined[i].source);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void json_stack(struct json *json, const struct cgdiff_frame *frames, size_t depth, bool always)
{
	json_open(json, "stack", '[', true);
	for (size_t i = 0; i < depth; i++)
		json_string(json, NULL, frames[i].call.name);
	json_close(json, ']');
	if (!always && !has_sources(frames, depth))
		return;
	json_open(json, "sources", '[', true);
	for (size_t i = 0; i < depth; i++)
		json_source(json, NULL, frames[i].source);
	json_close(json, ']');
	json_open(json, "arguments", '[', true);
	for (size_t i = 0; i < depth; i++)
		json_string(json, NULL, frames[i].arguments);
	json_close(json, ']');
	json_open(json, "inlined", '[', true);
	for (size_t i = 0; i < depth; i++)
		json_inlined(json, &frames[i]);
	json_close(json, ']');
}

static void json_events(struct json *json, const struct cgdiff_profile_summary *profile, int side)
{
	json_open(json, "events", '{', true);
	for (size_t i = 0; i < profile->event_count; i++)
		if (profile->events[i].recorded[side])
			json_integer(json, profile->events[i].name, profile->events[i].total[side]);
	json_close(json, '}');
}

static void json_ending(struct json *json, const struct cgdiff_trace_info *info)
{
	json_string(json, "ending", cgdiff_ending_name(info->ending));
	json_string(json, "signal", info->signal);
	json_string(json, "crash_report", info->crash_report);
	if (info->exit_status >= 0)
		json_number(json, "exit_status", (uint64_t)info->exit_status);
}

static void json_input(struct json *json, const struct report *report, int side)
{
	static const char *const formats[] = {
		[CGDIFF_FORMAT_LOG] = "log",
		[CGDIFF_FORMAT_DUMP] = "dump",
		[CGDIFF_FORMAT_PROFILE] = "profile",
		[CGDIFF_FORMAT_CTF] = "ctf",
	};
	const struct cgdiff_trace_info *info = report->inputs[side];
	const struct cgdiff_hidden *hidden = &report->summary->hidden[side];
	json_open(json, side_key(side), '{', false);
	json_string(json, "path", info->path);
	json_string(json, "format", formats[info->format]);
	json_string(json, "command", info->command);
	json_number(json, "calls", info->calls);
	json_number(json, "compared", report->summary->compared[side]);
	if (report->profile)
		json_number(json, "parts", report->profile->parts[side]);
	else
		json_number(json, "threads", report->summary->threads[side]);
	if (!report->profile)
		json_number(json, "processes", info->processes);
	json_open(json, "hidden", '{', true);
	json_number(json, "runtime", hidden->runtime);
	json_number(json, "generated", hidden->generated);
	json_number(json, "rules", hidden->by_rules);
	json_close(json, '}');
	if (report->profile || (report->costs && info->has_counts))
		json_events(json, report->costs, side);
	if (!report->profile)
		json_ending(json, info);
	json_close(json, '}');
}

static void json_process(struct json *json, const char *command)
{
	if (command)
		json_string(json, "process", command);
}

static void json_side(struct json *json, const struct report *report, int side)
{
	const struct cgdiff_finding *first = report->summary->first;
	const struct cgdiff_place *place = first->side[side];
	static const char *const actions[] = {
		[CGDIFF_CALLS] = "calls",
		[CGDIFF_RETURNS] = "returns",
		[CGDIFF_ENDS] = "ends",
		[CGDIFF_ABSENT] = "absent",
	};
	json_open(json, side_key(side), '{', true);
	json_process(json, first->hunk->process[side]);
	json_positive(json, "thread", place->thread.number);
	json_positive(json, "thread_use", place->thread.use);
	json_positive(json, "line", place->call.line);
	json_string(json, "next", place->action == CGDIFF_CALLS ? place->call.name : NULL);
	json_string(json, "action", actions[place->action]);
	if (first->source[side].file)
		json_source(json, "source", first->source[side]);
	if (report->gdb[side])
		json_string(json, "gdb", report->gdb[side]);
	json_close(json, '}');
}

void json_divergence(struct json *json, const struct report *report)
{
	const struct cgdiff_finding *first = report->summary->first;
	json_string(json, "kind", first->kind);
	json_string(json, "precision", cgdiff_precision_name(first->hunk->precision));
	json_string(json, "sentence", first->sentence);
	if (has_children(report))
		json_string(json, "process",
			    process_of(first->hunk) ? process_of(first->hunk)
						    : report->inputs[CGDIFF_A]->command);
	json_number(json, "matched", first->matched);
	json_stack(json, first->stack, first->stack_depth, false);
	json_positive(json, "ordinal", first->ordinal);
	for (int side = 0; side < 2; side++)
		json_side(json, report, side);
	if (first->branch)
		json_source(json, "branch", first->branch->source[CGDIFF_A]);
	json_open(json, "hints", '[', false);
	for (size_t i = 0; i < first->hint_count; i++)
		json_string(json, NULL, first->hints[i].sentence);
	for (size_t i = 0; i < report->notes.count; i++)
		json_string(json, NULL, report->notes.at[i]);
	json_close(json, ']');
}

static void json_totals(struct json *json, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	json_open(json, "totals", '{', true);
	json_number(json, "hunks", summary->hunks);
	json_number(json, "only_a", summary->only[CGDIFF_A]);
	json_number(json, "only_b", summary->only[CGDIFF_B]);
	if (!report->profile)
		json_number(json, "approximate", summary->approximate_hunks);
	json_close(json, '}');
}

static void json_verdict(struct json *json, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	json_string(json, "verdict", cgdiff_outcome_name(outcome_of(report)));
	json_string(json, "sentence",
		    report->flakiness ? report->flakiness->sentence : summary->verdict);
	json_open(json, "limits", '[', false);
	for (size_t i = 0; i < summary->limit_count; i++) {
		json_open(json, NULL, '{', true);
		json_string(json, "kind", cgdiff_doubt_name(summary->limits[i].kind));
		json_bool(json, "hole", summary->limits[i].hole);
		json_string(json, "text", summary->limits[i].text);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_bool(json, "complete", summary->complete);
	if (report->profile) {
		json_bool(json, "ordered", false);
	} else {
		json_bool(json, "unrelated", report->summary->unrelated);
		json_bool(json, "end_in_step", report->summary->end_in_step);
	}
}

static void keep_hunk(struct report *report, const struct cgdiff_hunk *hunk,
		      const struct cgdiff_explanation *explanation)
{
	struct json json = { .file = report->spool.file,
			     .depth = HUNK_DEPTH,
			     .has_member = report->hunks_kept > 0 };
	json_open(&json, NULL, '{', true);
	json_string(&json, "kind", cgdiff_kind_name(hunk->kind));
	json_string(&json, "precision", cgdiff_precision_name(hunk->precision));
	json_string(&json, "sentence", explanation->sentence);
	json_process(&json, process_of(hunk));
	json_strings(&json, "stack", hunk->stack, hunk->stack_depth);
	if (hunk->stack_omitted > 0)
		json_number(&json, "stack_omitted", hunk->stack_omitted);
	json_positive(&json, "ordinal", hunk->ordinal);
	for (int side = 0; side < 2; side++) {
		json_open(&json, side_key(side), '{', true);
		json_positive(&json, "thread", hunk->side[side].thread.number);
		json_positive(&json, "line", hunk->side[side].line);
		json_number(&json, "calls", hunk->side[side].calls);
		json_string(&json, "name", hunk->side[side].name);
		json_close(&json, '}');
	}
	json_close(&json, '}');
}

static void json_counts(struct json *json, const char *key, const struct cgdiff_count *counts,
			size_t count)
{
	json_open(json, key, '[', false);
	for (size_t i = 0; i < count; i++) {
		json_open(json, NULL, '{', true);
		json_string(json, "name", counts[i].name);
		json_pair(json, "calls", counts[i].calls);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static bool json_lists(struct json *json, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	json_open(json, "hunks", '[', false);
	const bool ok = spool_drain(&report->spool, &report->out);
	json->has_member = report->hunks_kept > 0;
	json_close(json, ']');
	json_open(json, "groups", '[', false);
	for (size_t i = 0; i < shown_of(report, summary->group_count, JSON_LIST_LENGTH); i++) {
		const struct cgdiff_group *group = &summary->groups[i];
		json_open(json, NULL, '{', true);
		json_string(json, "kind", cgdiff_kind_name(group->kind));
		json_string(json, "place", group->place);
		json_process(json, group->process);
		json_string(json, "sentence", group->sentence);
		json_number(json, "hunks", group->hunks);
		json_pair(json, "calls", group->calls);
		json_pair(json, "line", group->line);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_counts(json, "counts", summary->counts,
		    shown_of(report, summary->count_count, JSON_LIST_LENGTH));
	if (cgdiff_rules_good_runs(summary->rules) > 0)
		json_number(json, "good_runs", cgdiff_rules_good_runs(summary->rules));
	json_open(json, "noise", '[', true);
	for (size_t i = 0; i < cgdiff_rules_count(summary->rules); i++)
		if (cgdiff_rules_is_learnt(summary->rules, i))
			json_string(json, NULL, cgdiff_rules_text(summary->rules, i));
	json_close(json, ']');
	return ok;
}

static void json_first(struct json *json, const struct report *report)
{
	if (report->summary->first) {
		json_open(json, "first", '{', false);
		json_divergence(json, report);
		json_close(json, '}');
	} else if (report->costs && !report->costs->same) {
		json_profile_first(json, report);
	} else {
		json_string(json, "first", NULL);
	}
}

void json_cases(struct json *json, const struct cgdiff_case *cases, size_t count)
{
	json_open(json, "cases", '[', false);
	for (const struct cgdiff_case *own = cases; own < cases + count; own++) {
		json_open(json, NULL, '{', true);
		json_string(json, "name", own->name);
		json_string(json, "verdict", cgdiff_case_verdict_name(own->verdict));
		json_string(json, "kind", own->kind);
		json_string(json, "function", own->function);
		json_string(json, "sentence", own->sentence);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	return gather_hunks(report, report->settings->all ? UINT64_MAX : JSON_LIST_LENGTH,
			    keep_hunk, err);
}

static bool write_report(struct report *report)
{
	struct json json = { .file = report->out.file };
	json_open(&json, NULL, '{', false);
	json_number(&json, "schema", JSON_SCHEMA);
	json_verdict(&json, report);
	json_open(&json, "inputs", '{', false);
	for (int side = 0; side < 2; side++)
		json_input(&json, report, side);
	json_close(&json, '}');
	if (report->summary->toolchains)
		json_string(&json, "toolchains", report->summary->toolchains);
	if (report->summary->case_count > 0)
		json_cases(&json, report->summary->cases, report->summary->case_count);
	if (report->flakiness)
		json_flakiness(&json, report);
	if (report->summary->incident_count > 0)
		json_incidents(&json, report->summary);
	if (report->summary->cause)
		json_cause(&json, report->summary->cause);
	json_first(&json, report);
	if (!report->profile)
		json_firsts(&json, report);
	json_totals(&json, report);
	if (report->profile)
		json_profile_edges(&json, report);
	else if (!json_lists(&json, report))
		return false;
	if (report->summary->set_aside_count > 0)
		json_counts(&json, "set_aside", report->summary->set_aside,
			    shown_of(report, report->summary->set_aside_count, JSON_LIST_LENGTH));
	if (report->costs)
		json_costs(&json, report);
	json_open(&json, "warnings", '[', false);
	for (size_t i = 0; i < report->summary->caveats->warning_count; i++)
		json_string(&json, NULL, report->summary->caveats->warnings[i]);
	json_close(&json, ']');
	json_close(&json, '}');
	return true;
}

const struct report_format json_format = { .gather = gather, .write = write_report };
