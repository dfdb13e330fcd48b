/* What every part of the log reader does: add an event, or note what a line shows of the run. */
#include "formats/log/log.h"
#include "formats/log/syscall_text.h"
#include "symbols/normalise.h"

void cg_log_emit(struct cg_log *log, enum cg_event_kind kind, uint32_t value, uint32_t depth)
{
	const struct cg_event event = cg_event(kind, value, depth);
	log->batch->count += cg_emit(
		&log->emitted, (struct cg_emitter){ .line = log->line, .thread = log->thread },
		event, log->batch->events + log->batch->count);
	log->source->calls += cg_event_is_call(event);
}

bool cg_log_switch(struct cg_log *log, uint64_t thread, struct cgdiff_error *err)
{
	if (thread == 0 || thread > CG_MAX_THREADS)
		return cg_fail(err, CGDIFF_ERR_LIMIT,
			       "%s, line %s: a thread's number must be from 1 to %s",
			       log->source->label, cgdiff_cardinal(log->line).text,
			       cgdiff_cardinal(CG_MAX_THREADS).text);
	if (thread != log->thread)
		cg_log_settle_returns(log);
	log->thread = (uint32_t)thread;
	return true;
}

void cg_log_note_stack(struct cg_log *log, uint32_t depth, uint64_t stack)
{
	for (; !log->arm64 && log->symbols_seen < cg_symbols_count(&log->source->symbols);
	     log->symbols_seen++)
		log->arm64 = cg_shows_arm64(&log->source->symbols, log->symbols_seen);
	if (log->arm64 && stack == log->stacks[(depth - 1) % CG_COUNT(log->stacks)])
		cg_log_emit(log, CG_EVENT_SAME_STACK, 0, 0);
	log->stacks[depth % CG_COUNT(log->stacks)] = stack;
}

/* The hash lets a comparison see that two logs have the same broken lines in the same places. It
 * leaves out the two stack words, which differ between equal runs. */
void cg_log_note_broken(struct cg_log *log)
{
	struct cg_log_damage *damage = &log->damage;
	if (damage->broken++ == 0)
		damage->first_broken_line = log->line;
	damage->broken_hash = cg_mix(damage->broken_hash + 1, log->source->calls);
	uint64_t word;
	for (struct cg_span rest = log->text; rest.length > 0;) {
		if (cg_take(&rest, "(0x") || cg_take(&rest, ", 0x")) {
			cg_take_number(&rest, 16, &word);
		} else {
			damage->broken_hash = cg_mix(damage->broken_hash, (uint8_t)rest.at[0]);
			rest = cg_span_from(rest, 1);
		}
	}
}

void cg_log_settle_returns(struct cg_log *log)
{
	struct cg_log_blocks *blocks = &log->blocks;
	if (blocks->returned && blocks->alone)
		cg_log_emit(log, CG_EVENT_RETURN, 0, blocks->return_depth);
	blocks->returned = false;
}

bool cg_log_watch_call(struct cg_log *log, struct cg_span name)
{
	struct cg_log_run *run = &log->run;
	const bool execs = cg_is_one_of(name, "execve execveat fexecve");
	if (execs)
		run->children -= run->children > 0;
	/* Since glibc 2.34, fork calls _Fork. */
	if (cg_equals(name, "_Fork") || (cg_equals(name, "fork") && run->forks == 0)) {
		run->forks += name.at[0] == '_';
		run->children -= run->forks == 1 && run->children > 0;
		run->fork_line = run->children++ == 0 ? log->line : run->fork_line;
		run->first_fork_line = run->first_fork_line ? run->first_fork_line : log->line;
	} else if (cg_equals(name, "__run_postfork_handlers"))
		log->run.fork_returns += run->forks > 0; /* A child's own log starts with one. */
	else if (execs)
		log->run.exec_at = log->source->calls;
	else if (cg_is_one_of(name, "vfork __spawnix"))
		log->run.spawn_at = log->source->calls;
	else if (cg_invents_path(name))
		log->syscalls.noise.next_is_random = true;
	else
		return false;
	return true;
}
