#include "aspects/calls/rows.h"

enum {
	HUNK_ROWS = 10,
	KEPT_ROWS = 4,
	LONGEST_BODY = 8,
	FEWEST_REPEATS = 3,
	SMALL_SUBTREE = 3,
	LARGEST_OPEN_SUBTREE = 64,
	CONTEXT_SEARCH_CALLS = 1 << 15,
};

/* How one stretch of calls is shown. */
struct row_layout {
	struct cg_rows *rows;
	struct cgdiff_error *err;
	const struct cg_draft *draft;
	enum cgdiff_row_kind kind;
	int side;              /* The side whose calls are read. */
	uint64_t to_other;     /* For matching calls: add this to get the partner's index. */
	uint32_t indent[2];    /* Evens out frames further up that only one side has. */
	uint64_t largest_open; /* A larger subtree is folded into its row. */
	bool is_repeated;      /* Each row stands for several calls, whose values may differ. */
};

/* Siblings that are shown as one: `body` calls, `rounds` times over. */
struct repeat {
	struct cg_token body[LONGEST_BODY];
	size_t length;
	uint64_t rounds, end;
	bool varied; /* The rounds have the same name, but not the same callees. */
};

static const char *keep_text(const struct row_layout *layout, const char *text)
{
	return text ? cg_strings_keep(&layout->rows->texts, cg_span_of(text), layout->err) : NULL;
}

/* Those of the row that is about to be added. */
static bool add_values(const struct row_layout *layout, uint64_t index)
{
	struct cg_rows *rows = layout->rows;
	uint32_t aspects = 0;
	for (int side = 0; side < 2; side++)
		aspects |= layout->draft->side[side].lane
				   ? layout->draft->side[side].lane->side->aspects
				   : 0;
	if (!(aspects & CGDIFF_ASPECT_VALUES) && !rows->values.at)
		return true;
	if (!CG_RESERVE(rows->values, rows->count + 1, layout->err))
		return false;
	for (int side = 0; side < 2; side++) {
		struct cgdiff_call_values values = { 0 };
		rows->finders[side].reach = CONTEXT_SEARCH_CALLS;
		if (!layout->is_repeated &&
		    (side == layout->side || layout->kind == CGDIFF_ROW_BOTH))
			values = cg_values_of_call(
				&rows->finders[side], layout->draft->side[side].lane,
				index + (side == layout->side ? 0 : layout->to_other));
		rows->values.at[rows->count][side] =
			(struct cgdiff_call_values){ keep_text(layout, values.arguments),
						     keep_text(layout, values.result) };
	}
	return true;
}

static struct cgdiff_row *add_row(const struct row_layout *layout, uint64_t index)
{
	struct cg_lane *lane = layout->draft->side[layout->side].lane;
	struct cg_call call, partner;
	if (!cg_lane_get(lane, index, &call) || !add_values(layout, index))
		return NULL;
	struct cgdiff_row row = { .kind = layout->kind,
				  .call = cg_lane_describe(lane, index, &call),
				  .repeats = 1,
				  .body = 1 };
	row.call.depth += layout->indent[layout->side];
	row.line[layout->side] = row.call.line;
	if (layout->kind == CGDIFF_ROW_BOTH &&
	    cg_lane_get(layout->draft->side[1].lane, index + layout->to_other, &partner)) {
		row.line[1] = cg_call_line(&partner);
		row.call.depth =
			CG_MAX(row.call.depth, cg_call_depth(&partner) + layout->indent[1]);
	}
	return CG_PUSH(*layout->rows, row, layout->err) ? &layout->rows->at[layout->rows->count - 1]
							: NULL;
}

static bool take_token(struct cg_range *range, struct cg_token *token)
{
	if (!cg_read_token(range, UINT64_MAX, token))
		return false;
	range->start += token->size;
	return true;
}

static uint32_t depth_at(struct cg_lane *lane, uint64_t index)
{
	struct cg_call call;
	return cg_lane_get(lane, index, &call) ? cg_call_depth(&call) : 0;
}

static void count_rounds(struct cg_range range, struct repeat *repeat)
{
	struct cg_token token;
	range.start =
		repeat->body[repeat->length - 1].start + repeat->body[repeat->length - 1].size;
	repeat->end = range.start;
	repeat->rounds = 1;
	for (size_t place = 0; take_token(&range, &token);) {
		if (repeat->varied ? token.name != repeat->body[0].name
				   : token.hash != repeat->body[place].hash)
			break;
		place = (place + 1) % repeat->length;
		repeat->rounds += place == 0;
		repeat->end = place == 0 ? range.start : repeat->end;
	}
}

