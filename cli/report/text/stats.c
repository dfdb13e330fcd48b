/* cgdiff show --stats: what a trace is made of, to help choose what to prune. */

#include <stdlib.h>
#include <string.h>

#include "report/text/text.h"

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

static bool gather(struct stats *stats, struct call_reader *reader)
{
	const struct cgdiff_call *call = &reader->call;
	for (struct cgdiff_thread last = { 0 }; next_call(reader); last = reader->thread) {
		if (!count_one(&stats->functions, call->name) ||
		    (*call->object && !count_one(&stats->objects, call->object)))
			return false;
		stats->calls++;
		stats->capped += (call->flags & CGDIFF_CALL_CAPPED) != 0;
		stats->threads += !same_thread(reader->thread, last);
		stats->depth = MAX(stats->depth, call->depth);
	}
	return !reader->failed;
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

static void put_command(const struct document *doc, const struct cgdiff_trace_info *info)
{
	if (info->command)
		put_block(doc, BLOCK_PARAGRAPH, "Command  ", info->command);
}

static void put_stats(const struct document *doc, const struct stats *stats,
		      const struct call_reader *reader)
{
	const struct cgdiff_trace_info *info = cgdiff_trace_info(reader->trace);
	const struct cgdiff_hidden *hidden = cgdiff_cursor_hidden(reader->cursor);
	char ending[128] = "";
	append_ending(ending, sizeof(ending), info);
	put_command(doc, info);
	say(doc, "Calls    %s of %s read", cgdiff_cardinal(stats->calls).text,
	    cgdiff_cardinal(info->calls).text);
	put_words(doc, ending);
	if (info->processes > 1)
		say(doc, "\nChildren %s", cgdiff_cardinal(info->processes - 1).text);
	say(doc, "\nThreads  %s\nDepth    %s", cgdiff_cardinal(stats->threads).text,
	    cgdiff_cardinal(stats->depth).text);
	if (stats->capped > 0)
		say(doc, " or more: %s calls are at the log's depth cap",
		    cgdiff_cardinal(stats->capped).text);
	say(doc, "\n");
	put_hidden(doc, "Hidden   ", hidden, hidden);
	put_hottest(doc->out, "functions", &stats->functions, stats->calls);
	put_hottest(doc->out, "objects", &stats->objects, stats->calls);
}

static bool put_operations(const struct document *doc, const struct call_reader *reader)
{
	const struct cgdiff_profile_options options = { .size = sizeof(options),
							.view = reader->view };
	struct cgdiff_profile_diff *diff;
	struct cgdiff_error err;
	if (!cgdiff_trace_info(reader->trace)->has_counts)
		return true;
	if (!succeeded(cgdiff_profile_diff_new(&diff, reader->trace, NULL, &options, &err), &err))
		return false;
	put_profile_costs(doc, cgdiff_profile_summary(diff));
	warn_of_caveats(cgdiff_profile_summary(diff)->caveats);
	cgdiff_profile_diff_free(diff);
	return true;
}

bool write_stats(struct call_reader *reader, const struct sink *out)
{
	const struct document doc = { out, &text_renderer };
	struct stats stats = { 0 };
	bool ok = gather(&stats, reader);
	if (ok)
		put_stats(&doc, &stats, reader);
	ok = ok && put_operations(&doc, reader);
	free(stats.functions.slots);
	free(stats.objects.slots);
	return ok;
}

void write_profile(const struct sink *out, struct cgdiff_trace *trace,
		   const struct cgdiff_profile_summary *profile, bool stats)
{
	const struct document doc = { out, &text_renderer };

	const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
	if (!stats && profile->edge_count > 0) {
		put_profile_edges(&doc, profile);
		return;
	}
	put_command(&doc, info);
	say(&doc, "Calls    %s of %s counted\nParts    %s\n",
	    cgdiff_cardinal(profile->compared[CGDIFF_A]).text, cgdiff_cardinal(info->calls).text,
	    cgdiff_cardinal(profile->parts[CGDIFF_A]).text);
	put_hidden(&doc, "Hidden   ", profile->hidden, profile->hidden);
	put_profile_costs(&doc, profile);
}
