/* Turns system calls into events. Each waits for its result, which may be many lines away. */
#include <stdlib.h>

#include "formats/log/log.h"
#include "formats/log/syscall_text.h"
#include "trace/syscall.h"

enum {
	MOST_NEWLINES_IN_PATHS = 16,
	MOST_ON_A_LINE = 4, /* Their events must fit a batch's margin. */
};

/* Does nothing unless the thread has a system call without a result. */
static bool finish(struct cg_log *log, uint64_t thread, int64_t result, struct cgdiff_error *err)
{
	struct cg_log_syscalls *syscalls = &log->syscalls;
	if (thread >= syscalls->waiting.capacity || syscalls->waiting.at[thread].text.count == 0)
		return true;
	struct cg_waiting_syscall *waiting = &syscalls->waiting.at[thread];
	const struct cg_logged_syscall call = { { waiting->text.at, waiting->text.count },
						waiting->paths,
						waiting->path_count,
						waiting->flags,
						result,
						log->source->calls };
	const uint32_t current = log->thread;
	uint32_t symbol;
	if (!cg_syscall_add(&log->source->symbols, call.text, result, &symbol, err) ||
	    (log->source->watch_syscall &&
	     !log->source->watch_syscall(log->source->watcher, &call, err)) ||
	    !cg_log_switch(log, thread, err))
		return false;
	waiting->text.count = 0;
	cg_log_emit(log, CG_EVENT_SYSCALL, symbol, 0);
	return cg_log_switch(log, current, err);
}

bool cg_log_interrupt_syscall(struct cg_log *log, uint64_t thread, struct cgdiff_error *err)
{
	return finish(log, thread, CG_NO_RESULT, err);
}

bool cg_log_flush_syscalls(struct cg_log *log, struct cgdiff_error *err)
{
	struct cg_log_syscalls *syscalls = &log->syscalls;
	for (; syscalls->flushed < syscalls->waiting.capacity; syscalls->flushed++)
		if (log->batch->count >= CG_BATCH_EVENTS ||
		    !cg_log_interrupt_syscall(log, syscalls->flushed, err))
			return false;
	return true;
}

/* The line will be gone when the result comes. */
static bool keep_arguments(struct cg_waiting_syscall *waiting, const struct cg_syscall_line *line,
			   struct cgdiff_error *err)
{
	waiting->flags = line->flags;
	waiting->path_count = line->path_count;
	for (size_t i = 0; i < line->path_count; i++) {
		waiting->paths[i].count = 0;
		if (!cg_text_append(&waiting->paths[i], line->paths[i], err))
			return false;
	}
	return true;
}

static bool begin(struct cg_log *log, const struct cg_syscall_line *line, struct cgdiff_error *err)
{
	struct cg_log_syscalls *syscalls = &log->syscalls;
	if (!cg_log_interrupt_syscall(log, line->thread, err) ||
	    !CG_RESERVE(syscalls->waiting, (size_t)line->thread + 1, err))
		return false;
	/* A scoped log has no frame between windows. */
	if (log->source->calls == 0 ||
	    (log->run.left_scope && log->run.left_scope_at == log->source->calls))
		return true;
	/* A program may make this call itself, without the C library's function. */
	if (cg_is_one_of(line->name, "execve execveat"))
		log->run.exec_at = log->source->calls;
	struct cg_waiting_syscall *waiting = &syscalls->waiting.at[line->thread];
	if (!keep_arguments(waiting, line, err) ||
	    !cg_append_syscall(&waiting->text, &syscalls->noise, line, err))
		return false;
	if (waiting->text.count > 0)
		cg_log_settle_returns(log);
	return true;
}

/* Takes the thread's result, if that comes next. Otherwise a line of its own will bring it. */
static bool take_result(struct cg_log *log, uint64_t thread, struct cg_span *line,
			struct cgdiff_error *err)
{
	int64_t result;
	const enum cg_syscall_result found = cg_take_syscall_result(line, &result);
	if (found == CG_RESULT_ABSENT || thread == log->syscalls.unanswered)
		log->syscalls.unanswered = found == CG_RESULT_ABSENT ? thread : 0;
	if (found == CG_RESULT_BROKEN) {
		log->damage.head_only_line = log->line;
		cg_log_note_broken(log);
	}
	return found != CG_RESULT_GIVEN || finish(log, thread, result, err);
}

/* Puts the line behind the one before, if that ended inside a path. */
static bool rejoin(struct cg_log *log, struct cg_span *line, struct cgdiff_error *err)
{
	struct cg_log_syscalls *syscalls = &log->syscalls;
	struct cg_text *text = &syscalls->broken;
	if (text->count == 0 || log->line - syscalls->broken_line > MOST_NEWLINES_IN_PATHS ||
	    cg_starts_with(*line, "SYSCALL[")) {
		text->count = 0;
		return true;
	}
	if (!cg_text_append(text, cg_span_of("\n"), err) || !cg_text_append(text, *line, err))
		return false;
	*line = (struct cg_span){ text->at, text->count };
	return true;
}

static bool take_one(struct cg_log *log, struct cg_span *line, struct cgdiff_error *err)
{
	struct cg_log_syscalls *syscalls = &log->syscalls;
	struct cg_syscall_line call;
	if (syscalls->unanswered != 0 && syscalls->broken.count == 0 &&
	    !take_result(log, syscalls->unanswered, line, err))
		return false;
	struct cg_span rest = *line;
	if (!rejoin(log, &rest, err))
		return false;
	const struct cg_span whole = rest;
	if (!cg_take_syscall(&rest, &call))
		return true;
	if (call.open_path) {
		if (syscalls->broken.count > 0)
			return true;
		syscalls->broken_line = log->line;
		return cg_text_append(&syscalls->broken, whole, err);
	}
	syscalls->broken.count = 0;
	*line = rest;
	if (syscalls->pid == 0)
		syscalls->pid = call.pid;
	log->run.shared |= call.pid != syscalls->pid;
	if (call.pid != syscalls->pid || call.thread == 0 || call.thread > CG_MAX_THREADS)
		return true;
	return (call.resumes || begin(log, &call, err)) && take_result(log, call.thread, line, err);
}

/*
 * Valgrind lets other threads run before it has ended the line, and a child's execve never ends it:
 *     SYSCALL[7,1](231) exit_group( 0 )SYSCALL[7,4](202) ... [async] --> Success(0x0)
 *      --> [pre-success] Success(0x0)
 */
bool cg_log_take_syscall(struct cg_log *log, struct cg_span *line, struct cgdiff_error *err)
{
	for (size_t before = SIZE_MAX, taken = 0; line->length < before && taken < MOST_ON_A_LINE;
	     taken++) {
		before = line->length;
		if (!take_one(log, line, err))
			return false;
		if (log->syscalls.broken.count > 0 || line->length == 0)
			break;
	}
	return true;
}

void cg_log_syscalls_free(const struct cg_log_syscalls *syscalls)
{
	for (size_t i = 0; i < syscalls->waiting.capacity; i++) {
		free(syscalls->waiting.at[i].text.at);
		for (size_t path = 0; path < CG_MOST_PATHS; path++)
			free(syscalls->waiting.at[i].paths[path].at);
	}
	free(syscalls->waiting.at);
	free(syscalls->broken.at);
}