/* Finds the repeat that starts the range; at worst that is its first call, once. */
static bool find_repeat(struct cg_range range, bool may_vary, struct repeat *repeat)
{
	range.floor = depth_at(range.lane, range.start) - 1;
	struct cg_range ahead = range;
	*repeat = (struct repeat){ 0 };
	while (repeat->length < LONGEST_BODY && take_token(&ahead, &repeat->body[repeat->length])) {
		repeat->length++;
		count_rounds(range, repeat);
		if (repeat->rounds >= FEWEST_REPEATS)
			break;
	}
	if (repeat->length == 0)
		return false;
	struct repeat varied = { .body = { repeat->body[0] }, .length = 1, .varied = true };
	if (may_vary)
		count_rounds(range, &varied);
	if (varied.rounds > FEWEST_REPEATS &&
	    (repeat->rounds < FEWEST_REPEATS || varied.end > repeat->end))
		*repeat = varied;
	else if (repeat->rounds < FEWEST_REPEATS)
		*repeat = (struct repeat){
			{ repeat->body[0] }, 1, 1, range.start + repeat->body[0].size, false
		};
	return true;
}

/* Lays out [start, end) in at most `room` rows. The recursion is no deeper than that, nor than
 * the largest open subtree. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void lay_out(const struct row_layout *layout, uint64_t start, uint64_t end, size_t room)
{
	struct cg_lane *lane = layout->draft->side[layout->side].lane;
	const size_t limit = layout->rows->count + room;
	struct row_layout inner = *layout;
	struct repeat repeat;
	for (; find_repeat((struct cg_range){ lane, start, end, 0 },
			   layout->kind != CGDIFF_ROW_BOTH, &repeat);
	     start = repeat.end) {
		const size_t kept_back =
			repeat.end < end; /* For the row that stands for the rest. */
		if (layout->rows->count + repeat.length + kept_back > limit)
			break;
		inner.is_repeated = layout->is_repeated || repeat.rounds > 1;
		for (size_t i = 0; i < repeat.length; i++) {
			const struct cg_token *token = &repeat.body[i];
			struct cgdiff_row *row = add_row(&inner, token->start);
			if (!row)
				return;
			row->repeats = repeat.rounds;
			row->body = (uint32_t)repeat.length;
			/* A call that has siblings to come leaves them two thirds of the room. */
			const size_t left =
				limit - layout->rows->count - kept_back - (repeat.length - 1 - i);
			const size_t share =
				layout->kind == CGDIFF_ROW_BOTH || !kept_back ? left : left / 3;
			if (repeat.varied)
				row->folded = repeat.end - start - repeat.rounds;
			else if (token->size > layout->largest_open ||
				 share < CG_MIN(token->size - 1, 2))
				row->folded = (token->size - 1) * repeat.rounds;
			else
				lay_out(&inner, token->start + 1, token->start + token->size,
					share);
		}
	}
	inner.is_repeated = true;
	struct cgdiff_row *rest = start < end ? add_row(&inner, start) : NULL;
	if (rest) {
		rest->call.name = NULL;
		rest->folded = end - start;
	}
}

static uint64_t rows_for(const struct row_layout *layout, uint64_t size)
{
	return size <= layout->largest_open ? size : 1;
}

/* Goes back over whole siblings, and over the frames around them, for `context` rows. */
static uint64_t find_context_start(const struct row_layout *layout, uint32_t context)
{
	const struct cg_draft_side *a = &layout->draft->side[0];
	const uint64_t reach = (uint64_t)CONTEXT_SEARCH_CALLS + context;
	const uint64_t earliest = CG_MAX(a->matched_from, a->start - CG_MIN(a->start, reach));
	uint64_t start = a->start, rows = 0;
	uint32_t level = a->frame_depth + 1;
	for (uint64_t at = a->start; at > earliest && rows < context; at--) {
		const uint32_t depth = depth_at(a->lane, at - 1);
		if (depth == 0)
			break;
		if (depth > level)
			continue;
		rows += rows_for(layout, start - (at - 1));
		start = at - 1;
		level = depth;
	}
	return start;
}

