#include "view/rules/prune.h"

#include <stdlib.h>

#include "trace/steps.h"
#include "view/rules/moved.h"
#include "view/rules/rescue.h"
#include "view/rules/reshape.h"

/* What a call passes down to its callees. */
struct ancestor {
	uint32_t name;
	uint32_t kept_name, depth; /* Of the nearest frame that was kept, after pruning. */
	bool closed;               /* Its callees are dropped. */
	bool kept, in_focus;
	bool is_library, hides_runtime; /* As CG_LIBRARY and CG_HIDES_RUNTIME. */
	bool starts_up; /* It is the library's code around the program's own main. */
	/* It or a caller may be moved or merged, or follows a sibling that may be moved. Details
	 * are found by their lines, so it then has none. `steady_depth` is that of the last frame
	 * before. */
	bool reshaped;
	bool reshapes_children;    /* All of them. */
	bool repeats_children;     /* Likewise, by ignore-repeats. */
	bool may_repeat, is_noise; /* It or a caller. */
	bool loops; /* Its paths depend on the order or number of children, which does not count. */
	uint32_t steady_depth;
	bool merged; /* Only its frame is hidden, so its paths go to the nearest kept frame. */
};

struct pruned_thread {
	CG_ARRAY(struct ancestor) ancestors; /* By depth before pruning. */
	struct cg_reshaper reshaper;
	struct cg_map ordinals; /* By name id, while calls are ranked here. */
	uint64_t ranked;
	struct cg_rescue rescue;
	uint32_t moving_depth; /* Of the open frame that has had a movable child, or 0. */
	bool is_closed;        /* The last call's callees are dropped. */
	bool is_left_out;      /* So are all calls beside the last one, whatever their names. */
};

struct cg_pruner {
	struct cg_matcher *matcher;
	CG_ARRAY(struct pruned_thread) threads;
	struct cg_kept kept;
	bool ranks_calls;
	const struct cg_rank
		*earlier_rank;     /* Of the call at hand, if an earlier stage gave it one. */
	CG_ARRAY(uint64_t) counts; /* By name id: the calls that were ranked here. */
	size_t hidden_read, details_read, details_kept; /* In the chunk. */
	uint64_t taken, given;
	struct cg_noise_guard guard;
	struct cg_moved *moved; /* NULL unless it sums up the details of moved calls. */
	uint32_t lane;          /* Of the segment at hand. */
	bool overflowed, met_library;
	bool keeps_details; /* Its rules move and drop no call. */
	bool only_ignores;
	uint32_t root_name;
	CG_ARRAY(uint64_t) hidden; /* By name id: what a judge has hidden or renamed. */
};

static bool rank_call(struct cg_pruner *pruner, struct pruned_thread *thread,
		      struct cg_ranked_call *next)
{
	struct cgdiff_error *err = pruner->matcher->err;
	const uint32_t id = cg_name_id(next->call.name);
	next->rank = (struct cg_rank){ .ordinal = cg_map_get(&thread->ordinals, id) + 1,
				       .index = thread->ranked++ & CG_RANK_INDEX_MASK };
	if (!CG_RESERVE(pruner->counts, (size_t)id + 1, err))
		return false;
	pruner->counts.at[id]++;
	return cg_map_set(&thread->ordinals, id, next->rank.ordinal, err);
}

static bool keep(struct cg_pruner *pruner, struct pruned_thread *thread, struct cg_call call,
		 uint32_t actions)
{
	struct cg_matcher *matcher = pruner->matcher;
	struct cg_ranked_call next = { .call = call };
	if (pruner->earlier_rank)
		next.rank = *pruner->earlier_rank;
	else if (pruner->ranks_calls && !rank_call(pruner, thread, &next))
		return false;
	if (matcher->present & CG_RESHAPING)
		return cg_reshape(&thread->reshaper, matcher, next, actions, &pruner->kept);
	return cg_keep(&pruner->kept, &next, matcher->err);
}

