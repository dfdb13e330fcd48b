#include "report/html/map.h"

#include <inttypes.h>
#include <stdlib.h>

/* The strip's own coordinates. The style sheet has the same heights. */
enum {
	WIDTH = 2000,
	NARROWEST_MARK = 8,
	LANE_HEIGHT = 20,
	LOWER_LANE = 48
};

static uint64_t cell_of(const struct map *map, const struct mark *mark)
{
	return (mark->start[CGDIFF_A] + mark->start[CGDIFF_B]) >> map->grain;
}

/* The first differences are the likeliest causes, so they always keep a mark each. */
static bool joins_last(const struct map *map, const struct mark *mark)
{
	return map->count > map->most / 5 &&
	       cell_of(map, &map->marks[map->count - 1]) == cell_of(map, mark);
}

/* Takes `mark` over. Returns where it went, unless a larger difference is shown there. */
static struct mark *append(struct map *map, struct mark mark)
{
	if (!joins_last(map, &mark)) {
		map->marks[map->count] = mark;
		return &map->marks[map->count++];
	}
	struct mark *last = &map->marks[map->count - 1];
	const bool is_larger = mark.size > last->size;
	struct mark joint = is_larger ? mark : *last;
	free(is_larger ? last->heading : mark.heading);
	joint.count = last->count + mark.count;
	for (int side = 0; side < 2; side++) {
		joint.start[side] = MIN(last->start[side], mark.start[side]);
		joint.end[side] = MAX(last->end[side], mark.end[side]);
		joint.differs[side] = last->differs[side] || mark.differs[side];
	}
	*last = joint;
	return is_larger ? last : NULL;
}

static void coarsen(struct map *map)
{
	const size_t count = map->count;
	map->grain++;
	map->count = 0;
	for (size_t i = 0; i < count; i++)
		append(map, map->marks[i]);
}

struct mark *map_add(struct map *map, const struct cgdiff_hunk *hunk)
{
	struct mark mark = { .count = 1, .number = ++map->differences };
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_hunk_side *own = &hunk->side[side];
		mark.start[side] = own->position;
		mark.end[side] = own->position + own->span;
		mark.differs[side] = own->calls > 0 || hunk->kind == CGDIFF_REORDERED;
		mark.size += own->calls;
	}
	while (map->count == map->most && !joins_last(map, &mark))
		coarsen(map);
	return append(map, mark);
}

void map_free(const struct map *map)
{
	for (size_t i = 0; i < map->count; i++)
		free(map->marks[i].heading);
}

static int scale(uint64_t position, uint64_t longest)
{
	return (int)((double)MIN(position, longest) / (double)MAX(longest, 1) * WIDTH);
}

static void put_rectangle(FILE *file, const char *class, int side, int left, int right)
{
	fprintf(file, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>", class,
		left, side == CGDIFF_A ? 0 : LOWER_LANE, right - left, LANE_HEIGHT);
}

static void put_mark(FILE *file, const struct mark *mark, const uint64_t calls[2],
		     const char *prefix)
{
	const uint64_t longest = MAX(calls[CGDIFF_A], calls[CGDIFF_B]);
	int left[2], right[2];
	fprintf(file, "<a href=\"#%s%" PRIu64 "\"%s><title>Difference %s", prefix, mark->number,
		mark->count > 1 ? " class=\"many\"" : "", cgdiff_cardinal(mark->number).text);
	if (mark->count > 1)
		fprintf(file, ", the largest of %s here", cgdiff_cardinal(mark->count).text);
	fputs("</title>", file);
	for (int side = 0; side < 2; side++) {
		left[side] = MIN(scale(MIN(mark->start[side], calls[side]), longest),
				 WIDTH - NARROWEST_MARK);
		right[side] = MAX(scale(MIN(mark->end[side], calls[side]), longest),
				  left[side] + NARROWEST_MARK);
		put_rectangle(file, mark->differs[side] ? side_key(side) : "gap", side, left[side],
			      right[side]);
	}
	fprintf(file, "<path d=\"M%d %dH%dL%d %dH%dZ\"/></a>\n", left[CGDIFF_A], LANE_HEIGHT,
		right[CGDIFF_A], right[CGDIFF_B], LOWER_LANE, left[CGDIFF_B]);
}

void html_strip(FILE *file, const struct map *map, const uint64_t calls[2], const char *prefix)
{
	const uint64_t longest = MAX(calls[CGDIFF_A], calls[CGDIFF_B]);
	fputs("<div class=\"card strip\">\n", file);
	for (int side = 0; side < 2; side++) {
		const char *row = side == CGDIFF_A ? "high" : "low";
		fprintf(file, "<b class=\"%s %s\">%c</b><small class=\"number %s\">%s</small>\n",
			side_key(side), row, side_letter(side), row,
			counted(calls[side], "call").text);
	}
	fprintf(file,
		"<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" role=\"navigation\" "
		"aria-label=\"Where the differences lie\">\n",
		WIDTH, LOWER_LANE + LANE_HEIGHT);
	for (int side = 0; side < 2; side++)
		put_rectangle(file, "lane", side, 0, scale(calls[side], longest));
	for (size_t i = 0; i < map->count; i++)
		put_mark(file, &map->marks[i], calls, prefix);
	fputs("</svg></div>\n", file);
}
