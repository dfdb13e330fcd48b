/* Reads a callgrind log: known call lines in bulk, every other line one by one. */
#include <stdlib.h>

#include "formats/log/log.h"

enum {
	WRAPS_TO_REFUSE = 3
};

static bool refuse(const struct cg_log *log, const char *harm, struct cgdiff_error *err)
{
	return cg_fail(err, CGDIFF_ERR_FORMAT, "%s, line %s: %s; " CG_LOG_CURE, log->source->label,
		       cgdiff_cardinal(log->line).text, harm);
}

static bool read_call(struct cg_log *log, const struct cg_call_line *call, struct cgdiff_error *err)
{
	struct cg_symbols *symbols = &log->source->symbols;
	uint32_t symbol;
	if (!cg_symbols_add(symbols, call->name, call->object, call->offset, &symbol, err))
		return false;
	if (call->glued.length > 0) {
		log->damage.glued_dots += cg_equals(call->glued, ".");
		/* Spaces at the end of the other output cannot be told from a short indent. */
		log->damage.unsure_depths += call->depth == 2 || call->depth == 3;
		if (!cg_log_read_message(log, call->glued, err))
			return false;
	}
	const struct cg_event event = cg_logged_call(symbol, call->depth);
	cg_log_note_stack(log, call->depth, call->stack_words);
	cg_log_emit(log, cg_event_kind(event), symbol, call->depth);
	log->decoration.settled |= call->glued.length == 0;
	if (cg_log_watch_call(log, call->name) || log->arm64)
		return true;
	/* The cache needs the name as logged, which a JIT map may have replaced in the symbol. */
	const char *name = cg_symbol(symbols, symbol)->name;
	uint32_t kept;
	if (!cg_equals(call->name, name)) {
		if (!cg_intern(&log->renamed, call->name.at, call->name.length, &kept, err))
			return false;
		name = cg_interned(&log->renamed, kept)->bytes;
	}
	return cg_line_cache_add(&log->cache, call, name, symbol, err);
}

/* Counts the second half of a call line that stands on a line of its own. */
static bool check_wrapping(struct cg_log *log, struct cg_span line, struct cgdiff_error *err)
{
	struct cg_log_damage *damage = &log->damage;
	if (damage->head_only_line == 0 || log->line - damage->head_only_line > 2 ||
	    !(cg_ends_with(line, "]") || cg_find(line, "RA 0x") != CG_NOT_FOUND))
		return true;
	damage->head_only_line = 0;
	return ++damage->wrapped < WRAPS_TO_REFUSE ||
	       refuse(log, "call lines were wrapped, as by a mail program", err);
}

/* A program's progress meter can put carriage returns in front of a call, but not behind one. */
static bool holds_many_lines(struct cg_span line)
{
	return memchr(line.at, '\r', line.length) &&
	       (cg_find(line, ", ...) [") < cg_find_last(line, "\r") ||
		cg_find(line, "\rReturn ") != CG_NOT_FOUND);
}

static bool read_line(struct cg_log *log, struct cg_span line, struct cgdiff_error *err)
{
	if (!cg_undecorate(&log->decoration, &line, err))
		return false;
	struct cg_event event;
	if (cg_line_cache_match(&log->cache, line, &event)) {
		cg_log_emit(log, cg_event_kind(event), event.value, cg_event_depth(event));
		return true;
	}
	log->text = line;
	bool taken;
	if (!cg_log_read_step(log, line, &taken, err))
		return false;
	if (taken)
		return true;
	struct cg_call_line call;
	switch (cg_parse_call_line(line, &call)) {
	case CG_LINE_CALL:
		return read_call(log, &call, err);
	case CG_LINE_LOST_INDENT:
		return refuse(log, "a call has lost its indentation, which is its depth", err);
	case CG_LINE_HEAD_ONLY:
		if (!log->decoration.settled && cg_find(line, "(0x") == CG_NOT_FOUND)
			break; /* A quotation in the text above the banner. */
		log->damage.head_only_line = log->line;
		cg_log_note_broken(log);
		return true;
	case CG_LINE_TAIL_ONLY:
		cg_log_note_broken(log);
		break;
	case CG_LINE_OTHER:
		break;
	}
	if (holds_many_lines(line))
		return refuse(log, "lines end in a bare carriage return", err);
	return check_wrapping(log, line, err) && cg_log_read_message(log, line, err);
}