/*
 * Rust's compiler writes a main of its own, which leads to the program's:
 *
 *     > main
 *      > std::rt::lang_start
 *
 * Where the next call is not at hand, the library's earlier start-up code is the sign.
 */
static bool starts_library(const struct cg_pruner *pruner, const struct cg_call *next)
{
	return next ? cg_starts_with(cg_span_of(cg_name(pruner->matcher->names, next->name)),
				     "std::rt::lang_start")
		    : pruner->met_library;
}

/* Adds what a judge's actions mean in this place. */
static bool apply_judgement(struct cg_pruner *pruner, struct ancestor *self,
			    const struct cg_call *call, const struct cg_call *next,
			    uint32_t *actions)
{
	struct cg_matcher *matcher = pruner->matcher;
	const bool starts_up = (*actions & CG_MAY_START_LIBRARY) && starts_library(pruner, next);
	if (cg_call_is(call, CG_CALL_RUNTIME)) {
		self->is_library &= self->hides_runtime || !(*actions & CG_HAS_EFFECTS);
	} else {
		self->is_library = starts_up || (*actions & CG_LIBRARY);
		self->starts_up = starts_up || (self->starts_up && self->is_library);
		self->hides_runtime = self->starts_up || (*actions & CG_HIDES_RUNTIME);
	}
	pruner->met_library |= self->is_library;
	*actions |= self->is_library ? CG_HIDE : 0;
	if ((*actions & CG_DEPENDS_ON_CALLER) && self->depth == 0)
		*actions |= cg_matcher_judge_caller(matcher, pruner->root_name,
						    cg_matcher_renamed(matcher, call->name));
	return CG_RESERVE(pruner->hidden, (size_t)cg_name_id(call->name) + 1, matcher->err);
}

static bool keep_unless_noise(struct cg_pruner *pruner, struct pruned_thread *thread,
			      struct cg_withheld call)
{
	const uint32_t count = cg_rescue_take(&thread->rescue, &pruner->guard, call);
	for (uint32_t left = count; left > 0; left--) {
		const struct cg_withheld *frame =
			&thread->rescue.frames.at[thread->rescue.shown + 1 - left];
		if (!keep(pruner, thread, frame->call, frame->actions))
			return false;
	}
	return !cg_failed(pruner->matcher->err);
}

/* Works out which details the frame keeps under unordered and ignore-repeats. */
static void note_reshaping(struct pruned_thread *thread, struct ancestor *self, uint32_t actions)
{
	if (self->kept) {
		if (self->depth <= thread->moving_depth)
			thread->moving_depth = 0;
		if ((actions & CG_MOVABLE) && thread->moving_depth == 0)
			thread->moving_depth = self->depth - 1;
		self->reshaped |= self->reshapes_children || thread->moving_depth > 0 ||
				  (actions & CG_REPEATABLE);
		self->may_repeat |= self->repeats_children || (actions & CG_REPEATABLE);
		self->reshapes_children = actions & CG_RESHAPING;
		self->repeats_children = actions & CG_IGNORE_REPEATS;
	}
	/* Learning discounts a loop's branches by a rule, and they may still explain a divergence.
	 */
	self->loops = (actions & (CG_LOOPS_FOR_USER | CG_HAS_MOVABLE_CHILDREN | CG_RESHAPING)) ||
		      (self->loops && !self->kept);
	self->steady_depth = self->reshaped ? self->steady_depth : self->depth;
}

/* Under a frame that is gone, it no longer matters whether a stub lay between. */
static uint32_t shape_after_pruning(const struct cg_call *call, uint32_t depth, bool parent_kept)
{
	return depth << CG_CALL_DEPTH_SHIFT | (call->shape & CG_CALL_FLAGS) |
	       (parent_kept ? call->shape & CG_CALL_LOGGED : CG_CALL_CERTAIN);
}

