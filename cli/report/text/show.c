/* One trace as a call tree, a call to a line. */
#include "report/text/text.h"
#include "support/escape.h"

enum {
	DEEPEST_INDENT = 200 /* Deeper calls give their depth as a number. */
};

void put_tree_line(const struct sink *out, const struct tree_line *line)
{
	const struct cgdiff_call *call = &line->call;
	if (!call->name) {
		fputs("== ", out->file);
		put_thread(out->file, put_text, line->process, line->thread);
		return;
	}
	fprintf(out->file, "%*s", 2 * (int)MIN(call->depth - 1, DEEPEST_INDENT), "");
	if (call->depth - 1 > DEEPEST_INDENT)
		fprintf(out->file, "[%u] ", call->depth);
	put_name_with_values(out, out->file, call->name, &line->values, 0);
	if (call->handler) {
		fputs(" (", out->file);
		put_name(out->file, call->handler, 0);
		fputc(')', out->file);
	}
}

bool write_tree(struct call_reader *reader, const struct sink *out)
{
	if (out->columns)
		progress_stop(&reader->progress);
	for (struct cgdiff_thread last = { 1, 1 }; !ferror(out->file) && next_call(reader);
	     last = reader->thread) {
		if (!same_thread(reader->thread, last)) {
			put_tree_line(out, &(struct tree_line){ .thread = reader->thread,
								.process = cgdiff_cursor_process(
									reader->cursor) });
			fputc('\n', out->file);
		}
		if (reader->call.flags & CGDIFF_CALL_INHERITED)
			continue;
		struct tree_line line = { .call = reader->call };
		struct cgdiff_error err;
		if (!succeeded(cgdiff_cursor_values(reader->cursor, &line.values, &err), &err))
			return false;
		put_tree_line(out, &line);
		char folding[FOLDING_BYTES];
		if (reader->folds)
			fputs(describe_folding(&reader->row, folding, sizeof(folding)), out->file);
		fputc('\n', out->file);
	}
	return !reader->failed;
}
