/* The lines of a log that are not calls: threads, signals, scopes, banners and crash reports. */
#include <stdio.h>

#include "formats/log/log.h"
#include "formats/log/marker.h"

enum {
	LONGEST_REPORT = 4096
};

static bool read_thread_switch(struct cg_log *log, struct cg_span rest, struct cgdiff_error *err)
{
	uint64_t thread, previous;
	if (!cg_take_number(&rest, 10, &thread) || !cg_take(&rest, " (was ") ||
	    !cg_take_number(&rest, 10, &previous))
		return true;
	log->story.has_callgrind = log->story.has_valgrind = true;
	if (previous == 0) {
		log->story.shared |= log->story.started;
		log->story.started = true;
	} else {
		log->story.has_threads = true;
	}
	return cg_log_switch(log, thread, err);
}

/* The line comes before the switch to the thread that it names. */
static bool read_signal(struct cg_log *log, enum cg_event_kind kind, struct cg_span rest,
			struct cgdiff_error *err)
{
	const uint32_t current = log->thread;
	uint64_t thread, number;
	if (!cg_take_number(&rest, 10, &thread) || !cg_take(&rest, ", sig ") ||
	    !cg_take_number(&rest, 10, &number) || number > UINT8_MAX)
		return true;
	if (!cg_log_switch(log, thread, err) || !cg_log_interrupt_syscall(log, thread, err))
		return false;
	cg_log_settle_returns(log);
	cg_log_emit(log, kind, (uint32_t)number, 0);
	return cg_log_switch(log, current, err);
}

static bool read_handler(struct cg_log *log, struct cg_span name, struct cgdiff_error *err)
{
	uint32_t symbol;
	if (!cg_take_end(&name, " back to 0") || memchr(name.at, '\0', name.length))
		return true;
	if (!cg_symbols_add(&log->source->symbols, name, cg_span_of(""), 0, &symbol, err))
		return false;
	cg_log_emit(log, CG_EVENT_HANDLER, symbol, 0);
	return true;
}

static bool start_report(struct cg_log *log, struct cg_span text, struct cgdiff_error *err)
{
	struct cg_log_story *story = &log->story;
	struct cg_span name = text;
	if (cg_take_through(&name, "(") && cg_find(name, ")") != CG_NOT_FOUND)
		snprintf(story->signal, sizeof(story->signal), "%.*s", (int)cg_find(name, ")"),
			 name.at);
	story->crashed = story->in_report = true;
	story->crashed_at = log->source->calls;
	story->report.count = 0;
	return cg_text_append(&story->report, text, err);
}

static bool continue_report(struct cg_log_story *story, struct cg_span text,
			    struct cgdiff_error *err)
{
	/* What follows the frames is the same advice every time. */
	story->in_report = text.length > 0 && !cg_starts_with(text, " If you believe") &&
			   story->report.count + text.length < LONGEST_REPORT;
	story->logging_fault |=
		cg_ends_with(text, " at address 0x7") || cg_ends_with(text, " at address 0x3");
	return !story->in_report ||
	       cg_text_printf(&story->report, err, "\n%.*s", (int)text.length, text.at);
}

static void note_end(struct cg_log *log)
{
	log->story.finished = true;
	log->story.finished_at = log->source->calls;
}

static bool read_user_message(struct cg_log *log, uint64_t pid, struct cg_span text,
			      struct cgdiff_error *err)
{
	struct cg_log_story *story = &log->story;
	struct cg_facts *facts = &log->source->facts;
	cg_take(&text, " ");
	if (!story->has_callgrind || story->pid == 0)
		story->pid = pid;
	story->has_valgrind = true;
	story->has_callgrind |= cg_starts_with(text, "Callgrind");
	story->gave_up |= cg_find(text, "Giving up") != CG_NOT_FOUND;
	story->spawn_fault |= cg_find(text, ": __spawni_child") != CG_NOT_FOUND;
	if (pid != story->pid) {
		story->shared = true;
		return true;
	}
	if (cg_starts_with(text, "Process terminating with default action of signal"))
		return start_report(log, text, err);
	if (story->in_report)
		return continue_report(story, text, err);
	if (cg_starts_with(text, "Collected :") && !story->shared && !story->finished)
		note_end(log);
	if (log->source->calls == 0 && story->has_callgrind && cg_take(&text, "Command: "))
		return cg_facts_add(facts, CG_FACT_COMMAND, text, err);
	return true;
}

