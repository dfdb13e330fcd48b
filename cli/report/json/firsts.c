/* The earliest difference of each aspect, as JSON. */
#include <ctype.h>
#include <stdlib.h>

#include "report/json/json.h"
#include "report/model/sections.h"
#include "support/aspects.h"

static void json_place(struct json *json, const struct cgdiff_place *place)
{
	if (place->process)
		json_string(json, "process", place->process);
	json_number(json, "thread", place->thread.number);
	json_stack(json, place->stack, place->stack_depth, true);
}

static void json_branch(struct json *json, const struct cgdiff_finding *first)
{
	json_string(json, "code", first->code);
	json_source(json, "inlined_at", first->inlined_at);
	for (int side = 0; side < 2; side++) {
		json_open(json, side_key(side), '{', true);
		json_source(json, "source", first->source[side]);
		json_positive(json, "next_line", first->next_line[side]);
		json_close(json, '}');
	}
}

static void json_details(struct json *json, const struct cgdiff_finding *first)
{
	const struct cgdiff_place *place = first->side[first->side[CGDIFF_A] == NULL];
	json_string(json, "sentence", first->sentence);
	if (first->hint_count > 0)
		json_string(json, "hint", first->hints[0].sentence);
	if (first->function || first->aspect == CGDIFF_ASPECT_CODE) {
		const struct cgdiff_line source =
			first->source[first->source[CGDIFF_A].file == NULL];
		json_string(json, "function", first->function);
		json_positive(json, "ordinal", first->ordinal);
		json_string(json, "file", shown_path(source.file));
		json_positive(json, "line", source.number);
	} else {
		json_positive(json, "line", first->line);
		json_number(json, "offset", first->offset);
	}
	if (first->name)
		json_string(json, first->aspect == CGDIFF_ASPECT_OUTPUT ? "stream" : "name",
			    first->name);
	for (int side = 0; first->name && side < 2; side++)
		json_string(json, side_key(side), first->text[side]);
	if (first->aspect == CGDIFF_ASPECT_BRANCHES)
		json_branch(json, first);
	if (first->aspect == CGDIFF_ASPECT_CODE) {
		json_open(json, "others", '[', true);
		for (size_t i = 0; i < first->other_count; i++)
			json_string(json, NULL, first->others[i]);
		json_close(json, ']');
	}
	if (place)
		json_place(json, place);
}

static void json_status(struct json *json, const struct cgdiff_finding *status)
{
	if (status->name)
		json_string(json, "process", status->name);
	for (int side = 0; side < 2; side++)
		if (isdigit((unsigned char)*status->text[side]))
			json_integer(json, side_key(side), strtol(status->text[side], NULL, 10));
		else
			json_string(json, side_key(side), status->text[side]);
}

static void json_unread(struct json *json, const struct cgdiff_summary *summary)
{
	json_open(json, "unread", '[', false);
	for (size_t i = 0; i < summary->caveats->count; i++) {
		const struct cgdiff_limit *limit = &summary->caveats->all[i];
		if (limit->kind != CGDIFF_DOUBT_UNREAD)
			continue;
		json_open(json, NULL, '{', true);
		json_string(json, "aspect", cgdiff_aspect_name(limit->aspect));
		json_number(json, "count", limit->count);
		json_string(json, "text", limit->text);
		json_close(json, '}');
	}
	json_close(json, ']');
}

/* Those that differ come first, in the order in which they happened. */
void json_firsts(struct json *json, const struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	uint32_t agreeing = summary->aspects;
	json_open(json, "firsts", '{', false);
	for (size_t i = 0; i < summary->first_count; i++) {
		const struct cgdiff_finding *first = summary->firsts[i];
		agreeing &= ~(uint32_t)first->aspect;
		json_open(json, first_key(first->aspect), '{',
			  first->aspect == CGDIFF_ASPECT_STATUS);
		if (first->aspect == CGDIFF_ASPECT_CALLS)
			json_divergence(json, report);
		else if (first->aspect == CGDIFF_ASPECT_STATUS)
			json_status(json, first);
		else
			json_details(json, first);
		json_close(json, '}');
	}
	for (; agreeing; agreeing &= agreeing - 1)
		json_string(json, first_key(first_aspect(agreeing)), NULL);
	json_close(json, '}');
	json_unread(json, summary);
}
