#include "record/run_facts.h"

#include "binary/elf.h"
#include "symbols/normalise.h"
#include "trace/limits.h"

#include <stdlib.h>

static bool append_from(struct cg_facts *to, const struct cg_facts *from, size_t start,
			struct cgdiff_error *err)
{
	for (size_t i = start; i < from->entries.count; i++)
		if (!cg_strings_printf(&to->entries, err, "%s", from->entries.at[i]))
			return false;
	return true;
}

static bool mark_cut_off(struct cg_facts *facts, const char *reason, struct cgdiff_error *err)
{
	cg_facts_drop_ending(facts);
	return cg_facts_add(facts, CG_FACT_ENDING,
			    cg_span_of(cgdiff_ending_name(CGDIFF_ENDING_CUT_OFF)), err) &&
	       cg_store_limit(facts, err, CG_LIMIT_STOPPED, .texts = { reason });
}

/* Under callgrind a child is silent, so only its parent's calls show that there is one. */
static bool notice_children(struct cg_run_facts *facts, struct cg_source *source,
			    struct cgdiff_error *err)
{
	const bool forked = facts->forks;
	for (; facts->facts_seen < source->facts.entries.count; facts->facts_seen++)
		facts->forks |=
			cg_starts_with(cg_span_of(source->facts.entries.at[facts->facts_seen]),
				       CG_FACT_CHILDREN "=");
	while (!facts->tracer && facts->symbols_seen < cg_symbols_count(&source->symbols))
		facts->forks |=
			cg_starts_process(cg_symbol(&source->symbols, facts->symbols_seen++));
	return facts->forks == forked || cg_store_limit(&source->facts, err, CG_LIMIT_FORKS);
}

/* Now, and not when the run is over: by then the file may have been rebuilt. */
static bool identify_new_objects(struct cg_run_facts *facts, struct cg_facts *all,
				 struct cgdiff_error *err)
{
	const char *path;
	char identity[CGDIFF_IDENTITY_BYTES];
	size_t known = facts->compilers.count;
	for (size_t position = facts->copy.entries.count;
	     facts->identify && (path = cg_facts_next(all, CG_FACT_OBJECT, &position));)
		if (facts->identify(path, identity) &&
		    !(cg_list_compilers(path, &facts->compilers, err) &&
		      cg_strings_printf(&all->entries, err, CG_FACT_IDENTITY "=%s %s", identity,
					path)))
			return false;
	while (known < facts->compilers.count)
		cg_facts_add(all, CG_FACT_COMPILER, cg_span_of(facts->compilers.at[known++]), err);
	return !cg_failed(err);
}

bool cg_run_facts_update(struct cg_run_facts *facts, struct cg_source *source, bool calls_dropped,
			 bool last, struct cgdiff_error *err)
{
	struct cg_facts *all = &source->facts;
	if (calls_dropped && !facts->partial &&
	    !cg_facts_add(all, CG_FACT_PARTIAL, cg_span_of("paused"), err))
		return false;
	facts->partial = calls_dropped;
	if (!identify_new_objects(facts, all, err) || !notice_children(facts, source, err) ||
	    !append_from(all, &facts->given, 0, err) ||
	    !append_from(&facts->copy, all, facts->copy.entries.count, err))
		return false;
	cg_strings_free(&facts->given.entries);
	return !last || !facts->cut_reason[0] || mark_cut_off(all, facts->cut_reason, err);
}

bool cg_run_facts_conclude(const struct cg_run_facts *facts, bool log_ended, struct cg_facts *out,
			   struct cgdiff_error *err)
{
	if (!append_from(out, &facts->copy, 0, err) || !append_from(out, &facts->given, 0, err))
		return false;
	if (facts->cut_reason[0])
		return mark_cut_off(out, facts->cut_reason, err);
	return log_ended || mark_cut_off(out, "it is a snapshot of a run that went on", err);
}

void cg_run_facts_free(struct cg_run_facts *facts)
{
	cg_strings_free(&facts->given.entries);
	cg_strings_free(&facts->copy.entries);
	cg_strings_free(&facts->compilers);
}
