/* A recorder replaces its trace's reader: events go from the log through a gate into a dump,
 * the journal, and then on to whoever reads the trace. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "formats/dump/writer.h"
#include "formats/trace.h"
#include "formats/tracer/tracer.h"
#include "io/descriptor.h"
#include "record/gate.h"
#include "record/leftovers.h"
#include "record/logged_paths.h"
#include "record/run_facts.h"

enum {
	MILLISECOND_NS = 1000000,
	SECOND_MS = 1000
};

#define JOURNAL_LABEL "a scratch file (TMPDIR picks the folder)"

struct cgdiff_recorder {
	struct cgdiff_recorder_options options;
	struct cgdiff_trace *trace;
	const struct cg_reader_ops *log_ops;
	void *log;
	size_t handed_on;            /* Of the gate's events. */
	struct cgdiff_trace *replay; /* Of the journal, if the whole log has been read ahead. */

	pthread_mutex_t lock; /* Guards all below. */
	pthread_cond_t progress;
	struct cg_gate gate;
	struct cg_run_facts facts;
	struct cg_footprint footprint;
	int journal_fd;
	struct cg_dump_writer *journal;
	struct cgdiff_error journal_error;
	uint64_t bytes_taken, last_call_ms;
	uint64_t bytes_awaited; /* By the last call of cgdiff_recorder_catch_up. */
	bool log_ended;
};

static bool take_batch(struct cgdiff_recorder *recorder, struct cg_batch *batch,
		       struct cgdiff_error *err)
{
	struct cg_gate *gate = &recorder->gate;
	const uint64_t calls_before = gate->calls;
	const bool was_full = batch->count >= CG_BATCH_EVENTS;
	gate->out.count = recorder->handed_on = 0;
	if (!cg_footprint_take(&recorder->footprint, batch, calls_before, err) ||
	    !cg_gate_take(gate, batch, err) ||
	    !cg_run_facts_update(&recorder->facts, &recorder->trace->source, gate->dropped,
				 recorder->log_ended, err))
		return false;
	if (gate->calls > calls_before)
		recorder->last_call_ms = cgdiff_now_ms();
	/* A full batch may have left lines behind in the reader. */
	uint64_t total;
	if (!was_full)
		cg_input_progress(recorder->trace->source.input, &recorder->bytes_taken, &total);
	return cg_dump_write(recorder->journal, gate->out.at, gate->out.count) ||
	       cg_fail(err, recorder->journal_error.status, "%s", recorder->journal_error.message);
}

static bool read_log(struct cgdiff_recorder *recorder, struct cg_batch *batch,
		     struct cgdiff_error *err)
{
	const bool more = recorder->log_ops->fill(recorder->log, batch, err);
	pthread_mutex_lock(&recorder->lock);
	recorder->log_ended = !more;
	const bool ok = !cg_failed(err) && take_batch(recorder, batch, err);
	pthread_cond_broadcast(&recorder->progress);
	pthread_mutex_unlock(&recorder->lock);
	return ok;
}

/* The journal has the whole run anyway. If the events were handed on now, the comparison would have
 * to store them a second time, and several times as large, until the other run starts. */
static bool read_ahead(struct cgdiff_recorder *recorder, struct cg_batch *batch,
		       struct cgdiff_error *err)
{
	struct cg_source *source = &recorder->trace->source;
	for (; !recorder->log_ended; cg_batch_clear(batch))
		if (!read_log(recorder, batch, err) || !cg_source_learn_secrets(source, batch, err))
			return false;
	pthread_mutex_lock(&recorder->lock);
	const bool ok = cg_dump_finish_copy(recorder->journal, recorder->journal_fd, JOURNAL_LABEL,
					    &recorder->facts.copy, NULL, err);
	pthread_mutex_unlock(&recorder->lock);
	lseek(recorder->journal_fd, 0, SEEK_SET);
	return ok && cgdiff_trace_open_fd(&recorder->replay, recorder->journal_fd, source->label,
					  NULL, err) == CGDIFF_OK;
}

