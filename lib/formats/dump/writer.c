#include "formats/dump/writer.h"

#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include "formats/dump/layout.h"
#include "io/descriptor.h"

enum {
	BLOCK_BYTES = 1 << 20,
	FIRST_BLOCK_BYTES = 1 << 16,
	LEVEL = 6,
	/* Values would take longer to compress well than to record, once there are many. */
	FAST_LEVEL = 1,
	SCRATCH_LEVEL = -5,
	WELL_COMPRESSED_BLOCKS = 16,
	BYTES_OF_BARE_CALL = 16
};

struct cg_dump_writer {
	int fd;
	const char *label;
	const struct cg_symbols *symbols;
	const struct cg_facts *facts;
	struct cgdiff_error *err;
	ZSTD_CCtx *compressor;
	XXH3_state_t *digest, *file_checksum;
	struct cg_text payload, block, index;
	uint64_t offset;
	uint32_t symbols_needed, symbols_written;
	uint64_t calls, line;             /* After the events so far. */
	uint64_t block_calls, block_line; /* Before the events not yet written. */
	uint64_t event_blocks;
	size_t event_bytes;
	bool is_scratch;
	uint8_t events[BLOCK_BYTES + CG_EXTENDED_EVENT_BYTES + CG_MAX_PAYLOAD_BYTES];
};

/* The first block of events is small, for a comparison that needs no more. */
static size_t room_for_events(const struct cg_dump_writer *writer)
{
	return writer->event_blocks == 0 ? FIRST_BLOCK_BYTES : BLOCK_BYTES;
}

static bool put(struct cg_dump_writer *writer, const void *bytes, size_t length)
{
	writer->offset += length;
	return cgdiff_write_all(writer->fd, bytes, length) ||
	       cg_fail_errno(writer->err, "cannot write %s", writer->label);
}

static bool append_u64(struct cg_dump_writer *writer, struct cg_text *to, uint64_t value,
		       size_t bytes)
{
	char encoded[sizeof(value)];
	cg_store_u64(encoded, value);
	return cg_text_append(to, (struct cg_span){ encoded, bytes }, writer->err);
}

static bool append_string(struct cg_dump_writer *writer, const char *text)
{
	return cg_text_append(&writer->payload, (struct cg_span){ text, strlen(text) + 1 },
			      writer->err);
}

static bool list_block(struct cg_dump_writer *writer, uint32_t type)
{
	return append_u64(writer, &writer->index, type, sizeof(uint32_t)) &&
	       append_u64(writer, &writer->index, writer->offset, sizeof(uint64_t)) &&
	       append_u64(writer, &writer->index, writer->block_calls, sizeof(uint64_t)) &&
	       append_u64(writer, &writer->index, writer->block_line, sizeof(uint64_t));
}

static int level_of(const struct cg_dump_writer *writer, uint32_t type, size_t size)
{
	if (writer->is_scratch)
		return SCRATCH_LEVEL;
	const bool is_dense = type == CG_BLOCK_EVENTS &&
			      writer->event_blocks >= WELL_COMPRESSED_BLOCKS &&
			      size > (writer->calls - writer->block_calls) * BYTES_OF_BARE_CALL;
	return is_dense || type == (CG_BLOCK_FLOW | CG_OPTIONAL_BLOCK) ? FAST_LEVEL : LEVEL;
}

static bool write_block(struct cg_dump_writer *writer, uint32_t type, const void *plain,
			size_t size)
{
	if (size > CG_MAX_BLOCK_BYTES)
		return cg_fail(writer->err, CGDIFF_ERR_LIMIT,
			       "%s would need a block over the limit of %d MiB", writer->label,
			       CG_MAX_BLOCK_BYTES >> 20);
	const size_t bound = ZSTD_compressBound(size);
	if (!CG_RESERVE(writer->block, CG_BLOCK_HEAD_BYTES + bound + CG_CHECKSUM_BYTES,
			writer->err))
		return false;
	char *block = writer->block.at;
	const size_t stored = ZSTD_compressCCtx(writer->compressor, block + CG_BLOCK_HEAD_BYTES,
						bound, plain, size, level_of(writer, type, size));
	if (ZSTD_isError(stored))
		return cg_fail_memory(writer->err);
	cg_store_u32(block, type);
	cg_store_u32(block + CG_BLOCK_STORED_AT, (uint32_t)stored);
	cg_store_u32(block + CG_BLOCK_PLAIN_AT, (uint32_t)size);
	char *checksum = block + CG_BLOCK_HEAD_BYTES + stored;
	cg_store_u64(checksum, XXH3_64bits(block, CG_BLOCK_HEAD_BYTES + stored));
	XXH3_64bits_update(writer->file_checksum, checksum, CG_CHECKSUM_BYTES);
	if (type != CG_BLOCK_INDEX) {
		XXH3_128bits_update(writer->digest, block, sizeof(uint32_t));
		XXH3_128bits_update(writer->digest, block + CG_BLOCK_PLAIN_AT, sizeof(uint32_t));
		XXH3_128bits_update(writer->digest, plain, size);
		if (!list_block(writer, type))
			return false;
	}
	return put(writer, block, CG_BLOCK_HEAD_BYTES + stored + CG_CHECKSUM_BYTES);
}