static void lay_out_before(const struct row_layout *layout, uint32_t context)
{
	const struct cg_draft_side *a = &layout->draft->side[0];
	uint64_t start = find_context_start(layout, context);
	/* The frames around the hunk are never folded: each is the last call at its depth. */
	for (uint32_t depth = depth_at(a->lane, start); start < a->start; depth++) {
		uint64_t frame = a->start;
		for (uint64_t at = a->start;
		     depth <= a->frame_depth && at > start && frame == a->start; at--)
			frame = depth_at(a->lane, at - 1) == depth ? at - 1 : frame;
		lay_out(layout, start, frame, SIZE_MAX / 2);
		if (frame < a->start)
			add_row(layout, frame);
		start = frame + 1;
	}
}

static void lay_out_after(const struct row_layout *layout, uint32_t context)
{
	const struct cg_draft_side *a = &layout->draft->side[0], *b = &layout->draft->side[1];
	struct cg_call calls[2];
	struct cg_range range = { a->lane, a->end, a->end, 0 };
	uint32_t level = UINT32_MAX;
	for (uint64_t rows = 0, sibling = a->end;
	     range.limit - a->end < (uint64_t)CONTEXT_SEARCH_CALLS + context; range.limit++) {
		if (!cg_lane_get(a->lane, range.limit, &calls[0]) ||
		    !cg_lane_get(b->lane, range.limit + layout->to_other, &calls[1]) ||
		    calls[0].name != calls[1].name)
			break;
		if (cg_call_depth(&calls[0]) > level)
			continue;
		rows += rows_for(layout, range.limit - sibling);
		if (rows >= context)
			break;
		sibling = range.limit;
		level = cg_call_depth(&calls[0]);
	}
	const size_t first_row = layout->rows->count;
	lay_out(layout, range.start, range.limit, SIZE_MAX / 2);
	if (layout->rows->count == first_row)
		return;
	struct cgdiff_row *last = &layout->rows->at[layout->rows->count - 1];
	for (int side = 0; side < 2 && last->folded > 0; side++)
		last->has_more |=
			cg_lane_get(layout->draft->side[side].lane,
				    range.limit + (side ? layout->to_other : 0), &calls[side]) &&
			cg_call_depth(&calls[side]) + layout->indent[side] > last->call.depth;
}

static void lay_out_lone(struct row_layout layout, const uint64_t at[2], const uint64_t calls[2])
{
	layout.largest_open = UINT64_MAX;
	for (layout.side = 0; layout.side < 2; layout.side++) {
		layout.kind = layout.side ? CGDIFF_ROW_ONLY_B : CGDIFF_ROW_ONLY_A;
		if (calls[layout.side] > 0)
			lay_out(&layout, at[layout.side], at[layout.side] + calls[layout.side],
				HUNK_ROWS);
	}
}

bool cg_lay_out_rows(struct cg_rows *rows, const struct cg_draft *draft, uint32_t context,
		     struct cgdiff_error *err)
{
	const struct cg_edit *edit = &draft->edit;
	const uint32_t depth = CG_MAX(draft->side[0].frame_depth, draft->side[1].frame_depth);
	struct row_layout both = {
		.rows = rows,
		.err = err,
		.draft = draft,
		.kind = CGDIFF_ROW_BOTH,
		.to_other = edit->at[1] - edit->at[0],
		.indent = { depth - draft->side[0].frame_depth,
			    depth - draft->side[1].frame_depth },
		.largest_open = CG_MIN(CG_MAX(context / 2, SMALL_SUBTREE), LARGEST_OPEN_SUBTREE),
	};
	rows->count = 0;
	cg_strings_free(&rows->texts);
	rows->texts = (struct cg_strings){ 0 };
	if (draft->side[0].lane)
		lay_out_before(&both, context);
	lay_out_lone(both, edit->at, edit->calls);
	if (edit->kept > 0) {
		const uint64_t kept_at = edit->at[0] + edit->calls[0];
		both.to_other += edit->calls[1] - edit->calls[0];
		lay_out(&both, kept_at, kept_at + edit->kept, KEPT_ROWS);
		lay_out_lone(
			both,
			(uint64_t[]){ kept_at + edit->kept, kept_at + edit->kept + both.to_other },
			edit->last_calls);
	}
	both.to_other = draft->side[1].end - draft->side[0].end;
	if (draft->side[0].lane)
		lay_out_after(&both, context);
	return !cg_failed(err);
}

void cg_rows_free(struct cg_rows *rows)
{
	free(rows->at);
	free(rows->values.at);
	cg_strings_free(&rows->texts);
	cg_value_finder_free(&rows->finders[0]);
	cg_value_finder_free(&rows->finders[1]);
}
