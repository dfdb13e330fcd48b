/* The records of input and output. */
#include <xxhash.h>

#include "base/bytes.h"
#include "formats/tracer/tracer.h"
#include "formats/tracer/transfer.h"

enum {
	HEAD_BYTES = 1 + sizeof(uint64_t), /* The kind and the number. */
	LONGEST_NAME = CG_MAX_PAYLOAD_BYTES - HEAD_BYTES - CG_TRANSFER_MAX_BYTES - sizeof("./"),
};

bool cg_parse_transfer(struct cg_span payload, struct cg_transfer *transfer)
{
	if (payload.length < HEAD_BYTES)
		return false;
	const uint8_t kind = (uint8_t)payload.at[0] & (CG_TRANSFER_AT_EXIT - 1);
	*transfer = (struct cg_transfer){ .kind = (enum cg_transfer_kind)kind,
					  .at_exit = (uint8_t)payload.at[0] & CG_TRANSFER_AT_EXIT,
					  .number = cg_load_u64(payload.at + 1),
					  .bytes = cg_span_from(payload, HEAD_BYTES) };
	return kind < CG_TRANSFER_KINDS && cg_take_string(&transfer->bytes, &transfer->name);
}

struct cg_span cg_format_transfer(const struct cg_transfer *transfer,
				  char payload[CG_MAX_PAYLOAD_BYTES])
{
	const size_t length = CG_MIN(transfer->bytes.length, CG_TRANSFER_MAX_BYTES);
	char *end = payload + HEAD_BYTES;
	payload[0] = (char)(transfer->kind | (transfer->at_exit ? CG_TRANSFER_AT_EXIT : 0));
	cg_store_u64(payload + 1, transfer->number);
	end = (char *)memcpy(end, transfer->name.at, transfer->name.length) + transfer->name.length;
	*end++ = '\0';
	end = (char *)memcpy(end, transfer->bytes.at, length) + length;
	return (struct cg_span){ payload, (size_t)(end - payload) };
}

bool cg_tracer_read_folder(struct cg_tracer *tracer, struct cg_span data, struct cgdiff_error *err)
{
	struct cg_span folder;
	if (!cg_take_string(&data, &folder))
		return cg_tracer_refuse(tracer, "a record lacks its data", err);
	return tracer->folder.at || cg_text_append(&tracer->folder, folder, err);
}

/* So two runs in different folders give their files the same names. Returns where it ends. */
static char *put_name(const struct cg_tracer *tracer, char *to, const struct cg_transfer *transfer)
{
	struct cg_span name = transfer->name, rest = name;
	if (transfer->kind != CG_TRANSFER_PATH && tracer->folder.count > 1 &&
	    cg_take(&rest, tracer->folder.at) && (rest.length == 0 || cg_take(&rest, "/"))) {
		name = rest.length > 0 ? rest : cg_span_of(".");
		to = stpcpy(to, cg_is_standard_stream(name) ? "./" : "");
	}
	name = cg_span_from(name, name.length - CG_MIN(name.length, LONGEST_NAME));
	memcpy(to, name.at, name.length);
	return to + name.length;
}

/* Without the run's folder, its pid and what mkstemp made up. Never 0. */
static uint64_t hash_value(const struct cg_tracer *tracer, struct cg_span value,
			   struct cgdiff_error *err)
{
	struct cg_path_noise noise = tracer->process->noise;
	struct cg_text steady = { 0 };
	noise.next_is_random = false;
	for (size_t at;
	     tracer->folder.count > 1 && (at = cg_find(value, tracer->folder.at)) != CG_NOT_FOUND;
	     value = cg_span_from(value, at + tracer->folder.count)) {
		cg_append_steady_path(&steady, &noise, cg_span_head(value, at), err);
		cg_text_append(&steady, cg_span_of("\1"), err);
	}
	cg_append_steady_path(&steady, &noise, value, err);
	const uint64_t hash = XXH3_64bits(steady.at, steady.count);
	free(steady.at);
	return hash | 1;
}

/* They are counted here, before a pause can drop any. */
static void place_in_stream(struct cg_tracer *tracer, struct cg_transfer *transfer)
{
	uint64_t *count = &tracer->stream_bytes[cg_equals(transfer->name, "stdout") +
						2 * cg_equals(transfer->name, "stderr")];
	transfer->kind = transfer->bytes.length > 0 ? CG_TRANSFER_BYTES : CG_TRANSFER_SIZE;
	transfer->number = *count;
	*count += transfer->bytes.length;
}

bool cg_tracer_read_transfer(struct cg_tracer *tracer, enum cg_event_kind way, uint32_t kind,
			     struct cg_span data, struct cgdiff_error *err)
{
	struct cg_transfer transfer = { .kind = (enum cg_transfer_kind)(
						kind & ~(uint32_t)CG_TRANSFER_AT_EXIT),
					.bytes = data };
	if (transfer.kind >= CG_TRANSFER_KINDS ||
	    !cg_tracer_take_number(&transfer.bytes, &transfer.number) ||
	    !cg_take_string(&transfer.bytes, &transfer.name))
		return cg_tracer_refuse(tracer, "a record of input or output is malformed", err);
	if (transfer.kind == CG_TRANSFER_MORE && cg_is_standard_stream(transfer.name))
		place_in_stream(tracer, &transfer);
	else if (transfer.kind >= CG_TRANSFER_VARIABLE && transfer.kind <= CG_TRANSFER_LOCALE &&
		 transfer.number != 0)
		transfer.number = hash_value(tracer, transfer.bytes, err);
	char name[CG_MAX_PAYLOAD_BYTES], payload[CG_MAX_PAYLOAD_BYTES];
	transfer.name =
		(struct cg_span){ name, (size_t)(put_name(tracer, name, &transfer) - name) };
	transfer.at_exit = kind & CG_TRANSFER_AT_EXIT;
	return !cg_failed(err) &&
	       cg_tracer_add_detail(tracer, way, cg_format_transfer(&transfer, payload), err);
}
