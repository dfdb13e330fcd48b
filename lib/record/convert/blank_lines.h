/*
 * Blanks the parts of input and output that a mask matches, and the lines and words that a rule
 * names. A line may come in several events, so events are held back until their lines have ended.
 */
#ifndef CG_BLANK_LINES_H
#define CG_BLANK_LINES_H

#include "base/map.h"
#include "formats/dump/writer.h"
#include "view/rules/rules.h"

/* Zeroed, with the first two set, is empty. */
struct cg_line_blanker {
	const struct cgdiff_rules *rules;
	struct cgdiff_error *err;
	CG_ARRAY(struct cg_event) held;
	CG_ARRAY(struct cg_open_line) files;
	struct cg_map file_numbers; /* By the hash of a name: the index in `files`, plus 1. */
	size_t open_lines;
};

/* As cg_dump_write. */
bool cg_write_blanked_lines(struct cg_line_blanker *blanker, struct cg_dump_writer *writer,
			    const struct cg_event *events, size_t count);
/* Ends each open line, and writes all that is held back. */
bool cg_flush_blanked_lines(struct cg_line_blanker *blanker, struct cg_dump_writer *writer);
void cg_line_blanker_free(const struct cg_line_blanker *blanker);

#endif
