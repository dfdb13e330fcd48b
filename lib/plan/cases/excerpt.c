/* Writes some cases of a run as a pruned dump in a scratch file, and opens that. */
#include <unistd.h>

#include "formats/dump/writer.h"
#include "formats/tracer/transfer.h"
#include "io/descriptor.h"
#include "plan/cases/cases.h"
#include "view/stream/chunk_writer.h"

struct joiner {
	struct cg_cases *cases;
	struct cgdiff_error *err;
	struct cg_dump_writer *dump;
	struct cg_chunk_writer writer;
	struct cg_definition_filter definitions;
	struct cg_chunk chunk;
	struct cg_text blob;
	uint64_t last_line;
	uint64_t stream_bytes[2];
	struct cg_map uses,
		lanes; /* By a thread's number; and by case and lane, the use that it got. */
};

static bool write_events(void *context, const struct cg_event *events, size_t count)
{
	return cg_dump_write(((struct joiner *)context)->dump, events, count);
}

static bool write_chunk(struct joiner *joiner, struct cgdiff_thread thread, uint32_t process)
{
	struct cg_chunk *chunk = &joiner->chunk;
	const struct cg_segment segment = { .thread = thread,
					    .process = process,
					    .calls_end = chunk->calls.count,
					    .details_end = chunk->details.count };
	const bool ok = CG_PUSH(chunk->segments, segment, joiner->err) &&
			cg_drop_unused_definitions(&joiner->definitions, chunk, joiner->err) &&
			cg_write_chunk(&joiner->writer, chunk);
	chunk->segments.count = chunk->calls.count = chunk->details.count = 0;
	return ok;
}

static bool add_output(struct joiner *joiner, const struct cg_transfer *transfer,
		       const struct cg_detail *place)
{
	struct cg_payload payload;
	return cg_add_detail(&joiner->chunk.details, CG_EVENT_OUTPUT,
			     cg_format_transfer(transfer, payload.bytes), place, joiner->err);
}

static bool add_fragments(struct joiner *joiner, const struct cg_detail *placeholder)
{
	const struct cg_cases *cases = joiner->cases;
	char bytes[CG_TRANSFER_MAX_BYTES];
	for (uint32_t next = cases->fragments.at[placeholder->event.value].next; next;) {
		const struct cg_fragment *fragment = &cases->fragments.at[next];
		uint64_t *offset = &joiner->stream_bytes[fragment->is_stderr];
		const struct cg_transfer transfer = {
			.kind = CG_TRANSFER_BYTES,
			.number = *offset,
			.name = cg_span_of(fragment->is_stderr ? "stderr" : "stdout"),
			.bytes = { bytes, CG_MIN(fragment->length, sizeof(bytes)) }
		};
		if (!cg_scratch_read(&cases->fragment_bytes, fragment->position, bytes,
				     transfer.bytes.length, joiner->err) ||
		    !add_output(joiner, &transfer, placeholder))
			return false;
		*offset += transfer.bytes.length;
		next = fragment->next;
	}
	return true;
}

/* A case's own thread becomes the main thread. Any other thread of its process counts as a new one
 * in each case. */
static struct cgdiff_thread thread_of(struct joiner *joiner, const struct cg_case *own,
				      const struct cg_piece_head *head)
{
	if (head->process != own->process)
		return head->thread;
	if (head->thread.number == own->thread.number && head->thread.use == own->thread.use)
		return (struct cgdiff_thread){ 1, 1 };
	const uint32_t number = head->thread.number == 1 ? own->thread.number : head->thread.number;
	const uint64_t lane = cg_mix(cg_mix((uintptr_t)own, number), head->thread.use);
	if (!cg_map_get(&joiner->lanes, lane) &&
	    cg_map_set(&joiner->uses, number, cg_map_get(&joiner->uses, number) + 1, joiner->err))
		cg_map_set(&joiner->lanes, lane, cg_map_get(&joiner->uses, number), joiner->err);
	return (struct cgdiff_thread){ number, (uint32_t)cg_map_get(&joiner->lanes, lane) };
}

static bool write_piece(struct joiner *joiner, const struct cg_case *own, uint32_t index,
			uint64_t shift)
{
	struct cg_chunk *chunk = &joiner->chunk;
	struct cg_piece_head head;
	if (!cg_blobs_read(&joiner->cases->pieces, index, &joiner->blob, joiner->err))
		return false;
	memcpy(&head, joiner->blob.at, sizeof(head));
	const char *at = joiner->blob.at + sizeof(head),
		   *end = joiner->blob.at + joiner->blob.count;
	bool ok = true;
	for (struct cg_call call; ok && chunk->calls.count < head.call_count; at += sizeof(call)) {
		memcpy(&call, at, sizeof(call));
		call.origin += cg_origin(shift, 0);
		ok = CG_PUSH(chunk->calls, call, joiner->err);
	}
	for (struct cg_detail cell; ok && at < end; at += sizeof(cell)) {
		memcpy(&cell, at, sizeof(cell));
		cell.origin += cg_origin(shift, 0);
		const bool is_placeholder = cg_origin_symbol(cell.origin) == 1 &&
					    cg_event_kind(cell.event) == CG_EVENT_FRAGMENT;
		ok = is_placeholder ? add_fragments(joiner, &cell)
				    : CG_PUSH(chunk->details, cell, joiner->err);
	}
	return ok && write_chunk(joiner, thread_of(joiner, own, &head),
				 head.process == own->process ? 0 : head.process);
}

