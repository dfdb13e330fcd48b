/* Which lines of source were edited between two builds. */
#ifndef CG_BINARY_EDITS_H
#define CG_BINARY_EDITS_H

#include "binary/elf.h"

struct cg_build {
	struct cg_elf *elf;
	const char *path;
};

enum cg_line_state {
	CG_LINE_UNKNOWN, /* One of the two versions of its file cannot be read. */
	CG_LINE_KEPT,
	CG_LINE_EDITED,
};

struct cg_line_edit {
	enum cg_line_state state;
	struct cgdiff_line
		other; /* What it is in the other build. Zeroed if it has nothing there. */
	uint32_t hunk; /* Of an edited line: the same for all that stand between two kept ones. */
	bool follows_edit; /* Lines were changed, added or removed just above it. */
};

/* The files that have been compared. Zeroed is empty. */
struct cg_edits {
	struct cg_map indexes; /* Plus 1, by a file's name and the other build. */
	CG_ARRAY(struct cg_file_edits) files;
};

/* `line` is one of builds[0]. A failure is left in `err`. */
struct cg_line_edit cg_find_edit(struct cg_edits *edits, const struct cg_build builds[2],
				 struct cgdiff_line line, struct cgdiff_error *err);
void cg_edits_free(const struct cg_edits *edits);

#endif
