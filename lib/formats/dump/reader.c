/* Reads a dump from front to back, so that a pipe serves as well as a file. */
#include "formats/reader.h"

#include <stdlib.h>
#include <xxhash.h>
#include <zstd.h>

#include "formats/dump/layout.h"
#include "formats/dump/old_versions.h"
#include "trace/processes.h"

struct dump {
	struct cg_source *source;
	ZSTD_DCtx *decompressor;
	XXH3_state_t *file_checksum;
	uint32_t version;
	uint64_t offset; /* Of the part being read. */
	bool ended;
	bool skimming; /* Only facts are decoded; the other blocks are just checked. */
	CG_ARRAY(char) plain;
	struct cg_span events; /* Those of `plain` that are still to be delivered. */
};

static bool damaged(const struct dump *dump, const char *how, struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_FORMAT,
		       "%s is a damaged dump: %s near byte %s; restore it or pack the log again",
		       dump->source->label, how, cgdiff_cardinal(dump->offset).text);
}

static bool too_new(const struct dump *dump, const char *what, uint32_t number,
		    struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_UNSUPPORTED,
		       "%s is a dump with %s %u, which cgdiff %s does not know; use a newer cgdiff",
		       dump->source->label, what, number, cgdiff_version());
}

static const char *need(const struct dump *dump, size_t length, struct cgdiff_error *err)
{
	if (cg_input_need(dump->source->input, length, err))
		return cg_input_buffered(dump->source->input).at;
	damaged(dump, "it is cut off", err);
	return NULL;
}

static void consume(struct dump *dump, size_t length)
{
	cg_input_consume(dump->source->input, length);
	dump->offset += length;
}

static bool read_facts(struct dump *dump, struct cg_span payload, struct cgdiff_error *err)
{
	for (struct cg_span entry; payload.length > 0;) {
		if (!cg_take_string(&payload, &entry))
			return damaged(dump, "a fact does not end", err);
		/* Warnings are about the whole run, and a log that is left early has none yet. */
		if (dump->skimming && !dump->source->is_copied_whole &&
		    (cg_starts_with(entry, CG_FACT_LIMIT "=other ") ||
		     cg_starts_with(entry, CG_FACT_WARNING "=")))
			continue;
		dump->source->returns |= cg_starts_with(entry, CG_FACT_RETURNS "=");
		if (!cg_strings_printf(&dump->source->facts.entries, err, "%s", entry.at))
			return false;
		if (cg_take(&entry, CG_FACT_KEEPS "="))
			dump->source->aspects |= cg_aspect_named(entry);
	}
	return true;
}

static bool take_symbol(struct dump *dump, struct cg_span *payload, uint32_t *id,
			struct cgdiff_error *err)
{
	struct cg_span name, object;
	const char *offset = payload->at;
	*payload = cg_span_from(*payload, CG_MIN(payload->length, sizeof(uint64_t)));
	if (!cg_take_string(payload, &name) || !cg_take_string(payload, &object))
		return damaged(dump, "a symbol does not end", err);
	return cg_symbols_add(&dump->source->symbols, name, object, cg_load_u64(offset), id, err);
}

static bool read_symbols(struct dump *dump, struct cg_span payload, struct cgdiff_error *err)
{
	for (uint32_t id, expected = cg_symbols_count(&dump->source->symbols); payload.length > 0;
	     expected++) {
		if (!take_symbol(dump, &payload, &id, err))
			return false;
		if (id != expected)
			return damaged(dump, "a symbol is listed twice", err);
	}
	return true;
}

static bool read_counts(struct dump *dump, struct cg_span payload, struct cgdiff_error *err)
{
	struct cg_source *source = dump->source;
	uint64_t counts[sizeof(struct cg_counts) / sizeof(uint64_t)];
	for (uint32_t id; payload.length > 0; payload = cg_span_from(payload, sizeof(counts))) {
		if (!take_symbol(dump, &payload, &id, err) ||
		    !CG_RESERVE(source->counts, (size_t)id + 1, err))
			return false;
		if (payload.length < sizeof(counts))
			return damaged(dump, "a function's counts do not end", err);
		for (size_t i = 0; i < CG_COUNT(counts); i++)
			counts[i] = cg_load_u64(payload.at + i * sizeof(uint64_t));
		memcpy(&source->counts.at[id], counts, sizeof(counts));
		source->counts.count = CG_MAX(source->counts.count, (size_t)id + 1);
	}
	return true;
}

