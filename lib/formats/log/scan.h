/*
 * The fast path of the log reader. Nearly every line names a function that was seen before, so a
 * line is not parsed: its last bytes pick a known line, and the two are compared.
 */
#ifndef CG_SCAN_H
#define CG_SCAN_H

#include "base/bytes.h"
#include "formats/log/call_line.h"
#include "trace/event.h"

enum {
	CG_KNOWN_BYTES = 64,
	CG_KNOWN_SLOT_BITS = 16,
	CG_KEY_BYTES = 16,     /* No tail is shorter. */
	CG_SHORTEST_WORDS = 6, /* "0, 0x0" */
	CG_LONGEST_WORDS = 20, /* "ffffffff, 0xffffffff" */
	CG_SPLIT_MARGIN = 66,  /* Entries that a splitter may write past the last line. */
};

/* A call line without its indent and its stack words. */
struct cg_known_line {
	char head[CG_KNOWN_BYTES];     /* The start of "> " NAME "(0x". */
	char tail[CG_KNOWN_BYTES];     /* Right-aligned. */
	uint64_t head_mask, tail_mask; /* A bit for each of their bytes that counts. */
	const char *name;
	uint32_t head_length, tail_length;
	uint32_t symbol;
};

/* Zeroed is empty; free `lines.at` to release it. */
struct cg_line_cache {
	uint16_t slots[1 << CG_KNOWN_SLOT_BITS]; /* Indexes `lines`, whose entry 0 is unused. */
	CG_ARRAY(struct cg_known_line) lines;
};

/* `name` is the symbol's lasting copy of the line's name. */
bool cg_line_cache_add(struct cg_line_cache *cache, const struct cg_call_line *call,
		       const char *name, uint32_t symbol, struct cgdiff_error *err);
bool cg_line_cache_match(const struct cg_line_cache *cache, struct cg_span line,
			 struct cg_event *event);

/* Both functions may read CG_INPUT_SLACK bytes around the text. */
struct cg_scanner {
	/* Stores the offset after each newline in text[from, to). Returns how many. */
	size_t (*split)(const char *text, uint32_t from, uint32_t to, uint32_t *starts);
	/* Turns lines into events up to the first that is not known. Line i runs from starts[i] to
	 * the newline before starts[i + 1]. Returns how many. */
	size_t (*match)(const struct cg_line_cache *cache, const char *text, const uint32_t *starts,
			size_t count, struct cg_event *events);
};

extern const struct cg_scanner cg_portable_scanner;
/* NULL if this processor or this build lacks AVX2. */
const struct cg_scanner *cg_avx2_scanner(void);

/* The offset and the end of the object's name tell nearly all functions apart. */
static inline size_t cg_line_slot(const char *line_end)
{
	uint64_t words[2];
	memcpy(words, line_end - CG_KEY_BYTES, CG_KEY_BYTES);
	const uint64_t key = words[0] * 9 + words[1];
	return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - CG_KNOWN_SLOT_BITS));
}

/* Whether `length` bytes after an indent leave the right room for the stack words. */
static inline bool cg_fits_known_line(const struct cg_known_line *known, size_t length)
{
	const size_t words = length - known->head_length - known->tail_length;
	return words - CG_SHORTEST_WORDS <= CG_LONGEST_WORDS - CG_SHORTEST_WORDS;
}

static inline bool cg_matches_whole_head(const struct cg_known_line *known, const char *head)
{
	const size_t name_length = known->head_length - strlen("> (0x");
	return memcmp(head + 2, known->name, name_length) == 0 &&
	       memcmp(head + 2 + name_length, "(0x", 3) == 0;
}

static inline struct cg_event cg_logged_call(uint32_t symbol, uint32_t depth)
{
	return cg_event(depth == CG_DEPTH_CAP ? CG_EVENT_CAPPED_CALL : CG_EVENT_CALL, symbol,
			depth);
}

#endif