static bool fill(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct cgdiff_recorder *recorder = reader;
	const struct cg_gate *gate = &recorder->gate;
	if (recorder->options.runs_first)
		return (recorder->replay || read_ahead(recorder, batch, err)) &&
		       recorder->replay->ops->fill(recorder->replay->reader, batch, err);
	if (recorder->handed_on == gate->out.count && !read_log(recorder, batch, err))
		return false;
	batch->count = gate->out.count - recorder->handed_on;
	if (batch->count > CG_COUNT(batch->events))
		for (batch->count = 0; batch->count < CG_BATCH_EVENTS;)
			batch->count +=
				cg_event_size(gate->out.at[recorder->handed_on + batch->count]);
	if (batch->count > 0)
		memcpy(batch->events, gate->out.at + recorder->handed_on,
		       batch->count * sizeof(*batch->events));
	recorder->handed_on += batch->count;
	return !recorder->log_ended || recorder->handed_on < gate->out.count;
}

static bool watch_syscall(void *watcher, const struct cg_logged_syscall *call,
			  struct cgdiff_error *err)
{
	struct cgdiff_recorder *recorder = watcher;
	pthread_mutex_lock(&recorder->lock);
	const char *folder = cg_facts_get(&recorder->facts.copy, "folder");
	folder = folder ? folder : cg_facts_get(&recorder->facts.given, "folder");
	const bool ok =
		!folder || cg_footprint_take_syscall(&recorder->footprint, call, folder, err);
	pthread_mutex_unlock(&recorder->lock);
	return ok;
}

static void close_log(void *reader)
{
	const struct cgdiff_recorder *recorder = reader;
	recorder->log_ops->close(recorder->log);
}

static enum cgdiff_status snapshot(void *reader, int fd, struct cgdiff_error *err)
{
	return cgdiff_recorder_write(reader, fd, err);
}

static const struct cg_reader_ops recorder_ops = {
	.format = CGDIFF_FORMAT_LOG,
	.fill = fill,
	.close = close_log,
};

static bool start(struct cgdiff_recorder *recorder, int fd, const char *label,
		  struct cgdiff_error *err)
{
	const struct cgdiff_trace_options live = { .size = sizeof(live),
						   .live = true,
						   .tracer = recorder->options.tracer };
	if (cgdiff_trace_open_fd(&recorder->trace, fd, label, &live, err) != CGDIFF_OK)
		return false;
	struct cgdiff_trace *trace = recorder->trace;
	const struct cg_span ignored = cg_span_of("ignored");
	if (recorder->options.ignore_sigchld &&
	    (!cg_facts_add(&trace->source.foreseen, CG_FACT_SIGCHLD, ignored, err) ||
	     !cg_facts_add(&recorder->facts.given, CG_FACT_SIGCHLD, ignored, err)))
		return false;
	trace->source.flow.is_stored = recorder->options.stores_flow;
	trace->source.watch_syscall = watch_syscall;
	trace->source.watcher = recorder;
	recorder->log_ops = trace->ops;
	recorder->log = trace->reader;
	trace->ops = &recorder_ops;
	trace->reader = recorder;
	trace->snapshot = snapshot;
	trace->reads_ahead = recorder->options.runs_first;
	cg_gate_init(&recorder->gate, &trace->source.symbols);
	recorder->gate.closed = recorder->options.paused;
	recorder->facts.identify = recorder->options.identify;
	recorder->facts.tracer = recorder->options.tracer;
	recorder->last_call_ms = cgdiff_now_ms();
	recorder->journal_fd = cg_open_scratch(err);
	if (recorder->journal_fd < 0)
		return false;
	recorder->journal =
		cg_dump_writer_new(recorder->journal_fd, JOURNAL_LABEL, &trace->source.symbols,
				   &recorder->facts.copy, &recorder->journal_error);
	if (!recorder->journal)
		return cg_fail_memory(err);
	cg_dump_writer_set_scratch(recorder->journal, true); /* Until cgdiff_recorder_run. */
	return true;
}

