#include "report/tree.h"

#include "support/escape.h"

enum {
	DEEPEST_INDENT = 200,
	NARROWEST_NAME = 24,
	WIDEST_NAME = 1024
};

size_t put_name(FILE *file, const char *name, size_t width)
{
	char buffer[WIDEST_NAME];
	return put_text(file, width ? cgdiff_shorten_name(name, buffer,
							  MIN(MAX(width, 8) + 1, sizeof(buffer)))
				    : name);
}

size_t name_room(const struct sink *sink, size_t taken)
{
	return sink->columns ? MAX(sink->columns, taken + NARROWEST_NAME) - taken : 0;
}

size_t put_indent(FILE *file, uint32_t levels)
{
	if (levels > DEEPEST_INDENT)
		return (size_t)fprintf(file, "%*s[%u] ", 2 * DEEPEST_INDENT, "", levels + 1);
	return (size_t)fprintf(file, "%*s", 2 * (int)levels, "");
}

void put_thread(FILE *file, struct cgdiff_thread thread)
{
	fprintf(file, "thread %u", thread.number);
	if (thread.use > 1)
		fprintf(file, " (its %s use)", cgdiff_ordinal(thread.use).text);
}

void put_tree_text(const struct sink *sink, const struct tree_line *line)
{
	if (!line->call.name) {
		fputs("== ", sink->file);
		put_thread(sink->file, line->thread);
		return;
	}
	const size_t indent = put_indent(sink->file, line->call.depth - 1);
	put_name(sink->file, line->call.name, name_room(sink, indent + 1));
	if (line->call.handler) {
		fputs(" (", sink->file);
		put_name(sink->file, line->call.handler, name_room(sink, sink->columns));
		fputc(')', sink->file);
	}
}

void put_tree_line(const struct sink *sink, const struct tree_line *line)
{
	put_tree_text(sink, line);
	fputc('\n', sink->file);
}
