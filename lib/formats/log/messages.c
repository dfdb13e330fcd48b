/* The lines of a log that are not calls: threads, signals, scopes, banners and crash reports. */
#include "formats/log/log.h"
#include "formats/log/marker.h"

static bool read_thread_switch(struct cg_log *log, struct cg_span rest, struct cgdiff_error *err)
{
	uint64_t thread, previous;
	if (!cg_take_number(&rest, 10, &thread) || !cg_take(&rest, " (was ") ||
	    !cg_take_number(&rest, 10, &previous))
		return true;
	log->run.has_callgrind = log->run.has_valgrind = true;
	if (previous == 0) {
		log->run.shared |= log->run.started;
		log->run.started = true;
	} else {
		log->run.has_threads = true;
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

static void note_end(struct cg_log *log)
{
	log->run.finished = true;
	log->run.finished_at = log->source->calls;
}

static bool read_user_message(struct cg_log *log, uint64_t pid, struct cg_span text,
			      struct cgdiff_error *err)
{
	struct cg_log_run *run = &log->run;
	struct cg_facts *facts = &log->source->facts;
	cg_take(&text, " ");
	if (!run->has_callgrind || run->pid == 0)
		run->pid = pid;
	run->has_valgrind = true;
	run->has_callgrind |= cg_starts_with(text, "Callgrind");
	run->gave_up |= cg_find(text, "Giving up") != CG_NOT_FOUND;
	run->spawn_fault |= cg_find(text, ": __spawni_child") != CG_NOT_FOUND;
	if (pid != run->pid) {
		run->shared = true;
		return true;
	}
	if (cg_starts_crash_report(text, run->signal)) {
		run->crashed = true;
		run->crashed_at = log->source->calls;
		return cg_open_crash_report(&run->report, text, err);
	}
	if (run->report.is_open) {
		run->logging_fault |= cg_ends_with(text, " at address 0x7") ||
				      cg_ends_with(text, " at address 0x3");
		return cg_continue_crash_report(&run->report, text, err);
	}
	if (cg_starts_with(text, "Collected :") && !run->shared && !run->finished)
		note_end(log);
	if (log->source->calls == 0 && run->has_callgrind && cg_take(&text, "Command: "))
		return cg_facts_add(facts, CG_FACT_COMMAND, text, err);
	return true;
}

static bool read_debug_message(struct cg_log *log, struct cg_span text, struct cgdiff_error *err)
{
	struct cg_log_run *run = &log->run;
	run->has_valgrind = true;
	if (cg_take(&text, " Reading syms from "))
		return cg_facts_add(&log->source->facts, CG_FACT_OBJECT, text, err) &&
		       cg_log_note_object(log, text, err);
	uint64_t linked, loaded;
	if (cg_take(&text, "    svma 0x") && cg_take_number(&text, 16, &linked) &&
	    cg_take(&text, ", avma 0x") && cg_take_number(&text, 16, &loaded))
		return cg_log_note_mapping(log, linked, loaded, err);
	const bool entering = cg_starts_with(text, " Entering ");
	if (entering && cg_ends_with(text, "Verbosity set to 0")) {
		run->scopes_overlap = true;
	} else if (entering && !run->started &&
		   cg_find(text, ": Verbosity set to ") != CG_NOT_FOUND) {
		run->scoped = true;
		cg_log_emit(log, CG_EVENT_BREAK, 0, 0);
	} else if (cg_starts_with(text, " Leaving ") && cg_ends_with(text, "set back to 0")) {
		run->left_scope = true;
		run->left_scope_at = log->source->calls;
	}
	return true;
}

bool cg_log_read_message(struct cg_log *log, struct cg_span line, struct cgdiff_error *err)
{
	struct cg_log_run *run = &log->run;
	uint64_t pid;
	if (!cg_read_valgrind_line(&run->valgrind, log->source, line, log->batch, err) ||
	    !cg_log_take_syscall(log, &line, err))
		return false;
	if (cg_take_pid(&line, "==", &pid))
		return read_user_message(log, pid, line, err);
	const struct cg_span whole = line;
	if (cg_take_pid(&line, "--", &pid))
		return cg_unread_note(&run->unread, whole, err) &&
		       read_debug_message(log, line, err);
	if (cg_take_through(&line, ">> thread "))
		return read_thread_switch(log, line, err);
	if (cg_take_through(&line, ">> pre_signal(TID "))
		return read_signal(log, CG_EVENT_SIGNAL, line, err);
	if (cg_take_through(&line, ">> post_signal(TID "))
		return read_signal(log, CG_EVENT_SIGNAL_END, line, err);
	if (cg_take(&line, "  set active count of "))
		return read_handler(log, line, err);
	if (cg_equals(line, "finish()")) {
		run->shared |= run->finished;
		run->children -= run->children > 0;
		note_end(log);
	}
	if (cg_starts_with(line, "Callgrind: ") && cg_find(line, "Assertion") != CG_NOT_FOUND)
		run->callgrind_died = true;
	run->has_text |= line.length > 0;
	run->has_binary |= memchr(line.at, '\0', line.length) != NULL;
	/* A process that truncated the file leaves the other one writing beyond a hole. */
	run->shared |=
		line.length >= 8 && cg_load_u64(line.at) == 0 && line.at[line.length - 1] != '\0';
	return true;
}
