/* Turns the records of a CTF folder into events, through the code that knows their tracer. */
#include <stdlib.h>

#include "formats/ctf/ctf.h"
#include "formats/ctf/writer.h"

static bool take_setting(struct cg_ctf *ctf, const char *key, const char *value)
{
	if (strcmp(key, "tracer_name") == 0) {
		ctf->is_export = strcmp(value, CG_CTF_TRACER) == 0;
		ctf->is_lttng |= strcmp(value, "lttng-ust") == 0;
	}
	ctf->is_x86_64 |= strcmp(key, "machine") == 0 && strcmp(value, "x86_64") == 0;
	return !ctf->is_export || cg_export_setting(ctf, key, value);
}

static bool take_declaration(struct cg_ctf *ctf, const char *name)
{
	if (!CG_PUSH(ctf->types, (struct cg_ctf_type){ 0 }, &ctf->fault))
		return false;
	struct cg_ctf_type *type = &ctf->types.at[ctf->types.count - 1];
	cg_export_declare(type, cg_span_of(name));
	cg_lttng_declare(type, cg_span_of(name));
	return cg_perf_declare(ctf, type, cg_span_of(name));
}

static bool take_record(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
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
		free(ctf->types.at[i].syscall);
	for (size_t i = 0; i < ctf->threads.count; i++) {
		free(ctf->threads.at[i].stack.at);
		free(ctf->threads.at[i].syscall.at);
	}
	for (size_t i = 0; i < ctf->mappings.count; i++) {
		free(ctf->mappings.at[i].path);
		free(ctf->mappings.at[i].build_id);
		cg_elf_close(&ctf->mappings.at[i].elf);
	}
	free(ctf->types.at);
	free(ctf->threads.at);
	free(ctf->mappings.at);
	free(ctf->events.at);
	free(ctf->thread_ids.slots);
	free(ctf->uses.slots);
	free(ctf->symbol_ids.slots);
	free(ctf);
}

static void check_start(struct cg_ctf *ctf, const struct cg_ctf_traces *traces)
{
	uint64_t packets = 0;
	for (size_t i = 0; i < traces->count; i++)
		if (!cg_lttng_count_overwritten(&traces->at[i], &packets, &ctf->fault))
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
	static const struct cg_ctf_handler handler = { take_setting, take_declaration, take_record,
						       cg_ctf_lose };
	struct cg_ctf *ctf = cg_allocate(sizeof(*ctf), err);
	if (!ctf)
		return NULL;
	ctf->source = source;
	ctf->emitter = ctf->place = CG_START_OF_TRACE;
	ctf->last_number = 1;
	struct cg_ctf_traces traces = { 0 };
	if (cg_ctf_find_traces(source->label, &traces, &ctf->fault) && traces.count == 0)
		cg_fail(&ctf->fault, CGDIFF_ERR_FORMAT,
			"%s is a folder, but neither a CTF trace nor an LTTng session; for the "
			"logs of one run's processes, give --children",
			source->label);
	if (!cg_failed(&ctf->fault))
		ctf->decoder =
			cg_ctf_decoder_new(source->label, &traces, &handler, ctf, &ctf->fault);
	if (ctf->decoder && ctf->is_lttng)
		check_start(ctf, &traces);
	cg_ctf_traces_free(&traces);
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
