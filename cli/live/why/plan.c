#include "live/why/plan.h"

#include <stdlib.h>
#include <string.h>

#include "cgdiff.h"

enum {
	MOST_CALLS = 1000000,
	CALLS_AFTER_LAST = 2000
};

/* A function that a second run can start from, as no other has its name. */
struct candidate {
	struct cgdiff_call symbol;
	uint32_t open_depth; /* Of its outermost open frame, or 0. */
	struct candidate *outer;
	uint64_t entries;
	bool capped; /* Then the log does not show which entries are outermost. */
};

struct planner {
	struct plan *plan;
	const struct cgdiff_point *point;

	struct mark {
		uint64_t line;
		uint32_t depth;
	} marks[2 * MOST_MARKS];
	size_t first_mark, marks_end;

	struct candidate *candidates, *innermost, *start;
	size_t candidate_count;
	uint64_t start_line, first_threaded_line;
	uint32_t use, calls_beyond;
};

enum progress {
	GO_ON,
	ENOUGH,
	FAILED
};

typedef enum progress visitor(struct planner *planner, const struct cgdiff_call *call,
			      struct cgdiff_thread thread);

static bool walk(struct planner *planner, struct cgdiff_trace *trace,
		 const struct cgdiff_view *view, visitor *visit)
{
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	struct cgdiff_error err;
	enum progress progress = GO_ON;
	if (!trace)
		return false;
	enum cgdiff_status status = cgdiff_cursor_new(&cursor, trace, view, &err);
	while (status == CGDIFF_OK && progress == GO_ON &&
	       (status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK)
		progress = visit(planner, &call, thread);
	cgdiff_cursor_free(cursor);
	return progress != FAILED && (status == CGDIFF_END || succeeded(status, &err));
}

static bool is_ours(const struct planner *planner, struct cgdiff_thread thread)
{
	return thread.number == planner->point->thread.number &&
	       thread.use == planner->point->thread.use;
}

static bool number_object(struct plan *plan, const char *object, uint32_t *number)
{
	for (*number = 0; *number < plan->objects.count; ++*number)
		if (strcmp(plan->objects.at[*number], object) == 0)
			return true;
	return string_list_add(&plan->objects, format_string("%s", object));
}

static enum progress collect_marks(struct planner *planner, const struct cgdiff_call *call,
				   struct cgdiff_thread thread)
{
	uint32_t object;
	if (!is_ours(planner, thread))
		return GO_ON;
	if (!(call->flags & CGDIFF_CALL_RUNTIME) && is_in_file(call) &&
	    !number_object(planner->plan, call->object, &object))
		return FAILED;
	const bool last = call->line == planner->point->call.line;
	if (last && !planner->plan->open_ended)
		return ENOUGH;
	if (planner->marks_end == COUNT(planner->marks)) {
		memcpy(planner->marks, planner->marks + MOST_MARKS, sizeof(planner->marks) / 2);
		planner->marks_end = MOST_MARKS;
	}
	if (*call->object && !(call->flags & (CGDIFF_CALL_SIGNAL | CGDIFF_CALL_SYSCALL)))
		planner->marks[planner->marks_end++] = (struct mark){ call->line, call->depth };
	return last ? ENOUGH : GO_ON;
}

/* They reach back to the entry of the frame in which the runs part, if that is near. */
static void trim_marks(struct planner *planner, bool capped)
{
	const size_t end = planner->marks_end;
	size_t first = end;
	while (first > 0 && end - first < MOST_MARKS &&
	       (first == end || capped ||
		planner->marks[first].depth > planner->point->stack_depth))
		first--;
	planner->first_mark = first;
	if (first == end)
		planner->plan->obstacle = "the runs have no call in common to start from";
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct candidate *)a)->symbol.name,
		      ((const struct candidate *)b)->symbol.name);
}

static int by_place(const void *left, const void *right)
{
	const struct cgdiff_call *a = left, *b = right;
	return a->offset == b->offset ? strcmp(a->object, b->object)
				      : (a->offset > b->offset) - (a->offset < b->offset);
}

/* `trace` has been read, and outlives them. */
static bool list_candidates(struct planner *planner, const struct cgdiff_trace *trace)
{
	struct cgdiff_call symbol;
	size_t count = 0;
	while (cgdiff_trace_symbol(trace, count, &symbol))
		count++;
	struct candidate *all = planner->candidates = checked(calloc(count + 1, sizeof(*all)));
	if (!all)
		return false;
	for (size_t i = 0; i < count; i++)
		cgdiff_trace_symbol(trace, i, &all[i].symbol);
	qsort(all, count, sizeof(*all), by_name);
	for (size_t i = 0, next; i < count; i = next) {
		for (next = i + 1; next < count && by_name(&all[i], &all[next]) == 0;)
			next++;
		symbol = all[i].symbol;
		/* Generated code has its names from a map, which callgrind does not know. */
		if (next == i + 1 && symbol.offset != 0 && is_in_file(&symbol))
			all[planner->candidate_count++] = all[i];
	}
	qsort(all, planner->candidate_count, sizeof(*all), by_place);
	return true;
}

