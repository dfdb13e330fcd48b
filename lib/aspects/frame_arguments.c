#include "aspects/frame_arguments.h"

#include "view/stream/call_values.h"

struct cg_frame_arguments {
	struct cg_side *side;
	/* As details, each with the line of its call. A call that has ended may linger in `open`.
	 */
	struct cg_details open;
	CG_ARRAY(size_t) starts; /* In `open`, outermost first. */
	size_t saved_end;        /* The details before this one are on the tape. */
	uint64_t wanted_line;
	struct cg_tape saved;
	struct cg_strings texts;
};

struct cg_frame_arguments *cg_frame_arguments_new(struct cg_side *side)
{
	struct cg_frame_arguments *arguments = cg_allocate(sizeof(*arguments), side->err);
	if (arguments) {
		arguments->side = side;
		arguments->saved.store = side->store;
	}
	return arguments;
}

void cg_frame_arguments_free(struct cg_frame_arguments *arguments)
{
	if (!arguments)
		return;
	free(arguments->open.at);
	free(arguments->starts.at);
	cg_tape_free(&arguments->saved);
	cg_strings_free(&arguments->texts);
	free(arguments);
}

static bool save(struct cg_frame_arguments *arguments)
{
	const size_t start = arguments->saved_end, count = arguments->open.count - start;
	arguments->saved_end += count;
	return count == 0 || cg_tape_append(&arguments->saved, arguments->open.at + start, count);
}

bool cg_take_frame_arguments(struct cg_frame_arguments *arguments, const struct cg_call *call,
			     struct cg_detail_reader *reader)
{
	struct cgdiff_error *err = arguments->side->err;
	struct cg_details *open = &arguments->open;
	const size_t size = cg_event_size(reader->ahead[reader->at].event);
	for (; arguments->starts.count > 0; arguments->starts.count--) {
		const size_t last = arguments->starts.at[arguments->starts.count - 1];
		if (cg_event_depth(open->at[last].event) < cg_call_depth(call))
			break;
		open->count = last;
	}
	arguments->saved_end = CG_MIN(arguments->saved_end, open->count);
	if (!CG_RESERVE(*open, open->count + size, err) ||
	    !CG_PUSH(arguments->starts, open->count, err))
		return false;
	struct cg_detail *cells = open->at + open->count;
	for (size_t i = 0; i < size;) {
		if (reader->at == reader->count && !cg_read_details_ahead(reader))
			return false;
		size_t at = reader->at;
		for (const size_t count = reader->count; i < size && at < count;)
			cells[i++] = reader->ahead[at++];
		reader->at = at;
	}
	open->at[open->count].origin = call->origin;
	open->count += size;
	return cg_call_line(call) != arguments->wanted_line || save(arguments);
}

bool cg_save_frame_arguments(struct cg_frame_arguments *arguments, const struct cg_call *innermost)
{
	arguments->wanted_line = cg_call_line(innermost);
	return save(arguments);
}

static const char *keep_text(struct cg_frame_arguments *arguments, const char *text)
{
	return text ? cg_strings_keep(&arguments->texts, cg_span_of(text), arguments->side->err)
		    : NULL;
}

bool cg_fill_frame_arguments(struct cg_frame_arguments *arguments, struct cg_place *place)
{
	if (!arguments || place->lent.stack_depth == 0)
		return true;
	struct cg_detail_reader reader = { .tape = &arguments->saved };
	struct cg_text text = { 0 };
	for (const struct cg_detail *detail; (detail = cg_peek_detail(&reader, UINT64_MAX));) {
		const size_t index = (size_t)cg_event_depth(detail->event) - 1;
		struct cgdiff_frame *frame =
			index < place->lent.stack_depth ? &place->frames.at[index] : NULL;
		if (frame && frame->call.line == cg_origin_line(detail->origin))
			frame->arguments = keep_text(
				arguments, cg_take_values(arguments->side, &reader, &text));
		else
			cg_skip_detail(&reader);
	}
	free(text.at);
	return !cg_failed(arguments->side->err);
}

const char *cg_arguments_of_both(struct cg_frame_arguments *arguments, const char *a, const char *b)
{
	if (!a || !b || strcmp(a, b) == 0)
		return a ? a : b;
	struct cg_strings *texts = &arguments->texts;
	return cg_strings_printf(texts, arguments->side->err, "%s in A; %s in B", *a ? a : "...",
				 *b ? b : "...")
		       ? texts->at[texts->count - 1]
		       : NULL;
}
