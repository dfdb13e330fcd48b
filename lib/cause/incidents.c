#include "cause/incidents.h"

#include "symbols/normalise.h"

enum {
	MOST_INCIDENTS = 1024
};

static struct cg_span take_field(struct cg_span *rest)
{
	const struct cg_span field =
		cg_span_head(*rest, CG_MIN(cg_find(*rest, "\t"), rest->length));
	*rest = cg_span_from(*rest, field.length);
	cg_take(rest, "\t");
	return field;
}

static bool take_number(struct cg_span *rest, unsigned base, uint64_t *number)
{
	struct cg_span field = take_field(rest);
	return cg_take_number(&field, base, number) && field.length == 0;
}

static bool read_frame(struct cg_incidents *incidents, struct cg_noted_incident *incident,
		       struct cg_span *rest, struct cgdiff_error *err)
{
	struct cg_symbol symbol = { .object = cg_strings_keep(&incidents->names, take_field(rest),
							      err) };
	struct cg_normal_form form = { 0 };
	struct cg_text name = { 0 };
	if (!take_number(rest, 16, &symbol.offset))
		return false;
	symbol.name = cg_strings_keep(&incidents->names, take_field(rest), err);
	if (*symbol.name && cg_normal_form(&symbol, CG_LATEST_VIEW, &form, &name, err) &&
	    name.count > 0)
		symbol.name = cg_strings_keep(&incidents->names, cg_span_of(name.at), err);
	free(name.at);
	if (cg_role_of(cg_span_of(symbol.name), cg_span_of(symbol.object)) == CG_ROLE_PROGRAM)
		incident->frames[incident->depth++] = (struct cgdiff_frame){
			.call = { .name = *symbol.name ? symbol.name : symbol.object,
				  .object = symbol.object },
			.site = symbol.offset
		};
	else if (incident->depth == 0 && *symbol.name)
		incident->runtime_function = symbol.name;
	return true;
}

static bool read_incident(struct cg_incidents *incidents, struct cg_noted_incident *incident,
			  struct cg_span rest, struct cgdiff_error *err)
{
	uint64_t kind, thread, other;
	if (!take_number(&rest, 10, &kind) || !take_number(&rest, 10, &thread) ||
	    !take_number(&rest, 10, &other) || kind >= CG_INCIDENTS)
		return false;
	const struct cg_span variable = take_field(&rest);
	*incident = (struct cg_noted_incident){
		.kind = (enum cg_incident)kind,
		.thread = (uint32_t)thread,
		.other = (uint32_t)other,
		.variable = variable.length > 0 ? cg_strings_keep(&incidents->names, variable, err)
						: NULL
	};
	while (rest.length > 0 && incident->depth < CG_COUNT(incident->frames))
		if (!read_frame(incidents, incident, &rest, err))
			return false;
	for (size_t i = 0; i < incident->depth / 2; i++) {
		const struct cgdiff_frame inner = incident->frames[i];
		incident->frames[i] = incident->frames[incident->depth - 1 - i];
		incident->frames[incident->depth - 1 - i] = inner;
	}
	return true;
}

bool cg_read_incidents(struct cg_incidents *incidents, const struct cg_facts *facts,
		       struct cgdiff_error *err)
{
	struct cg_noted_incident incident;
	size_t at = 0;
	for (const char *text; incidents->list.count < MOST_INCIDENTS && !cg_failed(err) &&
			       (text = cg_facts_next(facts, CG_FACT_INCIDENT, &at));)
		if (read_incident(incidents, &incident, cg_span_of(text), err))
			(void)CG_PUSH(incidents->list, incident, err);
	return !cg_failed(err);
}

void cg_incidents_free(struct cg_incidents *incidents)
{
	free(incidents->list.at);
	cg_strings_free(&incidents->names);
}
