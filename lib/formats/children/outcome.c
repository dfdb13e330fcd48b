#include "formats/children/outcome.h"

#include <inttypes.h>

enum {
	MOST_WARNINGS = 3 /* About children, of which there may be thousands. */
};

bool cg_outcome_start(struct cg_outcome *outcome, const struct cg_process_tree *processes,
		      struct cgdiff_error *err)
{
	struct cg_facts *facts = outcome->facts;
	bool execs = false;
	for (size_t i = 1; i < processes->count; i++) {
		execs |= !processes->at[i].forked;
		if (!cg_strings_printf(&facts->entries, err, CG_FACT_PROCESS "=%zu %" PRIu32 " %s",
				       i, processes->at[i].parent, processes->at[i].command))
			return false;
	}
	return cg_facts_add(facts, CG_FACT_COMMAND, cg_span_of(processes->at[0].command), err) &&
	       cg_strings_printf(&facts->entries, err, CG_FACT_LOGS "=%zu", processes->count) &&
	       (!execs || cg_facts_add(facts, CG_FACT_LOST_AT_EXEC, cg_span_of("before"), err));
}

static bool add_objects(struct cg_outcome *outcome, const struct cg_facts *own,
			struct cgdiff_error *err)
{
	const char *path;
	for (size_t position = 0; (path = cg_facts_next(own, CG_FACT_OBJECT, &position));) {
		const uint32_t known = outcome->objects.table.count;
		uint32_t id;
		if (!cg_intern(&outcome->objects, path, strlen(path), &id, err) ||
		    (id >= known &&
		     !cg_facts_add(outcome->facts, CG_FACT_OBJECT, cg_span_of(path), err)))
			return false;
	}
	return true;
}

static bool add_first(struct cg_outcome *outcome, const struct cg_facts *own,
		      struct cgdiff_error *err)
{
	for (size_t i = 0; i < own->entries.count; i++) {
		const char *entry = own->entries.at[i];
		if (!cg_is_one_of(cg_fact_key(entry), CG_FACT_COMMAND
				  " " CG_FACT_OBJECT " " CG_FACT_RETURNS " " CG_FACT_SHARED_LINE) &&
		    !cg_strings_printf(&outcome->facts->entries, err, "%s", entry))
			return false;
	}
	return true;
}

/* A child that is cut off does not end the run, which then only lacks calls. */
static bool add_limits(struct cg_outcome *outcome, const struct cg_source *log,
		       struct cgdiff_error *err)
{
	struct cg_limits limits = { 0 };
	cg_limits_add_stored(&limits, &log->facts, CGDIFF_A, err);
	for (size_t i = 0; i < limits.list.count; i++) {
		struct cg_limit limit = limits.list.at[i];
		limit.log = strrchr(log->label, '/') + 1;
		if (limit.kind == CGDIFF_DOUBT_CUT_OFF)
			limit.kind = CGDIFF_DOUBT_MISSING_CALLS;
		if (limit.code == CG_LIMIT_ENDS_AT_EXEC)
			continue;
		/* Any limit may be a hole, so only repeats are left out. Broken lines are never
		 * repeats, as each log's are compared. */
		const bool is_repeat =
			outcome->has_limit[limit.code] && limit.code != CG_LIMIT_BROKEN_LINES;
		outcome->has_limit[limit.code] = true;
		if (!is_repeat || outcome->warnings++ < MOST_WARNINGS)
			cg_facts_add_limit(outcome->facts, limit, err);
	}
	cg_limits_free(&limits);
	return !cg_failed(err);
}

static bool add_child(struct cg_outcome *outcome, uint32_t process, const struct cg_source *log,
		      struct cgdiff_error *err)
{
	const enum cgdiff_ending ending =
		log->calls ? cg_facts_ending(&log->facts) : CGDIFF_ENDING_CUT_OFF;
	const char *signal = cg_facts_get(&log->facts, CG_FACT_SIGNAL);
	outcome->lost_at_exec += ending == CGDIFF_ENDING_EXEC;
	return add_limits(outcome, log, err) &&
	       cg_strings_printf(&outcome->facts->entries, err,
				 CG_FACT_PROCESS_ENDING "=%" PRIu32 " %s%s%s", process,
				 cgdiff_ending_name(ending), signal ? " " : "",
				 signal ? signal : "");
}

bool cg_outcome_add(struct cg_outcome *outcome, uint32_t process, const struct cg_source *log,
		    struct cgdiff_error *err)
{
	return add_objects(outcome, &log->facts, err) &&
	       (process == 0 ? add_first(outcome, &log->facts, err)
			     : add_child(outcome, process, log, err));
}

bool cg_outcome_conclude(struct cg_outcome *outcome, struct cgdiff_error *err)
{
	const uint64_t lost = outcome->lost_at_exec;
	if (outcome->warnings > MOST_WARNINGS &&
	    !cg_store_limit(outcome->facts, err, CG_LIMIT_MORE_OF_LOGS,
			    .numbers = { outcome->warnings - MOST_WARNINGS }))
		return false;
	return lost == 0 ||
	       (cg_facts_add(outcome->facts, CG_FACT_LOST_AT_EXEC, cg_span_of("after"), err) &&
		cg_store_limit(outcome->facts, err, CG_LIMIT_LOST_PROGRAMS, .numbers = { lost }));
}
