/* Stores a trace as a dump: its events as they are, or with rules the calls that they leave. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "diff/caveats.h"
#include "formats/dump/writer.h"
#include "io/descriptor.h"
#include "io/output.h"
#include "record/convert/blanking.h"
#include "record/convert/viewed.h"
#include "trace/details.h"
#include "trace/emitter.h"

struct packer {
	struct cgdiff_trace *trace;
	struct cgdiff_error *err;
	struct cg_view_setup setup;
	bool has_rules;
	struct cgdiff_output *output;
	struct cg_dump_writer *writer;
	struct cg_blanker blanker; /* Its rules are NULL if there is nothing to blank. */
	struct cg_batch batch;

	/* For a pruned dump, whose symbols have their final names. */
	struct cg_pipeline *pipeline;
	struct cg_symbols symbols;
	struct cg_map renumbered;
	struct cg_map uses; /* Of each thread number, as last written. */
	struct cg_emitter emitted, place;
	uint32_t flags;
};

static bool write_events(struct packer *packer, const struct cg_event *events, size_t count)
{
	return packer->blanker.rules
		       ? cg_write_blanked(&packer->blanker, packer->writer, events, count)
		       : cg_dump_write(packer->writer, events, count);
}

static bool write_batch(struct packer *packer)
{
	const struct cg_unknown_part *unknown = &packer->trace->source.unknown;
	return write_events(packer, packer->batch.events, packer->batch.count) &&
	       (!unknown->bytes.at || (cg_flush_blanked(&packer->blanker, packer->writer) &&
				       cg_dump_write_unknown(packer->writer, unknown)));
}

/* Without a writer, this only reads them. */
static bool copy_events(struct packer *packer)
{
	bool more;
	packer->trace->source.wants_unknown = true;
	/* The flow holds every value, so no rule could keep anything out of it. */
	struct cg_flow_log *flow = &packer->trace->source.flow;
	flow->is_wanted = flow->is_stored = packer->writer && !packer->has_rules;
	do {
		more = cg_trace_read(packer->trace, &packer->batch, packer->err);
	} while (!cg_failed(packer->err) && (!packer->writer || write_batch(packer)) && more);
	flow->was_skipped &= packer->has_rules;
	return !cg_failed(packer->err) &&
	       cg_publish_caveats(&packer->trace->pack_limits, packer->trace, NULL, packer->err);
}

static bool put(struct packer *packer, enum cg_event_kind kind, uint32_t value, uint32_t depth)
{
	struct cg_event events[CG_MOST_EMITTED];
	return write_events(
		packer, events,
		cg_emit(&packer->emitted, packer->place, cg_event(kind, value, depth), events));
}

static bool renumber(struct packer *packer, const struct cg_call *call, uint32_t *symbol)
{
	const uint64_t key = (uint64_t)call->name << 32 | cg_call_symbol(call);
	const uint64_t known = cg_map_get(&packer->renumbered, key);
	*symbol = (uint32_t)known - 1;
	if (known)
		return true;
	const struct cg_symbol logged = cg_logged_symbol(packer->trace, call);
	return cg_symbols_add(&packer->symbols,
			      cg_span_of(cg_name(packer->setup.names, call->name)),
			      cg_span_of(logged.object), logged.offset, symbol, packer->err) &&
	       cg_map_set(&packer->renumbered, key, (uint64_t)*symbol + 1, packer->err);
}

static bool put_thread(struct packer *packer, struct cgdiff_thread thread, uint32_t process)
{
	const uint64_t key = (uint64_t)process << 32 | thread.number;
	packer->place = (struct cg_emitter){ packer->emitted.line, thread.number, process };
	if (thread.use == CG_MAX(cg_map_get(&packer->uses, key), 1))
		return true;
	return put(packer, CG_EVENT_NEW_THREAD, thread.use, 0) &&
	       cg_map_set(&packer->uses, key, thread.use, packer->err);
}

static bool put_call(struct packer *packer, const struct cg_call *call)
{
	packer->place.line = cg_call_line(call);
	const uint32_t flags = call->shape & CG_CALL_FLAGS;
	if (flags != packer->flags && !put(packer, CG_EVENT_FLAGS, flags, 0))
		return false;
	packer->flags = flags;
	uint32_t symbol;
	return renumber(packer, call, &symbol) &&
	       put(packer, CG_EVENT_VIEWED_CALL, symbol, cg_call_depth(call));
}

/* Writes those from *at on that lie before the call on `end_line`. */
static bool put_details(struct packer *packer, const struct cg_detail *details, size_t *at,
			size_t end, uint64_t end_line)
{
	struct cg_event events[CG_MOST_EMITTED + CG_BATCH_MARGIN];
	for (; *at < end && cg_origin_line(details[*at].origin) < end_line;
	     *at += cg_event_size(details[*at].event)) {
		const struct cg_detail *detail = &details[*at];
		packer->place.line = cg_origin_line(detail->origin) + 1;
		const size_t count =
			cg_emit(&packer->emitted, packer->place, detail->event, events);
		cg_copy_payload(events + count, detail);
		if (!write_events(packer, events, count - 1 + cg_event_size(detail->event)))
			return false;
	}
	return true;
}