static bool unpack(struct dump *dump, const char *block, struct cg_span *payload,
		   struct cgdiff_error *err)
{
	const uint32_t size = cg_load_u32(block + CG_BLOCK_PLAIN_AT);
	if (!CG_RESERVE(dump->plain, (size_t)size + 1, err))
		return false;
	*payload = (struct cg_span){ dump->plain.at, size };
	return ZSTD_decompressDCtx(dump->decompressor, dump->plain.at, size,
				   block + CG_BLOCK_HEAD_BYTES,
				   cg_load_u32(block + CG_BLOCK_STORED_AT)) == size;
}

static bool decode_block(struct dump *dump, enum cg_block_type type, const char *block,
			 struct cgdiff_error *err)
{
	struct cg_flow_log *flow = &dump->source->flow;
	struct cg_span payload;
	flow->was_skipped |= type == CG_BLOCK_FLOW && !flow->is_wanted;
	if (type == CG_BLOCK_INDEX || (type == CG_BLOCK_FLOW && !flow->is_wanted) ||
	    (dump->skimming && (type == CG_BLOCK_SYMBOLS || type == CG_BLOCK_EVENTS)))
		return true;
	if (!unpack(dump, block, &payload, err))
		return damaged(dump, "a block does not decompress", err);
	if (type == CG_BLOCK_FACTS)
		return read_facts(dump, payload, err);
	if (type == CG_BLOCK_SYMBOLS)
		return read_symbols(dump, payload, err);
	if (type == CG_BLOCK_FLOW)
		return payload.length <= CG_FLOW_PIECE_BYTES
			       ? cg_blobs_add_words(&flow->pieces, payload.at,
						    payload.length / sizeof(uint64_t), err)
			       : damaged(dump, "a piece of flow is too long", err);
	if (type == CG_BLOCK_COUNTS)
		return read_counts(dump, payload, err);
	dump->events = payload;
	return payload.length % sizeof(uint32_t) == 0 ||
	       damaged(dump, "an event does not end", err);
}

static bool skip_unknown_block(struct dump *dump, uint32_t stored_type, const char *block,
			       struct cgdiff_error *err)
{
	struct cg_source *source = dump->source;
	if (!(stored_type & CG_OPTIONAL_BLOCK))
		return too_new(dump, "block type", stored_type, err);
	/* The first block is read on opening, before anyone can ask for unknown parts. */
	if (dump->offset == CG_HEADER_BYTES)
		return damaged(dump, "it does not start with its facts", err);
	source->unknown_count++;
	source->unknown.block_type = stored_type;
	return !source->wants_unknown || unpack(dump, block, &source->unknown.bytes, err) ||
	       damaged(dump, "a block does not decompress", err);
}

static bool read_trailer(struct dump *dump, struct cgdiff_error *err)
{
	const char *trailer = need(dump, CG_TRAILER_BYTES, err);
	if (!trailer)
		return false;
	XXH3_64bits_update(dump->file_checksum, trailer, CG_TRAILER_CHECKSUM_AT);
	if (cg_load_u64(trailer + CG_TRAILER_CHECKSUM_AT) !=
		    XXH3_64bits_digest(dump->file_checksum) ||
	    memcmp(trailer + CG_TRAILER_MAGIC_AT, CG_DUMP_MAGIC, CG_MAGIC_BYTES) != 0)
		return damaged(dump, "the file's checksum is wrong", err);
	if (dump->source->is_copied_whole)
		dump->source->calls = cg_load_u64(trailer + CG_TRAILER_CALLS_AT);
	consume(dump, CG_TRAILER_BYTES);
	dump->ended = true;
	if (cg_input_need(dump->source->input, 1, err))
		return damaged(dump, "other data follows its end", err);
	return !cg_failed(err);
}