enum cgdiff_status cgdiff_recorder_new(struct cgdiff_recorder **out, int fd, const char *label,
				       const struct cgdiff_recorder_options *options,
				       struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cgdiff_recorder *recorder = *out = cg_allocate(sizeof(*recorder), &fault);
	if (!recorder)
		return cg_report(&fault, err);
	pthread_condattr_t monotonic;
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&recorder->progress, &monotonic);
	pthread_condattr_destroy(&monotonic);
	pthread_mutex_init(&recorder->lock, NULL);
	recorder->journal_fd = -1;
	if (!cg_copy_options(&recorder->options, sizeof(recorder->options), options, &fault) ||
	    !start(recorder, fd, label, &fault)) {
		cgdiff_recorder_free(recorder);
		*out = NULL;
	}
	return cg_report(&fault, err);
}

void cgdiff_recorder_free(struct cgdiff_recorder *recorder)
{
	if (!recorder)
		return;
	cgdiff_trace_close(recorder->trace);
	cgdiff_trace_close(recorder->replay);
	cg_dump_writer_free(recorder->journal);
	if (recorder->journal_fd >= 0)
		close(recorder->journal_fd);
	cg_gate_free(&recorder->gate);
	cg_footprint_free(&recorder->footprint);
	cg_run_facts_free(&recorder->facts);
	pthread_cond_destroy(&recorder->progress);
	pthread_mutex_destroy(&recorder->lock);
	free(recorder);
}

struct cgdiff_trace *cgdiff_recorder_trace(struct cgdiff_recorder *recorder)
{
	return recorder->trace;
}

enum cgdiff_status cgdiff_recorder_run(struct cgdiff_recorder *recorder, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cg_batch *batch = cg_trace_claim(recorder->trace, &fault)
					 ? cg_allocate(sizeof(*batch), &fault)
					 : NULL;
	pthread_mutex_lock(&recorder->lock);
	cg_dump_writer_set_scratch(recorder->journal, false);
	pthread_mutex_unlock(&recorder->lock);
	while (batch && cg_trace_read(recorder->trace, batch, &fault))
		continue;
	free(batch);
	return cg_report(&fault, err);
}

bool cgdiff_recorder_catch_up(struct cgdiff_recorder *recorder, uint64_t bytes,
			      uint32_t milliseconds)
{
	const uint64_t end_ms = cgdiff_now_ms() + milliseconds;
	const struct timespec deadline = { .tv_sec = (time_t)(end_ms / SECOND_MS),
					   .tv_nsec = (long)(end_ms % SECOND_MS) * MILLISECOND_NS };
	int waited = 0;
	pthread_mutex_lock(&recorder->lock);
	recorder->bytes_awaited = bytes;
	while (recorder->bytes_taken < bytes && !recorder->log_ended && waited != ETIMEDOUT)
		waited = pthread_cond_timedwait(&recorder->progress, &recorder->lock, &deadline);
	pthread_mutex_unlock(&recorder->lock);
	return waited != ETIMEDOUT;
}

void cgdiff_recorder_set_paused(struct cgdiff_recorder *recorder, bool paused)
{
	pthread_mutex_lock(&recorder->lock);
	recorder->gate.closed = paused;
	pthread_mutex_unlock(&recorder->lock);
}

enum cgdiff_status cgdiff_recorder_add_fact(struct cgdiff_recorder *recorder, const char *key,
					    const char *value, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	pthread_mutex_lock(&recorder->lock);
	cg_facts_add(&recorder->facts.given, key, cg_span_of(value), &fault);
	pthread_mutex_unlock(&recorder->lock);
	return cg_report(&fault, err);
}

void cgdiff_recorder_cut_off(struct cgdiff_recorder *recorder, const char *reason)
{
	pthread_mutex_lock(&recorder->lock);
	snprintf(recorder->facts.cut_reason, sizeof(recorder->facts.cut_reason), "%s", reason);
	pthread_mutex_unlock(&recorder->lock);
}

