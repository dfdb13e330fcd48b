#include "report/model/document.h"

#include <stdarg.h>

enum {
	NARROWEST_NAME = 24,
	MOST_FRAMES = 32 /* More than any renderer shows. */
};

void begin_block(const struct document *doc, enum block block)
{
	if (doc->renderer->styles[block] != STYLE_PLAIN)
		set_style(doc->out, doc->renderer->styles[block]);
	if (doc->renderer->tags[block][0])
		fputs(doc->renderer->tags[block][0], doc->out->file);
}

void end_block(const struct document *doc, enum block block)
{
	if (doc->renderer->styles[block] != STYLE_PLAIN)
		set_style(doc->out, STYLE_PLAIN);
	if (doc->renderer->tags[block][1])
		fputs(doc->renderer->tags[block][1], doc->out->file);
}

void say(const struct document *doc, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vfprintf(doc->out->file, format, args);
	va_end(args);
}

void say_block(const struct document *doc, enum block block, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	begin_block(doc, block);
	vfprintf(doc->out->file, format, args);
	end_block(doc, block);
	va_end(args);
}

void put_words(const struct document *doc, const char *text)
{
	struct cgdiff_speller *speller = doc->out->speller;
	doc->renderer->words(doc->out->file,
			     speller ? cgdiff_speller_sentence(speller, text) : text);
}

void put_block(const struct document *doc, enum block block, const char *start, const char *rest)
{
	begin_block(doc, block);
	if (block == BLOCK_CODE_LINE || block == BLOCK_SUBLINE || block == BLOCK_ITEM) {
		/* Code, commands and rules are quoted as they are. */
		doc->renderer->words(doc->out->file, start);
		doc->renderer->words(doc->out->file, rest);
	} else {
		put_words(doc, start);
		put_words(doc, rest);
	}
	end_block(doc, block);
}

size_t name_room(const struct sink *sink, size_t taken)
{
	return sink->columns ? MAX(sink->columns, taken + NARROWEST_NAME) - taken : 0;
}

const char *spelled(const struct sink *sink, const char *name, size_t room)
{
	return sink->speller ? cgdiff_speller_name(sink->speller, name, room) : name;
}

size_t put_code_within(const struct document *doc, const char *name, size_t room)
{
	return doc->renderer->name(doc->out->file, spelled(doc->out, name, room),
				   doc->out->speller ? 0 : room);
}

void put_code(const struct document *doc, const char *name, size_t taken)
{
	put_code_within(doc, name, name_room(doc->out, taken));
}

void put_gap(const struct document *doc)
{
	put_block(doc, BLOCK_GAP, "", "");
}

size_t begin_row(const struct document *doc, enum block row, const char *const *cells)
{
	begin_block(doc, row);
	return doc->renderer->cells(doc->out->file, row, cells);
}

void put_source(const struct document *doc, const struct source_line *source)
{
	if (!source || !source->file)
		return;
	begin_block(doc, BLOCK_ASIDE);
	put_words(doc, source->file);
	say(doc, ":%u", source->line);
	end_block(doc, BLOCK_ASIDE);
}

void put_stack(const struct document *doc, const struct stack *stack)
{
	const struct renderer *renderer = doc->renderer;
	const bool deep = stack->depth > renderer->outer_frames + 1 + renderer->inner_frames;
	const size_t gap_start = deep && stack->omitted == 0 ? renderer->outer_frames : 0,
		     gap_end = deep ? stack->depth - renderer->inner_frames : 0;
	struct frame frames[MOST_FRAMES];
	size_t count = 0;
	for (size_t i = 0; i < stack->depth; i++) {
		if (i == gap_start && (deep || stack->omitted > 0)) {
			frames[count++] = (struct frame){ .number = stack->omitted + gap_end - i };
			i = gap_end;
		}
		/* The sentence above a stack has its last frame's ordinal. */
		frames[count++] = (struct frame){
			stack->names[i],
			stack->ordinals && i + 1 < stack->depth ? stack->ordinals[i] : 0,
			stack->sources ? &stack->sources[i] : NULL,
		};
	}
	renderer->frames(doc, frames, count, stack->sources != NULL);
}