/* `next` is the thread's next call, or NULL if that is not at hand. */
static bool prune_call(struct cg_pruner *pruner, struct pruned_thread *thread, struct cg_call call,
		       const struct cg_call *next)
{
	struct cg_matcher *matcher = pruner->matcher;
	const uint32_t depth = cg_call_depth(&call);
	uint32_t actions = cg_matcher_judge(matcher, &call);
	if (actions == 0 || !CG_RESERVE(thread->ancestors, (size_t)depth + 1, matcher->err))
		return false;
	struct ancestor self = thread->ancestors.at[depth - 1];
	const uint32_t given_name = call.name;
	if (matcher->judge && !apply_judgement(pruner, &self, &call, next, &actions))
		return false;
	call.name = cg_matcher_renamed(matcher, call.name);
	if ((actions & CG_DEPENDS_ON_CALLER) && depth > 1)
		actions |= cg_matcher_judge_caller(matcher, self.name, call.name);
	if ((actions & CG_DEPENDS_ON_CALLER) && !self.kept && self.depth > 0)
		actions |= cg_matcher_judge_caller(matcher, self.kept_name, call.name);
	self.name = call.name;
	self.in_focus |= (actions & CG_FOCUS) || !(matcher->present & CG_FOCUS);
	const bool has_departures = pruner->guard.finder.departures != NULL;
	const enum cg_noise_source noise =
		has_departures && (actions & (CG_IGNORE | CG_IGNORED_BY_USER)) == CG_IGNORE
			? CG_LEARNT_NOISE
		: actions & CG_NOISE ? CG_SAVED_NOISE
				     : CG_NO_NOISE;
	thread->is_left_out = self.closed || !self.in_focus;
	self.closed |= (actions & CG_IGNORE) && noise != CG_LEARNT_NOISE;
	self.is_noise |= noise != CG_NO_NOISE;
	const bool parent_kept = self.kept;
	self.kept = !self.closed && self.in_focus && !cg_matcher_hides(matcher, actions);
	if (matcher->judge)
		pruner->hidden.at[cg_name_id(given_name)] += !self.kept || call.name != given_name;
	self.merged = !self.kept && !self.closed && self.depth > 0 && !self.is_library &&
		      !(matcher->present & ~actions & CG_ONLY);
	self.depth += self.kept;
	self.kept_name = self.kept ? call.name : self.kept_name;
	self.closed |= (actions & CG_LEAF) || self.depth == matcher->max_depth;
	self.may_repeat |= (matcher->everywhere & CG_IGNORE_REPEATS) != 0;
	self.reshaped |= self.is_noise || self.may_repeat;
	note_reshaping(thread, &self, actions);
	thread->ancestors.at[depth] = self;
	thread->is_closed = self.closed;
	call.shape = shape_after_pruning(&call, self.depth, parent_kept);
	if (self.kept && pruner->moved)
		cg_moved_take_call(pruner->moved, pruner->lane, &call,
				   self.is_noise || !self.reshaped ? CG_NOT_SUMMED
				   : self.may_repeat               ? CG_MAY_REPEAT
								   : CG_MAY_MOVE);
	if (self.kept && (has_departures || (matcher->present & CG_NOISE)))
		return keep_unless_noise(pruner, thread,
					 (struct cg_withheld){ call, actions, noise });
	return !self.kept || keep(pruner, thread, call, actions);
}