static bool read_block(struct dump *dump, struct cgdiff_error *err)
{
	const char *block = need(dump, CG_BLOCK_HEAD_BYTES, err);
	if (!block)
		return false;
	const uint32_t stored = cg_load_u32(block + CG_BLOCK_STORED_AT);
	if (stored > ZSTD_COMPRESSBOUND(CG_MAX_BLOCK_BYTES) ||
	    cg_load_u32(block + CG_BLOCK_PLAIN_AT) > CG_MAX_BLOCK_BYTES)
		return damaged(dump, "a block is over the limit of 64 MiB", err);
	const size_t length = CG_BLOCK_HEAD_BYTES + (size_t)stored;
	block = need(dump, length + CG_CHECKSUM_BYTES, err);
	if (!block)
		return false;
	if (cg_load_u64(block + length) != XXH3_64bits(block, length))
		return damaged(dump, "a block's checksum is wrong", err);
	XXH3_64bits_update(dump->file_checksum, block + length, CG_CHECKSUM_BYTES);
	const uint32_t stored_type = cg_upgrade_block_type(cg_load_u32(block), dump->version);
	const uint32_t type = stored_type & ~CG_OPTIONAL_BLOCK;
	if (!(type >= CG_BLOCK_FACTS && type < CG_BLOCK_TYPES
		      ? decode_block(dump, (enum cg_block_type)type, block, err)
		      : skip_unknown_block(dump, stored_type, block, err)))
		return false;
	consume(dump, length + CG_CHECKSUM_BYTES);
	return type != CG_BLOCK_INDEX || read_trailer(dump, err);
}

static bool is_valid(struct cg_event event, uint32_t symbol_count)
{
	if (cg_event_kind(event) == CG_EVENT_THREAD &&
	    (event.value == 0 || event.value > CG_MAX_THREADS))
		return false;
	if (cg_event_kind(event) == CG_EVENT_PROCESS && event.value >= CG_MAX_PROCESSES)
		return false;
	return cg_event_depth(event) <= CG_MAX_DEPTH &&
	       (cg_event_depth(event) > 0 || !cg_event_is_call(event)) &&
	       (event.value < symbol_count || !cg_event_has_symbol(event));
}

static bool decode_extended_event(struct dump *dump, struct cg_batch *batch,
				  struct cgdiff_error *err)
{
	struct cg_source *source = dump->source;
	const struct cg_span bytes = dump->events;
	if (bytes.length < CG_EXTENDED_EVENT_BYTES || !(cg_load_u32(bytes.at) & CG_EXTENDED_EVENT))
		return damaged(dump, "an event is invalid", err);
	const uint32_t word = cg_upgrade_event_word(cg_load_u32(bytes.at), dump->version);
	const struct cg_event event = { .tag = word & ~CG_EVENT_FLAG_BITS,
					.value = cg_load_u32(bytes.at + sizeof(word)) };
	const enum cg_event_kind kind = cg_event_kind(event);
	if (kind >= CG_EVENT_KINDS && !(word & CG_OPTIONAL_EVENT))
		return too_new(dump, "event kind", kind, err);

	const bool has_payload = word & CG_PAYLOAD_FOLLOWS;
	const size_t size =
		CG_EXTENDED_EVENT_BYTES + (has_payload ? cg_padded_length(event.value) : 0);
	if ((has_payload && event.value > CG_MAX_PAYLOAD_BYTES) || size > bytes.length)
		return damaged(dump, "an event does not end", err);
	dump->events = cg_span_from(bytes, size);

	if (kind >= CG_EVENT_KINDS) {
		source->unknown_count++;
		if (source->wants_unknown)
			source->unknown = (struct cg_unknown_part){
				.first_word = word,
				.bytes = { bytes.at + sizeof(word), size - sizeof(word) },
			};
		return true;
	}
	if (has_payload != cg_event_has_trait(event, CG_HAS_PAYLOAD) ||
	    !is_valid(event, cg_symbols_count(&source->symbols)))
		return damaged(dump, "an event is invalid", err);
	if (has_payload)
		cg_batch_add_payload(batch, kind, bytes.at + CG_EXTENDED_EVENT_BYTES, event.value,
				     cg_event_depth(event));
	else
		batch->events[batch->count++] = event;
	source->calls += cg_event_is_call(event);
	return cg_infer_returns(source, event, err);
}

static inline struct cg_event short_call(uint32_t word)
{
	return cg_event((enum cg_event_kind)(word >> CG_SHORT_CAPPED_BIT & 1),
			word & ((1U << CG_SHORT_SYMBOL_BITS) - 1),
			word >> CG_SHORT_SYMBOL_BITS & ((1U << CG_SHORT_DEPTH_BITS) - 1));
}

