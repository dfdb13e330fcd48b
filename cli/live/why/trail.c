#include "live/why/trail.h"

#include <stdlib.h>
#include <string.h>

#include "source/binaries.h"

enum {
	MOST_STEPS = 1 << 21,
	STEPS_AFTER_LAST_CALL = 1 << 14, /* A loop without calls may never end. */
};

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

static void read_mapping(struct trail *trail, const char *text)
{
	uint64_t linked, loaded;
	if (take_number(&text, 16, &linked) && take(&text, ", avma ") &&
	    take_number(&text, 16, &loaded) && trail->mapping_count < COUNT(trail->mappings))
		trail->mappings[trail->mapping_count++] =
			(struct mapping){ loaded, loaded - linked, trail->loading };
}

static bool in_planned_thread(const struct trail *trail)
{
	return MAX(trail->thread, 1) == trail->plan->thread;
}

static void read_entry(struct trail *trail, const char *text)
{
	const struct plan *plan = trail->plan;
	if (trail->state == TRAIL_SEEKING && in_planned_thread(trail) &&
	    take(&text, plan->anchor) && take(&text, ": Verbosity") &&
	    ++trail->entries == plan->entries)
		trail->state = trail->verbose ? TRAIL_FOLLOWING : TRAIL_ASTRAY;
}

static void read_message(struct trail *trail, const char *text)
{
	const struct string_list *objects = &trail->plan->objects;
	text += strspn(text, " ");
	if (take(&text, "Reading syms from ")) {
		trail->loading = 0;
		while (trail->loading < objects->count &&
		       strcmp(objects->at[trail->loading], base_name(text)) != 0)
			trail->loading++;
	} else if (take(&text, "svma ")) {
		read_mapping(trail, text);
	} else if (take(&text, "Entering ")) {
		read_entry(trail, text);
	}
}

/* Only right for an address in some text section. */
static const struct mapping *mapping_at(const struct trail *trail, uint64_t address)
{
	const struct mapping *nearest = NULL;
	for (size_t i = 0; i < trail->mapping_count; i++)
		if (trail->mappings[i].text <= address &&
		    (!nearest || trail->mappings[i].text >= nearest->text))
			nearest = &trail->mappings[i];
	return nearest;
}

static bool grow_steps(struct trail *trail)
{
	const size_t capacity = 2 * trail->step_capacity + 256;
	struct step *grown =
		capacity <= MOST_STEPS ? realloc(trail->steps, capacity * sizeof(*grown)) : NULL;
	if (!grown) {
		trail->state = TRAIL_TOO_LONG;
		return false;
	}
	trail->steps = grown;
	trail->step_capacity = capacity;
	return true;
}

static void read_step(struct trail *trail, enum step_kind kind, const char *text)
{
	uint64_t from, to;
	if (!trail->in_text || trail->mark_count == 0 || !take_number(&text, 16, &from) ||
	    !take(&text, " -> ") || !take_number(&text, 16, &to))
		return;
	const struct mapping *mapping = mapping_at(trail, from);
	if (!mapping || mapping->object >= trail->plan->own_objects ||
	    (trail->step_count == trail->step_capacity && !grow_steps(trail)))
		return;
	if (kind == STEP_CALL)
		trail->site = trail->step_count;
	trail->steps[trail->step_count++] = (struct step){ from - mapping->bias, to - mapping->bias,
							   mapping->object, trail->depth, kind };
	if (trail->calls == trail->plan->call_count &&
	    trail->step_count - trail->marks[trail->mark_count - 1].next_step >
		    STEPS_AFTER_LAST_CALL)
		trail->state = TRAIL_COMPLETE;
}

/* Stubs and generated code are in no object, and pass. */
static bool is_planned(const struct trail *trail, const struct planned_call *call, uint64_t address)
{
	bool mapped = false;
	for (size_t i = 0; i < trail->mapping_count; i++)
		if (trail->mappings[i].object == call->object) {
			if (address - trail->mappings[i].bias == call->offset)
				return true;
			mapped = true;
		}
	return !mapped || call->offset == 0;
}

static void read_call(struct trail *trail, const char *text)
{
	const struct plan *plan = trail->plan;
	uint64_t from, to;
	if (trail->calls == plan->call_count || !take_number(&text, 16, &from) ||
	    !take(&text, " => ") || !take_number(&text, 16, &to))
		return;
	const struct planned_call *call = &plan->calls[trail->calls++];
	if (!is_planned(trail, call, to)) {
		trail->state = TRAIL_ASTRAY;
		return;
	}
	if (call->marked && trail->mark_count < COUNT(trail->marks)) {
		trail->marks[trail->mark_count] =
			(struct trail_mark){ trail->step_count,
					     trail->mark_count > 0 ? trail->site : NO_STEP,
					     trail->depth };
		trail->mark_count++;
		trail->site = NO_STEP;
	}
	if (trail->calls == plan->call_count && !plan->open_ended)
		trail->state = TRAIL_COMPLETE;
}

/* "     00109159/T  552:ok", where T says that the block is in a text section. */
static void read_block(struct trail *trail, const char *text)
{
	uint64_t address;
	if (take_number(&text, 16, &address) && take(&text, "/"))
		trail->in_text = *text == 'T';
}

static void read_flow(struct trail *trail, const char *text)
{
	static const char *const kinds[] = { [STEP_TAKEN] = "Cond-Jump ",
					     [STEP_NOT_TAKEN] = "Fall-through ",
					     [STEP_JUMP] = "Jump ",
					     [STEP_CALL] = "Call " };
	uint64_t depth;
	const bool pushes = take(&text, "+ ");
	if ((pushes || take(&text, "- ")) && take_number(&text, 10, &depth)) {
		trail->depth = (uint32_t)depth;
		if (pushes)
			read_call(trail, text);
	} else if (take(&text, "     ")) {
		read_block(trail, text);
	} else {
		for (size_t kind = 0; kind < COUNT(kinds); kind++)
			if (take(&text, kinds[kind]))
				read_step(trail, (enum step_kind)kind, text);
	}
}

static void read_line(struct trail *trail, const char *text)
{
	uint64_t number;
	if (take(&text, "--")) {
		text += strspn(text, "0123456789:. ");
		if (take(&text, "--"))
			read_message(trail, text);
	} else if (take(&text, ">> thread ")) {
		if (take_number(&text, 10, &number))
			trail->thread = number;
	} else if (trail->state == TRAIL_SEEKING) {
		trail->verbose |= take(&text, "Call ");
	} else if (in_planned_thread(trail)) {
		read_flow(trail, text);
	}
}

bool trail_read(struct trail *trail, const char *bytes, size_t length)
{
	const char *end = bytes + length, *line;
	while (trail->state <= TRAIL_FOLLOWING && (line = next_line(&trail->splitter, &bytes, end)))
		read_line(trail, line);
	return trail->state <= TRAIL_FOLLOWING;
}

void trail_end(struct trail *trail)
{
	if (trail->state <= TRAIL_FOLLOWING)
		trail->state =
			trail->calls == trail->plan->call_count ? TRAIL_COMPLETE : TRAIL_ASTRAY;
}

void trail_free(struct trail *trail)
{
	free(trail->steps);
}