/* Details are found by their lines, so those must grow. A log has none, and keeps its true lines.
 */
static bool write_case(struct joiner *joiner, const struct cg_case *own)
{
	const bool goes_back =
		joiner->cases->trace->source.aspects && own->first_line <= joiner->last_line;
	const uint64_t shift = goes_back ? joiner->last_line + 1 - own->first_line : 0;
	joiner->last_line = own->last_line + shift;
	for (size_t i = 0; i < own->pieces.count; i++)
		if (!write_piece(joiner, own, own->pieces.at[i], shift))
			return false;
	return true;
}

static bool write_all(struct joiner *joiner, const uint32_t *chosen, size_t count)
{
	const struct cg_cases *cases = joiner->cases;
	const struct cgdiff_thread main = { 1, 1 };
	bool ok = true;
	for (size_t i = 0; ok && i < cases->preamble.count; i++)
		ok = CG_PUSH(joiner->chunk.details, cases->preamble.at[i], joiner->err);
	ok = ok && write_chunk(joiner, main, 0);
	for (size_t i = 0; ok && i < count; i++)
		ok = write_case(joiner, &cases->list.at[chosen[i]]);
	const struct cg_transfer last_state = { .kind = CG_TRANSFER_STATE,
						.name.at = "",
						.bytes.at = "" };
	return ok &&
	       (!cases->has_file_states ||
		(add_output(joiner, &last_state,
			    &(struct cg_detail){ .origin = cg_origin(joiner->last_line, 1) }) &&
		 write_chunk(joiner, main, 0)));
}

static bool describe(struct cg_facts *facts, const struct cg_cases *cases, bool has_ending,
		     struct cgdiff_error *err)
{
	const struct cg_facts *all = &cases->trace->source.facts;
	const struct cg_view_setup *setup = cases->setup;
	for (size_t i = 0; i < all->entries.count; i++)
		if (!cg_is_one_of(cg_fact_key(all->entries.at[i]), CG_FACT_RULE " " CG_FACT_UNSURE))
			cg_strings_printf(&facts->entries, err, "%s", all->entries.at[i]);
	for (size_t i = 0; i < cgdiff_rules_count(setup->stored); i++)
		cg_facts_add(facts, CG_FACT_RULE, cg_span_of(cgdiff_rules_text(setup->stored, i)),
			     err);
	if (!has_ending) {
		cg_facts_drop_ending(facts);
		cg_facts_add(facts, CG_FACT_ENDING,
			     cg_span_of(cgdiff_ending_name(CGDIFF_ENDING_EXIT)), err);
		cg_facts_add(facts, CG_FACT_EXIT_STATUS, cg_span_of("0"), err);
	}
	return !cg_failed(err) && cg_note_view(facts, setup, err) &&
	       cg_note_hidden(facts, cases->hidden, err);
}

struct cgdiff_trace *cg_join_cases(struct cg_cases *cases, const uint32_t *chosen, size_t count,
				   bool has_ending, struct cgdiff_error *err)
{
	const struct cg_source *source = &cases->trace->source;
	struct joiner joiner = { .cases = cases, .err = err };
	struct cg_facts facts = { 0 };
	has_ending |= cases->list.at[chosen[count - 1]].is_open &&
		      cg_facts_ending(&source->facts) != CGDIFF_ENDING_EXIT;
	joiner.writer = (struct cg_chunk_writer){ .logged = &source->symbols,
						  .names = cases->setup->names,
						  .write = write_events,
						  .context = &joiner,
						  .err = err };
	const int fd = describe(&facts, cases, has_ending, err) ? cg_open_scratch(err) : -1;
	if (fd >= 0)
		joiner.dump = cg_dump_writer_new(fd, "a scratch file", &joiner.writer.symbols,
						 &facts, err);
	struct cgdiff_trace *trace = NULL;
	if (joiner.dump && write_all(&joiner, chosen, count) && cg_dump_finish(joiner.dump, NULL))
		trace = cg_trace_of_part(cases->trace, fd, err);
	else if (fd >= 0)
		close(fd);
	cg_dump_writer_free(joiner.dump);
	cg_chunk_writer_free(&joiner.writer);
	cg_definition_filter_free(&joiner.definitions);
	cg_chunk_free(&joiner.chunk);
	cg_strings_free(&facts.entries);
	free(joiner.blob.at);
	free(joiner.uses.slots);
	free(joiner.lanes.slots);
	return trace;
}