static bool write_payload(struct cg_dump_writer *writer, uint32_t type)
{
	const size_t size = writer->payload.count;
	writer->payload.count = 0;
	return write_block(writer, type, size ? writer->payload.at : "", size);
}

/* The leading facts are those that a reader needs before any event. */
static bool write_facts(struct cg_dump_writer *writer, bool leading)
{
	const struct cg_strings *entries = &writer->facts->entries;
	for (size_t i = 0; i < entries->count; i++) {
		if (cg_is_one_of(cg_fact_key(entries->at[i]), CG_FACT_COMMAND
				 " " CG_FACT_RULE " " CG_FACT_VIEW " " CG_FACT_VIEW_VERSION
				 " " CG_FACT_RETURNS " " CG_FACT_TRACER " " CG_FACT_LOGS
				 " " CG_FACT_KEEPS " " CG_FACT_VALUE_RULE) == leading &&
		    !append_string(writer, entries->at[i]))
			return false;
	}
	return write_payload(writer, CG_BLOCK_FACTS);
}

static bool write_header(struct cg_dump_writer *writer)
{
	uint8_t header[CG_HEADER_BYTES] = CG_DUMP_MAGIC;
	cg_store_u32(header + CG_MAGIC_BYTES, CG_DUMP_VERSION);
	XXH3_64bits_update(writer->file_checksum, header, sizeof(header));
	return put(writer, header, sizeof(header)) && write_facts(writer, true);
}

static bool append_symbol(struct cg_dump_writer *writer, const struct cg_symbol *symbol)
{
	return append_u64(writer, &writer->payload, symbol->offset, sizeof(uint64_t)) &&
	       append_string(writer, symbol->name) && append_string(writer, symbol->object);
}

/* Each comes with its whole symbol, which no call in the dump need have. */
static bool write_counts(struct cg_dump_writer *writer, const struct cg_source *source)
{
	for (uint32_t id = 0; id < source->counts.count; id++) {
		uint64_t counts[sizeof(struct cg_counts) / sizeof(uint64_t)];
		memcpy(counts, &source->counts.at[id], sizeof(counts));
		if (memcmp(counts, &(struct cg_counts){ 0 }, sizeof(counts)) == 0)
			continue;
		bool ok = append_symbol(writer, cg_symbol(&source->symbols, id));
		for (size_t i = 0; ok && i < CG_COUNT(counts); i++)
			ok = append_u64(writer, &writer->payload, counts[i], sizeof(uint64_t));
		if (!ok || (writer->payload.count >= BLOCK_BYTES &&
			    !write_payload(writer, CG_BLOCK_COUNTS)))
			return false;
	}
	return writer->payload.count == 0 || write_payload(writer, CG_BLOCK_COUNTS);
}

static bool write_flow(struct cg_dump_writer *writer, struct cg_flow_log *flow)
{
	struct cg_word_array piece = { 0 };
	bool ok = !flow->is_stored || cg_flow_log_flush(flow, writer->err);
	for (size_t i = 0; ok && flow->is_stored && i < flow->pieces.list.count; i++)
		ok = cg_blobs_read_words(&flow->pieces, i, &piece, writer->err) &&
		     write_block(writer, CG_BLOCK_FLOW | CG_OPTIONAL_BLOCK, piece.at,
				 piece.count * sizeof(*piece.at));
	free(piece.at);
	return ok;
}

static bool write_symbols(struct cg_dump_writer *writer)
{
	while (writer->symbols_written < writer->symbols_needed) {
		if (!append_symbol(writer, cg_symbol(writer->symbols, writer->symbols_written++)))
			return false;
		if ((writer->payload.count >= BLOCK_BYTES ||
		     writer->symbols_written == writer->symbols_needed) &&
		    !write_payload(writer, CG_BLOCK_SYMBOLS))
			return false;
	}
	return true;
}