/* Nonzero unless the word is a valid short call. Free of branches, so that it vectorises. */
static inline uint32_t fault_of(uint32_t word, uint32_t symbol_count)
{
	const struct cg_event event = short_call(word);
	return (word | (symbol_count - 1 - event.value) | (cg_event_depth(event) - 1)) &
	       CG_EXTENDED_EVENT;
}

/* Decodes up to the first word that is not a valid short call. Returns how many. */
static size_t decode_short_calls(const char *restrict words, size_t count, uint32_t symbol_count,
				 struct cg_event *restrict events)
{
	enum {
		GROUP = 32
	};
	size_t done = 0;
	/* Among details, calls come singly. */
	const bool in_bulk =
		count > 1 &&
		!((cg_load_u32(words) | cg_load_u32(words + sizeof(uint32_t))) & CG_EXTENDED_EVENT);
	for (; in_bulk && done + GROUP <= count; done += GROUP) {
		uint32_t faults = 0;
		for (size_t i = 0; i < GROUP; i++) {
			const uint32_t word = cg_load_u32(words + (done + i) * sizeof(word));
			faults |= fault_of(word, symbol_count);
			events[done + i] = short_call(word);
		}
		if (faults)
			break;
	}
	for (;
	     done < count && !fault_of(cg_load_u32(words + done * sizeof(uint32_t)), symbol_count);
	     done++)
		events[done] = short_call(cg_load_u32(words + done * sizeof(uint32_t)));
	return done;
}

/* Where branches are kept, calls and paths take turns. Returns how many words it took. */
static size_t decode_calls_and_paths(struct dump *dump, struct cg_batch *batch)
{
	const uint32_t symbol_count = cg_symbols_count(&dump->source->symbols);
	const char *words = dump->events.at;
	const size_t word_count = dump->events.length / sizeof(uint32_t);
	size_t at = 0, count = batch->count, paths = 0;
	for (; at + 1 < word_count && count < CG_BATCH_EVENTS; at++, count++) {
		const uint32_t word = cg_load_u32(words + at * sizeof(word));
		const uint32_t path_depth =
			word - (CG_EXTENDED_EVENT | cg_event(CG_EVENT_PATH, 0, 0).tag);
		if (path_depth <= CG_MAX_DEPTH) {
			batch->events[count] =
				cg_event(CG_EVENT_PATH, cg_load_u32(words + ++at * sizeof(word)),
					 path_depth);
			paths++;
		} else if (!fault_of(word, symbol_count)) {
			batch->events[count] = short_call(word);
		} else {
			break;
		}
	}
	dump->source->calls += count - batch->count - paths;
	batch->count = count;
	return at;
}

static bool fill(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct dump *dump = reader;
	dump->source->unknown.bytes.at = NULL;
	while (batch->count < CG_BATCH_EVENTS && !dump->source->unknown.bytes.at) {
		if (dump->events.length == 0) {
			if (dump->ended || !read_block(dump, err))
				return false;
			continue;
		}
		if (dump->source->aspects & CGDIFF_ASPECT_BRANCHES)
			dump->events =
				cg_span_from(dump->events, decode_calls_and_paths(dump, batch) *
								   sizeof(uint32_t));
		const size_t wanted = CG_MIN(dump->events.length / sizeof(uint32_t),
					     CG_BATCH_EVENTS - batch->count);
		const size_t calls = decode_short_calls(dump->events.at, wanted,
							cg_symbols_count(&dump->source->symbols),
							batch->events + batch->count);
		batch->count += calls;
		dump->source->calls += calls;
		dump->events = cg_span_from(dump->events, calls * sizeof(uint32_t));
		if (calls < wanted && !decode_extended_event(dump, batch, err))
			return false;
	}
	return true;
}

static bool verify_rest(void *reader, struct cgdiff_error *err)
{
	struct dump *dump = reader;
	dump->skimming = true;
	while (!dump->ended)
		if (!read_block(dump, err))
			return false;
	return true;
}

