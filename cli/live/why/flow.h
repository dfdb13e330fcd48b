/* Reads a second run's log of basic blocks, checks it against the plan, and keeps the steps that
 * the program's own code took on its way to the divergence. */
#ifndef CLI_FLOW_H
#define CLI_FLOW_H

#include "cgdiff.h"
#include "live/session/line_splitter.h"
#include "live/why/plan.h"

enum step_kind {
	STEP_TAKEN,     /* A conditional jump. */
	STEP_NOT_TAKEN, /* Or just the end of a long block. */
	STEP_JUMP,
	STEP_CALL,
};

struct step {
	uint64_t from, to; /* Link-time addresses, if they are in the object. */
	uint32_t object;   /* Among the plan's. */
	uint32_t depth;
	enum step_kind kind;
};

#define NO_STEP SIZE_MAX

/* Where one of the plan's marked calls is. */
struct flow_mark {
	size_t next_step;
	size_t site; /* The step that made it; NO_STEP if the runtime did. */
	uint32_t depth;
};

enum flow_state {
	FLOW_SEEKING,
	FLOW_FOLLOWING,
	FLOW_COMPLETE,
	FLOW_DIFFERS, /* The run is not like the first. */
	FLOW_TOO_LONG,
};

struct mapping {
	uint64_t text, bias;
	uint32_t object; /* Among the plan's, or beyond them. */
};

/* Set the first two members and zero the rest. */
struct flow {
	const struct plan *plan;
	struct cgdiff_binaries *binaries;
	enum flow_state state;
	struct step *steps;
	size_t step_count, step_capacity;
	struct flow_mark marks[MOST_MARKS];
	size_t mark_count;

	struct line_splitter splitter;
	struct mapping mappings[1024];
	size_t mapping_count;
	uint32_t loading;
	uint64_t entries;
	size_t calls, site;
	uint32_t depth;
	uint64_t thread; /* 0 until the log names one. */
	bool verbose, in_text;
};

/* Takes the log's next bytes, which may end anywhere. Returns whether it wants more. */
bool flow_read(struct flow *flow, const char *bytes, size_t length);
/* Tells it that no more will come. */
void flow_end(struct flow *flow);
/* Frees its binaries too. */
void flow_free(struct flow *flow);

static inline const char *object_of(const struct flow *flow, const struct step *step)
{
	return flow->plan->objects.at[step->object];
}

const char *base_name(const char *path);

#endif
