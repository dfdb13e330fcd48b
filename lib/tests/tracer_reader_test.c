/* The reader of the tracer's stream, on streams that are written here record by record. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bytes.h"
#include "formats/trace.h"
#include "support/check.h"
#include "wire/protocol.h"

/* A record in a packet of its own, or with no pid, Valgrind's text. */
struct step {
	uint32_t pid, kind, value;
	const char *data;
	size_t length;
};

/* clang-format off */
#define RECORD(pid, kind, value) { pid, CG_RECORD_##kind, value, NULL, 0 }
#define WITH(pid, kind, value, data) { pid, CG_RECORD_##kind, value, data, sizeof(data) }
#define TEXT(text) { 0, 0, 0, text, sizeof(text) - 1 }
#define CALL(pid, ended, target) { pid, ended, target, NULL, 0 }
#define ZERO "\0\0\0\0\0\0\0\0"
#define NAME(pid, target, name) WITH(pid, TARGET, target, ZERO ZERO name)
#define MAIN(pid) RECORD(pid, START, CG_PROTOCOL_VERSION), NAME(pid, 0, "main"), CALL(pid, 0, 0)

static const struct row {
	const char *name;
	struct step steps[16];
	const char *events, *facts; /* Without events, the facts are a part of the error. */
} rows[] = {
	{ "returns only where no call implies them",
	  { MAIN(7), NAME(7, 1, "f"), CALL(7, 0, 1), RECORD(7, RETURN, 1), CALL(7, 0, 1),
	    RECORD(7, RETURN, 1), WITH(7, SYSCALL, 39, "getpid"), WITH(7, RESULT, 0, ZERO),
	    WITH(7, SYSCALL, 87, "unlink\0a.7"), RECORD(7, EXIT, 3) },
	  "1:main 2:f 2:f return1 getpid unlink(\"a.PID\")", "ending=exit;exit-status=3;" },
	{ "a target is replaced",
	  { MAIN(7), NAME(7, 1, "f"), CALL(7, 0, 1), NAME(7, 1, "g"), CALL(7, 1, 1) },
	  "1:main 2:f 2:g", "ending=cut-off;" },
	{ "a thread's number is reused",
	  { MAIN(7), RECORD(7, THREAD, 2), CALL(7, 0, 0), RECORD(7, THREAD_END, 0),
	    RECORD(7, THREAD, 2), CALL(7, 0, 0), RECORD(7, THREAD, 1), CALL(7, 0, 0) },
	  "1:main thread2 1:main new2 1:main thread1 2:main", "" },
	{ "a handler",
	  { MAIN(7), WITH(7, SYSCALL, 34, "pause"), RECORD(7, SIGNAL, 14), RECORD(7, SIGNAL_END, 14),
	    RECORD(7, HANDLER, 0) },
	  "1:main pause signal14 end14 main", "" },
	{ "a report with a packet inside a line",
	  { MAIN(7), TEXT("==7== Process terminating with default action of sig"), CALL(7, 0, 0),
	    TEXT("nal 6 (SIGABRT)\n==8== other\n==7==  at f\n==7== \n"), RECORD(7, KILLED, 0) },
	  "1:main 2:main", "signal=SIGABRT;crash-report=Process terminating with default action of "
	  "signal 6 (SIGABRT)\n at f;" },
	{ "exec",
	  { MAIN(7), WITH(7, COMMAND, 0, "env\0a b"), WITH(7, SYSCALL, 59, "execve\0/t"), MAIN(7),
	    WITH(7, COMMAND, 0, "/t") },
	  "1:main execve(\"/t\") exec 1:main", "command=env a\\ b;exec=/t;ending=cut-off;" },
	{ "exec of what is not recorded", { MAIN(7), WITH(7, SYSCALL, 59, "execve\0/t") },
	  "1:main execve(\"/t\")", "ending=exec;" },
	{ "children",
	  { MAIN(7), WITH(7, COMMAND, 0, "sh"), RECORD(9, FORK, 7), NAME(9, 0, "f"), CALL(9, 0, 0),
	    RECORD(8, FORK, 9), RECORD(9, EXIT, 1), CALL(7, 0, 0),
	    WITH(7, REAPED, 8, "\x09\0\0\0\0\0\0") },
	  "1:main process1 thread1 1:f process0 thread1 2:main",
	  "process=1 0 sh;process=2 1 sh;process-ending=1 exit 1;process-ending=2 signal SIGKILL;" },
	{ "children that are not recorded",
	  { MAIN(7), RECORD(7, UNRECORDED_CHILD, 0), RECORD(7, UNRECORDED_CHILD, 0) },
	  "1:main", "children=2;" },
	{ "another version", { RECORD(7, START, 99) }, NULL, "version 99" },
	{ "the version of release 0.2", { { 7, 226, 1, NULL, 0 } }, NULL, "version 1" },
	{ "no start", { CALL(7, 0, 0) }, NULL, "a process writes that is not running" },
	{ "two runs", { MAIN(7), MAIN(8) }, NULL, "a second run" },
	{ "unknown target", { MAIN(7), CALL(7, 0, 1) }, NULL, "used before it is named" },
	{ "too many returns", { MAIN(7), CALL(7, 2, 0) }, NULL, "more frames end than are open" },
	{ "skipped target", { MAIN(7), NAME(7, 9, "f") }, NULL, "out of order" },
	{ "data beyond its packet", { MAIN(7), RECORD(7, DATA, 1) }, NULL, "too long" },
	{ "missing data", { MAIN(7), RECORD(7, RESULT, 0) }, NULL, "lacks its data" },
	{ "unknown kind", { MAIN(7), CALL(7, 255, 0) }, NULL, "no known kind" },
	{ "stray zero", { MAIN(7), TEXT("\0 and more text") }, NULL, "byte 64: " },
	{ "Valgrind fails", { TEXT("==7== cgdiff, a call tracer\nvalgrind: no room\n") }, NULL,
	  "has no calls: no room" },
};
/* clang-format on */

