#include "formats/log/scan.h"

#include <stdio.h>

enum {
	MOST_LINES = 1 << 14
};

bool cg_line_cache_add(struct cg_line_cache *cache, const struct cg_call_line *call,
		       const char *name, uint32_t symbol, struct cgdiff_error *err)
{
	if (call->tail.length > CG_KNOWN_BYTES || call->tail.length < CG_KEY_BYTES)
		return true;
	struct cg_known_line known = {
		.name = name,
		.head_length = (uint32_t)(call->name.length + strlen("> (0x")),
		.tail_length = (uint32_t)call->tail.length,
		.symbol = symbol,
	};
	known.head_mask =
		UINT64_MAX >> (CG_KNOWN_BYTES - CG_MIN(known.head_length, CG_KNOWN_BYTES));
	known.tail_mask = UINT64_MAX << (CG_KNOWN_BYTES - known.tail_length);
	char head[CG_KNOWN_BYTES + 1] = { 0 };
	if (snprintf(head, sizeof(head), "> %.*s(0x", CG_KNOWN_BYTES, name) < 0)
		return true;
	memcpy(known.head, head, CG_KNOWN_BYTES);
	memcpy(known.tail + CG_KNOWN_BYTES - call->tail.length, call->tail.at, call->tail.length);

	/* Slot 0 stands for no line, so it cannot be told from a free one and stays unused. */
	const size_t slot = cg_line_slot(call->tail.at + call->tail.length);
	if (slot == 0)
		return true;
	if (cache->slots[slot] == 0) {
		/* Past the limit two slots share a line. A match compares it in full, so that only
		 * costs time. */
		const size_t index = cache->lines.count < MOST_LINES ? CG_MAX(cache->lines.count, 1)
								     : 1 + slot % (MOST_LINES - 1);
		if (!CG_RESERVE(cache->lines, index + 1, err))
			return false;
		cache->slots[slot] = (uint16_t)index;
		cache->lines.count = CG_MAX(cache->lines.count, index + 1);
	}
	cache->lines.at[cache->slots[slot]] = known;
	return true;
}

bool cg_line_cache_match(const struct cg_line_cache *cache, struct cg_span line,
			 struct cg_event *event)
{
	const uint32_t depth = cg_leading_depth(line);
	if (depth == 0 || line.length < CG_KEY_BYTES)
		return false;
	const char *end = line.at + line.length;
	const uint16_t index = cache->slots[cg_line_slot(end)];
	if (index == 0)
		return false;
	const struct cg_known_line *known = &cache->lines.at[index];
	if (!cg_fits_known_line(known, line.length - depth) ||
	    !cg_matches_whole_head(known, line.at + depth) ||
	    memcmp(end - known->tail_length, known->tail + CG_KNOWN_BYTES - known->tail_length,
		   known->tail_length) != 0)
		return false;
	*event = cg_logged_call(known->symbol, depth);
	return true;
}

/* memchr and memcmp are the C library's, which picks vector code for the processor. */
static size_t split(const char *text, uint32_t from, uint32_t to, uint32_t *starts)
{
	size_t count = 0;
	for (const char *newline; (newline = memchr(text + from, '\n', to - from));) {
		from = (uint32_t)(newline - text) + 1;
		starts[count++] = from;
	}
	return count;
}

static size_t match(const struct cg_line_cache *cache, const char *text, const uint32_t *starts,
		    size_t count, struct cg_event *events)
{
	size_t i = 0;
	while (i < count &&
	       cg_line_cache_match(
		       cache, (struct cg_span){ text + starts[i], starts[i + 1] - starts[i] - 1 },
		       &events[i]))
		i++;
	return i;
}

const struct cg_scanner cg_portable_scanner = { split, match };
