#include "report/chrome.h"

#include <inttypes.h>

#include "escape.h"
#include "report/tree.h"

enum {
	FIRST_SPARE_TRACK = 1000001 /* Above any thread's number. */
};

struct timeline {
	FILE *file;
	struct cgdiff_thread thread;
	uint32_t track, spare_track;
	uint32_t depth;
	uint64_t time; /* The index of the next call. */
};

static void leave_frames(struct timeline *timeline, uint32_t depth)
{
	for (; timeline->depth > depth; timeline->depth--)
		fprintf(timeline->file,
			"{\"ph\":\"E\",\"ts\":%" PRIu64 ",\"pid\":1,\"tid\":%" PRIu32 "},\n",
			timeline->time, timeline->track);
}

/* A reused number gets a track of its own, as it is another thread. */
static void start_track(struct timeline *timeline, struct cgdiff_thread thread)
{
	leave_frames(timeline, 0);
	timeline->thread = thread;
	timeline->track = thread.use > 1 ? timeline->spare_track++ : thread.number;
	fprintf(timeline->file,
		"{\"ph\":\"M\",\"pid\":1,\"tid\":%" PRIu32
		",\"name\":\"thread_name\",\"args\":{\"name\":\"",
		timeline->track);
	put_thread(timeline->file, thread);
	fputs("\"}},\n", timeline->file);
}

static void put_call(struct timeline *timeline, const struct cgdiff_call *call)
{
	leave_frames(timeline, call->depth - 1);
	fprintf(timeline->file,
		"{\"ph\":\"B\",\"ts\":%" PRIu64 ",\"pid\":1,\"tid\":%" PRIu32 ",\"name\":",
		timeline->time++, timeline->track);
	put_json_string(timeline->file, call->name);
	fputs(",\"cat\":", timeline->file);
	put_json_string(timeline->file, call->object);
	fprintf(timeline->file, ",\"args\":{\"line\":%" PRIu64 "}},\n", call->line);
	timeline->depth++;
}

bool write_chrome(const struct sink *out, struct cgdiff_cursor *cursor, struct cgdiff_trace *trace,
		  struct progress *progress)
{
	struct timeline timeline = { .file = out->file, .spare_track = FIRST_SPARE_TRACK };
	struct cgdiff_thread thread;
	struct cgdiff_call call;
	struct cgdiff_error err;
	enum cgdiff_status status = CGDIFF_OK;
	if (out->columns)
		progress_stop(progress);
	fputs("{\"traceEvents\":[\n", out->file);
	while (!ferror(out->file) &&
	       (status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK) {
		if (!same_thread(thread, timeline.thread))
			start_track(&timeline, thread);
		put_call(&timeline, &call);
	}
	progress_stop(progress);
	leave_frames(&timeline, 0);
	const char *name = "cgdiff";
	if (status == CGDIFF_END) {
		const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
		name = info->command ? info->command : info->path;
	}
	fputs("{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":", out->file);
	put_json_string(out->file, name);
	fputs("}}\n]}\n", out->file);
	return status == CGDIFF_END || succeeded(status, &err);
}
