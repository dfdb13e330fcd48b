#include "support/threads.h"

#include <stdio.h>

struct tree_trace threads_open(const char *text, unsigned address)
{
	static const char indent[] = "   .   .   .   .   .   .   .   .   .   .";
	const struct tree tree = tree_of(text);
	char *log;
	size_t length;
	unsigned thread = 1;
	FILE *out = open_memstream(&log, &length);
	assert_non_null(out);
	fputs("==1== Callgrind, a call-graph generating cache profiler\n==1== Command: ./demo\n",
	      out);
	for (const struct tree_call *call = tree.at; call < tree.at + tree.count; call++)
		if (strcmp(call->name, "|") == 0) {
			fprintf(out, ">> thread %u (was %u)\n", thread + 1, thread);
			thread++;
		} else {
			fprintf(out, "%.*s> %s(0x0, 0x0, ...) [demo / %#x]\n", (int)call->depth,
				indent, call->name, address);
		}
	fputs("==1== Events    : Ir\n==1== Collected : 1\n", out);
	fclose(out);
	struct tree_trace opened = { descriptor_of(log, length), NULL };
	struct cgdiff_error err;
	free(log);
	free(tree.at);
	assert_ok(cgdiff_trace_open_fd(&opened.trace, opened.fd, "threads", NULL, &err), err);
	return opened;
}

void threads_start(struct threads_pair *pair, const char *a, const char *b,
		   const struct cgdiff_rules *rules)
{
	const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
	*pair = (struct threads_pair){ .logs = { threads_open(a, 0x1000),
						 threads_open(b, 0x1000) } };
	if (!cg_runs_reopen(&pair->runs, pair->logs[0].trace, pair->logs[1].trace, &view,
			    &pair->err) ||
	    !cg_runs_start(&pair->runs, &pair->err))
		fail_msg("%s", pair->err.message);
}

void threads_finish(struct threads_pair *pair)
{
	cg_runs_close(&pair->runs);
	tree_close(pair->logs[0]);
	tree_close(pair->logs[1]);
	assert_ok(pair->err.status, pair->err);
}

void list_add(struct cg_text *list, const char *format, ...)
{
	struct cgdiff_error err = { 0 };
	char item[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(item, sizeof(item), format, arguments);
	va_end(arguments);
	assert_true(cg_text_printf(list, &err, "%s%s", list->count ? "; " : "", item));
}

void assert_list(struct cg_text *list, const char *wanted)
{
	assert_string_equal(list->at ? list->at : "", wanted);
	free(list->at);
}
