#include "report/stats.h"

#include <stdlib.h>
#include <string.h>

#include "report/text.h"
#include "report/tree.h"
#include "support/escape.h"

enum {
	HOTTEST = 15,
	FIRST_SLOTS = 1024
};

struct count {
	const char *name;
	uint64_t calls;
};

/* A cursor lends each name from one place, so its address is its key. */
struct counter {
	struct count *slots;
	size_t used, slot_count;
};

struct stats {
	struct counter functions, objects;
	uint64_t calls, capped, threads;
	uint32_t depth;
};

static struct count *slot_for(const struct counter *counter, const char *name)
{
	size_t at = (size_t)((uint64_t)(uintptr_t)name * 0x9e3779b97f4a7c15U >> 32) %
		    counter->slot_count;
	while (counter->slots[at].name && counter->slots[at].name != name)
		at = (at + 1) % counter->slot_count;
	return &counter->slots[at];
}

static bool count_one(struct counter *counter, const char *name)
{
	if (counter->used >= counter->slot_count / 2) {
		struct counter grown = { .used = counter->used,
					 .slot_count = MAX(2 * counter->slot_count, FIRST_SLOTS) };
		grown.slots = checked(calloc(grown.slot_count, sizeof(*grown.slots)));
		if (!grown.slots)
			return false;
		for (size_t i = 0; i < counter->slot_count; i++)
			if (counter->slots[i].name)
				*slot_for(&grown, counter->slots[i].name) = counter->slots[i];
		free(counter->slots);
		*counter = grown;
	}
	struct count *slot = slot_for(counter, name);
	counter->used += !slot->name;
	*slot = (struct count){ name, slot->calls + 1 };
	return true;
}

static bool gather(struct stats *stats, struct cgdiff_cursor *cursor, struct progress *progress)
{
	struct cgdiff_thread last = { 0 }, thread;
	struct cgdiff_call call;
	struct cgdiff_error err;
	enum cgdiff_status status;
	while ((status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK &&
	       count_one(&stats->functions, call.name) &&
	       (!*call.object || count_one(&stats->objects, call.object))) {
		stats->calls++;
		stats->capped += (call.flags & CGDIFF_CALL_CAPPED) != 0;
		stats->threads += !same_thread(thread, last);
		stats->depth = MAX(stats->depth, call.depth);
		last = thread;
	}
	progress_stop(progress);
	return status == CGDIFF_END || (status != CGDIFF_OK && succeeded(status, &err));
}

static int by_calls(const void *left, const void *right)
{
	const struct count *a = left, *b = right;
	if (a->calls != b->calls)
		return a->calls < b->calls ? 1 : -1;
	return a->calls ? strcmp(a->name, b->name) : 0;
}

static void put_hottest(const struct sink *out, const char *what, const struct counter *counter,
			uint64_t all)
{
	if (counter->used == 0)
		return;
	qsort(counter->slots, counter->slot_count, sizeof(*counter->slots), by_calls);
	fprintf(out->file, "\nHottest %s (of %s):\n", what, cgdiff_cardinal(counter->used).text);
	for (size_t i = 0; i < MIN(counter->used, HOTTEST); i++) {
		const struct count *count = &counter->slots[i];
		const int taken =
			fprintf(out->file, "%14s %5.1f%%  ", cgdiff_cardinal(count->calls).text,
				100.0 * (double)count->calls / (double)all);
		put_name(out->file, count->name, name_room(out, (size_t)taken));
		fputc('\n', out->file);
	}
}

bool write_stats(const struct sink *out, struct cgdiff_cursor *cursor, struct cgdiff_trace *trace,
		 struct progress *progress)
{
	struct stats stats = { 0 };
	const bool ok = gather(&stats, cursor, progress);
	if (ok) {
		const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
		const struct cgdiff_hidden *hidden = cgdiff_cursor_hidden(cursor);
		if (info->command) {
			fputs("Command  ", out->file);
			put_text(out->file, info->command);
			fputc('\n', out->file);
		}
		fprintf(out->file, "Calls    %s of %s read", cgdiff_cardinal(stats.calls).text,
			cgdiff_cardinal(info->calls).text);
		put_ending(out, info);
		fprintf(out->file, "\nThreads  %s\nDepth    %s",
			cgdiff_cardinal(stats.threads).text, cgdiff_cardinal(stats.depth).text);
		if (stats.capped > 0)
			fprintf(out->file, " or more: %s calls are at the log's depth cap",
				cgdiff_cardinal(stats.capped).text);
		fputc('\n', out->file);
		put_hidden(out, "Hidden   ", hidden, hidden);
		put_hottest(out, "functions", &stats.functions, stats.calls);
		put_hottest(out, "objects", &stats.objects, stats.calls);
	}
	free(stats.functions.slots);
	free(stats.objects.slots);
	return ok;
}
