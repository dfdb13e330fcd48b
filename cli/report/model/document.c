#include "report/model/document.h"
#include "report/model/model.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
	NARROWEST_NAME = 24,
	WIDEST_NAME = 120,
	MOST_INLINED = 4,                     /* Shown of one frame: the innermost. */
	MOST_FRAMES = 32 * (1 + MOST_INLINED) /* More than any renderer shows. */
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
	doc->renderer->words(doc->out->file, text);
}

static void write_name(FILE *file, struct cgdiff_speller *speller, const char *name, size_t length)
{
	char buffer[WIDEST_NAME + 1], *whole = speller ? NULL : checked(strndup(name, length));
	const char *brief = speller ? cgdiff_speller_name(speller, name, length, 0)
			    : whole ? cgdiff_shorten_name(whole, buffer, sizeof(buffer))
				    : NULL;
	fwrite(brief ? brief : name, 1, brief ? strlen(brief) : length, file);
	free(whole);
}

char *spell_sentence(struct cgdiff_speller *speller, const char *sentence,
		     const struct cgdiff_span *names)
{
	char *text = NULL;
	size_t size, done = 0;
	FILE *file = checked(open_memstream(&text, &size));
	if (!file)
		return NULL;
	for (; names && names->length > 0; done = names->start + names->length, names++) {
		fwrite(sentence + done, 1, names->start - done, file);
		write_name(file, speller, sentence + names->start, names->length);
	}
	fputs(sentence + done, file);
	const bool is_whole = !ferror(file);
	if (fclose(file) == 0 && is_whole)
		return checked(text);
	free(text);
	return checked(NULL);
}

void put_sentence(const struct document *doc, const char *sentence, const struct cgdiff_span *names)
{
	char *text = spell_sentence(doc->out->speller, sentence, names);
	put_words(doc, text ? text : sentence);
	free(text);
}

void put_sentence_block(const struct document *doc, enum block block, const char *sentence,
			const struct cgdiff_span *names)
{
	begin_block(doc, block);
	put_sentence(doc, sentence, names);
	say(doc, ".");
	end_block(doc, block);
}

void put_block(const struct document *doc, enum block block, const char *start, const char *rest)
{
	begin_block(doc, block);
	put_words(doc, start);
	put_words(doc, rest);
	end_block(doc, block);
}

size_t name_room(const struct sink *sink, size_t taken)
{
	return sink->columns ? MAX(sink->columns, taken + NARROWEST_NAME) - taken : 0;
}

const char *spelled(const struct sink *sink, const char *name, size_t room)
{
	const char *brief =
		sink->speller ? cgdiff_speller_name(sink->speller, name, strlen(name), room) : NULL;
	return brief ? brief : name;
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

void put_frame_details(const struct document *doc, const struct frame *frame)
{
	put_source(doc, frame->is_inlined ? "inlined, " : "", frame->source);
	if (!frame->arguments || !*frame->arguments)
		return;
	begin_block(doc, BLOCK_ASIDE);
	put_words(doc, frame->arguments);
	end_block(doc, BLOCK_ASIDE);
}

void put_source(const struct document *doc, const char *before, struct cgdiff_line source)
{
	if (!source.file)
		return;
	begin_block(doc, BLOCK_ASIDE);
	say(doc, "%s", before);
	put_words(doc, shown_path(source.file));
	say(doc, ":%u", source.number);
	end_block(doc, BLOCK_ASIDE);
}

/* Of the library's frames in a row, only the first and the last tell something. */
static bool is_within_library(const struct stack *stack, size_t i)
{
	return i > 0 && i + 1 < stack->depth && stack->frames[i - 1].is_library &&
	       stack->frames[i].is_library && stack->frames[i + 1].is_library;
}

/* Returns how many it has added. */
static size_t add_frame(struct frame *to, const struct cgdiff_frame *frame, uint64_t ordinal)
{
	const size_t inlined =
		frame->inlined_count < MOST_INLINED ? frame->inlined_count : MOST_INLINED;
	to[0] = (struct frame){ frame->call.name, ordinal, frame->source, frame->arguments, false };
	for (size_t i = 0; i < inlined; i++) {
		const struct cgdiff_inlined *call =
			&frame->inlined[frame->inlined_count - inlined + i];
		to[1 + i] = (struct frame){ .name = call->name,
					    .source = call->source,
					    .is_inlined = true };
	}
	return 1 + inlined;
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
		if (!stack->frames) {
			frames[count++] = (struct frame){ .name = stack->names[i] };
			continue;
		}
		/* The sentence above a stack has its last frame's ordinal. */
		const struct cgdiff_frame *frame = &stack->frames[i];
		if (is_within_library(stack, i) && count > 0 && !frames[count - 1].name)
			frames[count - 1].number++;
		else if (is_within_library(stack, i) && is_within_library(stack, i + 1))
			frames[count++] = (struct frame){ .number = 1 };
		else
			count += add_frame(frames + count, frame,
					   i + 1 < stack->depth ? frame->ordinal : 0);
	}
	bool has_details = has_sources(stack->frames, stack->depth);
	for (size_t i = 0; i < count; i++)
		has_details |= frames[i].arguments && *frames[i].arguments;
	renderer->frames(doc, frames, count, has_details);
}

bool has_sources(const struct cgdiff_frame *frames, size_t depth)
{
	for (size_t i = 0; frames && i < depth; i++)
		if (frames[i].source.file)
			return true;
	return false;
}
