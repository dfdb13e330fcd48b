/* Reads the stream of cgdiff's Valgrind tool: separates text from packets, and splits packets into
 * records. */
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "formats/tracer/secrets.h"
#include "formats/tracer/tracer.h"
#include "wire/transfers.h"

enum {
	LONGEST_BANNER_PREFIX = 48 /* "==00:00:00:00.460 4194304== cgdiff, " */
};

#define NOT_RUNNING "a process writes that is not running"

static void consume(struct cg_tracer *tracer, size_t length)
{
	cg_input_consume(tracer->source->input, length);
	tracer->offset += length;
}

static bool read_reaped(struct cg_tracer *tracer, uint32_t pid, struct cg_span data,
			struct cgdiff_error *err)
{
	struct cg_traced_process *child = cg_tracer_find(tracer, pid);
	uint64_t signal;
	if (!cg_tracer_take_number(&data, &signal))
		return cg_tracer_refuse(tracer, "a record lacks its data", err);
	if (!child || child == tracer->process)
		return true;
	if (cg_signal_name((uint8_t)signal))
		snprintf(child->signal, sizeof(child->signal), "%s",
			 cg_signal_name((uint8_t)signal));
	return cg_tracer_end(tracer, child, CGDIFF_ENDING_UNKNOWN, 0, err);
}

/* False with no error if the batch is full, and the record must be read again. */
static bool read_record(struct cg_tracer *tracer, enum cg_record_kind kind, uint32_t value,
			struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	if (kind == CG_RECORD_START)
		return cg_tracer_start(tracer, value, err);
	if (kind == CG_RECORD_FORK)
		return cg_tracer_fork(tracer, value, err);
	if (!process)
		return cg_tracer_refuse(tracer, NOT_RUNNING, err);
	const struct cg_span data = { process->data.at ? process->data.at : "",
				      process->data.count };
	if (kind == CG_RECORD_READING && cg_tracer_take_variable(tracer, data, err))
		return true;
	if (!cg_tracer_note_secrets(tracer, data, err))
		return false;
	switch (kind) {
	case CG_RECORD_COMMAND:
		return cg_tracer_read_command(tracer, data, err);
	case CG_RECORD_UNRECORDED_CHILD:
		return cg_tracer_note_unrecorded_child(tracer, err);
	case CG_RECORD_REAPED:
		return read_reaped(tracer, value, data, err);
	case CG_RECORD_EXIT:
		return cg_tracer_end(tracer, process, CGDIFF_ENDING_EXIT, (uint8_t)value, err);
	case CG_RECORD_KILLED:
		/* Valgrind reports every fatal signal but this, which a process sent itself. */
		if (!process->signal[0])
			snprintf(process->signal, sizeof(process->signal), "SIGKILL");
		return cg_tracer_end(tracer, process, CGDIFF_ENDING_SIGNAL, 0, err);
	default:
		return cg_tracer_read_record(tracer, kind, value, data, err);
	}
}

static bool read_data(struct cg_tracer *tracer, struct cg_span rest, uint32_t length, size_t *taken,
		      struct cgdiff_error *err)
{
	struct cg_text *data = &tracer->process->data;
	if (length > rest.length || data->count + length > CG_RECORD_MAX_DATA)
		return cg_tracer_refuse(tracer, "a record's data is too long", err);
	*taken += (length + CG_RECORD_BYTES - 1) / CG_RECORD_BYTES;
	return cg_text_append(data, cg_span_head(rest, length), err);
}

static bool is_past_cut(const struct cg_tracer *tracer)
{
	const uint64_t cut = tracer->cut_offset;
	return cut > 0 && tracer->offset >= cut;
}

/* How a stopped run dies is not its own doing. Only the files that it leaves are of interest. */
static bool is_skipped(const struct cg_tracer *tracer, enum cg_record_kind kind, uint32_t value)
{
	struct cg_traced_process *process = tracer->process;
	if (!is_past_cut(tracer))
		return false;
	if (!process)
		return true;
	process->sends_states |= kind == CG_RECORD_OUTPUT &&
				 (value & ~(uint32_t)CG_TRANSFER_AT_EXIT) == CG_TRANSFER_STATE;
	if (kind == CG_RECORD_DATA || (kind == CG_RECORD_OUTPUT && process->sends_states))
		return false;
	process->data.count = 0;
	return true;
}