static bool write_events(struct cg_dump_writer *writer)
{
	if ((writer->offset == 0 && !write_header(writer)) || !write_symbols(writer) ||
	    (writer->event_bytes > 0 &&
	     !write_block(writer, CG_BLOCK_EVENTS, writer->events, writer->event_bytes)))
		return false;
	writer->event_blocks++;
	writer->event_bytes = 0;
	writer->block_calls = writer->calls;
	writer->block_line = writer->line;
	return true;
}

static size_t encode(uint8_t *to, const struct cg_event *from)
{
	const struct cg_event event = *from;
	const uint32_t kind = cg_event_kind(event), depth = cg_event_depth(event);
	if (kind <= CG_EVENT_CAPPED_CALL && event.value >> CG_SHORT_SYMBOL_BITS == 0 &&
	    depth >> CG_SHORT_DEPTH_BITS == 0) {
		cg_store_u32(to, kind << CG_SHORT_CAPPED_BIT | depth << CG_SHORT_SYMBOL_BITS |
					 event.value);
		return sizeof(uint32_t);
	}
	const bool has_payload = cg_event_has_trait(event, CG_HAS_PAYLOAD);
	cg_store_u32(to,
		     CG_EXTENDED_EVENT | event.tag | (has_payload ? CG_PAYLOAD_FOLLOWS : 0) |
			     (cg_event_has_trait(event, CG_IS_OPTIONAL) ? CG_OPTIONAL_EVENT : 0));
	cg_store_u32(to + sizeof(uint32_t), event.value);
	if (!has_payload)
		return CG_EXTENDED_EVENT_BYTES;
	/* Most payloads are a word or two, for which a call of memcpy would be the larger cost. */
	for (size_t done = 0; done < event.value; done += sizeof(*from))
		memcpy(to + CG_EXTENDED_EVENT_BYTES + done, ++from, sizeof(*from));
	return CG_EXTENDED_EVENT_BYTES + cg_padded_length(event.value);
}

/* Encodes events until the block is full. Returns how many it took. */
static size_t fill_block(struct cg_dump_writer *writer, const struct cg_event *events, size_t count)
{
	/* Copies, since a store of bytes might change anything that the writer holds. */
	uint64_t calls = writer->calls, line = writer->line;
	uint32_t symbols = writer->symbols_needed;
	size_t bytes = writer->event_bytes, at = 0;
	for (const size_t room = room_for_events(writer); at < count && bytes < room;
	     at += cg_event_size(events[at])) {
		const struct cg_event event = events[at];
		if (cg_event_has_symbol(event))
			symbols = CG_MAX(symbols, event.value + 1);
		calls += cg_event_is_call(event);
		line = cg_event_next_line(event, line);
		bytes += encode(writer->events + bytes, events + at);
	}
	writer->calls = calls;
	writer->line = line;
	writer->symbols_needed = symbols;
	writer->event_bytes = bytes;
	return at;
}

bool cg_dump_write(struct cg_dump_writer *writer, const struct cg_event *events, size_t count)
{
	for (size_t at = 0; at < count;) {
		at += fill_block(writer, events + at, count - at);
		if (writer->event_bytes >= room_for_events(writer) && !write_events(writer))
			return false;
	}
	return true;
}

bool cg_dump_write_unknown(struct cg_dump_writer *writer, const struct cg_unknown_part *part)
{
	/* It may refer to any symbol that came before it. */
	writer->symbols_needed = cg_symbols_count(writer->symbols);
	if (part->block_type != 0)
		return write_events(writer) &&
		       write_block(writer, part->block_type, part->bytes.at, part->bytes.length);
	uint8_t *to = writer->events + writer->event_bytes;
	cg_store_u32(to, part->first_word);
	memcpy(to + sizeof(uint32_t), part->bytes.at, part->bytes.length);
	writer->event_bytes += sizeof(uint32_t) + part->bytes.length;
	return writer->event_bytes < room_for_events(writer) || write_events(writer);
}

