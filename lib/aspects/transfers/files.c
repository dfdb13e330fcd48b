#include "aspects/transfers/files.h"

enum {
	MOST_NAMES = 1 << 17,
	COMPARED_AT_ONCE = 1 << 14,
};

/* An entry of a tape of pieces. */
struct piece {
	uint64_t mark, offset;
	uint32_t content, length;
	uint64_t at_exit;
};

enum {
	RECORDS_PER_PIECE = sizeof(struct piece) / sizeof(struct cg_call)
};
_Static_assert(RECORDS_PER_PIECE == 2 && sizeof(struct piece) % sizeof(struct cg_call) == 0,
	       "a piece fills two records");

void cg_files_init(struct cg_files *files, struct cg_aspect_context *context,
		   enum cgdiff_aspect aspect)
{
	files->context = context;
	files->aspect = aspect;
	files->pages.err = context->err;
	for (int side = 0; side < 2; side++)
		files->pieces[side].store = context->sides[side]->store;
}

void cg_files_free(struct cg_files *files)
{
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < files->named.count; i++)
			free(files->named.at[i].of[side].content.known.at);
		cg_tape_free(&files->pieces[side]);
	}
	cg_interner_free(&files->names);
	free(files->named.at);
	cg_pages_free(&files->pages);
	free(files->differences.at);
}

struct cg_namesakes *cg_files_named(struct cg_files *files, struct cg_span name)
{
	uint32_t id;
	if (files->named.count == MOST_NAMES &&
	    !cg_find_interned(&files->names, name.at, name.length, &id)) {
		files->is_full = true;
		return NULL;
	}
	if (!cg_intern(&files->names, name.at, name.length, &id, files->context->err))
		return NULL;
	const struct cg_namesakes fresh = { .of = { { .content.id = 2 * id },
						    { .content.id = 2 * id + 1 } } };
	return id < files->named.count || CG_PUSH(files->named, fresh, files->context->err)
		       ? &files->named.at[id]
		       : NULL;
}

/* What one side has at an offset. */
enum stretch {
	BYTES,
	ZEROS,
	NOTHING, /* It has ended, or the run did not write there. */
	UNKNOWN,
};

/* `is_whole` if no more output can come. The answer holds up to *end. */
static enum stretch stretch_at(const struct cg_files *files, const struct cg_file *file,
			       bool is_whole, uint64_t offset, uint64_t *end)
{
	if (cg_content_has(&file->content, offset, end))
		return BYTES;
	if (file->is_sized && offset < file->size)
		*end = CG_MIN(*end, file->size);
	if (files->aspect == CGDIFF_ASPECT_INPUT)
		return file->is_sized && offset >= file->size ? NOTHING : UNKNOWN;
	if (!is_whole || file->is_unseen)
		return UNKNOWN;
	return file->is_sized && offset < file->size ? ZEROS : NOTHING;
}

static void pass_bytes(struct cg_match *match, const char *bytes, size_t length)
{
	match->is_binary = match->is_binary || memchr(bytes, '\0', length);
	for (const char *at = bytes, *end = bytes + length;
	     !match->is_binary && (at = memchr(at, '\n', (size_t)(end - at))); match->newlines++)
		match->line_start = match->offset + (size_t)(++at - bytes);
	match->offset += length;
}

/* Each side has bytes or zeros up to `end`. */
static bool match_bytes(struct cg_files *files, const struct cg_file *const pair[2],
			struct cg_match *match, uint64_t end)
{
	char bytes[2][COMPARED_AT_ONCE];
	while (match->offset < end && !match->differs) {
		const size_t length = (size_t)CG_MIN(end - match->offset, COMPARED_AT_ONCE);
		for (int side = 0; side < 2; side++) {
			uint64_t unwanted;
			const uint64_t offset = cg_offset_in(match, side);
			if (!cg_content_has(&pair[side]->content, offset, &unwanted))
				memset(bytes[side], 0, length);
			else if (!cg_content_read(&files->pages, &pair[side]->content, offset,
						  bytes[side], length))
				return false;
		}
		size_t same = memcmp(bytes[0], bytes[1], length) == 0 ? length : 0;
		while (same < length && bytes[0][same] == bytes[1][same])
			same++;
		pass_bytes(match, bytes[0], same);
		match->differs = same < length;
	}
	return true;
}

