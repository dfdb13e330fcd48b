/* Finds the files behind a trace's objects, and refuses those that no longer match it. */
#ifndef CLI_BINARIES_H
#define CLI_BINARIES_H

#include <string.h>
#include <sys/stat.h>

#include "source/elf_file.h"
#include "source/lines.h"

struct binary {
	struct binary *next;
	char *object;
	const char *path; /* NULL unless a file matches the trace. */
	bool stale;       /* The file that the trace names is there, but is another build. */
	char identity[CGDIFF_IDENTITY_BYTES];
	struct elf_file elf;
	struct line_table *lines;
	const char *problem; /* Why it has no lines, once that is known. It follows the name. */
};

/* Fill in the first two members and zero the rest. The trace is no longer being read. */
struct binaries {
	struct cgdiff_trace *trace;
	const char *given; /* A file to try first, or NULL. */
	struct binary *known;
};

/* NULL unless a file matches. */
struct binary *find_binary(struct binaries *binaries, const char *object);
/* NULL if it has no debug information, and for a NULL binary. */
struct line_table *lines_of(struct binary *binary);
/* Why some of the object's code has no source lines, for the caller to free. */
char *explain_missing_lines(struct binaries *binaries, const char *object);
/* The object that the given file is, or NULL if it matches none of the trace's. */
const char *object_of_given(struct binaries *binaries);
void binaries_free(struct binaries *binaries);

static inline bool is_syscall(const struct cgdiff_call *call)
{
	return strcmp(call->object, "(kernel)") == 0;
}

const char *base_name(const char *path);
/* Whether the file was changed after the other. */
bool is_later(const struct stat *file, const struct stat *other);

#endif
