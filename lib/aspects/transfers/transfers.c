#include "aspects/transfers/transfers.h"

/* Both aspects read the one tape. */
static void release_taken(struct cg_aspect_context *context, enum cg_event_kind way, int side,
			  uint64_t index)
{
	uint64_t *taken = context->transfers_taken[side];
	const enum cg_event_kind other = way == CG_EVENT_INPUT ? CG_EVENT_OUTPUT : CG_EVENT_INPUT;
	taken[way - CG_EVENT_INPUT] = index;
	if (context->sides[0]->aspects & context->sides[1]->aspects & context->setup->aspects &
	    cg_aspects_of(other))
		index = CG_MIN(index, taken[other - CG_EVENT_INPUT]);
	cg_tape_release(&context->sides[side]->transfers, index);
}

static bool next_of_side(struct cg_io_reader *both, struct cg_aspect_context *context,
			 enum cg_event_kind way, struct cg_io *io)
{
	struct cg_detail_reader *reader = &both->readers[io->side];
	reader->tape = &context->sides[io->side]->transfers;
	for (const struct cg_detail *detail; cg_detail_index(reader) < reader->tape->count &&
					     (detail = cg_peek_detail(reader, UINT64_MAX));) {
		io->mark = cg_detail_index(reader) + 1;
		io->lane = cg_origin_symbol(detail->origin) - 1;
		io->line = cg_origin_line(detail->origin);
		bool is_wanted = cg_event_kind(detail->event) == way;
		if (is_wanted)
			is_wanted = cg_parse_transfer(cg_take_detail(reader, &both->payload),
						      &io->transfer);
		else
			cg_skip_detail(reader);
		release_taken(context, way, io->side, cg_detail_index(reader));
		if (is_wanted)
			return true;
	}
	return false;
}

bool cg_next_io(struct cg_io_reader *reader, struct cg_aspect_context *context,
		enum cg_event_kind way, struct cg_io *io)
{
	for (int tries = 0; tries < 2 && !cg_failed(context->err); tries++) {
		io->side = reader->last_side = !reader->last_side;
		if (next_of_side(reader, context, way, io))
			return true;
	}
	return false;
}

bool cg_was_paused(const struct cg_aspect_context *context, int side)
{
	return cg_facts_get(&context->sides[side]->trace->source.facts, CG_FACT_PARTIAL) != NULL;
}

bool cg_is_whole(const struct cg_aspect_context *context, int side)
{
	const struct cg_side *own = context->sides[side];
	for (size_t i = 0; i < own->processes.count; i++)
		if (own->processes.at[i].ending == CGDIFF_ENDING_EXEC ||
		    own->processes.at[i].ending == CGDIFF_ENDING_CUT_OFF)
			return false;
	return own->ended && !own->trace->stop && !cg_was_paused(context, side);
}

bool cg_was_in_step(const struct cg_aspect_context *context, int side, uint64_t line)
{
	const uint64_t parting = context->parting_lines[side];
	return !cg_was_paused(context, !side) &&
	       (parting != 0 ? line < parting : context->sides[!side]->ended);
}

static int by_mark(const void *a, const void *b)
{
	return cg_order(((const struct cg_unpaired *)a)->mark,
			((const struct cg_unpaired *)b)->mark);
}

void cg_sort_unpaired(struct cg_unpaired_list unpaired[2])
{
	for (int side = 0; side < 2; side++)
		cg_sort(unpaired[side].at, unpaired[side].count, sizeof(struct cg_unpaired),
			by_mark);
}

void cg_offer_occurrence(struct cg_earliest *earliest, struct cg_occurrence occurrence)
{
	const int side = occurrence.marks[CGDIFF_A] == 0;
	const uint64_t known = earliest->of[side].marks[side];
	if (occurrence.marks[side] != 0 && (known == 0 || occurrence.marks[side] < known))
		earliest->of[side] = occurrence;
}

/* The end of the run, if the comparison did not get that far. */
static struct cg_moment find(struct cg_aspect_context *context, int side, uint64_t mark,
			     struct cg_place *place)
{
	struct cg_moment when = CG_END_OF_RUN;
	struct cg_place unwanted = { 0 };
	if (mark != 0)
		cg_trail_find_transfer(&context->trails[side], mark - 1, place ? place : &unwanted,
				       &when);
	free(unwanted.frames.at);
	return when;
}

const struct cg_occurrence *cg_start_at_earliest(struct cg_aspect_context *context,
						 const struct cg_earliest *earliest,
						 struct cg_finding *finding)
{
	const struct cg_occurrence *chosen = NULL;
	for (int side = 0; side < 2; side++) {
		const uint64_t mark = earliest->of[side].marks[side];
		const struct cg_moment when = find(context, side, mark, NULL);
		if (mark != 0 && cg_is_earlier(when, finding)) {
			cg_finding_start(finding, when);
			chosen = &earliest->of[side];
		}
	}
	for (int side = 0; chosen && side < 2; side++)
		find(context, side, chosen->marks[side], &finding->places[side]);
	return chosen;
}

bool cg_passed_together(struct cg_aspect_context *context, const uint64_t marks[2])
{
	const struct cg_moment a = find(context, CGDIFF_A, marks[CGDIFF_A], NULL),
			       b = find(context, CGDIFF_B, marks[CGDIFF_B], NULL);
	return a.calls_of_b == b.calls_of_b && a.calls_of_b != UINT64_MAX;
}
