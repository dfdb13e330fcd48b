#include "branches/paths.h"

#include "calls/frames.h"

/* A path that may not grow is sent, and the next step starts another. So random branches cost
 * words in the stream, but no more memory than the size of the code allows. */
enum {
	PATHS_PER_STEP = 512,
	MOST_LONGER_PATHS = 1 << 18,
	RECENT_LANDINGS = 1 << 12
};

struct path {
	struct step *last;
	struct path *child, *sibling; /* The paths that are one step longer, as a list. */
	struct path *parent;          /* NULL if it has one step. */
	UInt id, length;
	UInt generation; /* In which `id` was given. */
	Bool is_full;    /* It gets no more children. */
};

/* Its first members are those of a VgHashNode. */
struct step {
	struct step *next;
	UWord hash;
	struct path alone;
	struct point point;
	enum cg_way kind;
	Addr destination, alternative;
	UInt longer_paths; /* How many paths start with it. */
};

static VgHashTable *steps;
static struct path *current; /* NULL if all steps have been sent. */
static UInt longer_paths, next_id, generation = 1;

static Word steps_differ(const void *left, const void *right)
{
	const struct step *a = left, *b = right;
	return a->point.object != b->point.object || a->point.address != b->point.address ||
	       a->kind != b->kind || a->destination != b->destination;
}

struct step *find_step(const struct point *point, enum cg_way kind, Addr destination,
		       Addr alternative)
{
	const struct step wanted = { .hash = point->address * 31 + destination,
				     .point = *point,
				     .kind = kind,
				     .destination = destination,
				     .alternative = alternative };
	if (!steps)
		steps = VG_(HT_construct)(CG_TRACER_NAME);
	struct step *step = VG_(HT_gen_lookup)(steps, &wanted, steps_differ);
	if (!step) {
		step = VG_(perm_malloc)(sizeof(*step), sizeof(Addr));
		*step = wanted;
		step->alone = (struct path){ .last = step, .length = 1 };
		VG_(HT_add_node)(steps, step);
	}
	return step;
}

/* It goes no deeper than a path is long. NOLINTNEXTLINE(misc-no-recursion) */
static void announce_path(struct path *path)
{
	const struct step *step = path->last;
	if (path->generation == generation)
		return;
	if (path->parent) {
		announce_path(path->parent);
		announce_path(&path->last->alone);
		send_number(path->parent->id);
		send_number(step->alone.id);
	} else {
		send_number(announce_object(step->point.object));
		send_number(step->kind);
		send_number(step->point.address);
		send_number(step->point.function);
		send_number(step->destination);
		send_number(step->alternative);
	}
	path->generation = generation;
	path->id = next_id++;
	tl_assert2(path->id <= CG_RECORD_MAX_VALUE, "too many distinct branches");
	send_record(path->parent ? CG_RECORD_LONGER_PATH : CG_RECORD_STEP, path->id);
}

void send_path(void)
{
	if (!current)
		return;
	if (UNLIKELY(current->generation != generation))
		announce_path(current);
	if (running.sent_depth != running.depth)
		send_returns();
	send_record(CG_RECORD_PATH, current->id);
	current = NULL;
}

void forget_paths(void)
{
	generation++;
	next_id = 0;
}

static Bool may_grow(const struct path *path)
{
	if (path->length == CG_LONGEST_WAY || longer_paths == MOST_LONGER_PATHS)
		return False;
	while (path->parent)
		path = path->parent;
	if (path->last->longer_paths == PATHS_PER_STEP)
		return False;
	path->last->longer_paths++;
	longer_paths++;
	return True;
}

static __attribute__((noinline)) void take_new_step(struct step *step)
{
	if (current->is_full || (current->is_full = !may_grow(current))) {
		send_path();
		current = &step->alone;
		return;
	}
	struct path *longer = VG_(perm_malloc)(sizeof(*longer), sizeof(Addr));
	*longer = (struct path){ .last = step,
				 .sibling = current->child,
				 .parent = current,
				 .length = current->length + 1 };
	current->child = longer;
	current = longer;
}

void on_step(struct step *step)
{
	if (!current) {
		current = &step->alone;
		return;
	}
	struct path *next = current->child;
	while (next && next->last != step)
		next = next->sibling;
	if (LIKELY(next))
		current = next;
	else
		take_new_step(step);
}

void on_last_step(struct step *step)
{
	on_step(step);
	send_path();
}

void on_indirect_step(struct step *leaving, Addr to, UWord section, Addr bias)
{
	static struct step *recent[RECENT_LANDINGS];
	const struct point *point = &leaving->point;
	struct target *target = target_at(to);
	if ((!target->inspected && !inspect_target(target)) || target->is_entry ||
	    target->section != section) {
		on_last_step(leaving);
		return;
	}
	struct step **landing = &recent[(point->address * 31 + to) % RECENT_LANDINGS];
	if (!*landing || (*landing)->destination != to - bias ||
	    (*landing)->point.address != point->address ||
	    (*landing)->point.object != point->object)
		*landing = find_step(point, CG_WAY_LANDING, to - bias, 0);
	on_step(*landing);
}