static struct cgdiff_error no_error;

static void append_u32(struct cg_text *stream, uint32_t value)
{
	char bytes[sizeof(value)];
	cg_store_u32(bytes, value);
	assert_true(cg_text_append(stream, (struct cg_span){ bytes, sizeof(bytes) }, &no_error));
}

static void append_step(struct cg_text *stream, struct step step)
{
	const size_t padding = step.pid ? (0 - step.length) % sizeof(uint32_t) : 0;
	if (step.pid) {
		const size_t bytes =
			sizeof(uint32_t) * (step.data ? 2U : 1U) + step.length + padding;
		append_u32(stream, (uint32_t)bytes << 16 | CG_PACKET_MARKER);
		append_u32(stream, step.pid);
	}
	if (step.pid && step.data)
		append_u32(stream, (uint32_t)step.length << CG_RECORD_KIND_BITS | CG_RECORD_DATA);
	if (step.data) {
		cg_text_append(stream, (struct cg_span){ step.data, step.length }, &no_error);
		cg_text_append(stream, (struct cg_span){ ZERO, padding }, &no_error);
	}
	if (step.pid)
		append_u32(stream, step.value << CG_RECORD_KIND_BITS | step.kind);
}

static struct cg_text stream_of(const struct step *steps)
{
	struct cg_text stream = { 0 };
	for (; steps->pid || steps->data; steps++)
		append_step(&stream, *steps);
	return stream;
}

static void describe_event(struct cg_text *text, const struct cg_source *source,
			   struct cg_event event)
{
	static const char *const words[CG_EVENT_KINDS] = {
		[CG_EVENT_THREAD] = "thread",  [CG_EVENT_SIGNAL] = "signal",
		[CG_EVENT_SIGNAL_END] = "end", [CG_EVENT_RETURN] = "return",
		[CG_EVENT_NEW_THREAD] = "new", [CG_EVENT_PROCESS] = "process",
	};
	cg_text_printf(text, &no_error, "%s", text->count ? " " : "");
	if (cg_event_is_call(event))
		cg_text_printf(text, &no_error, "%u:", cg_event_depth(event));
	if (cg_event_has_symbol(event))
		cg_text_printf(text, &no_error, "%s",
			       cg_symbol(&source->symbols, event.value)->name);
	else if (cg_event_kind(event) == CG_EVENT_EXEC)
		cg_text_printf(text, &no_error, "exec");
	else
		cg_text_printf(text, &no_error, "%s%u", words[cg_event_kind(event)],
			       event.value + cg_event_depth(event));
}

struct reading {
	struct cgdiff_trace *trace;
	struct cg_text events, facts;
	struct cgdiff_error err;
};

static struct cg_batch batch;

/* Frees the stream. */
static struct reading read_stream(struct cg_text stream)
{
	struct reading reading = { 0 };
	const int fd = descriptor_of(stream.at, stream.count);
	assert_ok(cgdiff_trace_open_fd(&reading.trace, fd, "stream", NULL, &reading.err),
		  reading.err);
	const struct cg_source *source = &reading.trace->source;
	for (bool more = true; more;) {
		more = cg_trace_read(reading.trace, &batch, &reading.err);
		assert_in_range(batch.count, 0, CG_COUNT(batch.events));
		for (size_t i = 0; i < batch.count; i++)
			describe_event(&reading.events, source, batch.events[i]);
	}
	for (size_t i = 0; i < source->facts.entries.count; i++)
		cg_text_printf(&reading.facts, &no_error, "%s;", source->facts.entries.at[i]);
	close(fd);
	free(stream.at);
	return reading;
}

