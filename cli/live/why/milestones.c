#include "live/why/milestones.h"

#include <stdlib.h>
#include <string.h>

#include "support/console.h"

static void thin_out(struct milestones *milestones)
{
	milestones->count /= 2;
	for (size_t i = 0; i < milestones->count; i++)
		milestones->at[i] = milestones->at[2 * i];
	milestones->spacing = milestones->at[milestones->count - 1].blocks / milestones->count;
}

static void read_line(struct milestones *milestones, const char *line)
{
	static const char mark[] = "BB# ";
	milestones->lines++;
	if (strncmp(line, mark, strlen(mark)) != 0)
		return;
	const uint64_t blocks = strtoull(line + strlen(mark), NULL, 10);
	const uint64_t last = milestones->count ? milestones->at[milestones->count - 1].blocks : 0;
	if (blocks <= last || blocks - last < milestones->spacing)
		return;
	if (milestones->count == COUNT(milestones->at))
		thin_out(milestones);
	milestones->at[milestones->count++] = (struct milestone){ milestones->lines, blocks };
}

void milestones_scan(struct milestones *milestones, const char *bytes, size_t length)
{
	for (const char *end = bytes + length, *line;
	     (line = next_line(&milestones->splitter, &bytes, end));)
		read_line(milestones, line);
}

uint64_t blocks_before(const struct milestones *milestones, uint64_t line)
{
	size_t count = milestones->count;
	while (count > 0 && milestones->at[count - 1].line >= line)
		count--;
	return count > 0 ? milestones->at[count - 1].blocks : 0;
}
