#include "aspects/transfers/files.h"

#include <xxhash.h>

enum {
	MOST_NAMES = 1 << 17,
	COMPARED_AT_ONCE = 1 << 14,
};

void cg_files_init(struct cg_files *files, struct cg_aspect_context *context,
		   enum cgdiff_aspect aspect)
{
	files->context = context;
	files->aspect = aspect;
	files->pages.err = context->err;
	for (int side = 0; side < 2; side++)
		files->writers[side].side = context->sides[side];
}

void cg_files_free(struct cg_files *files)
{
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < files->named.count; i++)
			free(files->named.at[i].of[side].content.known.at);
		cg_writers_free(&files->writers[side]);
	}
	cg_interner_free(&files->names);
	free(files->named.at);
	cg_pages_free(&files->pages);
	cg_masks_free(files->masks);
	free(files->differences.at);
}

uint64_t cg_id_of_name(struct cg_span name)
{
	return XXH3_64bits(name.at, name.length);
}

struct cg_file_pair *cg_files_named(struct cg_files *files, struct cg_span name)
{
	uint32_t id;
	if (files->named.count == MOST_NAMES &&
	    !cg_find_interned(&files->names, name.at, name.length, &id)) {
		files->is_full = true;
		return NULL;
	}
	if (!cg_intern(&files->names, name.at, name.length, &id, files->context->err))
		return NULL;
	const struct cg_file_pair fresh = { .of = { { .content.id = 2 * id, .id = id },
						    { .content.id = 2 * id + 1, .id = id } } };
	return id < files->named.count || CG_PUSH(files->named, fresh, files->context->err)
		       ? &files->named.at[id]
		       : NULL;
}

const struct cg_file_pair *cg_find_files(const struct cg_files *files, struct cg_span name)
{
	uint32_t id;
	return cg_find_interned(&files->names, name.at, name.length, &id) ? &files->named.at[id]
									  : NULL;
}

bool cg_is_written(const struct cg_files *files, struct cg_span name)
{
	const struct cg_file_pair *both = cg_find_files(files, name);
	return both && (both->of[CGDIFF_A].is_changed || both->of[CGDIFF_B].is_changed);
}

/* What one side has at an offset. */
enum stretch {
	BYTES,
	ZEROS,
	NOTHING, /* It has ended, or the run did not write there. */
	UNKNOWN,
};

/* The answer holds for *length bytes. */
static enum stretch stretch_at(const struct cg_files *files, const struct cg_file *const pair[2],
			       int side, uint64_t offset, uint64_t *length)
{
	const struct cg_file *file = pair[side];
	uint64_t end;
	const bool has_bytes = cg_content_has(&file->content, offset, &end);
	if (!has_bytes && file->is_sized && offset < file->size)
		end = CG_MIN(end, file->size);
	*length = end == UINT64_MAX ? UINT64_MAX : end - offset;
	if (has_bytes)
		return BYTES;
	if (files->aspect == CGDIFF_ASPECT_INPUT)
		return file->is_sized && offset >= file->size ? NOTHING : UNKNOWN;
	/* A dump of version 2 has only the bytes that were written, where the other has them all.
	 */
	const bool lacks_old_bytes = !file->state.is_known && !file->is_sized &&
				     !file->is_added_to &&
				     (pair[!side]->state.flags & CG_STATE_HAD_CONTENT);
	if (!cg_is_whole(files->context, side) || file->is_unseen || lacks_old_bytes)
		return UNKNOWN;
	return file->is_sized && offset < file->size ? ZEROS : NOTHING;
}

static void pass_bytes(struct cg_match *match, const char *bytes, size_t length)
{
	const char *end = bytes + length, *line = bytes;
	uint64_t newlines = 0;
	match->is_binary = match->is_binary || memchr(bytes, '\0', length);
	for (const char *at; !match->is_binary && (at = memchr(line, '\n', (size_t)(end - line)));
	     newlines++)
		line = at + 1;
	for (struct cg_position *at = match->at; at < match->at + 2; at++) {
		at->line_start =
			newlines > 0 ? at->offset + (size_t)(line - bytes) : at->line_start;
		at->newlines += newlines;
		at->offset += length;
	}
}

