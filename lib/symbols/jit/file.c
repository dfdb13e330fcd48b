#include "symbols/jit/file.h"

#include <stdlib.h>

#include "base/bytes.h"

/* Both binary formats are a header and then records, each of which says how long it is. */
enum {
	MAGIC_BYTES = 4,
	HEADER_SIZE_AT = 8,
	RECORD_SIZE_AT = 4,
	PREFIX_BYTES = 16,
	MOST_RECORD_BYTES = 256 << 20,

	LOAD_RECORD = 0,
	MOVE_RECORD = 1,
	MOVE_FROM_AT = 32,
	MOVE_TO_AT = 40,
	MOVE_SIZE_AT = 48,
	MOVE_BYTES = 56,

	LOWEST_CODE = 0x1000, /* So a line of a name, such as "a b c", is no entry of a perf map. */
};

struct cg_jit_layout {
	const char *name, *magic;
	size_t address_at, size_at, name_at; /* In a record that loads code. */
	uint64_t size_mask;
	bool has_moves;
};

static const struct cg_jit_layout layouts[] = {
	{ "jitdump", "DTiJ", 32, 40, 56, UINT64_MAX, true },
	{ "OProfile dump", "jItO", 16, 32, 40, UINT32_MAX, false },
};

static bool damaged(const struct cg_jit_file *file, const struct cg_input *input,
		    struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_FORMAT,
		       "%s is a damaged %s: the record at byte %s is invalid; record it again",
		       cg_input_label(input), file->layout->name,
		       cgdiff_cardinal(file->offset).text);
}

static bool read_record(const struct cg_jit_file *file, const struct cg_input *input, size_t size,
			struct cg_code_ranges *ranges, struct cgdiff_error *err)
{
	const struct cg_jit_layout *layout = file->layout;
	const char *record = cg_input_buffered(input).at;
	if (cg_load_u32(record) == MOVE_RECORD && layout->has_moves) {
		if (size < MOVE_BYTES)
			return damaged(file, input, err);
		const char *name =
			cg_code_ranges_find(ranges, cg_load_u64(record + MOVE_FROM_AT)).name;
		return !name || cg_code_ranges_add(ranges, cg_load_u64(record + MOVE_TO_AT),
						   cg_load_u64(record + MOVE_SIZE_AT),
						   cg_span_of(name), err);
	}
	if (cg_load_u32(record) != LOAD_RECORD)
		return true;
	if (size <= layout->name_at || !memchr(record + layout->name_at, 0, size - layout->name_at))
		return damaged(file, input, err);
	return cg_code_ranges_add(ranges, cg_load_u64(record + layout->address_at),
				  cg_load_u64(record + layout->size_at) & layout->size_mask,
				  cg_span_of(record + layout->name_at), err);
}

/* A process that is killed leaves half a record, which names no code that ran. */
static bool read_records(struct cg_jit_file *file, struct cg_input *input,
			 struct cg_code_ranges *ranges, struct cgdiff_error *err)
{
	while (cg_input_need(input, PREFIX_BYTES, err)) {
		const bool is_header = file->offset == 0;
		const uint32_t size = cg_load_u32(cg_input_buffered(input).at +
						  (is_header ? HEADER_SIZE_AT : RECORD_SIZE_AT));
		if (size < PREFIX_BYTES || size > MOST_RECORD_BYTES)
			return damaged(file, input, err);
		if (!cg_input_need(input, size, err) ||
		    (!is_header && !read_record(file, input, size, ranges, err)))
			break;
		cg_input_consume(input, size);
		file->offset += size;
	}
	return !cg_failed(err);
}

static bool take_hex_field(struct cg_span *line, uint64_t *value)
{
	cg_take(line, "0x");
	if (!cg_take_number(line, 16, value) || (line->length > 0 && !cg_is_blank(line->at[0])))
		return false;
	*line = cg_trim(*line);
	return true;
}

static bool has_whole_line(struct cg_input *input, struct cgdiff_error *err)
{
	for (size_t searched = 0; cg_input_need(input, searched + 1, err);) {
		const struct cg_span text = cg_input_buffered(input);
		if (text.length > CG_MAX_LINE ||
		    memchr(text.at + searched, '\n', text.length - searched))
			return true;
		searched = text.length;
	}
	return false;
}

static bool is_v8_name(struct cg_span name)
{
	const size_t colon = cg_find(name, ":");
	return cg_starts_with(name, "RegExp") ||
	       (colon != CG_NOT_FOUND &&
		cg_is_one_of(cg_span_head(name, colon), CG_V8_FUNCTION_KINDS));
}

/* An entry of a perf map, held back until its name is known to be whole. */
struct perf_entry {
	uint64_t start, size;
	struct cg_text name;
};

static bool add_entry(struct perf_entry *entry, struct cg_code_ranges *ranges,
		      struct cgdiff_error *err)
{
	const struct cg_span name = { entry->name.at, entry->name.count };
	entry->name.count = 0;
	return cg_code_ranges_add(ranges, entry->start, entry->size, name, err);
}

/*
 * V8 writes a name as it is, even one with a newline:
 *   7000200 10 JS:~two
 *   lines h.js:2:1
 */
static bool read_lines(struct cg_jit_file *file, struct cg_input *input,
		       struct cg_code_ranges *ranges, struct cgdiff_error *err)
{
	struct perf_entry entry = { 0 };
	struct cg_span line;
	bool ok = true;
	while (ok && (!file->growing || has_whole_line(input, err)) &&
	       cg_input_line(input, &line, err)) {
		uint64_t start, size;
		file->lines++;
		file->offset += (uint64_t)(cg_input_buffered(input).at - line.at);
		line = cg_trim(line);
		if (line.length == 0)
			continue;
		struct cg_span name = line;
		const bool is_text = !memchr(line.at, '\0', line.length);
		if (is_text && take_hex_field(&name, &start) && take_hex_field(&name, &size) &&
		    (start >= LOWEST_CODE || !file->in_v8_name)) {
			ok = add_entry(&entry, ranges, err) &&
			     cg_text_append(&entry.name, name, err);
			entry.start = start;
			entry.size = size;
			file->in_v8_name = is_v8_name(name);
		} else if (is_text && file->in_v8_name) {
			ok = entry.name.count == 0 ||
			     cg_text_printf(&entry.name, err, "\n%.*s", (int)line.length, line.at);
		} else {
			ok = cg_fail(err, CGDIFF_ERR_FORMAT,
				     "%s, line %s: expected START SIZE NAME, the numbers in hex; a "
				     "JIT map is a perf map, a jitdump or an OProfile dump",
				     cg_input_label(input), cgdiff_cardinal(file->lines).text);
		}
	}
	add_entry(&entry, ranges, err);
	free(entry.name.at);
	return !cg_failed(err);
}

bool cg_jit_file_read(struct cg_jit_file *file, struct cg_input *input,
		      struct cg_code_ranges *ranges, struct cgdiff_error *err)
{
	if (file->offset == 0 && cg_input_need(input, MAGIC_BYTES, err))
		for (size_t i = 0; i < CG_COUNT(layouts); i++)
			if (cg_starts_with(cg_input_buffered(input), layouts[i].magic))
				file->layout = &layouts[i];
	return file->layout ? read_records(file, input, ranges, err)
			    : read_lines(file, input, ranges, err);
}
