/* The facts that follow from a whole log: how the run ended, and how far to trust it. */
#include "formats/log/log.h"
#include "trace/limits.h"

#include <inttypes.h>

enum {
	/* Damage counts as systematic if it affects this many lines, and one call line in this
	 * many. */
	WIDESPREAD = 16,
	MOST_SHARED_LINES =
		1001, /* It is odd, so a log that reaches the limit counts as shared to its end. */
	SPAWN_CALLS = 512 /* The most calls that a child of posix_spawn makes before its execve. */
};

static bool refuse(const struct cg_log *log, const char *harm, struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_FORMAT, "%s %s; " CG_LOG_CURE, log->source->label, harm);
}

static bool check_damage(const struct cg_log *log, bool at_end, struct cgdiff_error *err)
{
	const struct cg_log_damage *damage = &log->damage;
	const uint64_t calls = log->source->calls;
	/* Trimming an indent of 4 or more leaves what looks like one dot of other output. */
	if (damage->glued_dots > calls / 2 && (at_end || damage->glued_dots >= WIDESPREAD))
		return refuse(log, "has lost its indentation, which is the calls' depth", err);
	if (damage->broken >= WIDESPREAD && damage->broken > calls / WIDESPREAD)
		return refuse(log,
			      "has too many broken lines: they were cut, wrapped or re-encoded",
			      err);
	return true;
}

/* Notes the lines at which a forked child began and ceased to write, in turn. */
static bool note_shared_lines(struct cg_log *log, struct cgdiff_error *err)
{
	struct cg_log_run *run = &log->run;
	while (run->first_fork_line > 0 && run->shared_lines < MOST_SHARED_LINES &&
	       (run->shared_lines == 0 || run->shared_lines % 2 != (run->children > 0))) {
		const uint64_t line = run->shared_lines == 0 ? run->first_fork_line
				      : run->children > 0    ? run->fork_line
							     : log->line;
		run->shared_lines++;
		if (!cg_strings_printf(&log->source->facts.entries, err,
				       CG_FACT_SHARED_LINE "=%" PRIu64, line + 1))
			return false;
	}
	return true;
}

static bool warn_of_sharing(struct cg_log *log, struct cgdiff_error *err)
{
	struct cg_log_run *run = &log->run;
	/* Only a child that has not been silenced shows its execve and lets the log go on. */
	run->shared |= run->spawn_at > 0 && run->exec_at - run->spawn_at < SPAWN_CALLS &&
		       run->exec_at < log->source->calls;
	run->shared |= (run->forks > 0 && run->fork_returns > run->forks) ||
		       (run->finished && run->finished_at < log->source->calls);
	if (run->shared && !note_shared_lines(log, err))
		return false;
	if (!run->shared || run->warned_of_sharing)
		return true;
	run->warned_of_sharing = true;
	return cg_store_limit(&log->source->facts, err, CG_LIMIT_SHARED_LOG);
}

bool cg_log_review(struct cg_log *log, struct cgdiff_error *err)
{
	struct cg_log_run *run = &log->run;
	if (log->source->calls > 0 && !run->started && !run->partial) {
		run->partial = true;
		if (!cg_facts_add(&log->source->facts, CG_FACT_PARTIAL, cg_span_of("scope"), err))
			return false;
	}
	return check_damage(log, false, err) && warn_of_sharing(log, err);
}

static bool explain_no_calls(const struct cg_log *log, struct cgdiff_error *err)
{
	const struct cg_log_run *run = &log->run;
	enum cgdiff_status status = CGDIFF_ERR_FORMAT;
	const char *cause = "is not a callgrind log, a dump or a profile";
	if (run->gave_up)
		return cg_fail(
			err, CGDIFF_ERR_EMPTY,
			"%s has no calls, as Valgrind gave up on the program's debug information; "
			"rebuild with -gdwarf-4 or use a newer Valgrind",
			log->source->label);
	if (log->damage.broken > 0)
		return refuse(log, "has no whole call line", err);
	if (run->has_callgrind) {
		status = CGDIFF_ERR_EMPTY;
		cause = "has no calls: --ct-verbose=1 was missing, or --ct-verbose1= matched no "
			"function";
	} else if (run->has_valgrind) {
		cause = "was written by another Valgrind tool than callgrind";
	} else if (run->has_binary) {
		cause = "is a binary file, not a trace";
	} else if (!run->has_text) {
		status = CGDIFF_ERR_EMPTY;
		cause = "is empty";
	}
	return cg_fail(err, status, "%s %s; record a log with: " CG_RECORD_COMMAND,
		       log->source->label, cause);
}