static void reading_free(const struct reading *reading)
{
	cgdiff_trace_close(reading->trace);
	free(reading->events.at);
	free(reading->facts.at);
}

static void check_row(void **state)
{
	const struct row *row = *state;
	const struct reading reading = read_stream(stream_of(row->steps));
	if (row->events) {
		assert_string_equal(reading.err.message, "");
		assert_string_equal(reading.events.at, row->events);
	}
	assert_contains(row->events ? reading.facts.at : reading.err.message, row->facts);
	reading_free(&reading);
}

static void sums_counts_by_symbol(void **state)
{
	(void)state;
#define AMOUNTS "\1\0\0\0\0\0\0\0" ZERO ZERO ZERO ZERO ZERO "\5\0\0\0\0\0\0"
	const struct step steps[] = { MAIN(7),
				      WITH(7, COUNTS, 0, AMOUNTS),
				      RECORD(8, FORK, 7),
				      NAME(8, 0, "main"),
				      WITH(8, COUNTS, 0, AMOUNTS),
				      { 0 } };
	const struct reading reading = read_stream(stream_of(steps));
	assert_int_equal(reading.trace->source.counts.count, 1);
	assert_int_equal(reading.trace->source.counts.at[0].instructions, 2);
	assert_int_equal(reading.trace->source.counts.at[0].kernel_written_bytes, 10);
	reading_free(&reading);
}

/* Their events do not fit one batch. */
static void ends_many_waiting_threads(void **state)
{
	(void)state;
	struct cg_text stream = stream_of((const struct step[]){ MAIN(7), { 0 } });
	for (uint32_t thread = 2; thread <= CG_BATCH_EVENTS; thread++) {
		append_step(&stream, (struct step)RECORD(7, THREAD, thread));
		append_step(&stream, (struct step)WITH(7, SYSCALL, 34, "pause"));
	}
	append_step(&stream, (struct step)RECORD(7, EXIT, 0));
	const struct reading reading = read_stream(stream);
	assert_contains(reading.events.at, "thread3999 pause thread4000 pause");
	assert_contains(reading.facts.at, "ending=exit;");
	reading_free(&reading);
}

/* They are more than may run at once, so each must be forgotten as it ends. */
static void reads_many_children(void **state)
{
	(void)state;
	struct cg_text stream = stream_of((const struct step[]){ MAIN(7), { 0 } });
	for (uint32_t pid = 8; pid < 100008; pid++) {
		append_step(&stream, (struct step)RECORD(pid, FORK, 7));
		append_step(&stream, (struct step)RECORD(pid, EXIT, 0));
	}
	const struct reading reading = read_stream(stream);
	assert_contains(reading.facts.at, "process-ending=100000 exit 0;");
	reading_free(&reading);
}

static void reads_a_pipe_byte_by_byte(void **state)
{
	(void)state;
	const struct cg_text stream = stream_of(rows[0].steps);
	struct cgdiff_error err = { 0 };
	struct cg_text events = { 0 };
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	static struct cg_source source = { .label = "pipe" };
	source.input = cg_input_open_fd(ends[0], source.label, &err);
	source.secrets = cg_secrets_new(&err);
	void *reader = cg_tracer_reader.open(&source, &err);
	/* The input waits for enough bytes to tell an encoding by. */
	for (size_t sent = 0, piece = 16; sent <= stream.count; sent += piece, piece = 1) {
		if (sent < stream.count)
			assert_int_equal(write(ends[1], stream.at + sent, piece), piece);
		else
			close(ends[1]);
		batch.count = 0;
		assert_int_equal(cg_tracer_reader.fill(reader, &batch, &err), sent < stream.count);
		for (size_t i = 0; i < batch.count; i++)
			describe_event(&events, &source, batch.events[i]);
	}
	assert_string_equal(events.at, rows[0].events);
	cg_tracer_reader.close(reader);
	cg_input_close(source.input);
	cg_secrets_free(source.secrets);
	cg_symbols_free(&source.symbols);
	cg_strings_free(&source.facts.entries);
	close(ends[0]);
	free(events.at);
	free(stream.at);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sums_counts_by_symbol),
		cmocka_unit_test(ends_many_waiting_threads),
		cmocka_unit_test(reads_many_children),
		cmocka_unit_test(reads_a_pipe_byte_by_byte),
	};
	return run_rows(rows, check_row) + cmocka_run_group_tests(tests, NULL, NULL);
}
