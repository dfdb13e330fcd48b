/*
 * The scheduler decides how the lines of several threads or processes interleave, and which thread
 * of a pool gets a job. So each side's lines are queued by writer, and the fronts of the queues are
 * matched: the sides agree if that uses up all lines. Where equal lines leave a choice, it goes to
 * the two queues that stay equal longest. Memory is bounded, as only a window of lines is queued.
 *
 * Where jobs have moved between writers, the choice among equal lines is a guess that may lead into
 * a dead end. So there the order of a line that several writers print does not count.
 */
#include "aspects/transfers/lines.h"

enum {
	MOST_RUNS = 1 << 21,
	WINDOW_LINES = 1 << 17,
	WINDOW_BYTES = 8 << 20,
	LOOK_AHEAD = 16, /* In lines, to choose between queues. */
	MOST_CHOICES = 64,
	MOST_KNOWN_LINES = 1 << 19,
};

/* Bytes in a row from one writer. */
struct written_range {
	uint64_t offset;
	uint32_t length, lane;
};

struct line {
	struct cg_position position;
	struct cg_text text;
	uint64_t hash;
	uint32_t next; /* In its queue, or among the free ones; plus 1. */
};

struct line_queue {
	uint32_t first, last; /* Lines, plus 1. */
	struct line open;     /* The writer has not ended it yet. */
	bool is_shared;       /* It is no writer's, and holds equal lines of several. */
};

struct side {
	struct cg_line_reader reader;
	struct cg_position at;
	CG_ARRAY(struct written_range) runs; /* In order, from `at` to the end. */
	size_t run;                          /* That `at` is in. */
	struct cg_map queue_numbers;         /* By lane, or for shared lines by hash; plus 1. */
	struct cg_map shares;       /* By lane: how many bytes of the whole file it wrote. */
	struct cg_map line_writers; /* By hash: the queue that has had it, plus 1; or SEVERAL. */
	CG_ARRAY(struct line_queue) queues;
	CG_ARRAY(struct line) lines;
	uint32_t free_line; /* Plus 1. */
	size_t queued_lines, queued_bytes;
};

#define SEVERAL UINT64_MAX

struct interleaving {
	struct cg_files *files;
	struct cgdiff_error *err;
	struct side sides[2];
	CG_ARRAY(size_t) waiting;      /* The queues of A that have lines. */
	CG_ARRAY(uint32_t) same_front; /* By queue of B: the next that starts alike, plus 1. */
	struct cg_map fronts;          /* From a hash to the first such queue, plus 1. */
};

static int by_offset(const void *a, const void *b)
{
	return cg_order(((const struct written_range *)a)->offset,
			((const struct written_range *)b)->offset);
}

/* False unless the rest of the file is what its writers put one after the other. */
static bool list_runs(struct side *side, struct cg_writers *writers, const struct cg_file *file,
		      struct cgdiff_error *err)
{
	struct cg_piece piece;
	uint64_t end = side->at.offset;
	for (uint64_t at = 0; cg_next_piece(writers, &at, &piece);) {
		struct written_range *last =
			side->runs.count > 0 ? &side->runs.at[side->runs.count - 1] : NULL;
		const uint64_t offset = piece.offset - file->origin;
		if (piece.file != file->id || piece.length == 0 ||
		    !cg_map_set(&side->shares, piece.lane,
				cg_map_get(&side->shares, piece.lane) + piece.length, err) ||
		    offset + piece.length <= end)
			continue;
		if (piece.is_placed || piece.length > INT32_MAX || side->runs.count == MOST_RUNS)
			return false;
		if (last && last->lane == piece.lane && last->offset + last->length == offset &&
		    last->length < INT32_MAX)
			last->length += (uint32_t)piece.length;
		else if (!CG_PUSH(side->runs,
				  ((struct written_range){ offset, (uint32_t)piece.length,
							   piece.lane }),
				  err))
			return false;
	}
	cg_sort(side->runs.at, side->runs.count, sizeof(struct written_range), by_offset);
	for (size_t i = 0; i < side->runs.count; i++) {
		const struct written_range *run = &side->runs.at[i];
		if (i == 0 ? run->offset > end : run->offset != end)
			return false;
		end = run->offset + run->length;
	}
	return end == file->size;
}

static bool has_several_writers(const struct side *side)
{
	for (size_t i = 1; i < side->runs.count; i++)
		if (side->runs.at[i].lane != side->runs.at[0].lane)
			return true;
	return false;
}

/* Equal where the same work fell to each writer, whatever the writers are called. */
static uint64_t hash_shares(const struct side *side)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < side->shares.slot_count; i++)
		sum += cg_mix(0, side->shares.slots[i].value);
	return sum;
}

static struct cg_span text_of(const struct line *line)
{
	return (struct cg_span){ line->text.at, line->text.count };
}

