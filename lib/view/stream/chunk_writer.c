#include "view/stream/chunk_writer.h"

#include <inttypes.h>

#include "trace/details.h"

static bool put(struct cg_chunk_writer *writer, enum cg_event_kind kind, uint32_t value,
		uint32_t depth)
{
	struct cg_event events[CG_MOST_EMITTED];
	return writer->write(
		writer->context, events,
		cg_emit(&writer->emitted, writer->place, cg_event(kind, value, depth), events));
}

static bool renumber(struct cg_chunk_writer *writer, const struct cg_call *call, uint32_t *symbol)
{
	const uint64_t key = (uint64_t)call->name << 32 | cg_call_symbol(call);
	const uint64_t known = cg_map_get(&writer->renumbered, key);
	*symbol = (uint32_t)known - 1;
	if (known)
		return true;
	const struct cg_symbol logged = cg_logged_symbol(writer->logged, call);
	return cg_symbols_add(&writer->symbols, cg_span_of(cg_name(writer->names, call->name)),
			      cg_span_of(logged.object), logged.offset, symbol, writer->err) &&
	       cg_map_set(&writer->renumbered, key, (uint64_t)*symbol + 1, writer->err);
}

static bool put_thread(struct cg_chunk_writer *writer, struct cgdiff_thread thread,
		       uint32_t process)
{
	const uint64_t key = (uint64_t)process << 32 | thread.number;
	writer->place = (struct cg_emitter){ writer->emitted.line, thread.number, process };
	if (thread.use == CG_MAX(cg_map_get(&writer->uses, key), 1))
		return true;
	return put(writer, CG_EVENT_NEW_THREAD, thread.use, 0) &&
	       cg_map_set(&writer->uses, key, thread.use, writer->err);
}

static bool put_call(struct cg_chunk_writer *writer, const struct cg_call *call)
{
	writer->place.line = cg_call_line(call);
	const uint32_t flags = call->shape & CG_CALL_FLAGS;
	if (flags != writer->flags && !put(writer, CG_EVENT_FLAGS, flags, 0))
		return false;
	writer->flags = flags;
	uint32_t symbol;
	return renumber(writer, call, &symbol) &&
	       put(writer, CG_EVENT_VIEWED_CALL, symbol, cg_call_depth(call));
}

/* Writes those from *at on that lie before the call on `end_line`. */
static bool put_details(struct cg_chunk_writer *writer, const struct cg_detail *details, size_t *at,
			size_t end, uint64_t end_line)
{
	struct cg_event events[CG_MOST_EMITTED + CG_BATCH_MARGIN];
	for (; *at < end && cg_origin_line(details[*at].origin) < end_line;
	     *at += cg_event_size(details[*at].event)) {
		const struct cg_detail *detail = &details[*at];
		writer->place.line = cg_origin_line(detail->origin) + 1;
		const size_t count =
			cg_emit(&writer->emitted, writer->place, detail->event, events);
		cg_copy_payload(events + count, detail);
		if (!writer->write(writer->context, events,
				   count - 1 + cg_event_size(detail->event)))
			return false;
	}
	return true;
}

bool cg_write_chunk(struct cg_chunk_writer *writer, const struct cg_chunk *chunk)
{
	size_t at = 0, detail = 0;
	if (writer->emitted.line == 0)
		writer->emitted = CG_START_OF_TRACE;
	for (size_t i = 0; i < chunk->segments.count; i++) {
		const struct cg_segment *segment = &chunk->segments.at[i];
		if ((at < segment->calls_end || detail < segment->details_end) &&
		    !put_thread(writer, segment->thread, segment->process))
			return false;
		for (; at < segment->calls_end; at++)
			if (!put_details(writer, chunk->details.at, &detail, segment->details_end,
					 cg_call_line(&chunk->calls.at[at])) ||
			    !put_call(writer, &chunk->calls.at[at]))
				return false;
		if (!put_details(writer, chunk->details.at, &detail, segment->details_end,
				 UINT64_MAX))
			return false;
	}
	return true;
}

void cg_chunk_writer_free(struct cg_chunk_writer *writer)
{
	cg_symbols_free(&writer->symbols);
	free(writer->renumbered.slots);
	free(writer->uses.slots);
}

/* A view drops the events of an aspect that only a newer cgdiff knows. If the fact that promises
 * them stayed, that cgdiff would take their absence for a difference. */
static void drop_unknown_aspects(struct cg_strings *entries)
{
	size_t kept = 0;
	for (size_t i = 0; i < entries->count; i++) {
		struct cg_span entry = cg_span_of(entries->at[i]);
		if (cg_take(&entry, CG_FACT_KEEPS "=") && cg_aspect_named(entry) == 0)
			free(entries->at[i]);
		else
			entries->at[kept++] = entries->at[i];
	}
	entries->count = kept;
}

bool cg_note_view(struct cg_facts *facts, const struct cg_view_setup *setup,
		  struct cgdiff_error *err)
{
	drop_unknown_aspects(&facts->entries);
	for (size_t i = 0; i < cgdiff_rules_count(setup->view.rules); i++) {
		const char *rule = cgdiff_rules_text(setup->view.rules, i);
		if (setup->view.rules->list.at[i].action != CG_IGNORE_VALUE &&
		    !cg_rules_contain(setup->stored, rule) &&
		    !cg_facts_add(facts, CG_FACT_RULE, cg_span_of(rule), err))
			return false;
	}
	if (setup->version > CG_FIRST_VIEW &&
	    !cg_strings_printf(&facts->entries, err, CG_FACT_VIEW_VERSION "=%d", setup->version))
		return false;
	return cg_facts_add(facts, CG_FACT_VIEW, cg_span_of(cg_view_name(&setup->view)), err);
}

bool cg_note_hidden(struct cg_facts *facts, struct cgdiff_hidden hidden, struct cgdiff_error *err)
{
	return cg_strings_printf(&facts->entries, err,
				 CG_FACT_LEFT_OUT "=%" PRIu64 " %" PRIu64 " %" PRIu64,
				 hidden.runtime, hidden.generated, hidden.by_rules);
}
