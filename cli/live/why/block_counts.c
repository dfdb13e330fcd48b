#include "live/why/block_counts.h"

#include <stdlib.h>
#include <string.h>

#include "support/console.h"

static void thin_out(struct block_counts *block_counts)
{
	block_counts->count /= 2;
	for (size_t i = 0; i < block_counts->count; i++)
		block_counts->at[i] = block_counts->at[2 * i];
	block_counts->spacing =
		block_counts->at[block_counts->count - 1].blocks / block_counts->count;
}

static void read_line(struct block_counts *block_counts, const char *line)
{
	static const char mark[] = "BB# ";
	block_counts->lines++;
	if (strncmp(line, mark, strlen(mark)) != 0)
		return;
	const uint64_t blocks = strtoull(line + strlen(mark), NULL, 10);
	const uint64_t last =
		block_counts->count ? block_counts->at[block_counts->count - 1].blocks : 0;
	if (blocks <= last || blocks - last < block_counts->spacing)
		return;
	if (block_counts->count == COUNT(block_counts->at))
		thin_out(block_counts);
	block_counts->at[block_counts->count++] =
		(struct block_count){ block_counts->lines, blocks };
}

void block_counts_scan(struct block_counts *block_counts, const char *bytes, size_t length)
{
	for (const char *end = bytes + length, *line;
	     (line = next_line(&block_counts->splitter, &bytes, end));)
		read_line(block_counts, line);
}

uint64_t blocks_before(const struct block_counts *block_counts, uint64_t line)
{
	size_t count = block_counts->count;
	while (count > 0 && block_counts->at[count - 1].line >= line)
		count--;
	return count > 0 ? block_counts->at[count - 1].blocks : 0;
}