static struct line *line_at(const struct side *side, uint32_t link)
{
	return link > 0 ? &side->lines.at[link - 1] : NULL;
}

static void append(const struct side *side, struct line_queue *queue, uint32_t link)
{
	line_at(side, link)->next = 0;
	*(queue->first > 0 ? &line_at(side, queue->last)->next : &queue->first) = link;
	queue->last = link;
}

static void end_line(struct interleaving *state, struct side *side, struct line_queue *queue)
{
	struct cg_masks *masks = state->files->masks;
	if (queue->open.text.count == 0 || cg_masks_hide_line(masks, text_of(&queue->open))) {
		side->queued_bytes -= queue->open.text.count;
		queue->open.text.count = 0;
		return;
	}
	if (side->free_line == 0 && !CG_PUSH(side->lines, (struct line){ 0 }, state->err))
		return;
	const uint32_t link = side->free_line > 0 ? side->free_line : (uint32_t)side->lines.count;
	struct line *line = line_at(side, link);
	side->free_line = line->next;
	*line = queue->open;
	line->hash = cg_masks_hash(masks, text_of(line));
	queue->open = (struct line){ 0 };
	append(side, queue, link);
	side->queued_lines++;
	const uint64_t writer = (uint64_t)(queue - side->queues.at) + 1,
		       known = cg_map_get(&side->line_writers, line->hash);
	if (known != writer && (known != 0 || side->line_writers.count < MOST_KNOWN_LINES))
		cg_map_set(&side->line_writers, line->hash, known == 0 ? writer : SEVERAL,
			   state->err);
}

static struct line_queue *queue_of(struct interleaving *state, struct side *side, uint64_t key)
{
	if (!cg_map_get(&side->queue_numbers, key) &&
	    (!CG_PUSH(side->queues, (struct line_queue){ 0 }, state->err) ||
	     !cg_map_set(&side->queue_numbers, key, side->queues.count, state->err)))
		return NULL;
	return &side->queues.at[cg_map_get(&side->queue_numbers, key) - 1];
}

/* A writer's line may be cut in two by another's, where its buffer happened to be full. */
static void fill_window(struct interleaving *state, struct side *side)
{
	while (side->run < side->runs.count && side->queued_lines < WINDOW_LINES &&
	       side->queued_bytes < WINDOW_BYTES) {
		const struct written_range *run = &side->runs.at[side->run];
		const uint64_t end = run->offset + run->length;
		struct cg_span part = cg_read_line(&side->reader, side->at.offset);
		struct line_queue *queue = queue_of(state, side, run->lane);
		part.length = (size_t)CG_MIN(part.length, end - side->at.offset);
		if (!queue || part.length == 0)
			return;
		if (queue->open.text.count == 0)
			queue->open.position = side->at;
		if (!cg_text_append(&queue->open.text, part, state->err))
			return;
		side->queued_bytes += part.length;
		side->at.offset += part.length;
		side->run += side->at.offset == end;
		if (cg_ends_with(part, "\n")) {
			side->at.line_start = side->at.offset;
			side->at.newlines++;
			end_line(state, side, queue);
		}
	}
	for (size_t i = 0; side->run == side->runs.count && i < side->queues.count; i++)
		end_line(state, side, &side->queues.at[i]);
}

static void drop_front(struct side *side, struct line_queue *queue)
{
	const uint32_t link = queue->first;
	struct line *line = line_at(side, link);
	side->queued_lines--;
	side->queued_bytes -= line->text.count;
	free(line->text.at);
	queue->first = line->next;
	*line = (struct line){ .next = side->free_line };
	side->free_line = link;
}

static bool are_equal(const struct interleaving *state, const struct line *a, const struct line *b)
{
	return a && b && a->hash == b->hash &&
	       cg_masks_compare(state->files->masks,
				(const struct cg_span[]){ text_of(a), text_of(b) })
		       .is_whole;
}

/* For how many lines two queues look equal. Those that end together score best. */
static size_t score(const struct side sides[2], const struct line_queue *of_a,
		    const struct line_queue *of_b)
{
	const struct line *a = line_at(&sides[0], of_a->first),
			  *b = line_at(&sides[1], of_b->first);
	size_t count = 0;
	for (; a && b && a->hash == b->hash && count < LOOK_AHEAD; count++) {
		a = line_at(&sides[0], a->next);
		b = line_at(&sides[1], b->next);
	}
	return count > 0 && !a && !b ? LOOK_AHEAD : count;
}

/* The map cannot forget a key, so it has this for a hash that no queue starts with any longer. */
#define NO_QUEUE UINT32_MAX