bool cg_dump_finish(struct cg_dump_writer *writer, struct cg_source *counted)
{
	if (!write_events(writer) ||
	    (counted && !(write_counts(writer, counted) && write_flow(writer, &counted->flow))) ||
	    !write_facts(writer, false))
		return false;
	uint8_t trailer[CG_TRAILER_BYTES];
	cg_store_u64(trailer, writer->offset);
	if (!write_block(writer, CG_BLOCK_INDEX, writer->index.at, writer->index.count))
		return false;
	const XXH128_hash_t digest = XXH3_128bits_digest(writer->digest);
	cg_store_u64(trailer + CG_TRAILER_CALLS_AT, writer->calls);
	cg_store_u64(trailer + CG_TRAILER_DIGEST_AT, digest.low64);
	cg_store_u64(trailer + CG_TRAILER_DIGEST_AT + sizeof(uint64_t), digest.high64);
	XXH3_64bits_update(writer->file_checksum, trailer, CG_TRAILER_CHECKSUM_AT);
	cg_store_u64(trailer + CG_TRAILER_CHECKSUM_AT, XXH3_64bits_digest(writer->file_checksum));
	cg_store_u64(trailer + CG_TRAILER_MAGIC_AT, cg_load_u64(CG_DUMP_MAGIC));
	return put(writer, trailer, sizeof(trailer));
}

struct cg_dump_writer *cg_dump_writer_new(int fd, const char *label,
					  const struct cg_symbols *symbols,
					  const struct cg_facts *facts, struct cgdiff_error *err)
{
	struct cg_dump_writer *writer = cg_allocate(sizeof(*writer), err);
	if (!writer)
		return NULL;
	writer->fd = fd;
	writer->label = label;
	writer->symbols = symbols;
	writer->facts = facts;
	writer->err = err;
	writer->line = writer->block_line = 1;
	writer->compressor = ZSTD_createCCtx();
	writer->digest = XXH3_createState();
	writer->file_checksum = XXH3_createState();
	if (!writer->compressor || !writer->digest || !writer->file_checksum) {
		cg_fail_memory(err);
		cg_dump_writer_free(writer);
		return NULL;
	}
	XXH3_128bits_reset(writer->digest);
	XXH3_64bits_reset(writer->file_checksum);
	return writer;
}

void cg_dump_writer_set_scratch(struct cg_dump_writer *writer, bool is_scratch)
{
	writer->is_scratch = is_scratch;
}

static bool copy_written(struct cg_dump_writer *copy, const struct cg_dump_writer *original)
{
	if (copy->fd == original->fd)
		copy->offset = original->offset;
	while (copy->offset < original->offset) {
		const size_t wanted = (size_t)CG_MIN(original->offset - copy->offset, BLOCK_BYTES);
		if (pread(original->fd, copy->events, wanted, (off_t)copy->offset) !=
		    (ssize_t)wanted)
			return cg_fail_errno(copy->err, "cannot read %s", original->label);
		if (!put(copy, copy->events, wanted))
			return false;
	}
	return true;
}

static bool copy_state(struct cg_dump_writer *copy, const struct cg_dump_writer *original)
{
	XXH3_copyState(copy->digest, original->digest);
	XXH3_copyState(copy->file_checksum, original->file_checksum);
	copy->symbols_needed = original->symbols_needed;
	copy->symbols_written = original->symbols_written;
	copy->calls = original->calls;
	copy->line = original->line;
	copy->block_calls = original->block_calls;
	copy->block_line = original->block_line;
	copy->event_blocks = original->event_blocks;
	copy->event_bytes = original->event_bytes;
	memcpy(copy->events, original->events, original->event_bytes);
	const struct cg_span index = { original->index.at, original->index.count };
	return index.length == 0 || cg_text_append(&copy->index, index, copy->err);
}

bool cg_dump_finish_copy(const struct cg_dump_writer *writer, int fd, const char *label,
			 const struct cg_facts *facts, struct cg_source *counted,
			 struct cgdiff_error *err)
{
	struct cg_dump_writer *copy = cg_dump_writer_new(fd, label, writer->symbols, facts, err);
	const bool ok = copy && copy_written(copy, writer) && copy_state(copy, writer) &&
			cg_dump_finish(copy, counted);
	cg_dump_writer_free(copy);
	return ok;
}

void cg_dump_writer_free(struct cg_dump_writer *writer)
{
	if (!writer)
		return;
	ZSTD_freeCCtx(writer->compressor);
	XXH3_freeState(writer->digest);
	XXH3_freeState(writer->file_checksum);
	free(writer->payload.at);
	free(writer->block.at);
	free(writer->index.at);
	free(writer);
}
