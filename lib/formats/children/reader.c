/*
 * Reads a folder of callgrind logs as one run. Logs have no clock, so each child is read where its
 * parent forks: a child that fails then comes before its parent's reaction.
 */
#include "formats/children/outcome.h"
#include "formats/children/process_log.h"
#include "trace/emitter.h"

enum {
	MOST_OPEN_LOGS = 16 /* A process further down is read whole, before its children. */
};

#define UNKNOWN_FRAME "(before the fork)"

/* A process that is being read, or whose children are. */
struct visit {
	uint32_t process;
	struct cg_process_log *log; /* NULL once it has been read. */
	bool has_new_forks;
	uint32_t next_child;
	uint32_t due;   /* The children before this one are read before the log goes on. */
	uint32_t early; /* Those that have no fork in the log, as an exec started it anew. */
};

struct children {
	struct cg_source *source;
	struct cg_process_tree processes;
	struct cg_outcome outcome;
	CG_ARRAY(struct visit) visits;
	uint32_t open_logs;
	struct cg_open_calls waiting; /* Events that precede the next of the innermost log. */
	size_t next_waiting;
	bool lacks_frames; /* That log starts at a fork of which nothing is known. */
	struct cg_emitter emitted;
};

/* An exec empties the log, so the forks that it shows are those of the last children. */
static bool find_early_children(struct children *run, struct visit *visit, struct cgdiff_error *err)
{
	const struct cg_logged_process *node = &run->processes.at[visit->process];
	struct cg_symbols symbols = { 0 };
	struct cg_process_log *log = cg_process_log_open(node->path, &symbols, err);
	uint64_t counts[CG_FORK_KINDS] = { 0 }, own = 0;
	struct cg_event event;
	for (enum cg_fork_kind kind; log && cg_process_log_next(log, &event, &kind);)
		counts[kind]++;
	cg_process_log_close(log);
	cg_symbols_free(&symbols);
	visit->has_new_forks = counts[CG_NEW_FORK] > 0;
	const uint64_t forks =
		counts[CG_FORK] + counts[visit->has_new_forks ? CG_NEW_FORK : CG_OLD_FORK];
	for (uint32_t i = node->first_child; i < node->end_child; i++)
		own += !run->processes.at[i].orphan;
	visit->early = (uint32_t)(own - CG_MIN(own, forks));
	return !cg_failed(err);
}

/* A forked child starts by calling the frames that it inherits. */
static bool inherit_frames(struct children *run, const struct cg_process_log *parent,
			   struct cgdiff_error *err)
{
	const struct cg_open_calls *stack = &parent->stacks.at[parent->thread];
	size_t start = stack->count;
	while (start > 0 && cg_event_is_call(stack->at[start - 1]))
		start--;
	for (size_t i = start; i < stack->count; i++)
		if (!CG_PUSH(run->waiting, stack->at[i], err))
			return false;
	return true;
}

/* Library calls show only under the program's frames, so a placeholder frame is needed. */
static bool invent_frames(struct children *run, struct cg_event first_call,
			  struct cgdiff_error *err)
{
	uint32_t symbol;
	run->lacks_frames = false;
	if (!cg_symbols_add(&run->source->symbols, cg_span_of(UNKNOWN_FRAME), cg_span_of(""), 0,
			    &symbol, err))
		return false;
	for (uint32_t depth = 1; depth < cg_event_depth(first_call); depth++)
		if (!CG_PUSH(run->waiting, cg_event(CG_EVENT_CALL, symbol, depth), err))
			return false;
	return CG_PUSH(run->waiting, first_call, err);
}

/* `parent` is NULL unless it stands at this process's fork. */
static bool enter(struct children *run, uint32_t process, const struct cg_process_log *parent,
		  struct cgdiff_error *err)
{
	const struct cg_logged_process *node = &run->processes.at[process];
	const struct visit fresh = { .process = process,
				     .next_child = node->first_child,
				     .due = node->first_child };
	if (!CG_PUSH(run->visits, fresh, err))
		return false;
	struct visit *visit = &run->visits.at[run->visits.count - 1];
	if (node->first_child < node->end_child && !find_early_children(run, visit, err))
		return false;
	visit->log = cg_process_log_open(node->path, &run->source->symbols, err);
	if (!visit->log)
		return false;
	run->open_logs++;
	run->lacks_frames = node->forked && !parent;
	if (!node->forked)
		return process == 0 || CG_PUSH(run->waiting, cg_event(CG_EVENT_EXEC, 0, 0), err);
	return !parent || inherit_frames(run, parent, err);
}