static bool put_chunk(void *context, const struct cg_chunk *chunk)
{
	struct packer *packer = context;
	size_t at = 0, detail = 0;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		const struct cg_segment *segment = &chunk->segments.at[i];
		if ((at < segment->calls_end || detail < segment->details_end) &&
		    !put_thread(packer, segment->thread, segment->process))
			return false;
		for (; at < segment->calls_end; at++)
			if (!put_details(packer, chunk->details.at, &detail, segment->details_end,
					 cg_call_line(&chunk->calls.at[at])) ||
			    !put_call(packer, &chunk->calls.at[at]))
				return false;
		if (!put_details(packer, chunk->details.at, &detail, segment->details_end,
				 UINT64_MAX))
			return false;
	}
	return true;
}

/* Rules about values prune nothing. A comparison applies those of both its dumps. */
static bool note_value_rules(struct cg_facts *facts, const struct cgdiff_rules *rules,
			     struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action == CG_IGNORE_VALUE &&
		    !cg_facts_add(facts, CG_FACT_VALUE_RULE, cg_span_of(rules->list.at[i].text),
				  err))
			return false;
	return true;
}

/* Sets up the pipeline if the dump is to be pruned. */
static bool prepare(struct packer *packer, const struct cgdiff_view *view)
{
	struct cgdiff_view wanted;
	if (!cg_copy_options(&wanted, sizeof(wanted), view, packer->err) ||
	    !note_value_rules(&packer->trace->source.facts, wanted.rules, packer->err))
		return false;
	packer->has_rules = cgdiff_rules_count(wanted.rules) > 0;
	packer->blanker.rules = cg_rules_blank(wanted.rules) ? wanted.rules : NULL;
	if (!cg_rules_concern_calls(wanted.rules))
		return cg_trace_claim(packer->trace, packer->err);
	if (!cg_view_setup_init(&packer->setup, view, &packer->trace, 1, packer->err))
		return false;
	packer->setup.aspects = CG_DETAILED_ASPECTS;
	if (!packer->setup.stored) {
		packer->pipeline = cg_pipeline_new(packer->trace, &packer->setup, packer->err);
		return packer->pipeline != NULL;
	}
	for (size_t i = 0; i < cgdiff_rules_count(wanted.rules); i++)
		if (wanted.rules->list.at[i].action != CG_IGNORE_VALUE &&
		    !cg_rules_contain(packer->setup.stored, cgdiff_rules_text(wanted.rules, i)))
			return cg_fail(
				packer->err, CGDIFF_ERR_USAGE,
				"%s is pruned already; pack the original trace with all the rules",
				packer->trace->source.label);
	return cg_trace_claim(packer->trace, packer->err);
}

/* It is read for its facts, but need not be compressed again. */
static bool copy_snapshot(struct packer *packer, const char *path)
{
	const int fd = packer->trace->fd;
	return copy_events(packer) && ((lseek(fd, 0, SEEK_SET) == 0 &&
					cg_copy_rest(fd, cgdiff_output_fd(packer->output))) ||
				       cg_fail_errno(packer->err, "cannot write %s", path));
}

/* Values, input, output and variables may be secret. So may anything in a private file. */
static bool is_private(const struct cgdiff_trace *trace)
{
	const struct cg_source *source = &trace->source;
	struct stat file;
	return (source->aspects & ~(uint32_t)CGDIFF_ASPECT_BRANCHES) ||
	       cg_facts_get(&source->foreseen, CG_FACT_ENVIRONMENT) ||
	       cg_facts_get(&source->facts, CG_FACT_ENVIRONMENT) ||
	       (trace->has_path && fstat(trace->fd, &file) == 0 &&
		!(file.st_mode & (S_IRGRP | S_IROTH)));
}

static void pack(struct packer *packer, const char *path, const struct cgdiff_view *view)
{
	const struct cg_source *source = &packer->trace->source;
	if (prepare(packer, view))
		packer->output = cg_output_open(path, is_private(packer->trace), packer->err);
	if (!packer->output)
		return;
	if (packer->trace->is_snapshot && !packer->has_rules) {
		if (copy_snapshot(packer, path))
			cg_output_commit(packer->output, packer->err);
		return;
	}
	packer->blanker.symbols = packer->pipeline ? &packer->symbols : &source->symbols;
	packer->writer = cg_dump_writer_new(cgdiff_output_fd(packer->output), path,
					    packer->blanker.symbols, &source->facts, packer->err);
	if (!packer->writer ||
	    !(packer->pipeline ? cg_write_view(packer->pipeline, &packer->setup, put_chunk, packer)
			       : copy_events(packer)))
		return;
	/* A dump that comes through a pipe names its variables only at the end. */
	if (is_private(packer->trace))
		cg_output_restrict(packer->output);
	if (cg_flush_blanked(&packer->blanker, packer->writer) &&
	    cg_dump_finish(packer->writer, &packer->trace->source))
		cg_output_commit(packer->output, packer->err);
}

enum cgdiff_status cgdiff_pack(struct cgdiff_trace *trace, const char *path,
			       const struct cgdiff_view *view,
			       const struct cgdiff_caveats **caveats, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct packer *packer = cg_allocate(sizeof(*packer), &fault);
	if (caveats)
		*caveats = &trace->pack_limits.lent;
	if (!packer)
		return cg_report(&fault, err);
	packer->trace = trace;
	packer->err = packer->blanker.err = &fault;
	packer->emitted = packer->blanker.place = CG_START_OF_TRACE;
	pack(packer, path, view);
	cg_dump_writer_free(packer->writer);
	cgdiff_output_close(packer->output);
	cg_pipeline_free(packer->pipeline);
	cg_view_setup_free(&packer->setup);
	cg_blanker_free(&packer->blanker);
	cg_symbols_free(&packer->symbols);
	free(packer->renumbered.slots);
	free(packer->uses.slots);
	free(packer);
	return cg_report(&fault, err);
}
