/*
 * What a rule ignores is not stored, as it may be the very thing that must not be shared. An
 * ignored value is stored as unreadable, and the bytes of an ignored file, stream or variable as
 * zeros. The events stay, so the dump lines up with any other trace as it did before.
 */
#ifndef CG_BLANKING_H
#define CG_BLANKING_H

#include "record/convert/blank_lines.h"
#include "trace/emitter.h"
#include "view/rules/value_rules.h"

/* Zeroed, with the first group set, is at the start of a trace. */
struct cg_blanker {
	const struct cgdiff_rules *rules;
	const struct cg_symbols *symbols; /* Those of the events. */
	struct cg_emitter place;
	struct cgdiff_error *err;

	struct cg_map frames;   /* By thread, handler and depth: the symbol called there, plus 1. */
	struct cg_map handlers; /* By thread: how many signal handlers are open, plus 1. */
	CG_ARRAY(struct cg_text) signatures;
	struct cg_text function, caller, payload;
	struct cg_line_blanker lines;
};

/* Whether any of the rules is a mask, or is about values, input or output. */
bool cg_rules_blank(const struct cgdiff_rules *rules);
/* As cg_dump_write, but without what the rules ignore. */
bool cg_write_blanked(struct cg_blanker *blanker, struct cg_dump_writer *writer,
		      const struct cg_event *events, size_t count);
/* It holds some events back. This writes them, and must come before anything else is written. */
bool cg_flush_blanked(struct cg_blanker *blanker, struct cg_dump_writer *writer);
void cg_blanker_free(const struct cg_blanker *blanker);

#endif