static bool read_debug_message(struct cg_log *log, struct cg_span text, struct cgdiff_error *err)
{
	struct cg_log_story *story = &log->story;
	story->has_valgrind = true;
	if (cg_take(&text, " Reading syms from "))
		return cg_facts_add(&log->source->facts, CG_FACT_OBJECT, text, err) &&
		       cg_log_note_object(log, text, err);
	uint64_t linked, loaded;
	if (cg_take(&text, "    svma 0x") && cg_take_number(&text, 16, &linked) &&
	    cg_take(&text, ", avma 0x") && cg_take_number(&text, 16, &loaded))
		return cg_log_note_mapping(log, linked, loaded, err);
	const bool entering = cg_starts_with(text, " Entering ");
	if (entering && cg_ends_with(text, "Verbosity set to 0")) {
		story->scopes_overlap = true;
	} else if (entering && !story->started &&
		   cg_find(text, ": Verbosity set to ") != CG_NOT_FOUND) {
		story->scoped = true;
		cg_log_emit(log, CG_EVENT_BREAK, 0, 0);
	} else if (cg_starts_with(text, " Leaving ") && cg_ends_with(text, "set back to 0")) {
		story->left_scope = true;
		story->left_scope_at = log->source->calls;
	}
	return true;
}

bool cg_log_read_message(struct cg_log *log, struct cg_span line, struct cgdiff_error *err)
{
	struct cg_log_story *story = &log->story;
	uint64_t pid;
	if (!cg_log_take_syscall(log, &line, err))
		return false;
	if (cg_take_pid(&line, "==", &pid))
		return read_user_message(log, pid, line, err);
	if (cg_take_pid(&line, "--", &pid))
		return read_debug_message(log, line, err);
	if (cg_take_through(&line, ">> thread "))
		return read_thread_switch(log, line, err);
	if (cg_take_through(&line, ">> pre_signal(TID "))
		return read_signal(log, CG_EVENT_SIGNAL, line, err);
	if (cg_take_through(&line, ">> post_signal(TID "))
		return read_signal(log, CG_EVENT_SIGNAL_END, line, err);
	if (cg_take(&line, "  set active count of "))
		return read_handler(log, line, err);
	if (cg_equals(line, "finish()")) {
		story->shared |= story->finished;
		story->children -= story->children > 0;
		note_end(log);
	}
	if (cg_starts_with(line, "Callgrind: ") && cg_find(line, "Assertion") != CG_NOT_FOUND)
		story->callgrind_died = true;
	story->has_text |= line.length > 0;
	story->has_binary |= memchr(line.at, '\0', line.length) != NULL;
	/* A process that truncated the file leaves the other one writing beyond a hole. */
	story->shared |=
		line.length >= 8 && cg_load_u64(line.at) == 0 && line.at[line.length - 1] != '\0';
	return true;
}

bool cg_log_watch_call(struct cg_log *log, struct cg_span name)
{
	struct cg_log_story *story = &log->story;
	if (cg_is_one_of(name, "execve execveat"))
		story->children -= story->children > 0;
	/* Since glibc 2.34, fork calls _Fork. */
	if (cg_equals(name, "_Fork") || (cg_equals(name, "fork") && story->forks == 0)) {
		story->forks += name.at[0] == '_';
		story->children -= story->forks == 1 && story->children > 0;
		story->fork_line = story->children++ == 0 ? log->line : story->fork_line;
		story->first_fork_line =
			story->first_fork_line ? story->first_fork_line : log->line;
	} else if (cg_equals(name, "__run_postfork_handlers"))
		log->story.fork_returns++;
	else if (cg_is_one_of(name, "execve execveat"))
		log->story.exec_at = log->source->calls;
	else if (cg_is_one_of(name, "vfork __spawnix"))
		log->story.spawn_at = log->source->calls;
	else if (cg_starts_with(name, "mk") &&
		 cg_is_one_of(name, "mkstemp mkstemp64 mkostemp mkostemp64 mkdtemp mktemp mkstemps "
				    "mkstemps64 mkostemps mkostemps64"))
		log->syscalls.noise.next_is_random = true;
	else
		return false;
	return true;
}
