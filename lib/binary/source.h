/* The text of a program's source files, where they are still those that it was built from. */
#ifndef CG_SOURCE_H
#define CG_SOURCE_H

#include "base/text.h"

struct cg_source_file {
	char *path;
	struct cg_text text;    /* Each line ends in a zero byte. */
	CG_ARRAY(size_t) lines; /* Where each starts, after its indentation. */
};

/* Zeroed is empty. */
struct cg_source_files {
	struct cg_source_file *at;
	size_t count, capacity;
};

/* A line without its indentation, and with spaces for tabs, lent until the files are freed. NULL if
 * it cannot be read, or may have been edited since `binary` was built. */
const char *cg_source_text(struct cg_source_files *files, const char *binary,
			   struct cgdiff_line line);
void cg_source_files_free(const struct cg_source_files *files);
/* Whether the file belongs to a compiler's or the system's libraries, and not to the user. */
bool cg_is_library_source(const char *path);

static inline bool cg_same_line(struct cgdiff_line a, struct cgdiff_line b)
{
	return a.file && b.file && a.number == b.number && strcmp(a.file, b.file) == 0;
}

#endif