/* Gives the details before `end_line` their depth after pruning. `thread` is NULL if it is gone. */
static void prune_details(struct cg_pruner *pruner, const struct pruned_thread *thread,
			  struct cg_details *details, size_t end, uint64_t end_line)
{
	while (pruner->details_read < end &&
	       cg_origin_line(details->at[pruner->details_read].origin) < end_line) {
		struct cg_detail *detail = &details->at[pruner->details_read];
		const struct cg_event event = detail->event;
		const size_t size = cg_event_size(event);
		const struct ancestor frame =
			thread && cg_event_depth(event) < thread->ancestors.capacity
				? thread->ancestors.at[cg_event_depth(event)]
				: (struct ancestor){ 0 };
		pruner->details_read += size;
		if (pruner->keeps_details) {
			pruner->details_kept += size;
			continue;
		}
		const bool merges = frame.merged && cg_event_kind(event) == CG_EVENT_PATH;
		if ((cg_event_needs_frame(event) && !frame.kept && !merges) ||
		    (frame.loops && cg_event_kind(event) == CG_EVENT_PATH))
			continue;
		if (pruner->moved)
			cg_moved_take_detail(pruner->moved, pruner->lane, frame.depth, detail);
		if (cg_event_needs_frame(event) && frame.reshaped)
			continue;
		detail->event = cg_event(cg_event_kind(event),
					 event.value | (merges ? CG_PATH_IN_HIDDEN_FRAME : 0),
					 frame.steady_depth);
		if (detail != details->at + pruner->details_kept)
			memmove(details->at + pruner->details_kept, detail, size * sizeof(*detail));
		pruner->details_kept += size;
	}
}

/* Where the rules would drop any call, it does not matter whether a hidden line was one. */
static void prune_hidden(struct cg_pruner *pruner, bool is_left_out, struct cg_hidden_call *hidden,
			 size_t end, uint64_t end_line)
{
	for (; pruner->hidden_read < end &&
	       cg_origin_line(hidden[pruner->hidden_read].origin) < end_line;
	     pruner->hidden_read++)
		hidden[pruner->hidden_read].depth &= is_left_out ? ~CG_UNSURE_LINE : UINT32_MAX;
}

static void free_thread(struct pruned_thread *thread)
{
	free(thread->ancestors.at);
	free(thread->ordinals.slots);
	free(thread->rescue.frames.at);
	cg_reshaper_free(&thread->reshaper);
	*thread = (struct pruned_thread){ 0 };
}

/* Rules that only ignore leave most of a trace as it is, and every `run` has one, for SIGCHLD. */
static bool is_untouched(struct cg_pruner *pruner, const struct pruned_thread *thread,
			 const struct cg_call *calls, size_t count)
{
	if (!pruner->only_ignores || pruner->kept.ranked || thread->is_closed)
		return false;
	size_t i = 0;
	while (i < count && cg_matcher_judge(pruner->matcher, &calls[i]) == CG_JUDGED)
		i++;
	return i == count;
}

static bool keep_untouched(struct cg_pruner *pruner, const struct cg_segment *segment,
			   const struct cg_call *calls, size_t count, struct cg_details *details)
{
	struct pruned_thread *thread = &pruner->threads.at[segment->lane];
	struct cg_calls *kept = &pruner->kept.calls;
	if (!CG_RESERVE(*kept, kept->count + count, pruner->matcher->err))
		return false;
	/* Only the last call and its callers are still open. */
	for (size_t i = count, above = SIZE_MAX; i-- > 0;) {
		const uint32_t depth = cg_call_depth(&calls[i]);
		struct cg_call call = calls[i];
		call.shape = shape_after_pruning(&call, depth, depth > 1);
		kept->at[kept->count + i] = call;
		if (CG_LIKELY(depth >= above))
			continue;
		above = depth;
		if (!CG_RESERVE(thread->ancestors, (size_t)depth + 1, pruner->matcher->err))
			return false;
		thread->ancestors.at[depth] = (struct ancestor){ .name = call.name,
								 .kept_name = call.name,
								 .depth = depth,
								 .kept = true,
								 .in_focus = true,
								 .steady_depth = depth };
	}
	kept->count += count;
	const size_t cells = segment->details_end - pruner->details_read;
	if (pruner->details_kept < pruner->details_read)
		memmove(details->at + pruner->details_kept, details->at + pruner->details_read,
			cells * sizeof(*details->at));
	pruner->details_kept += cells;
	pruner->details_read += cells;
	return true;
}

