/* Notes how many basic blocks had run at which line of a log, so that a rerun can skip ahead. */
#ifndef CLI_MILESTONES_H
#define CLI_MILESTONES_H

#include <stdint.h>

#include "live/line_splitter.h"

/* Each dump of the profile makes callgrind print its count of blocks. */
#define MILESTONE_FLAGS "--dump-every-bb=100000", "--combine-dumps=yes"

struct milestone {
	uint64_t line, blocks;
};

/* Zeroed is at the start of a log. When it fills up, every other milestone goes. */
struct milestones {
	struct milestone at[8192];
	size_t count;
	uint64_t spacing; /* The least number of blocks between two. */
	uint64_t lines;
	struct line_splitter splitter;
};

/* Takes the log's next bytes, which may end anywhere. */
void milestones_scan(struct milestones *milestones, const char *bytes, size_t length);
/* A count of blocks that had been run before that line. */
uint64_t blocks_before(const struct milestones *milestones, uint64_t line);

#endif