/* Reads a run of calls, or one other record, from a packet that is all in the buffer. */
static bool read_records(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	const struct cg_span rest =
		cg_span_head(cg_input_buffered(tracer->source->input), tracer->bytes_left);
	const enum cg_record_kind kind = (enum cg_record_kind)(uint8_t)rest.at[0];
	const uint32_t value = cg_load_u32(rest.at) >> CG_RECORD_KIND_BITS;
	size_t taken = 1;
	if (is_skipped(tracer, kind, value)) {
		taken = tracer->process ? 1 : rest.length / CG_RECORD_BYTES;
	} else if (!tracer->process && (cg_is_frequent_record(kind) || kind == CG_RECORD_DATA)) {
		return cg_tracer_refuse(tracer, NOT_RUNNING, err);
	} else if (cg_is_frequent_record(kind)) {
		const size_t room = CG_BATCH_EVENTS - tracer->batch->count;
		cg_tracer_read_calls(tracer, rest.at, CG_MIN(rest.length / CG_RECORD_BYTES, room),
				     &taken, err);
	} else if (kind == CG_RECORD_DATA) {
		read_data(tracer, cg_span_from(rest, CG_RECORD_BYTES), value, &taken, err);
	} else if (!read_record(tracer, kind, value, err)) {
		taken = 0;
	} else if (tracer->process) {
		tracer->process->data.count = 0;
	}
	if (cg_failed(err))
		return false;
	consume(tracer, taken * CG_RECORD_BYTES);
	tracer->bytes_left -= taken * CG_RECORD_BYTES;
	return true;
}

/* Reads text, or the header of a whole packet. False if more input is needed, and on failure. */
static bool read_between_packets(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	const struct cg_span rest = cg_input_buffered(tracer->source->input);
	if (rest.length > 0 && rest.at[0] != '\0') {
		const struct cg_span text = cg_span_head(rest, strnlen(rest.at, rest.length));
		const bool ok = is_past_cut(tracer) || cg_tracer_read_text(tracer, text, err);
		consume(tracer, text.length);
		return ok;
	}
	if (rest.length < CG_PACKET_HEADER_BYTES)
		return false;
	const uint32_t header = cg_load_u32(rest.at), length = header >> 16;
	if ((uint16_t)header != CG_PACKET_MARKER || length % CG_RECORD_BYTES != 0 ||
	    length > CG_PACKET_BYTES - CG_PACKET_HEADER_BYTES)
		return cg_tracer_refuse(tracer, "no packet starts there", err);
	if (rest.length < CG_PACKET_HEADER_BYTES + length)
		return false;
	tracer->bytes_left = length;
	tracer->pid = cg_load_u32(rest.at + sizeof(header));
	tracer->process = cg_tracer_find(tracer, tracer->pid);
	consume(tracer, CG_PACKET_HEADER_BYTES);
	return true;
}

static bool fill(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct cg_tracer *tracer = reader;
	struct cg_input *input = tracer->source->input;
	tracer->batch = batch;
	batch->is_plain = true;
	while (!tracer->at_end && !cg_failed(err)) {
		if (batch->count >= CG_BATCH_EVENTS)
			return true;
		if (tracer->bytes_left > 0 ? read_records(tracer, err)
					   : read_between_packets(tracer, err))
			continue;
		if (cg_failed(err))
			return false;
		/* Even an empty batch tells the caller that all the stream so far has been read. */
		tracer->rested = !tracer->rested && cg_input_would_block(input);
		if (tracer->rested)
			return true;
		tracer->at_end = !cg_input_more(input, err);
	}
	return !cg_failed(err) && !cg_tracer_conclude(tracer, err) && !cg_failed(err);
}

static bool starts_with_packet(struct cg_span head)
{
	return head.length >= sizeof(uint32_t) &&
	       (uint16_t)cg_load_u32(head.at) == CG_PACKET_MARKER;
}

static bool needs_more(struct cg_span head)
{
	return cg_starts_with(head, "==") && head.length < LONGEST_BANNER_PREFIX &&
	       cg_find(head, "\n") == CG_NOT_FOUND;
}

static bool recognises(struct cg_span head)
{
	const size_t length =
		CG_MIN(CG_MIN(cg_find(head, "\n"), head.length), LONGEST_BANNER_PREFIX);
	return starts_with_packet(head) ||
	       (cg_starts_with(head, "==") &&
		cg_find(cg_span_head(head, length), "== " CG_TRACER_NAME ", ") != CG_NOT_FOUND);
}

static void *open_stream(struct cg_source *source, struct cgdiff_error *err)
{
	struct cg_tracer *tracer =
		cg_declare_returns(source, err) &&
				cg_facts_add(&source->facts, CG_FACT_TRACER,
					     cg_span_of(CG_TRACER_NAME " 3"), err)
			? cg_allocate(sizeof(*tracer), err)
			: NULL;
	if (!tracer)
		return NULL;
	tracer->source = source;
	tracer->emitted = CG_START_OF_TRACE;
	return tracer;
}

static void close_stream(void *reader)
{
	struct cg_tracer *tracer = reader;
	for (size_t i = 0; i < tracer->processes.count; i++)
		cg_traced_process_free(tracer->processes.at[i]);
	free(tracer->processes.at);
	cg_interner_free(&tracer->paths);
	cg_interner_free(&tracer->steps);
	cg_interner_free(&tracer->signatures);
	free(tracer->folder.at);
	free(tracer->messages.line.at);
	free(tracer->messages.report.text.at);
	free(tracer->messages.complaint.at);
	cg_unread_free(&tracer->messages.unread);
	free(tracer);
}

const struct cg_reader_ops cg_tracer_reader = {
	.format = CGDIFF_FORMAT_LOG,
	.needs_more = needs_more,
	.recognises = recognises,
	.open = open_stream,
	.fill = fill,
	.close = close_stream,
};
