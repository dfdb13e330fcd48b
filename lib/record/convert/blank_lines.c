#include "record/convert/blank_lines.h"

#include <xxhash.h>

#include "aspects/transfers/lines.h"
#include "view/rules/value_rules.h"

enum {
	MOST_HELD_EVENTS = 1 << 21,
	MOST_FILES = 1 << 16,
};

/* Where a file or a stream has got to. */
struct cg_open_line {
	char *name;
	enum cgdiff_aspect aspect;
	uint64_t offset;
	uint64_t number;                      /* From 1; 0 after a gap. */
	CG_ARRAY(struct cg_byte_range) parts; /* Of the line so far, within the held events. */
};

/* A word stays a word, so that those behind it keep their numbers. */
static void blank_words(const struct cg_rule *rule, struct cg_text *line)
{
	struct cg_span rest = { line->at, line->count };
	for (uint32_t word = 0; rest.length > 0;) {
		const struct cg_span token = cg_take_token(&rest);
		word += cg_is_word(token);
		if (rule->number == 0 ? !cg_equals(token, "\n")
				      : cg_is_word(token) && word == rule->number)
			memset(line->at + (token.at - line->at), 'x', token.length);
	}
}

static void end_line(struct cg_line_blanker *blanker, struct cg_open_line *file)
{
	char *held = (char *)blanker->held.at;
	const struct cg_byte_range *parts = file->parts.at;
	struct cg_text line = { 0 };
	if (file->parts.count == 0)
		return;
	for (size_t i = 0; i < file->parts.count; i++)
		cg_text_append(
			&line,
			(struct cg_span){ held + parts[i].start, parts[i].end - parts[i].start },
			blanker->err);
	if (!cg_failed(blanker->err) &&
	    cg_blank_masked(blanker->rules, line.at, line.count, blanker->err)) {
		for (size_t i = 0; i < blanker->rules->list.count; i++) {
			const struct cg_rule *rule = &blanker->rules->list.at[i];
			if (rule->first_line <= file->number && file->number <= rule->last_line &&
			    cg_rule_covers_file(rule, file->aspect, file->name) &&
			    !cg_rule_covers_all_lines(rule))
				blank_words(rule, &line);
		}
		for (size_t i = 0, at = 0; i < file->parts.count;
		     at += parts[i].end - parts[i].start, i++)
			memcpy(held + parts[i].start, line.at + at, parts[i].end - parts[i].start);
		file->number += file->number > 0 && line.at[line.count - 1] == '\n';
	}
	free(line.at);
	file->parts.count = 0;
	blanker->open_lines--;
}

/* Once there are too many files, the last place serves each new one in turn. */
static struct cg_open_line *file_named(struct cg_line_blanker *blanker, enum cgdiff_aspect aspect,
				       struct cg_span name)
{
	const uint64_t key = XXH3_64bits_withSeed(name.at, name.length, aspect),
		       known = cg_map_get(&blanker->file_numbers, key);
	const size_t index = known > 0 ? known - 1 : CG_MIN(blanker->files.count, MOST_FILES);
	if (index == blanker->files.count &&
	    (!CG_PUSH(blanker->files, (struct cg_open_line){ 0 }, blanker->err) ||
	     (index < MOST_FILES &&
	      !cg_map_set(&blanker->file_numbers, key, index + 1, blanker->err))))
		return NULL;
	struct cg_open_line *file = &blanker->files.at[index];
	if (file->name && file->aspect == aspect && cg_equals(name, file->name))
		return file;
	end_line(blanker, file);
	free(file->name);
	*file = (struct cg_open_line){ .name = cg_copy_string(name.at, name.length, blanker->err),
				       .aspect = aspect,
				       .number = 1,
				       .parts = file->parts };
	return file->name ? file : NULL;
}

/* The event is among those that are held. */
static void take_transfer(struct cg_line_blanker *blanker, const struct cg_event *event)
{
	struct cg_transfer transfer;
	if (!cg_parse_transfer((struct cg_span){ (const char *)(event + 1), event->value },
			       &transfer) ||
	    transfer.kind > CG_TRANSFER_MORE)
		return;
	struct cg_open_line *file = file_named(
		blanker, (enum cgdiff_aspect)cg_aspects_of(cg_event_kind(*event)), transfer.name);
	if (!file)
		return;
	if (transfer.kind == CG_TRANSFER_BYTES && transfer.number != file->offset) {
		end_line(blanker, file);
		file->offset = transfer.number;
		file->number = transfer.number == 0;
	}
	file->offset += transfer.bytes.length;
	for (struct cg_span rest = transfer.bytes; rest.length > 0;) {
		const char *newline = memchr(rest.at, '\n', rest.length);
		const size_t start = (size_t)(rest.at - (const char *)blanker->held.at),
			     length = newline ? (size_t)(newline + 1 - rest.at) : rest.length;
		if (!CG_PUSH(file->parts, ((struct cg_byte_range){ start, start + length }),
			     blanker->err))
			return;
		blanker->open_lines += file->parts.count == 1;
		if (newline)
			end_line(blanker, file);
		rest = cg_span_from(rest, length);
	}
}

bool cg_flush_blanked_lines(struct cg_line_blanker *blanker, struct cg_dump_writer *writer)
{
	for (size_t i = 0; blanker->open_lines > 0 && i < blanker->files.count; i++)
		end_line(blanker, &blanker->files.at[i]);
	const size_t count = blanker->held.count;
	blanker->held.count = 0;
	return !cg_failed(blanker->err) &&
	       (count == 0 || cg_dump_write(writer, blanker->held.at, count));
}

bool cg_write_blanked_lines(struct cg_line_blanker *blanker, struct cg_dump_writer *writer,
			    const struct cg_event *events, size_t count)
{
	for (size_t at = 0, size; at < count; at += size) {
		size = cg_event_size(events[at]);
		if (!CG_RESERVE(blanker->held, blanker->held.count + size, blanker->err))
			return false;
		const struct cg_event *event = memcpy(blanker->held.at + blanker->held.count,
						      events + at, size * sizeof(*events));
		blanker->held.count += size;
		if (cg_event_kind(*event) == CG_EVENT_INPUT ||
		    cg_event_kind(*event) == CG_EVENT_OUTPUT)
			take_transfer(blanker, event);
		if (blanker->held.count >=
			    (blanker->open_lines > 0 ? MOST_HELD_EVENTS : CG_BATCH_EVENTS) &&
		    !cg_flush_blanked_lines(blanker, writer))
			return false;
	}
	return !cg_failed(blanker->err);
}

void cg_line_blanker_free(const struct cg_line_blanker *blanker)
{
	for (size_t i = 0; i < blanker->files.count; i++) {
		free(blanker->files.at[i].name);
		free(blanker->files.at[i].parts.at);
	}
	free(blanker->files.at);
	free(blanker->held.at);
	free(blanker->file_numbers.slots);
}
