#include "report/chrome.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/tree.h"
#include "support/escape.h"

enum {
	FIRST_SPARE_TRACK = 1000001 /* Above any thread's number. */
};

struct frame {
	const char *name, *object;
};

struct timeline {
	FILE *file;
	struct cgdiff_thread thread;
	uint32_t track, spare_track;
	struct frame *stack;
	size_t depth, capacity;
	uint64_t time; /* The index of the next call. */
};

/* Leaves the event's object open. Chromium refuses an end that does not name its frame again. */
static void start_event(const struct timeline *timeline, char phase, const struct frame *frame)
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

/* A reused number gets a track of its own, as it is another thread. */
static void start_track(struct timeline *timeline, struct cgdiff_thread thread)
{
	leave_frames(timeline, 0);
	timeline->thread = thread;
	timeline->track = thread.use > 1 ? timeline->spare_track++ : thread.number;
	fprintf(timeline->file,
		"{\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,\"pid\":1,\"tid\":%" PRIu32
		",\"name\":\"thread_name\",\"args\":{\"name\":\"",
		timeline->track);
	put_thread(timeline->file, thread);
	fputs("\"}},\n", timeline->file);
}

static bool put_call(struct timeline *timeline, const struct cgdiff_call *call)
{
	leave_frames(timeline, call->depth - 1);
	if (timeline->depth == timeline->capacity) {
		struct frame *grown =
			grow_array(timeline->stack, &timeline->capacity, sizeof(*grown));
		if (!grown)
			return false;
		timeline->stack = grown;
	}
	struct frame *frame = &timeline->stack[timeline->depth++];
	*frame = (struct frame){ call->name, call->object };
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

bool write_chrome(const struct sink *out, struct cgdiff_cursor *cursor, struct cgdiff_trace *trace,
		  struct progress *progress)
{
	struct timeline timeline = { .file = out->file, .spare_track = FIRST_SPARE_TRACK };
	struct cgdiff_thread thread;
	struct cgdiff_call call;
	struct cgdiff_error err;
	enum cgdiff_status status = CGDIFF_OK;
	bool ok = true;
	if (out->columns)
		progress_stop(progress);
	fputs("{\"traceEvents\":[\n", out->file);
	while (ok && !ferror(out->file) &&
	       (status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK) {
		if (!same_thread(thread, timeline.thread))
			start_track(&timeline, thread);
		ok = put_call(&timeline, &call);
	}
	progress_stop(progress);
	leave_frames(&timeline, 0);
	free(timeline.stack);
	const char *name = "cgdiff";
	if (status == CGDIFF_END) {
		const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
		name = info->command ? info->command : info->path;
	}
	fputs("{\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,\"pid\":1,\"name\":\"process_name\","
	      "\"args\":{\"name\":",
	      out->file);
	put_json_string(out->file, name);
	fputs("}}\n]}\n", out->file);
	return ok && (status == CGDIFF_END || succeeded(status, &err));
}