static bool read_buffered_lines(struct cg_log *log, struct cgdiff_error *err)
{
	const char *text = cg_input_buffered(log->source->input).at;
	struct cg_batch *batch = log->batch;
	while (log->next_line + 1 < log->starts.count && batch->count < CG_BATCH_EVENTS) {
		const uint32_t *starts = log->starts.at + log->next_line;
		const size_t wanted = CG_MIN(log->starts.count - 1 - log->next_line,
					     CG_BATCH_EVENTS - batch->count);
		size_t known = 0;
		if (log->emitted.line == log->line && log->emitted.thread == log->thread &&
		    log->decoration.prefix.count == 0)
			known = log->scanner->match(&log->cache, text, starts, wanted,
						    batch->events + batch->count);
		batch->count += known;
		log->source->calls += known;
		log->emitted.line += known;
		log->line += known;
		log->next_line += known;
		if (known == wanted)
			continue;
		starts += known;
		if (!read_line(log, (struct cg_span){ text + starts[0], starts[1] - starts[0] - 1 },
			       err) ||
		    !cg_log_review(log, err))
			return false;
		log->line++;
		log->next_line++;
	}
	return true;
}

/* Drops the lines that were read, and splits what arrives. False at the end, and on failure. */
static bool refill(struct cg_log *log, struct cgdiff_error *err)
{
	struct cg_input *input = log->source->input;
	size_t searched = 0;
	if (log->starts.count > 0) {
		cg_input_consume(input, log->starts.at[log->starts.count - 1]);
		searched = cg_input_buffered(input).length;
	}
	if (searched > CG_MAX_LINE)
		return cg_fail(
			err, CGDIFF_ERR_LIMIT,
			"%s, line %s: longer than the limit of %u MiB; is this a callgrind log?",
			log->source->label, cgdiff_cardinal(log->line).text, CG_MAX_LINE >> 20);
	if (!cg_input_need(input, searched + 1, err))
		return false;
	const struct cg_span text = cg_input_buffered(input);
	if (!CG_RESERVE(log->starts, text.length - searched + CG_SPLIT_MARGIN, err))
		return false;
	log->starts.at[0] = 0;
	log->starts.count = 1 + log->scanner->split(text.at, (uint32_t)searched,
						    (uint32_t)text.length, log->starts.at + 1);
	log->next_line = 0;
	return true;
}

static bool read_last_line(struct cg_log *log, struct cgdiff_error *err)
{
	const struct cg_span rest = cg_input_buffered(log->source->input);
	if (!read_line(log, rest, err))
		return false;
	if (log->damage.head_only_line == log->line) {
		log->damage.broken--;
		log->damage.cut_mid_line = true;
	}
	return true;
}

static bool fill(void *reader, struct cg_batch *batch, struct cgdiff_error *err)
{
	struct cg_log *log = reader;
	log->batch = batch;
	while (!log->at_end) {
		if (!read_buffered_lines(log, err))
			return false;
		if (batch->count >= CG_BATCH_EVENTS)
			return true;
		/* Even an empty batch tells the caller that all the log so far has been read. */
		log->rested = !log->rested && cg_input_would_block(log->source->input);
		if (log->rested)
			return true;
		log->at_end = !refill(log, err);
		if (log->at_end && (cg_failed(err) || !read_last_line(log, err)))
			return false;
	}
	if (!cg_log_flush_syscalls(log, err))
		return !cg_failed(err);
	cg_log_conclude(log, err);
	return false;
}

static void *open_log(struct cg_source *source, struct cgdiff_error *err)
{
	struct cg_log *log = cg_allocate(sizeof(*log), err);
	if (!log)
		return NULL;
	log->source = source;
	log->scanner = cg_avx2_scanner() ? cg_avx2_scanner() : &cg_portable_scanner;
	log->line = log->thread = 1;
	log->emitted = CG_START_OF_TRACE;
	return log;
}

static void close_log(void *reader)
{
	struct cg_log *log = reader;
	cg_decoration_free(&log->decoration);
	cg_log_syscalls_free(&log->syscalls);
	cg_log_blocks_free(&log->blocks);
	cg_interner_free(&log->renamed);
	free(log->cache.lines.at);
	free(log->run.report.text.at);
	cg_unread_free(&log->run.unread);
	free(log->starts.at);
	free(log);
}

const struct cg_reader_ops cg_log_reader = {
	.format = CGDIFF_FORMAT_LOG,
	.open = open_log,
	.fill = fill,
	.close = close_log,
};