static void file_front(struct interleaving *state, uint32_t link)
{
	const struct line *line =
		line_at(&state->sides[CGDIFF_B], state->sides[CGDIFF_B].queues.at[link - 1].first);
	if (!line)
		return;
	const uint32_t next = (uint32_t)cg_map_get(&state->fronts, line->hash);
	state->same_front.at[link - 1] = next == 0 ? NO_QUEUE : next;
	cg_map_set(&state->fronts, line->hash, link, state->err);
}

/* Drops the front of a queue of A, with that of the queue of B that fits best, if that scores
 * enough. */
static bool match_front(struct interleaving *state, struct line_queue *queue, size_t least_score)
{
	struct side *a = &state->sides[CGDIFF_A], *b = &state->sides[CGDIFF_B];
	const struct line *line = line_at(a, queue->first);
	const uint64_t hash = line ? line->hash : 0;
	uint32_t first = line ? (uint32_t)cg_map_get(&state->fronts, hash) : 0, *best = NULL;
	size_t choices = 0;
	for (uint32_t *link = &first; *link != 0 && *link != NO_QUEUE &&
				      least_score <= LOOK_AHEAD && choices++ < MOST_CHOICES;
	     link = &state->same_front.at[*link - 1]) {
		const struct line_queue *other = &b->queues.at[*link - 1];
		const size_t points = score(state->sides, queue, other);
		if (points >= least_score && are_equal(state, line, line_at(b, other->first))) {
			best = link;
			least_score = points + 1;
		}
	}
	if (!best)
		return false;
	const uint32_t chosen = *best;
	*best = state->same_front.at[chosen - 1];
	cg_map_set(&state->fronts, hash, first, state->err);
	drop_front(a, queue);
	drop_front(b, &b->queues.at[chosen - 1]);
	file_front(state, chosen);
	return true;
}

/* A line that matches by itself, such as "start", waits until no longer stretch does. */
static bool match_window(struct interleaving *state)
{
	struct side *a = &state->sides[CGDIFF_A], *b = &state->sides[CGDIFF_B];
	const size_t lines_before = a->queued_lines;
	if (!cg_map_reset(&state->fronts, 0, state->err) ||
	    !CG_RESERVE(state->same_front, b->queues.count, state->err))
		return false;
	for (uint32_t link = (uint32_t)b->queues.count; link > 0; link--)
		file_front(state, link);
	state->waiting.count = 0;
	for (size_t i = 0; i < a->queues.count; i++)
		(void)CG_PUSH(state->waiting, i, state->err);
	for (size_t least_score = LOOK_AHEAD; least_score > 0 && !cg_failed(state->err);) {
		const size_t lines = a->queued_lines, count = state->waiting.count;
		state->waiting.count = 0;
		for (size_t i = 0; i < count; i++) {
			struct line_queue *queue = &a->queues.at[state->waiting.at[i]];
			while (match_front(state, queue, queue->is_shared ? 1 : least_score))
				continue;
			if (queue->first > 0)
				state->waiting.at[state->waiting.count++] = state->waiting.at[i];
		}
		least_score = a->queued_lines < lines ? LOOK_AHEAD : least_score / 2;
	}
	return a->queued_lines < lines_before;
}

/* Moves each line that several writers have printed to a queue of its own. Returns whether any. */
static bool release_shared_lines(struct interleaving *state, struct side *side)
{
	bool moved = false;
	for (size_t i = 0; i < side->queues.count; i++) {
		if (side->queues.at[i].is_shared)
			continue;
		uint32_t link = side->queues.at[i].first;
		side->queues.at[i].first = 0;
		while (link > 0) {
			const struct line line = *line_at(side, link);
			const bool is_shared =
				cg_map_get(&state->sides[0].line_writers, line.hash) == SEVERAL ||
				cg_map_get(&state->sides[1].line_writers, line.hash) == SEVERAL;
			struct line_queue *queue =
				is_shared ? queue_of(state, side, line.hash) : &side->queues.at[i];
			if (!queue)
				return false;
			queue->is_shared = is_shared;
			moved |= is_shared;
			append(side, queue, link);
			link = line.next;
		}
	}
	return moved;
}

static bool loosen_order(struct interleaving *state)
{
	if (hash_shares(&state->sides[0]) == hash_shares(&state->sides[1]))
		return false;
	const bool in_a = release_shared_lines(state, &state->sides[CGDIFF_A]);
	return release_shared_lines(state, &state->sides[CGDIFF_B]) || in_a;
}