void cgdiff_recorder_stop(struct cgdiff_recorder *recorder, uint32_t flags)
{
	recorder->trace->stop = flags;
	pthread_mutex_lock(&recorder->lock);
	if (recorder->log_ops == &cg_tracer_reader)
		((struct cg_tracer *)recorder->log)->cut_offset = recorder->bytes_awaited;
	pthread_mutex_unlock(&recorder->lock);
	if (!(flags & CGDIFF_STOP_BUSY))
		cgdiff_recorder_add_fact(recorder, CG_FACT_STUCK, "yes", NULL);
	if (!(flags & CGDIFF_STOP_EARLY))
		cgdiff_recorder_add_fact(recorder, CG_FACT_CHOSEN,
					 cgdiff_doubt_name(CGDIFF_DOUBT_CUT_OFF), NULL);
}

enum cgdiff_status cgdiff_recorder_write(struct cgdiff_recorder *recorder, int fd,
					 struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cg_facts facts = { 0 };
	pthread_mutex_lock(&recorder->lock);
	fault = recorder->journal_error;
	if (!cg_failed(&fault) &&
	    cg_run_facts_conclude(&recorder->facts, recorder->log_ended, &facts, &fault))
		cg_dump_finish_copy(recorder->journal, fd, "the dump", &facts,
				    recorder->log_ended ? &recorder->trace->source : NULL, &fault);
	pthread_mutex_unlock(&recorder->lock);
	cg_strings_free(&facts.entries);
	return cg_report(&fault, err);
}

bool cgdiff_recorder_used_file(struct cgdiff_recorder *recorder, const char *path)
{
	char *found = realpath(path, NULL);
	pthread_mutex_lock(&recorder->lock);
	const bool used = found && (recorder->footprint.is_full ||
				    (cg_footprint_uses(&recorder->footprint, cg_span_of(found)) &
				     (CG_PATH_READ | CG_PATH_TOUCHED)));
	pthread_mutex_unlock(&recorder->lock);
	free(found);
	return used;
}

void cgdiff_recorder_find_disturbance(struct cgdiff_recorder *a, struct cgdiff_recorder *b,
				      struct cgdiff_disturbance *out)
{
	pthread_mutex_lock(&a->lock);
	pthread_mutex_lock(&b->lock);
	const struct cg_facts *facts = &b->facts.copy;
	const enum cg_run_order order = cg_facts_get(facts, CG_FACT_ALONGSIDE) ? CG_RUNS_OVERLAP
					: a->facts.cut_reason[0] ? CG_B_AFTER_STOPPED_A
								 : CG_B_AFTER_A;
	cg_find_disturbance(&a->footprint, &b->footprint, order, cg_facts_get(facts, "folder"),
			    out);
	pthread_mutex_unlock(&b->lock);
	pthread_mutex_unlock(&a->lock);
}

uint64_t cgdiff_recorder_figure(struct cgdiff_recorder *recorder,
				enum cgdiff_recorder_figure figure)
{
	pthread_mutex_lock(&recorder->lock);
	const uint64_t figures[] = {
		[CGDIFF_CALLS_READ] = recorder->gate.calls,
		[CGDIFF_CALLS_KEPT] = recorder->gate.calls_out,
		[CGDIFF_QUIET_MILLISECONDS] = cgdiff_now_ms() - recorder->last_call_ms,
	};
	pthread_mutex_unlock(&recorder->lock);
	return (size_t)figure < CG_COUNT(figures) ? figures[figure] : 0;
}

enum cgdiff_status cgdiff_recorder_visit(struct cgdiff_recorder *recorder,
					 void (*visit)(void *context,
						       const struct cgdiff_whereabouts *thread),
					 void *context, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	pthread_mutex_lock(&recorder->lock);
	cg_gate_visit(&recorder->gate, &recorder->facts.copy, visit, context, &fault);
	pthread_mutex_unlock(&recorder->lock);
	return cg_report(&fault, err);
}
