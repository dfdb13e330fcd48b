/* The grammar of a call line: INDENT "> " NAME "(0x" HEX ", 0x" HEX ", ...) [" OBJECT " / 0x" HEX
 * "]" */
#ifndef CG_CALL_LINE_H
#define CG_CALL_LINE_H

#include "base/text.h"

/* A call at depth d is indented by the first d bytes of this. */
#define CG_INDENT "   .   .   .   .   .   .   .   .   .   ."

enum cg_line_shape {
	CG_LINE_OTHER,
	CG_LINE_CALL,
	CG_LINE_HEAD_ONLY,   /* The start of a call line without its end. */
	CG_LINE_TAIL_ONLY,   /* The end of a call line without its start. */
	CG_LINE_LOST_INDENT, /* A call line whose spaces were trimmed or squeezed. */
};

struct cg_call_line {
	struct cg_span glued; /* Other output in front of the call. */
	struct cg_span name, object;
	struct cg_span tail; /* From ", ...) [" to the end. */
	uint64_t offset;
	uint64_t stack_words;
	uint32_t depth;
};

/* Fills `call` if the line is one. */
enum cg_line_shape cg_parse_call_line(struct cg_span line, struct cg_call_line *call);

/* The depth that the line's own start gives it, or 0 if it does not start like a call. */
uint32_t cg_leading_depth(struct cg_span line);

#endif
