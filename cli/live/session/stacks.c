#include "live/session/stacks.h"

#include <stdlib.h>
#include <string.h>

enum {
	OUTER_FRAMES = 4,
	INNER_FRAMES = 36,
	NAME_BYTES = 120
};

struct listing {
	struct string_list *lines;
	const char *prefix;
	bool ok;
};

static void put_stack(FILE *file, const struct cgdiff_whereabouts *thread)
{
	char name[NAME_BYTES];
	if (thread->stack_depth == 0)
		fputs("outside the program's own code", file);
	for (size_t i = 0; i < thread->stack_depth; i++) {
		if (i == OUTER_FRAMES && thread->stack_depth > OUTER_FRAMES + INNER_FRAMES) {
			i = thread->stack_depth - INNER_FRAMES;
			fprintf(file, " > (%s frames)", cgdiff_cardinal(i - OUTER_FRAMES).text);
		}
		fprintf(file, "%s%s", i > 0 ? " > " : "",
			cgdiff_shorten_name(thread->stack[i], name, sizeof(name)));
	}
}

static void put_process(FILE *file, const char *command)
{
	char *masked = format_string("%s", command);
	if (!masked)
		return;
	cgdiff_mask_command(masked);
	fprintf(file, "process `%.*s%s`, ", NAME_BYTES, masked,
		strlen(masked) > NAME_BYTES ? "..." : "");
	free(masked);
}

static void add_line(void *context, const struct cgdiff_whereabouts *thread)
{
	struct listing *listing = context;
	char *line = NULL;
	size_t size;
	FILE *file = checked(open_memstream(&line, &size));
	if (file) {
		fputs(listing->prefix, file);
		if (thread->process)
			put_process(file, thread->process);
		fprintf(file, "thread %u, %s call%s, last: ", thread->thread,
			cgdiff_cardinal(thread->calls).text, plural(thread->calls));
		put_stack(file, thread);
		fclose(file);
	}
	listing->ok &= string_list_add(listing->lines, line);
}

bool list_stacks(struct string_list *lines, const struct feed *feed, const char *prefix)
{
	struct listing listing = { lines, prefix, true };
	struct cgdiff_error err;
	return succeeded(cgdiff_recorder_visit(feed->recorder, add_line, &listing, &err), &err) &&
	       listing.ok;
}

bool list_final_stacks(struct string_list *lines, const struct feed *feed, const char *prefix)
{
	const char *stack = feed->backtrace.text;
	return list_stacks(lines, feed, prefix) &&
	       (!*stack ||
		string_list_add(lines, format_string("%sit was stopped in %s", prefix, stack)));
}