/* Unpacks the block at `offset`, if it is whole and of this type, without moving in the stream. */
static bool peek_block(struct dump *dump, uint64_t offset, enum cg_block_type type,
		       struct cg_span *payload, struct cgdiff_error *err)
{
	uint64_t done, size;
	cg_input_progress(dump->source->input, &done, &size);
	if (offset >= size || size - offset > CG_MAX_BLOCK_BYTES ||
	    size - offset < CG_BLOCK_HEAD_BYTES)
		return false;
	const size_t length = (size_t)(size - offset);
	char *block = cg_allocate(length, err);
	const bool found =
		block && cg_input_peek_end(dump->source->input, block, length) &&
		cg_load_u32(block) == type &&
		cg_load_u32(block + CG_BLOCK_STORED_AT) <= length - CG_BLOCK_HEAD_BYTES &&
		cg_load_u32(block + CG_BLOCK_PLAIN_AT) <= CG_MAX_BLOCK_BYTES &&
		unpack(dump, block, payload, err);
	free(block);
	return found;
}

/* The fact that `entry` gives, if it must be known from the start; else NULL. */
static const char *foreseen_fact(struct cg_span entry)
{
	if (cg_is_one_of(cg_fact_key(entry.at),
			 CG_FACT_IDENTITY " " CG_FACT_CAPPED " " CG_FACT_SIGCHLD
					  " " CG_FACT_ENVIRONMENT " " CG_FACT_CALLBACKS))
		return entry.at;
	return cg_infer_capped(entry);
}

/* Looks ahead at the last block of facts. Damage there is reported when reading gets to it. */
static bool peek_facts(struct dump *dump, const char *trailer, struct cgdiff_error *err)
{
	struct cg_span index, facts, entry;
	if (!peek_block(dump, cg_load_u64(trailer), CG_BLOCK_INDEX, &index, err) ||
	    index.length < CG_INDEX_ENTRY_BYTES ||
	    !peek_block(
		    dump,
		    cg_load_u64(index.at + index.length - CG_INDEX_ENTRY_BYTES + sizeof(uint32_t)),
		    CG_BLOCK_FACTS, &facts, err))
		return !cg_failed(err);
	while (cg_take_string(&facts, &entry))
		if (foreseen_fact(entry) && !cg_strings_printf(&dump->source->foreseen.entries, err,
							       "%s", foreseen_fact(entry)))
			return false;
	return true;
}

static bool read_header(struct dump *dump, struct cgdiff_error *err)
{
	const char *header = need(dump, CG_HEADER_BYTES, err);
	if (!header)
		return false;
	if (memcmp(header, CG_DUMP_MAGIC, CG_MAGIC_BYTES) != 0)
		return damaged(dump, "its line ends were converted as if it were text", err);
	dump->version = cg_load_u32(header + CG_MAGIC_BYTES);
	if (dump->version == 0 || dump->version > CG_DUMP_VERSION)
		return too_new(dump, "format version", dump->version, err);
	XXH3_64bits_reset(dump->file_checksum);
	XXH3_64bits_update(dump->file_checksum, header, CG_HEADER_BYTES);
	consume(dump, CG_HEADER_BYTES);

	/* The digest is not checked here. Whoever relies on it calls verify_rest, which does. */
	char trailer[CG_TRAILER_BYTES];
	dump->source->has_digest = cg_input_peek_end(dump->source->input, trailer, sizeof(trailer));
	if (dump->source->has_digest)
		memcpy(dump->source->digest, trailer + CG_TRAILER_DIGEST_AT, CG_DIGEST_BYTES);
	return (!dump->source->has_digest || peek_facts(dump, trailer, err)) &&
	       read_block(dump, err);
}

static bool recognises(struct cg_span head)
{
	return cg_starts_with(head, "\211CGD");
}

static void close_dump(void *reader)
{
	struct dump *dump = reader;
	ZSTD_freeDCtx(dump->decompressor);
	XXH3_freeState(dump->file_checksum);
	free(dump->plain.at);
	free(dump);
}

static void *open_dump(struct cg_source *source, struct cgdiff_error *err)
{
	struct dump *dump = cg_allocate(sizeof(*dump), err);
	if (!dump)
		return NULL;
	dump->source = source;
	dump->decompressor = ZSTD_createDCtx();
	dump->file_checksum = XXH3_createState();
	if (!dump->decompressor || !dump->file_checksum)
		cg_fail_memory(err);
	else if (read_header(dump, err))
		return dump;
	close_dump(dump);
	return NULL;
}

const struct cg_reader_ops cg_dump_reader = {
	.format = CGDIFF_FORMAT_DUMP,
	.recognises = recognises,
	.open = open_dump,
	.fill = fill,
	.verify_rest = verify_rest,
	.close = close_dump,
};