static bool end_log(struct children *run, struct visit *visit, struct cgdiff_error *err)
{
	const struct cgdiff_error *fault = &visit->log->fault;
	/* A child may be killed before its first call. */
	if (cg_failed(fault) && (fault->status != CGDIFF_ERR_EMPTY || visit->process == 0))
		return cg_fail(err, fault->status, "%s", fault->message);
	const bool ok = cg_outcome_add(&run->outcome, visit->process, &visit->log->source, err);
	cg_process_log_close(visit->log);
	run->open_logs--;
	visit->log = NULL;
	visit->due = run->processes.at[visit->process].end_child;
	return ok;
}

static bool emit(struct children *run, const struct visit *visit, struct cg_event event,
		 struct cg_batch *batch, struct cgdiff_error *err)
{
	const struct cg_emitter place = { run->emitted.line, visit->log->thread, visit->process };
	batch->count += cg_emit(&run->emitted, place, event, batch->events + batch->count);
	run->source->calls += cg_event_is_call(event);
	return visit->next_child == run->processes.at[visit->process].end_child ||
	       cg_process_log_track(visit->log, event, err);
}

static void note_fork(const struct children *run, struct visit *visit)
{
	const uint32_t own = visit->due + visit->early;
	if (run->open_logs == MOST_OPEN_LOGS ||
	    own >= run->processes.at[visit->process].end_child || run->processes.at[own].orphan)
		return;
	visit->due = own + 1;
	visit->early = 0;
}

static bool read_event(struct children *run, struct visit *visit, struct cg_batch *batch,
		       struct cgdiff_error *err)
{
	struct cg_event event;
	enum cg_fork_kind fork;
	if (!cg_process_log_next(visit->log, &event, &fork))
		return end_log(run, visit, err);
	if (visit->log->source.returns && !cg_declare_returns(run->source, err))
		return false;
	/* The run has no single log, so positions count calls instead of lines. */
	if (cg_event_kind(event) == CG_EVENT_LINES || cg_event_kind(event) == CG_EVENT_THREAD)
		return true;
	if (fork == CG_FORK || fork == (visit->has_new_forks ? CG_NEW_FORK : CG_OLD_FORK))
		note_fork(run, visit);
	return run->lacks_frames && cg_event_is_call(event) ? invent_frames(run, event, err)
							    : emit(run, visit, event, batch, err);
}

static bool step(struct children *run, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct visit *visit = &run->visits.at[run->visits.count - 1];
	if (run->next_waiting < run->waiting.count)
		return emit(run, visit, run->waiting.at[run->next_waiting++], batch, err);
	run->next_waiting = run->waiting.count = 0;
	if (visit->next_child < visit->due) {
		const uint32_t child = visit->next_child++;
		return enter(run, child, visit->next_child == visit->due ? visit->log : NULL, err);
	}
	if (visit->log)
		return read_event(run, visit, batch, err);
	run->visits.count--;
	run->lacks_frames = false;
	return true;
}

static bool fill(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct children *run = reader;
	while (run->visits.count > 0 && batch->count < CG_BATCH_EVENTS)
		if (!step(run, batch, err))
			return false;
	if (run->visits.count == 0)
		cg_outcome_conclude(&run->outcome, err);
	return run->visits.count > 0;
}

static void close_folder(void *reader)
{
	struct children *run = reader;
	for (size_t i = 0; i < run->visits.count; i++)
		cg_process_log_close(run->visits.at[i].log);
	cg_process_tree_free(&run->processes);
	cg_interner_free(&run->outcome.objects);
	free(run->visits.at);
	free(run->waiting.at);
	free(run);
}

static void *open_folder(struct cg_source *source, struct cgdiff_error *err)
{
	struct children *run = cg_allocate(sizeof(*run), err);
	if (!run)
		return NULL;
	run->source = source;
	run->outcome.facts = &source->facts;
	run->emitted = CG_START_OF_TRACE;
	const struct cg_span ignored = cg_span_of("ignored");
	if (cg_facts_add(&source->facts, CG_FACT_SIGCHLD, ignored, err) &&
	    cg_facts_add(&source->foreseen, CG_FACT_SIGCHLD, ignored, err) &&
	    cg_process_tree_read(&run->processes, source->label, err) &&
	    cg_outcome_start(&run->outcome, &run->processes, err) && enter(run, 0, NULL, err))
		return run;
	close_folder(run);
	return NULL;
}

const struct cg_reader_ops cg_children_reader = {
	.format = CGDIFF_FORMAT_LOG,
	.open = open_folder,
	.fill = fill,
	.close = close_folder,
};
