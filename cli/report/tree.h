/* Names and lines of a call tree, as every text output writes them. */
#ifndef CLI_TREE_H
#define CLI_TREE_H

#include "support/console.h"

/* Shortened to `width` columns unless that is 0. Returns the columns taken. */
size_t put_name(FILE *file, const char *name, size_t width);
/* How wide a name may be in a line that has `taken` other columns: 0, any, off a terminal. */
size_t name_room(const struct sink *sink, size_t taken);
/* Two spaces a level. Very deep calls give their depth as a number instead. Returns the columns. */
size_t put_indent(FILE *file, uint32_t levels);

/* A call, or with no name the heading of a thread other than the main one. */
struct tree_line {
	struct cgdiff_call call;
	struct cgdiff_thread thread;
};

void put_tree_line(const struct sink *sink, const struct tree_line *line);
/* The same without its newline. */
void put_tree_text(const struct sink *sink, const struct tree_line *line);
/* "thread 2", or "thread 2 (its 3rd use)". */
void put_thread(FILE *file, struct cgdiff_thread thread);

static inline bool same_thread(struct cgdiff_thread a, struct cgdiff_thread b)
{
	return a.number == b.number && a.use == b.use;
}

#endif