/* Compares what can no longer change, and keeps of it only the page that a line may start on. */
static bool match_so_far(struct cg_files *files, struct cg_namesakes *both)
{
	struct cg_match *match = &both->match;
	const uint64_t start = match->offset - CG_MIN(match->offset, 2 * CG_PAGE_BYTES);
	uint64_t ends[2];
	for (int side = 0; side < 2; side++)
		if (!cg_content_has(&both->of[side].content, match->offset, &ends[side]) ||
		    ends[side] - match->offset < 2 * CG_PAGE_BYTES)
			return true;
	if (!match_bytes(files, (const struct cg_file *const[]){ &both->of[0], &both->of[1] },
			 match, CG_MIN(ends[0], ends[1])))
		return false;
	const struct cg_byte_range done = { start,
					    match->offset - CG_MIN(match->offset, CG_PAGE_BYTES) };
	return cg_content_release(&files->pages, &both->of[0].content, done) &&
	       cg_content_release(&files->pages, &both->of[1].content, done);
}

static bool put(struct cg_files *files, struct cg_file *file, const struct cg_passage *passage,
		uint64_t offset, struct cg_span bytes)
{
	const struct piece piece = { passage->mark, offset, file->content.id,
				     (uint32_t)bytes.length, passage->transfer.at_exit };
	return cg_content_put(&files->pages, &file->content, offset, bytes) &&
	       cg_tape_append(&files->pieces[passage->side], &piece, RECORDS_PER_PIECE);
}

static bool put_unknown(struct cg_files *files, struct cg_file *file,
			const struct cg_passage *passage, uint64_t offset)
{
	for (struct cg_span rest = passage->transfer.bytes; rest.length > 0;) {
		uint64_t end;
		const bool is_known = cg_content_has(&file->content, offset, &end);
		const size_t length = (size_t)CG_MIN(rest.length, end - offset);
		if (!is_known && !put(files, file, passage, offset, cg_span_head(rest, length)))
			return false;
		rest = cg_span_from(rest, length);
		offset += length;
	}
	return true;
}

static bool take_bytes(struct cg_files *files, struct cg_namesakes *both,
		       const struct cg_passage *passage)
{
	const struct cg_transfer *transfer = &passage->transfer;
	struct cg_file *file = &both->of[passage->side];
	const bool is_input = files->aspect == CGDIFF_ASPECT_INPUT,
		   follows = transfer->kind == CG_TRANSFER_MORE;
	const uint64_t offset = follows ? file->size : transfer->number;
	if (offset > INT64_MAX)
		return true;
	if (follows && is_input)
		file->is_sized = transfer->bytes.length == 0;
	file->is_added_to |= follows && !is_input && !file->is_sized;
	if (!is_input || !file->is_sized)
		file->size = CG_MAX(file->size, offset + transfer->bytes.length);
	if (!is_input && !cg_is_standard_stream(transfer->name))
		return put(files, file, passage, offset, transfer->bytes);
	return (both->match.differs && !files->looks_past &&
		offset > both->match.offset + CG_PAGE_BYTES) ||
	       (put_unknown(files, file, passage, offset) &&
		(both->match.differs || match_so_far(files, both)));
}

static bool take_size(struct cg_files *files, struct cg_file *file, const struct cg_transfer *size)
{
	if (files->aspect == CGDIFF_ASPECT_INPUT) {
		file->size = file->is_sized ? file->size : size->number;
		file->is_sized = true;
		return true;
	}
	if (cg_is_standard_stream(size->name))
		return true;
	file->size = size->number;
	if (size->number == 0) {
		file->is_sized = true;
		file->is_added_to = file->is_unseen = false;
	}
	return cg_content_cut(&files->pages, &file->content, size->number);
}

bool cg_files_take(struct cg_files *files, const struct cg_passage *passage)
{
	const struct cg_transfer *transfer = &passage->transfer;
	const enum cg_unseen reason = (enum cg_unseen)(transfer->number % CG_UNSEEN_REASONS);
	if (transfer->name.length == 0) {
		files->has_unseen[reason] |= transfer->kind == CG_TRANSFER_UNSEEN;
		return true;
	}
	struct cg_namesakes *both = cg_files_named(files, transfer->name);
	struct cg_file *file = both ? &both->of[passage->side] : NULL;
	if (!file || file->is_changed)
		return !cg_failed(files->context->err);
	if (file->mark == 0) {
		file->mark = passage->mark;
		file->line = passage->line;
	}
	if (transfer->kind == CG_TRANSFER_SIZE)
		return take_size(files, file, transfer);
	if (transfer->kind != CG_TRANSFER_UNSEEN)
		return file->is_unseen || take_bytes(files, both, passage);
	file->is_unseen = true;
	file->reason = reason;
	/* What was written before may be overwritten unseen. */
	return files->aspect == CGDIFF_ASPECT_INPUT || cg_is_standard_stream(transfer->name) ||
	       cg_content_cut(&files->pages, &file->content, 0);
}

