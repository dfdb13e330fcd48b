/* A trace as Trace Event JSON, which Perfetto and Chromium open. See cgdiff-ctf(5). */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/json/json.h"
#include "report/model/sections.h"
#include "support/escape.h"

enum {
	FIRST_SPARE_TRACK = 1000001 /* Above any thread's number. */
};

struct open_call {
	const char *name, *object;
};

struct timeline {
	FILE *file;
	struct cgdiff_thread thread;
	uint32_t track, spare_track;
	struct open_call *stack;
	size_t depth, capacity;
	uint64_t time; /* The index of the next call. */
};

/* Leaves the event's object open. Chromium refuses an end that does not name its frame again. */
static void start_event(const struct timeline *timeline, char phase, const struct open_call *frame)
{
	fprintf(timeline->file,
		"{\"ph\":\"%c\",\"ts\":%" PRIu64 ",\"pid\":1,\"tid\":%" PRIu32 ",\"name\":", phase,
		timeline->time, timeline->track);
	put_json_string(timeline->file, frame->name);
	fputs(",\"cat\":", timeline->file);
	put_json_string(timeline->file, frame->object);
}

static void leave_frames(struct timeline *timeline, size_t depth)
{
	while (timeline->depth > depth) {
		start_event(timeline, 'E', &timeline->stack[--timeline->depth]);
		fputs("},\n", timeline->file);
	}
}

static size_t put_plain(FILE *file, const char *text)
{
	return fwrite(text, 1, strlen(text), file);
}

/* A reused number gets a track of its own, as it is another thread. So does a child's thread. */
static bool start_track(struct timeline *timeline, const char *process, struct cgdiff_thread thread)
{
	char *name = NULL;
	size_t length;
	FILE *memory = checked(open_memstream(&name, &length));
	if (!memory)
		return false;
	put_thread(memory, put_plain, process, thread);
	if (!checked(fclose(memory) == 0 ? name : NULL)) {
		free(name);
		return false;
	}
	leave_frames(timeline, 0);
	timeline->thread = thread;
	timeline->track = thread.use > 1 ? timeline->spare_track++ : thread.number;
	fprintf(timeline->file,
		"{\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,\"pid\":1,\"tid\":%" PRIu32
		",\"name\":\"thread_name\",\"args\":{\"name\":",
		timeline->track);
	put_json_string(timeline->file, name);
	fputs("}},\n", timeline->file);
	free(name);
	return true;
}

static bool put_call(struct timeline *timeline, const struct cgdiff_call *call)
{
	leave_frames(timeline, call->depth - 1);
	if (timeline->depth == timeline->capacity) {
		struct open_call *grown =
			grow_array(timeline->stack, &timeline->capacity, sizeof(*grown));
		if (!grown)
			return false;
		timeline->stack = grown;
	}
	struct open_call *frame = &timeline->stack[timeline->depth++];
	*frame = (struct open_call){ call->name, call->object };
	start_event(timeline, 'B', frame);
	fprintf(timeline->file, ",\"args\":{\"line\":%" PRIu64, call->line);
	if (call->handler) {
		fputs(",\"handler\":", timeline->file);
		put_json_string(timeline->file, call->handler);
	}
	fputs("}},\n", timeline->file);
	timeline->time++;
	return true;
}

bool write_chrome(struct call_reader *reader, const struct sink *out)
{
	struct timeline timeline = { .file = out->file, .spare_track = FIRST_SPARE_TRACK };
	bool ok = true;
	if (out->columns)
		progress_stop(&reader->progress);
	fputs("{\"traceEvents\":[\n", out->file);
	while (ok && !ferror(out->file) && next_call(reader)) {
		if (!same_thread(reader->thread, timeline.thread))
			ok = start_track(&timeline, cgdiff_cursor_process(reader->cursor),
					 reader->thread);
		ok = ok && put_call(&timeline, &reader->call);
	}
	leave_frames(&timeline, 0);
	free(timeline.stack);
	ok = ok && !ferror(out->file) && !reader->failed;
	/* After a failure the trace may still be in use, but the JSON is closed all the same. */
	const struct cgdiff_trace_info *info = ok ? cgdiff_trace_info(reader->trace)
						  : &(struct cgdiff_trace_info){ .path = "cgdiff" };
	fputs("{\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,\"pid\":1,\"name\":\"process_name\","
	      "\"args\":{\"name\":",
	      out->file);
	put_json_string(out->file, info->command ? info->command : info->path);
	fputs("}}\n]}\n", out->file);
	return ok;
}