static bool prune_segment(struct cg_pruner *pruner, const struct cg_segment *segment,
			  const struct cg_call *calls, size_t count, struct cg_chunk *chunk)
{
	struct cg_details *details = &chunk->details;
	struct cg_matcher *matcher = pruner->matcher;
	pruner->lane = segment->lane;
	if (!cg_matcher_keeps_thread(matcher, segment->thread.number)) {
		prune_details(pruner, NULL, details, segment->details_end, UINT64_MAX);
		prune_hidden(pruner, true, chunk->hidden.at, segment->hidden_end, UINT64_MAX);
		return true;
	}
	if (!CG_RESERVE(pruner->threads, (size_t)segment->lane + 1, matcher->err))
		return false;
	struct pruned_thread *thread = &pruner->threads.at[segment->lane];
	const bool untouched = is_untouched(pruner, thread, calls, count);
	if (untouched && !keep_untouched(pruner, segment, calls, count, details))
		return false;
	for (size_t i = 0; !untouched && i < count; i++) {
		prune_details(pruner, thread, details, segment->details_end,
			      cg_call_line(&calls[i]));
		prune_hidden(pruner, thread->is_left_out, chunk->hidden.at, segment->hidden_end,
			     cg_call_line(&calls[i]));
		if (!prune_call(pruner, thread, calls[i], i + 1 < count ? &calls[i + 1] : NULL))
			return false;
		if (pruner->earlier_rank)
			pruner->earlier_rank++;
	}
	prune_details(pruner, thread, details, segment->details_end, UINT64_MAX);
	prune_hidden(pruner, thread->is_left_out, chunk->hidden.at, segment->hidden_end,
		     UINT64_MAX);
	if (segment->ends && !cg_reshaper_finish(&thread->reshaper, matcher, &pruner->kept))
		return false;
	pruner->overflowed |= thread->reshaper.overflowed;
	if (segment->ends && pruner->moved)
		cg_moved_end_thread(pruner->moved, segment->lane);
	if (segment->ends)
		free_thread(thread);
	return !cg_failed(matcher->err);
}

bool cg_pruner_run(struct cg_pruner *pruner, struct cg_chunk *chunk)
{
	size_t start = 0;
	pruner->kept.ranks.count = pruner->hidden_read = 0;
	pruner->kept.ranked = pruner->ranks_calls || chunk->ranks.count > 0;
	pruner->kept.calls.count = pruner->details_read = pruner->details_kept = 0;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		struct cg_segment *segment = &chunk->segments.at[i];
		const size_t count = segment->calls_end - start;
		pruner->earlier_rank = chunk->ranks.count > 0 ? chunk->ranks.at + start : NULL;
		if (!prune_segment(pruner, segment, count ? chunk->calls.at + start : NULL, count,
				   chunk))
			return false;
		start = segment->calls_end;
		segment->calls_end = pruner->kept.calls.count;
		segment->details_end = pruner->details_kept;
	}
	chunk->details.count = pruner->details_kept;
	pruner->taken += chunk->calls.count;
	pruner->given += pruner->kept.calls.count;
	const struct cg_kept spare = { .calls = chunk->calls, .ranks = chunk->ranks };
	chunk->calls = pruner->kept.calls;
	chunk->ranks = pruner->kept.ranks;
	pruner->kept = spare;
	return true;
}