static void close_frames(struct planner *planner, uint32_t depth)
{
	for (; planner->innermost && planner->innermost->open_depth >= depth;
	     planner->innermost = planner->innermost->outer)
		planner->innermost->open_depth = 0;
}

/* The start is the last outermost entry to any candidate, up to the first mark. */
static enum progress choose_start(struct planner *planner, const struct cgdiff_call *call,
				  struct cgdiff_thread thread)
{
	if (thread.number != 1)
		planner->first_threaded_line = MIN(planner->first_threaded_line, call->line);
	if (thread.number != planner->point->thread.number ||
	    call->line > planner->marks[planner->first_mark].line)
		return GO_ON;
	close_frames(planner, thread.use == planner->use ? call->depth : 0);
	planner->use = thread.use;
	struct candidate *candidate = bsearch(call, planner->candidates, planner->candidate_count,
					      sizeof(*candidate), by_place);
	if (!candidate || candidate->open_depth > 0)
		return GO_ON;
	candidate->capped |= (call->flags & CGDIFF_CALL_CAPPED) != 0;
	if (candidate->capped)
		return GO_ON;
	candidate->open_depth = call->depth;
	candidate->outer = planner->innermost;
	planner->innermost = candidate;
	candidate->entries++;
	if (is_ours(planner, thread)) {
		planner->start = candidate;
		planner->start_line = call->line;
	}
	return GO_ON;
}

static enum progress collect_calls(struct planner *planner, const struct cgdiff_call *call,
				   struct cgdiff_thread thread)
{
	struct plan *plan = planner->plan;
	if (!is_ours(planner, thread) || call->line < planner->start_line || !*call->object)
		return GO_ON;
	/* A side that ended must do so again, which the hidden calls after its last one show. */
	if (call->line > planner->point->call.line &&
	    (!plan->open_ended || ++planner->calls_beyond > CALLS_AFTER_LAST))
		return ENOUGH;
	if (plan->call_count == MOST_CALLS) {
		plan->obstacle =
			"over a million calls lie between the divergence and the last place "
			"that a second run can skip to; try --exact, or fewer rules";
		return ENOUGH;
	}
	const size_t next_mark = planner->first_mark + plan->mark_count;
	struct planned_call *planned = &plan->calls[plan->call_count++];
	planned->offset = call->offset;
	planned->marked =
		next_mark < planner->marks_end && planner->marks[next_mark].line == call->line;
	plan->mark_count += planned->marked;
	return number_object(plan, call->object, &planned->object) ? GO_ON : FAILED;
}

static bool find_start(struct planner *planner, const struct first_run *run,
		       const struct cgdiff_view *all)
{
	struct plan *plan = planner->plan;
	if (!list_candidates(planner, run->known) ||
	    !walk(planner, run->open(run->context), all, choose_start))
		return false;
	if (!planner->start) {
		plan->obstacle = "no function is called before the divergence that a second run "
				 "could skip to";
		return true;
	}
	plan->entries = planner->start->entries;
	/* Threads take other turns in every run, so no count of blocks holds beyond their start. */
	plan->first_line = MIN(planner->start_line, planner->first_threaded_line);
	plan->start_function = format_string("%s", planner->start->symbol.name);
	return plan->start_function != NULL;
}

static bool fill_plan(struct planner *planner, const struct first_run *run,
		      const struct cgdiff_view *view)
{
	const struct cgdiff_view all = { .size = sizeof(all), .all = true };
	struct plan *plan = planner->plan;
	if (!walk(planner, run->open(run->context), view, collect_marks))
		return false;
	plan->own_objects = plan->objects.count;
	trim_marks(planner, planner->point->call.flags & CGDIFF_CALL_CAPPED);
	if (plan->obstacle || !find_start(planner, run, &all) || plan->obstacle)
		return plan->obstacle != NULL;
	plan->calls = checked(calloc(MOST_CALLS, sizeof(*plan->calls)));
	if (!plan->calls || !walk(planner, run->open(run->context), &all, collect_calls))
		return false;
	if (!plan->obstacle && planner->first_mark + plan->mark_count != planner->marks_end)
		plan->obstacle =
			"the rules have changed the order of the calls before the divergence";
	return true;
}

bool make_plan(struct plan *plan, const struct first_run *run, const struct cgdiff_view *view,
	       const struct cgdiff_point *point)
{
	struct planner *planner = checked(calloc(1, sizeof(*planner)));
	*plan = (struct plan){ .thread = point->thread.number,
			       .open_ended = point->action == CGDIFF_ENDS };
	if (!planner)
		return false;
	planner->plan = plan;
	planner->point = point;
	planner->first_threaded_line = UINT64_MAX;
	const bool ok = fill_plan(planner, run, view);
	free(planner->candidates);
	free(planner);
	return ok;
}

void plan_free(struct plan *plan)
{
	free(plan->start_function);
	free(plan->calls);
	string_list_free(&plan->objects);
}
