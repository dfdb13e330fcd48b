/*
 * Where along the runs the differences lie, in a bounded number of marks. When there are too many,
 * neighbours share a mark, and the largest of them stands for the rest.
 */
#ifndef CLI_MAP_H
#define CLI_MAP_H

#include "support/console.h"

#define MOST_MARKS 60

struct mark {
	uint64_t start[2], end[2]; /* Positions in the runs. */
	bool differs[2];           /* Whether that side has calls of its own here. */
	uint64_t count;

	/* Of the difference that is shown. */
	uint64_t number, size;
	char *heading;    /* In HTML. The mark owns it. */
	const char *body; /* In the same allocation. */
};

/* Start with `most` set and the rest zeroed. */
struct map {
	struct mark marks[MOST_MARKS];
	size_t count, most;
	unsigned grain; /* Marks merge if their positions are equal but for so many low bits. */
	uint64_t differences;
};

/* Returns the mark that the hunk now stands for, with its HTML NULL; or NULL if another does. */
struct mark *map_add(struct map *map, const struct cgdiff_hunk *hunk);
void map_free(const struct map *map);

/* Draws the runs as two lanes, on one scale. A mark links to the id `prefix` and its number. */
void html_strip(FILE *file, const struct map *map, const uint64_t calls[2], const char *prefix);

#endif
