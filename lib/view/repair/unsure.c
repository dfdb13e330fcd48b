#include "view/repair/unsure.h"

#include <inttypes.h>

bool cg_program_may_call(const char *name)
{
	static const char *const internals[] = { "_int_",      "__lll_",       "__futex_",
						 "__pthread_", "__condvar_",   "_itoa",
						 "_IO_file_",  "_IO_default_", "__mpn_" };
	for (size_t i = 0; name[0] == '_' && i < CG_COUNT(internals); i++)
		if (cg_starts_with(cg_span_of(name), internals[i]))
			return false;
	return true;
}

/* Folds a value into a thread's hash, and keeps `sum` the sum of all threads' hashes. */
static void fold(uint64_t *sum, uint64_t *hash, uint64_t value)
{
	*sum -= *hash;
	*hash = cg_mix(*hash + 1, value);
	*sum += *hash;
}

/* A run may start a million threads, so each takes the place of the last that had its number. */
static struct cg_unsure_thread *find_thread(struct cg_unsure_lines *unsure,
					    const struct cg_segment *segment,
					    struct cgdiff_error *err)
{
	const struct cg_emitter place = { .process = segment->process,
					  .thread = segment->thread.number };
	size_t index;
	if (!cg_thread_index(&unsure->thread_indexes, place, &index, err) ||
	    !CG_RESERVE(unsure->threads, index + 1, err))
		return NULL;
	struct cg_unsure_thread *thread = &unsure->threads.at[index];
	if (thread->lane != segment->lane)
		*thread = (struct cg_unsure_thread){ .lane = segment->lane };
	return thread;
}

bool cg_unsure_add(struct cg_unsure_lines *unsure, struct cg_chunk *chunk,
		   const struct cg_names *names, bool is_pruned, struct cgdiff_error *err)
{
	struct cg_unsure_digest *digest = &unsure->digest;
	size_t first_call = 0, at = 0;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		const struct cg_segment *segment = &chunk->segments.at[i];
		struct cg_unsure_thread *thread = find_thread(unsure, segment, err);
		if (!thread)
			return false;
		for (size_t call = first_call; at < segment->hidden_end; at++) {
			struct cg_hidden_call *line = &chunk->hidden.at[at];
			const uint32_t id = cg_name_id(line->name);
			if (!CG_RESERVE(unsure->hidden, (size_t)id + 1, err))
				return false;
			unsure->hidden.at[id].lines++;
			if (CG_LIKELY(!(line->depth & CG_UNSURE_LINE)))
				continue;
			line->depth &= ~CG_UNSURE_LINE;
			unsure->hidden.at[id].is_unsure = true;
			digest->lines++;
			digest->lines_at_cap += line->depth == CG_DEPTH_CAP;
			fold(&digest->names, &thread->names, cg_name_hash(names, line->name));
			if (is_pruned)
				continue;
			while (call < segment->calls_end &&
			       chunk->calls.at[call].origin < line->origin)
				call++;
			fold(&digest->places, &thread->places, thread->calls + call - first_call);
		}
		thread->calls += segment->calls_end - first_call;
		first_call = segment->calls_end;
	}
	return true;
}

void cg_unsure_free(const struct cg_unsure_lines *unsure)
{
	free(unsure->thread_indexes.slots);
	free(unsure->threads.at);
	free(unsure->hidden.at);
}

bool cg_unsure_store(const struct cg_unsure_lines *unsure, struct cg_facts *facts,
		     struct cgdiff_error *err)
{
	const struct cg_unsure_digest *digest = &unsure->digest;
	/* A trace that says what was left out of it has been through a view before. */
	return cg_facts_get(facts, CG_FACT_LEFT_OUT) ||
	       cg_strings_printf(&facts->entries, err,
				 CG_FACT_UNSURE "=%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
				 digest->lines, digest->lines_at_cap, digest->names,
				 digest->places);
}

bool cg_unsure_load(const struct cg_unsure_lines *unsure, const struct cg_facts *facts,
		    struct cg_unsure_digest *digest)
{
	*digest = unsure->digest;
	if (!cg_facts_get(facts, CG_FACT_VIEW))
		return true;
	const char *stored = cg_facts_get(facts, CG_FACT_UNSURE);
	struct cg_span text = cg_span_of(stored ? stored : "");
	return cg_take_number(&text, 10, &digest->lines) && cg_take(&text, " ") &&
	       cg_take_number(&text, 10, &digest->lines_at_cap) && cg_take(&text, " ") &&
	       cg_take_number(&text, 10, &digest->names) && cg_take(&text, " ") &&
	       cg_take_number(&text, 10, &digest->places);
}
