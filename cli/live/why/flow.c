#include "live/why/flow.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_STEPS = 1 << 21,
	STEPS_AFTER_LAST_CALL = 1 << 14, /* A loop without calls may never end. */
};

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

static bool take(const char **text, const char *prefix)
{
	const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
	*text += found ? strlen(prefix) : 0;
	return found;
}

static bool take_number(const char **text, int base, uint64_t *number)
{
	char *end;
	*number = strtoull(*text, &end, base);
	const bool found = end > *text;
	*text = end;
	return found;
}

static void read_mapping(struct flow *flow, const char *text)
{
	uint64_t linked, loaded;
	if (take_number(&text, 16, &linked) && take(&text, ", avma ") &&
	    take_number(&text, 16, &loaded) && flow->mapping_count < COUNT(flow->mappings))
		flow->mappings[flow->mapping_count++] =
			(struct mapping){ loaded, loaded - linked, flow->loading };
}

static bool in_planned_thread(const struct flow *flow)
{
	return MAX(flow->thread, 1) == flow->plan->thread;
}

static void read_entry(struct flow *flow, const char *text)
{
	const struct plan *plan = flow->plan;
	if (flow->state == FLOW_SEEKING && in_planned_thread(flow) &&
	    take(&text, plan->start_function) && take(&text, ": Verbosity") &&
	    ++flow->entries == plan->entries)
		flow->state = flow->verbose ? FLOW_FOLLOWING : FLOW_DIFFERS;
}

static void read_message(struct flow *flow, const char *text)
{
	const struct string_list *objects = &flow->plan->objects;
	text += strspn(text, " ");
	if (take(&text, "Reading syms from ")) {
		flow->loading = 0;
		while (flow->loading < objects->count &&
		       strcmp(objects->at[flow->loading], base_name(text)) != 0)
			flow->loading++;
	} else if (take(&text, "svma ")) {
		read_mapping(flow, text);
	} else if (take(&text, "Entering ")) {
		read_entry(flow, text);
	}
}

/* Only right for an address in some text section. */
static const struct mapping *mapping_at(const struct flow *flow, uint64_t address)
{
	const struct mapping *nearest = NULL;
	for (size_t i = 0; i < flow->mapping_count; i++)
		if (flow->mappings[i].text <= address &&
		    (!nearest || flow->mappings[i].text >= nearest->text))
			nearest = &flow->mappings[i];
	return nearest;
}

static bool grow_steps(struct flow *flow)
{
	const size_t capacity = 2 * flow->step_capacity + 256;
	struct step *grown =
		capacity <= MOST_STEPS ? realloc(flow->steps, capacity * sizeof(*grown)) : NULL;
	if (!grown) {
		flow->state = FLOW_TOO_LONG;
		return false;
	}
	flow->steps = grown;
	flow->step_capacity = capacity;
	return true;
}

static void read_step(struct flow *flow, enum step_kind kind, const char *text)
{
	uint64_t from, to;
	if (!flow->in_text || flow->mark_count == 0 || !take_number(&text, 16, &from) ||
	    !take(&text, " -> ") || !take_number(&text, 16, &to))
		return;
	const struct mapping *mapping = mapping_at(flow, from);
	if (!mapping || mapping->object >= flow->plan->own_objects ||
	    (flow->step_count == flow->step_capacity && !grow_steps(flow)))
		return;
	if (kind == STEP_CALL)
		flow->site = flow->step_count;
	flow->steps[flow->step_count++] = (struct step){ from - mapping->bias, to - mapping->bias,
							 mapping->object, flow->depth, kind };
	if (flow->calls == flow->plan->call_count &&
	    flow->step_count - flow->marks[flow->mark_count - 1].next_step > STEPS_AFTER_LAST_CALL)
		flow->state = FLOW_COMPLETE;
}

/* Stubs and generated code are in no object, and pass. */
static bool is_planned(const struct flow *flow, const struct planned_call *call, uint64_t address)
{
	bool mapped = false;
	for (size_t i = 0; i < flow->mapping_count; i++)
		if (flow->mappings[i].object == call->object) {
			if (address - flow->mappings[i].bias == call->offset)
				return true;
			mapped = true;
		}
	return !mapped || call->offset == 0;
}

static void read_call(struct flow *flow, const char *text)
{
	const struct plan *plan = flow->plan;
	uint64_t from, to;
	if (flow->calls == plan->call_count || !take_number(&text, 16, &from) ||
	    !take(&text, " => ") || !take_number(&text, 16, &to))
		return;
	const struct planned_call *call = &plan->calls[flow->calls++];
	if (!is_planned(flow, call, to)) {
		flow->state = FLOW_DIFFERS;
		return;
	}
	if (call->marked && flow->mark_count < COUNT(flow->marks)) {
		flow->marks[flow->mark_count] = (struct flow_mark){
			flow->step_count, flow->mark_count > 0 ? flow->site : NO_STEP, flow->depth
		};
		flow->mark_count++;
		flow->site = NO_STEP;
	}
	if (flow->calls == plan->call_count && !plan->open_ended)
		flow->state = FLOW_COMPLETE;
}

/* "     00109159/T  552:ok", where T says that the block is in a text section. */
static void read_block(struct flow *flow, const char *text)
{
	uint64_t address;
	if (take_number(&text, 16, &address) && take(&text, "/"))
		flow->in_text = *text == 'T';
}

static void read_transfer(struct flow *flow, const char *text)
{
	static const char *const kinds[] = { [STEP_TAKEN] = "Cond-Jump ",
					     [STEP_NOT_TAKEN] = "Fall-through ",
					     [STEP_JUMP] = "Jump ",
					     [STEP_CALL] = "Call " };
	uint64_t depth;
	const bool pushes = take(&text, "+ ");
	if ((pushes || take(&text, "- ")) && take_number(&text, 10, &depth)) {
		flow->depth = (uint32_t)depth;
		if (pushes)
			read_call(flow, text);
	} else if (take(&text, "     ")) {
		read_block(flow, text);
	} else {
		for (size_t kind = 0; kind < COUNT(kinds); kind++)
			if (take(&text, kinds[kind]))
				read_step(flow, (enum step_kind)kind, text);
	}
}

static void read_line(struct flow *flow, const char *text)
{
	uint64_t number;
	if (take(&text, "--")) {
		text += strspn(text, "0123456789:. ");
		if (take(&text, "--"))
			read_message(flow, text);
	} else if (take(&text, ">> thread ")) {
		if (take_number(&text, 10, &number))
			flow->thread = number;
	} else if (flow->state == FLOW_SEEKING) {
		flow->verbose |= take(&text, "Call ");
	} else if (in_planned_thread(flow)) {
		read_transfer(flow, text);
	}
}

bool flow_read(struct flow *flow, const char *bytes, size_t length)
{
	const char *end = bytes + length, *line;
	while (flow->state <= FLOW_FOLLOWING && (line = next_line(&flow->splitter, &bytes, end)))
		read_line(flow, line);
	return flow->state <= FLOW_FOLLOWING;
}

void flow_end(struct flow *flow)
{
	if (flow->state <= FLOW_FOLLOWING)
		flow->state = flow->calls == flow->plan->call_count ? FLOW_COMPLETE : FLOW_DIFFERS;
}

void flow_free(struct flow *flow)
{
	free(flow->steps);
	cgdiff_binaries_free(flow->binaries);
}