/* Each side has that many more bytes or zeros. */
static bool match_bytes(struct cg_files *files, const struct cg_file *const pair[2],
			struct cg_match *match, uint64_t left)
{
	char bytes[2][COMPARED_AT_ONCE];
	for (size_t length; left > 0 && !match->differs; left -= length) {
		length = (size_t)CG_MIN(left, COMPARED_AT_ONCE);
		for (int side = 0; side < 2; side++) {
			uint64_t unwanted;
			const uint64_t offset = match->at[side].offset;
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
static bool match_so_far(struct cg_files *files, struct cg_file_pair *both)
{
	const uint64_t *offset = &both->match.at[CGDIFF_A].offset;
	const uint64_t start = *offset - CG_MIN(*offset, 2 * CG_PAGE_BYTES);
	uint64_t ends[2];
	for (int side = 0; side < 2; side++)
		if (!cg_content_has(&both->of[side].content, *offset, &ends[side]) ||
		    ends[side] - *offset < 2 * CG_PAGE_BYTES)
			return true;
	if (!match_bytes(files, (const struct cg_file *const[]){ &both->of[0], &both->of[1] },
			 &both->match, CG_MIN(ends[0], ends[1]) - *offset))
		return false;
	const struct cg_byte_range done = { start, *offset - CG_MIN(*offset, CG_PAGE_BYTES) };
	return cg_content_release(&files->pages, &both->of[0].content, done) &&
	       cg_content_release(&files->pages, &both->of[1].content, done);
}

/* The bytes that follow a state come from the file system, and not from their writer. */
static bool put(struct cg_files *files, struct cg_file *file, const struct cg_io *io,
		uint64_t offset, struct cg_span bytes)
{
	const struct cg_piece piece = { .file = file->id,
					.offset = offset,
					.length = bytes.length };
	return cg_content_put(&files->pages, &file->content, offset, bytes) &&
	       (file->state.is_known || bytes.length == 0 ||
		cg_writers_add(&files->writers[io->side], io, piece));
}

static bool put_unknown(struct cg_files *files, struct cg_file *file, const struct cg_io *io,
			uint64_t offset)
{
	for (struct cg_span rest = io->transfer.bytes; rest.length > 0;) {
		uint64_t end;
		const bool is_known = cg_content_has(&file->content, offset, &end);
		const size_t length = (size_t)CG_MIN(rest.length, end - offset);
		if (!is_known && !put(files, file, io, offset, cg_span_head(rest, length)))
			return false;
		rest = cg_span_from(rest, length);
		offset += length;
	}
	return true;
}

static bool take_bytes(struct cg_files *files, struct cg_file_pair *both, const struct cg_io *io)
{
	const struct cg_transfer *transfer = &io->transfer;
	struct cg_file *file = &both->of[io->side];
	const bool is_input = files->aspect == CGDIFF_ASPECT_INPUT,
		   follows = transfer->kind == CG_TRANSFER_MORE;
	const uint64_t offset = follows ? file->size : transfer->number;
	if (offset > INT64_MAX)
		return true;
	if (follows && is_input)
		file->is_sized = transfer->bytes.length == 0;
	file->is_added_to |= follows && !is_input && !file->is_sized;
	if (is_input ? !file->is_sized : !file->state.is_known)
		file->size = CG_MAX(file->size, offset + transfer->bytes.length);
	if (!is_input && !cg_is_standard_stream(transfer->name))
		return put(files, file, io, offset, transfer->bytes);
	/* A difference in output may prove not to count, so what follows it is kept. */
	return (is_input && both->match.differs &&
		offset > both->match.at[0].offset + CG_PAGE_BYTES) ||
	       (put_unknown(files, file, io, offset) &&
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

static bool take_state(struct cg_files *files, struct cg_file *file,
		       const struct cg_transfer *state)
{
	const uint32_t flags = (uint32_t)cg_transfer_field(state, CG_STATE_FLAGS);
	*file = (struct cg_file){
		.content = file->content,
		.mark = file->mark,
		.line = file->line,
		.size = CG_MIN(cg_transfer_field(state, CG_STATE_SIZE), INT64_MAX),
		.id = state->number,
		.origin = cg_transfer_field(state, CG_STATE_START) & INT64_MAX,
		.state = { .is_known = true,
			   .type = (enum cg_file_type)(cg_transfer_field(state, CG_STATE_TYPE) %
						       CG_FILE_TYPES),
			   .flags = flags,
			   .mode = (uint32_t)cg_transfer_field(state, CG_STATE_MODE),
			   .umask = (uint32_t)cg_transfer_field(state, CG_STATE_UMASK) },
		.is_sized = !(flags & CG_STATE_IS_PARTIAL),
		.is_added_to = flags & CG_STATE_IS_ADDED_TO,
	};
	return cg_content_cut(&files->pages, &file->content, 0);
}

bool cg_files_take(struct cg_files *files, const struct cg_io *io)
{
	const struct cg_transfer *transfer = &io->transfer;
	const enum cg_unseen reason = (enum cg_unseen)(transfer->number % CG_UNSEEN_REASONS);
	if (transfer->name.length == 0) {
		if (transfer->kind == CG_TRANSFER_UNSEEN)
			files->unseen_sides[reason] |= cg_side_bit(io->side);
		return true;
	}
	struct cg_file_pair *both = cg_files_named(files, transfer->name);
	struct cg_file *file = both ? &both->of[io->side] : NULL;
	if (!file || file->is_changed)
		return !cg_failed(files->context->err);
	if (file->mark == 0) {
		file->mark = io->mark;
		file->line = io->line;
	}
	file->is_listing |= transfer->kind == CG_TRANSFER_LISTING;
	if (transfer->kind == CG_TRANSFER_STATE)
		return cg_is_standard_stream(transfer->name) || take_state(files, file, transfer);
	if (transfer->kind == CG_TRANSFER_SIZE || (file->is_listing && transfer->bytes.length == 0))
		return take_size(files, file, transfer);
	if (transfer->kind != CG_TRANSFER_UNSEEN)
		return file->is_unseen || take_bytes(files, both, io);
	file->is_unseen = true;
	file->reason = reason;
	/* What was written before may be overwritten unseen. */
	return files->aspect == CGDIFF_ASPECT_INPUT || cg_is_standard_stream(transfer->name) ||
	       cg_content_cut(&files->pages, &file->content, 0);
}

bool cg_files_remove(struct cg_files *files, struct cg_file *file)
{
	const bool ok = cg_content_cut(&files->pages, &file->content, 0);
	*file = (struct cg_file){ .content = file->content, .id = file->id };
	return ok;
}

bool cg_files_match(struct cg_files *files, struct cg_file_difference *difference)
{
	const struct cg_file *const pair[2] = { cg_file_of(files, difference, CGDIFF_A),
						cg_file_of(files, difference, CGDIFF_B) };
	struct cg_match *match = &difference->match;
	while (!match->differs) {
		enum stretch has[2];
		uint64_t lengths[2];
		for (int side = 0; side < 2; side++)
			has[side] = stretch_at(files, pair, side, match->at[side].offset,
					       &lengths[side]);
		const enum stretch most = CG_MIN(has[0], has[1]), least = CG_MAX(has[0], has[1]);
		const uint64_t length = CG_MIN(lengths[0], lengths[1]);
		if (most == BYTES && least <= ZEROS) {
			if (!match_bytes(files, pair, match, length))
				return false;
		} else if (most <= ZEROS && least == NOTHING) {
			match->differs = match->lacks[has[1] == NOTHING] = true;
		} else if (length == UINT64_MAX) {
			break;
		} else {
			match->has_gap = true;
			match->at[CGDIFF_A].offset += length;
			match->at[CGDIFF_B].offset += length;
		}
	}
	return true;
}

/* `wanted` leads from the id of a file, and from that of its name, to its difference plus 1. */
static bool list_wanted_files(struct cg_files *files, int side, struct cg_map *wanted)
{
	for (size_t i = 0; i < files->differences.count; i++) {
		struct cg_file_difference *difference = &files->differences.at[i];
		const struct cg_file *file = cg_file_of(files, difference, side);
		const char *name = cg_file_name(files, difference->names[side]);
		if (difference->match.lacks[side] && (difference->form <= CG_DIFFERS_IN_SIDE))
			continue;
		difference->marks[side] = file->mark;
		difference->has_no_writer[side] = file->state.is_known;
		if (!cg_map_set(wanted, file->id, i + 1, files->context->err) ||
		    !cg_map_set(wanted, cg_id_of_name(cg_span_of(name)), i + 1,
				files->context->err))
			return false;
	}
	return true;
}

/* The last call that wrote the byte, or failing that the last that made or removed the file. */
static void find_marks_of(struct cg_files *files, int side, const struct cg_map *wanted,
			  bool has_length)
{
	struct cg_piece piece;
	for (uint64_t at = 0;
	     wanted->count > 0 && cg_next_piece(&files->writers[side], &at, &piece);) {
		const uint64_t number = cg_map_get(wanted, piece.file);
		if (number == 0 || (piece.length > 0) != has_length)
			continue;
		struct cg_file_difference *difference = &files->differences.at[number - 1];
		const uint64_t offset = difference->match.at[side].offset +
					cg_file_of(files, difference, side)->origin;
		if (has_length && (difference->form > CG_DIFFERS_IN_SIDE ||
				   offset - piece.offset >= piece.length))
			continue;
		difference->marks[side] = piece.mark;
		difference->at_exit[side] = piece.at_exit;
		difference->has_no_writer[side] = false;
	}
}

bool cg_files_find_marks(struct cg_files *files)
{
	for (int side = 0; side < 2; side++) {
		struct cg_map wanted = { 0 };
		if (list_wanted_files(files, side, &wanted)) {
			find_marks_of(files, side, &wanted, false);
			find_marks_of(files, side, &wanted, true);
		}
		free(wanted.slots);
	}
	return !cg_failed(files->context->err);
}