/* The earliest line that is left and that the other side has not, or else the earliest of all. */
static const struct line *find_odd_line(struct interleaving *state, int side, bool *is_own)
{
	const struct side *own = &state->sides[side], *other = &state->sides[!side];
	const struct line *earliest[2] = { NULL, NULL };
	struct cg_map *counts = &state->fronts; /* By hash: how many the other has, plus 1. */
	cg_map_reset(counts, 0, state->err);
	for (size_t i = 0; i < other->lines.count; i++)
		if (other->lines.at[i].text.at)
			cg_map_set(counts, other->lines.at[i].hash,
				   CG_MAX(cg_map_get(counts, other->lines.at[i].hash), 1) + 1,
				   state->err);
	for (size_t i = 0; i < own->lines.count; i++) {
		const struct line *line = &own->lines.at[i];
		const uint64_t count = cg_map_get(counts, line->hash);
		const struct line **best = &earliest[count <= 1];
		if (!line->text.at)
			continue;
		if (count > 1)
			cg_map_set(counts, line->hash, count - 1, state->err);
		if (!*best || line->position.offset < (*best)->position.offset)
			*best = line;
	}
	*is_own = earliest[1] && other->run == other->runs.count;
	return earliest[1] ? earliest[1] : earliest[0];
}

/* Moves the difference to the lines that are left over. */
static bool point_at_leftovers(struct interleaving *state, struct cg_file_difference *difference)
{
	bool is_own[2];
	const struct line *lines[] = { find_odd_line(state, CGDIFF_A, &is_own[0]),
				       find_odd_line(state, CGDIFF_B, &is_own[1]) };
	struct cg_file_difference moved = *difference;
	for (int side = 0; side < 2; side++) {
		moved.match.lacks[side] = !lines[side] || (is_own[!side] && !is_own[side]);
		moved.match.at[side] =
			moved.match.lacks[side] ? state->sides[side].at : lines[side]->position;
	}
	if (moved.match.lacks[0] || moved.match.lacks[1]) {
		moved.form = CG_DIFFERS_IN_LINES;
	} else {
		moved.match.differs = false;
		if (!cg_files_match(state->files, &moved))
			return false;
	}
	/* A line that another writer has cut in two may look like its counterpart. */
	if (moved.match.differs)
		*difference = moved;
	return true;
}

static bool compare(struct interleaving *state, struct cg_file_difference *difference)
{
	struct cg_aspect_context *context = state->files->context;
	struct side *sides = state->sides;
	do {
		fill_window(state, &sides[0]);
		fill_window(state, &sides[1]);
	} while (!cg_failed(state->err) && (match_window(state) || loosen_order(state)));
	const bool has_leftovers = sides[0].queued_bytes + sides[1].queued_bytes > 0 ||
				   sides[0].run < sides[0].runs.count ||
				   sides[1].run < sides[1].runs.count;
	if (cg_failed(state->err))
		return false;
	/* Where a run was cut off, any of its writers may have had more to come. */
	if (has_leftovers && cg_is_whole(context, CGDIFF_A) && cg_is_whole(context, CGDIFF_B))
		return context->noise || sides[0].queued_lines + sides[1].queued_lines == 0 ||
		       point_at_leftovers(state, difference);
	difference->match.differs = false;
	return cg_add_unread(context, CGDIFF_ASPECT_OUTPUT, CG_LIMIT_LINE_ORDER, .numbers = { 1 },
			     .texts = { cg_file_name(state->files, difference->names[0]) });
}

static void free_side(struct side *side)
{
	for (size_t i = 0; i < side->queues.count; i++)
		free(side->queues.at[i].open.text.at);
	for (size_t i = 0; i < side->lines.count; i++)
		free(side->lines.at[i].text.at);
	free(side->reader.window.at);
	free(side->runs.at);
	free(side->queue_numbers.slots);
	free(side->shares.slots);
	free(side->line_writers.slots);
	free(side->queues.at);
	free(side->lines.at);
}

bool cg_pass_interleaved_lines(struct cg_files *files, struct cg_file_difference *difference)
{
	struct interleaving state = { .files = files, .err = files->context->err };
	struct cg_file_difference start = *difference;
	bool applies =
		!difference->match.has_gap && !difference->match.is_binary &&
		files->context->sides[0]->lanes.count + files->context->sides[1]->lanes.count > 2;
	cg_rewind_to_line(files, &start);
	for (int side = 0; side < 2 && applies; side++) {
		const struct cg_file *file = cg_file_of(files, difference, side);
		state.sides[side].reader = (struct cg_line_reader){ .pages = &files->pages,
								    .content = &file->content };
		state.sides[side].at = start.match.at[side];
		applies = !file->is_unseen &&
			  list_runs(&state.sides[side], &files->writers[side], file, state.err);
	}
	if (applies &&
	    (has_several_writers(&state.sides[0]) || has_several_writers(&state.sides[1])))
		compare(&state, difference);
	free_side(&state.sides[0]);
	free_side(&state.sides[1]);
	free(state.waiting.at);
	free(state.same_front.at);
	free(state.fronts.slots);
	return !cg_failed(state.err);
}
