/* What the code for every tracer needs to make events: threads, limits and losses. */
#include "formats/ctf/ctf.h"

bool cg_ctf_emit(struct cg_ctf *ctf, enum cg_event_kind kind, uint32_t value, uint32_t depth)
{
	if (depth > CG_MAX_DEPTH)
		return cg_fail(&ctf->fault, CGDIFF_ERR_LIMIT,
			       "%s nests deeper than %s, which is the limit", ctf->source->label,
			       cgdiff_cardinal(CG_MAX_DEPTH).text);
	if (ctf->place.thread >= CG_MAX_THREADS)
		return cg_fail(&ctf->fault, CGDIFF_ERR_LIMIT,
			       "%s has more than %s threads, which is the limit",
			       ctf->source->label, cgdiff_cardinal(CG_MAX_THREADS).text);
	if (!CG_RESERVE(ctf->events, ctf->events.count + CG_MOST_EMITTED, &ctf->fault))
		return false;
	const struct cg_event event = cg_event(kind, value, depth);
	ctf->source->calls += cg_event_is_call(event);
	ctf->events.count +=
		cg_emit(&ctf->emitter, ctf->place, event, ctf->events.at + ctf->events.count);
	ctf->place = ctf->emitter;
	return true;
}

/* The system's ids change from run to run, so threads are numbered as Valgrind would. */
static uint32_t number_thread(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const uint64_t tid = record->numbers[CG_CTF_TID];
	const bool is_other = cg_ctf_has(record, CG_CTF_PID) && tid != 0 && tid <= INT32_MAX &&
			      tid != record->numbers[CG_CTF_PID];
	if (ctf->has_main_thread || is_other)
		return ++ctf->last_number;
	ctf->has_main_thread = true;
	return 1;
}

struct cg_ctf_thread *cg_ctf_enter_thread(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const uint64_t key = record->numbers[CG_CTF_PID] << 40 ^ record->numbers[CG_CTF_TID];
	size_t id = (size_t)cg_map_get(&ctf->thread_ids, key);
	if (id == 0) {
		const struct cg_ctf_thread fresh = { .number = number_thread(ctf, record) };
		id = ctf->threads.count + 1;
		if (!CG_PUSH(ctf->threads, fresh, &ctf->fault) ||
		    !cg_map_set(&ctf->thread_ids, key, id, &ctf->fault))
			return NULL;
	}
	ctf->place.thread = ctf->threads.at[id - 1].number;
	return &ctf->threads.at[id - 1];
}

/* A gap can hide any difference, and look like any, so no verdict may rest on such a trace. */
bool cg_ctf_lose(struct cg_ctf *ctf, uint64_t count, const char *unit)
{
	return cg_fail(&ctf->fault, CGDIFF_ERR_FORMAT,
		       "%s has lost events: the tracer discarded %s %s%s after %s call%s; record "
		       "again with buffers that block, or larger ones, as cgdiff-ctf(5) shows",
		       ctf->source->label, count ? cgdiff_cardinal(count).text : "some", unit,
		       cg_plural(count), cgdiff_cardinal(ctf->source->calls).text,
		       cg_plural(ctf->source->calls));
}
