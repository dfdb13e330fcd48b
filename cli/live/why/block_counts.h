/* Notes how many basic blocks had run at which line of a log, so that a rerun can skip ahead. */
#ifndef CLI_BLOCK_COUNTS_H
#define CLI_BLOCK_COUNTS_H

#include <stdint.h>

#include "live/session/line_splitter.h"

/* Each dump of the profile makes callgrind print its count of blocks. */
#define BLOCK_COUNT_FLAGS "--dump-every-bb=100000", "--combine-dumps=yes"

struct block_count {
	uint64_t line, blocks;
};

/* Zeroed is at the start of a log. When it fills up, every other block_count goes. */
struct block_counts {
	struct block_count at[8192];
	size_t count;
	uint64_t spacing; /* The least number of blocks between two. */
	uint64_t lines;
	struct line_splitter splitter;
};

/* Takes the log's next bytes, which may end anywhere. */
void block_counts_scan(struct block_counts *block_counts, const char *bytes, size_t length);
/* A count of blocks that had been run before that line. */
uint64_t blocks_before(const struct block_counts *block_counts, uint64_t line);

#endif