static enum cgdiff_ending find_ending(const struct cg_log *log)
{
	const struct cg_log_run *run = &log->run;
	const uint64_t calls = log->source->calls;
	/* Calls after a report or a trailer show that it was another process's. */
	if (run->crashed && run->crashed_at == calls)
		return CGDIFF_ENDING_SIGNAL;
	if (run->finished && run->finished_at == calls)
		return CGDIFF_ENDING_EXIT;
	if (log->damage.cut_mid_line || run->callgrind_died)
		return CGDIFF_ENDING_CUT_OFF;
	if (run->exec_at == calls)
		return CGDIFF_ENDING_EXEC;
	/* A quiet scoped log has no trailer at all. */
	if (run->left_scope && run->left_scope_at == calls && run->pid == 0)
		return CGDIFF_ENDING_EXIT;
	return CGDIFF_ENDING_CUT_OFF;
}

static bool warn_of_run(const struct cg_log *log, enum cgdiff_ending ending,
			struct cgdiff_error *err)
{
	const struct cg_log_run *run = &log->run;
	const struct {
		bool applies;
		enum cg_limit_code code;
	} limits[] = {
		{ ending == CGDIFF_ENDING_CUT_OFF && !run->callgrind_died, CG_LIMIT_KILLED },
		{ run->callgrind_died, CG_LIMIT_CALLGRIND_FAILED },
		{ ending == CGDIFF_ENDING_EXEC, CG_LIMIT_ENDS_AT_EXEC },
		{ run->spawn_fault, CG_LIMIT_SPAWN_FAULT },
		{ ending == CGDIFF_ENDING_SIGNAL && run->logging_fault && !log->blocks.alone,
		  CG_LIMIT_LOGGING_FAULT },
		{ run->scopes_overlap, CG_LIMIT_SCOPES_OVERLAP },
		{ run->scoped && run->has_threads, CG_LIMIT_SCOPED_THREADS },
	};
	for (size_t i = 0; i < CG_COUNT(limits); i++)
		if (limits[i].applies && !cg_store_limit(&log->source->facts, err, limits[i].code))
			return false;
	return true;
}

static bool warn_of_damage(const struct cg_log *log, struct cgdiff_error *err)
{
	const struct cg_log_damage *damage = &log->damage;
	struct cg_facts *facts = &log->source->facts;
	if (damage->broken > 0 &&
	    !cg_store_limit(
		    facts, err, CG_LIMIT_BROKEN_LINES,
		    .numbers = { damage->broken, damage->first_broken_line, damage->broken_hash }))
		return false;
	return damage->unsure_depths == 0 || cg_store_limit(facts, err, CG_LIMIT_UNSURE_DEPTHS,
							    .numbers = { damage->unsure_depths });
}

bool cg_log_conclude(struct cg_log *log, struct cgdiff_error *err)
{
	if (log->source->calls == 0)
		return explain_no_calls(log, err);
	if (!cg_log_review(log, err) || !check_damage(log, true, err))
		return false;
	struct cg_facts *facts = &log->source->facts;
	const enum cgdiff_ending ending = find_ending(log);
	if (ending != CGDIFF_ENDING_CUT_OFF && !cg_check_program_started(log->source, err))
		return false;
	if (ending == CGDIFF_ENDING_SIGNAL &&
	    (!cg_facts_add(facts, CG_FACT_SIGNAL, cg_span_of(log->run.signal), err) ||
	     !cg_facts_add(facts, CG_FACT_CRASH_REPORT, cg_span_of(log->run.report.text.at), err)))
		return false;
	return cg_facts_add(facts, CG_FACT_ENDING, cg_span_of(cgdiff_ending_name(ending)), err) &&
	       warn_of_run(log, ending, err) && warn_of_damage(log, err) &&
	       cg_unread_warn(&log->run.unread, log->source, err);
}
