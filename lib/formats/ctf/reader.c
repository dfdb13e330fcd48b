/* Turns the records of a CTF folder into events, through the code that knows their tracer. */
#include <stdlib.h>

#include "formats/ctf/ctf.h"
#include "formats/ctf/folder.h"
#include "formats/ctf/overwritten.h"
#include "formats/ctf/writer.h"

bool cg_ctf_emit(struct cg_ctf *ctf, enum cg_event_kind kind, uint32_t value, uint32_t depth)
{
	if (depth > CG_MAX_DEPTH)
		return cg_fail(&ctf->fault, CGDIFF_ERR_LIMIT,
			       "%s nests deeper than %s, which is the limit", ctf->source->label,
			       cgdiff_cardinal(CG_MAX_DEPTH).text);
	const struct cg_event event = cg_event(kind, value, depth);
	ctf->source->calls += cg_event_is_call(event);
	return CG_PUSH(ctf->events, event, &ctf->fault);
}

bool cg_ctf_switch(struct cg_ctf *ctf, uint32_t number)
{
	if (number == ctf->current_thread)
		return true;
	if (number >= CG_MAX_THREADS)
		return cg_fail(&ctf->fault, CGDIFF_ERR_LIMIT,
			       "%s has more than %s threads, which is the limit",
			       ctf->source->label, cgdiff_cardinal(CG_MAX_THREADS).text);
	ctf->current_thread = number;
	return cg_ctf_emit(ctf, CG_EVENT_THREAD, number, 0);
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
	struct cg_ctf_thread *thread = &ctf->threads.at[id - 1];
	return cg_ctf_switch(ctf, thread->number) ? thread : NULL;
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

static bool take_loss(void *context, uint64_t count, const char *unit)
{
	return cg_ctf_lose(context, count, unit);
}

static bool says(const struct cg_ctf_environment *environment, const char *key, const char *wanted)
{
	const char *value = cg_ctf_text(environment, key);
	return value && strcmp(value, wanted) == 0;
}

static bool begin_trace(void *context, const struct cg_ctf_environment *environment)
{
	struct cg_ctf *ctf = context;
	ctf->is_x86_64 |= says(environment, "machine", "x86_64");
	ctf->is_lttng |= says(environment, "tracer_name", "lttng-ust");
	return !says(environment, "tracer_name", CG_CTF_TRACER) ||
	       cg_export_begin(ctf, environment);
}

static bool take_declaration(void *context, const char *name)
{
	struct cg_ctf *ctf = context;
	if (!CG_RESERVE(ctf->types, ctf->types.count + 1, &ctf->fault))
		return false;
	struct cg_ctf_type *type = &ctf->types.at[ctf->types.count++];
	type->name = cg_copy_string(name, strlen(name), &ctf->fault);
	if (!type->name)
		return false;
	cg_export_declare(type);
	cg_lttng_declare(type);
	return cg_perf_declare(ctf, type);
}

static bool take_record(void *context, const struct cg_ctf_record *record)
{
	struct cg_ctf *ctf = context;
	const struct cg_ctf_type *type = &ctf->types.at[record->type];
	return !type->take || type->take(ctf, record);
}

static bool conclude(struct cg_ctf *ctf)
{
	if (!cg_export_conclude(ctf) || !cg_lttng_conclude(ctf) || !cg_perf_conclude(ctf))
		return false;
	return ctf->source->calls > 0 ||
	       cg_fail(&ctf->fault, CGDIFF_ERR_EMPTY,
		       "%s is a CTF trace with no calls: it has no func_entry of LTTng, no system "
		       "call of perf and no call of cgdiff",
		       ctf->source->label);
}

static bool fill(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct cg_ctf *ctf = reader;
	while (batch->count < CG_BATCH_EVENTS) {
		if (ctf->delivered < ctf->events.count) {
			batch->events[batch->count++] = ctf->events.at[ctf->delivered++];
			continue;
		}
		if (ctf->ended && cg_failed(&ctf->fault))
			return batch->count > 0 ||
			       cg_fail(err, ctf->fault.status, "%s", ctf->fault.message);
		if (ctf->ended)
			return false;
		ctf->delivered = ctf->events.count = 0;
		ctf->ended = !cg_ctf_decoder_step(ctf->decoder);
		if (ctf->ended && !cg_failed(&ctf->fault))
			conclude(ctf);
	}
	return true;
}

static void close_ctf(void *reader)
{
	struct cg_ctf *ctf = reader;
	cg_ctf_decoder_free(ctf->decoder);
	for (size_t i = 0; i < ctf->types.count; i++)
		free(ctf->types.at[i].name);
	for (size_t i = 0; i < ctf->threads.count; i++) {
		free(ctf->threads.at[i].stack.at);
		free(ctf->threads.at[i].syscall.at);
	}
	for (size_t i = 0; i < ctf->mappings.count; i++) {
		free(ctf->mappings.at[i].path);
		free(ctf->mappings.at[i].build_id);
		cg_binary_close(ctf->mappings.at[i].binary);
	}
	free(ctf->types.at);
	free(ctf->threads.at);
	free(ctf->mappings.at);
	free(ctf->events.at);
	free(ctf->thread_ids.slots);
	free(ctf->uses.slots);
	free(ctf->symbol_ids.slots);
	free(ctf->recorded.slots);
	cg_interner_free(&ctf->syscall_names);
	free(ctf);
}

static void check_start(struct cg_ctf *ctf, const struct cg_strings *traces)
{
	uint64_t packets = 0;
	for (struct cg_ctf_chunks chunks = { 0 }; cg_ctf_next_trace(traces, &chunks);)
		if (!cg_lttng_count_overwritten(&chunks, &packets, &ctf->fault))
			return;
	if (packets > 0)
		cg_fail(&ctf->fault, CGDIFF_ERR_FORMAT,
			"%s has lost events: the tracer discarded its first %s packet%s; record "
			"again without --overwrite, --snapshot or --tracefile-count, or if the "
			"session was rotated, name its folder with all its archives",
			ctf->source->label, cgdiff_cardinal(packets).text, cg_plural(packets));
}

static void *open_ctf(struct cg_source *source, struct cgdiff_error *err)
{
	struct cg_ctf *ctf = cg_allocate(sizeof(*ctf), err);
	if (!ctf)
		return NULL;
	ctf->source = source;
	ctf->handler = (struct cg_ctf_handler){ ctf, begin_trace, take_declaration, take_record,
						take_loss };
	ctf->line = ctf->current_thread = ctf->last_number = 1;
	struct cg_strings traces = { 0 };
	if (cg_ctf_find_traces(source->label, &traces, &ctf->fault) && traces.count == 0)
		cg_fail(&ctf->fault, CGDIFF_ERR_FORMAT,
			"%s is a folder, but neither a CTF trace nor an LTTng session",
			source->label);
	for (size_t i = 0; i < traces.count; i++)
		if (cg_ctf_version(traces.at[i]) > 1)
			cg_fail(&ctf->fault, CGDIFF_ERR_UNSUPPORTED,
				"%s is in CTF 2, and cgdiff reads CTF 1.8; record it again in a "
				"session "
				"made with `lttng create --trace-format=ctf-1.8`",
				source->label);
	if (!cg_failed(&ctf->fault))
		ctf->decoder =
			cg_ctf_decoder_new(source->label, &traces, &ctf->handler, &ctf->fault);
	if (ctf->decoder && ctf->is_lttng)
		check_start(ctf, &traces);
	cg_strings_free(&traces);
	if (!cg_failed(&ctf->fault))
		return ctf;
	cg_fail(err, ctf->fault.status, "%s", ctf->fault.message);
	close_ctf(ctf);
	return NULL;
}

const struct cg_reader_ops cg_ctf_reader = {
	.format = CGDIFF_FORMAT_CTF,
	.open = open_ctf,
	.fill = fill,
	.close = close_ctf,
};