struct cg_pruner *cg_pruner_new(struct cg_matcher *matcher)
{
	struct cg_pruner *pruner = matcher ? cg_allocate(sizeof(*pruner), matcher->err) : NULL;
	if (!pruner) {
		cg_matcher_free(matcher);
		return NULL;
	}
	*pruner = (struct cg_pruner){ .matcher = matcher,
				      .guard.rules = matcher->rules,
				      .guard.finder = { .departures =
								cg_departures_of(matcher->rules),
							.names = matcher->names,
							.err = matcher->err } };
	pruner->keeps_details = !matcher->judge && !matcher->moves_calls &&
				!(matcher->present & (CG_FOCUS | CG_ONLY));
	pruner->only_ignores = !matcher->judge && !pruner->guard.finder.departures &&
			       matcher->present == CG_IGNORE;
	if (matcher->judge)
		cg_names_add(matcher->names, cg_span_of(""), &pruner->root_name, matcher->err);
	return pruner;
}

void cg_pruner_free(struct cg_pruner *pruner)
{
	if (!pruner)
		return;
	for (size_t i = 0; i < pruner->threads.capacity; i++)
		free_thread(&pruner->threads.at[i]);
	free(pruner->threads.at);
	free(pruner->kept.calls.at);
	free(pruner->kept.ranks.at);
	free(pruner->counts.at);
	free(pruner->guard.finder.known.slots);
	free(pruner->guard.is_known.slots);
	free(pruner->guard.expected.at);
	free(pruner->guard.was_called.at);
	free(pruner->hidden.at);
	cg_moved_free(pruner->moved);
	cg_matcher_free(pruner->matcher);
	free(pruner);
}

struct cg_matcher *cg_pruner_matcher(const struct cg_pruner *pruner)
{
	return pruner ? pruner->matcher : NULL;
}

uint64_t cg_pruner_dropped(const struct cg_pruner *pruner)
{
	return pruner ? pruner->taken - pruner->given : 0;
}

uint64_t cg_pruner_set_aside(const struct cg_pruner *pruner, uint32_t name_id)
{
	return name_id < pruner->hidden.capacity ? pruner->hidden.at[name_id] : 0;
}

void cg_pruner_rank_repeats(struct cg_pruner *pruner)
{
	if (pruner)
		pruner->ranks_calls = pruner->matcher->present & CG_IGNORE_REPEATS;
}

void cg_pruner_sum_moved(struct cg_pruner *pruner, const struct cgdiff_rules *given,
			 const struct cgdiff_rules *stored)
{
	if (pruner && (pruner->matcher->present & CG_RESHAPING))
		pruner->moved = cg_moved_new(pruner->matcher,
					     (const struct cgdiff_rules *[]){ given, stored });
}

bool cg_pruner_store_moved(struct cg_pruner *pruner, struct cg_facts *facts)
{
	return !pruner || !pruner->moved || cg_moved_store(pruner->moved, facts);
}

const uint64_t *cg_pruner_true_counts(const struct cg_pruner *pruner, size_t *count)
{
	*count = pruner ? pruner->counts.capacity : 0;
	return pruner ? pruner->counts.at : NULL;
}

bool cg_pruner_overflowed(const struct cg_pruner *pruner)
{
	return pruner && pruner->overflowed;
}

void cg_pruner_follow_builds(struct cg_pruner *pruner)
{
	if (pruner)
		pruner->guard.finder.two_builds = true;
}

static bool has_called(const struct cg_pruner *pruner, uint32_t name)
{
	return cg_name_id(name) < pruner->guard.was_called.capacity &&
	       pruner->guard.was_called.at[cg_name_id(name)];
}

/* If the caller is missing too, its own rule says whether that may be chance. */
const char *cg_pruner_missing_call(const struct cg_pruner *a, const struct cg_pruner *b)
{
	for (size_t i = 0; a && b && i < a->guard.expected.count; i++) {
		const struct cg_expected_call call = a->guard.expected.at[i];
		if (has_called(b, call.caller) && !has_called(b, call.callee))
			return cg_name(a->matcher->names, call.callee);
	}
	return NULL;
}

const struct cg_departure *cg_pruner_hidden_departure(const struct cg_pruner *pruner)
{
	return pruner ? pruner->guard.hidden : NULL;
}
