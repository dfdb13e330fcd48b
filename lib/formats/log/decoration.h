/* Removes what terminals and CI systems add to a log's lines: colours, prefixes, line ends. */
#ifndef CG_DECORATION_H
#define CG_DECORATION_H

#include "base/text.h"

/* Zeroed has seen no line. */
struct cg_decoration {
	bool settled;          /* Valgrind's first line has been seen. */
	struct cg_text prefix; /* What stood before that line: a model for all later prefixes. */
	size_t prefixed_lines;
	struct cg_text plain;
};

/* *line may then point into the decoration, until the next call. */
bool cg_undecorate(struct cg_decoration *decoration, struct cg_span *line,
		   struct cgdiff_error *err);
void cg_decoration_free(struct cg_decoration *decoration);

/* Takes a pid between two marks, as in "==PID==", time-stamped or not. */
bool cg_take_pid(struct cg_span *line, const char *mark, uint64_t *pid);

#endif