bool cg_files_remove(struct cg_files *files, struct cg_file *file)
{
	const bool ok = cg_content_cut(&files->pages, &file->content, 0);
	*file = (struct cg_file){ .content = file->content };
	return ok;
}

bool cg_files_match(struct cg_files *files, const struct cg_file *const pair[2],
		    struct cg_match *match)
{
	const bool is_whole[2] = { cg_is_whole(files->context, 0), cg_is_whole(files->context, 1) };
	while (!match->differs && match->offset < UINT64_MAX) {
		enum stretch has[2];
		uint64_t ends[2];
		for (int side = 0; side < 2; side++) {
			has[side] = stretch_at(files, pair[side], is_whole[side],
					       cg_offset_in(match, side), &ends[side]);
			if (side == CGDIFF_B && ends[side] != UINT64_MAX)
				ends[side] -= match->shift;
		}
		const enum stretch most = CG_MIN(has[0], has[1]), least = CG_MAX(has[0], has[1]);
		if (most == BYTES && least <= ZEROS) {
			if (!match_bytes(files, pair, match, CG_MIN(ends[0], ends[1])))
				return false;
		} else if (most <= ZEROS && least == NOTHING) {
			match->differs = match->lacks[has[1] == NOTHING] = true;
		} else {
			match->has_gap = true;
			match->offset = CG_MIN(ends[0], ends[1]);
		}
	}
	return true;
}

bool cg_files_compare(struct cg_files *files, const uint32_t names[2])
{
	struct cg_file_difference found = { .names = { names[0], names[1] } };
	const struct cg_file *const pair[2] = { &files->named.at[names[0]].of[0],
						&files->named.at[names[1]].of[1] };
	const bool is_stream = cg_is_standard_stream(cg_span_of(cg_file_name(files, names[0])));
	if (names[0] == names[1])
		found.match = files->named.at[names[0]].match;
	for (int side = 0; side < 2; side++) {
		/* A pause may have hidden the bytes that these follow. */
		if ((pair[side]->is_added_to && cg_was_paused(files->context, side)) ||
		    (pair[side]->content.is_scattered && files->aspect == CGDIFF_ASPECT_OUTPUT))
			return true;
		if (pair[side]->mark == 0 && !is_stream && cg_is_whole(files->context, side)) {
			found.match.differs = found.match.lacks[side] = true;
			found.marks[!side] = pair[!side]->mark;
		}
	}
	return cg_files_match(files, pair, &found.match) &&
	       (!files->looks_past || cg_pass_noisy_lines(files, &found)) &&
	       (!found.match.differs || CG_PUSH(files->differences, found, files->context->err));
}

static bool find_marks_of(struct cg_files *files, int side, struct cg_map *by_content)
{
	for (size_t i = 0; i < files->differences.count; i++) {
		struct cg_file_difference *difference = &files->differences.at[i];
		const struct cg_file *file = &files->named.at[difference->names[side]].of[side];
		if (difference->match.lacks[side] || difference->marks[side] != 0)
			continue;
		difference->marks[side] = file->mark;
		if (!cg_map_set(by_content, file->content.id, i + 1, files->context->err))
			return false;
	}
	struct cg_tape *tape = &files->pieces[side];
	for (uint64_t at = 0; by_content->count > 0 && at < tape->count; at += RECORDS_PER_PIECE) {
		struct piece piece;
		if (!cg_tape_get(tape, at, &piece) ||
		    !cg_tape_get(tape, at + 1, (char *)&piece + sizeof(struct cg_call)))
			return false;
		const uint64_t number = cg_map_get(by_content, piece.content);
		struct cg_file_difference *difference =
			&files->differences.at[number - (number > 0)];
		if (number > 0 &&
		    cg_offset_in(&difference->match, side) - piece.offset < piece.length) {
			difference->marks[side] = piece.mark;
			difference->at_exit[side] = piece.at_exit;
		}
	}
	return true;
}

bool cg_files_find_marks(struct cg_files *files)
{
	for (int side = 0; side < 2; side++) {
		struct cg_map by_content = { 0 };
		const bool ok = find_marks_of(files, side, &by_content);
		free(by_content.slots);
		if (!ok)
			return false;
	}
	return true;
}
