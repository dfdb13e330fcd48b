/* Dumps of version 2 hold each write, rename and removal, and not the state that the run left. */
#include "aspects/transfers/files.h"

/* A file that takes another's place ends that one, even if the run did not write it. */
static bool move_file(struct cg_files *files, int side, struct cg_span from, struct cg_span to)
{
	const struct cg_file_pair *source = cg_files_named(files, from);
	const size_t id = source ? (size_t)(source - files->named.at) : 0;
	struct cg_file_pair *target = source ? cg_files_named(files, to) : NULL;
	if (!target || cg_is_standard_stream(from) || cg_is_standard_stream(to))
		return !cg_failed(files->context->err);
	const struct cg_file replaced = target->of[side];
	target->of[side] = files->named.at[id].of[side];
	files->named.at[id].of[side] = replaced;
	return cg_files_remove(files, &files->named.at[id].of[side]);
}

static bool move_folder(struct cg_files *files, int side, struct cg_span from, struct cg_span to)
{
	struct cgdiff_error *err = files->context->err;
	struct cg_text name = { 0 };
	for (size_t i = 0, count = files->named.count; i < count && !cg_failed(err); i++) {
		const struct cg_span old = cg_span_of(cg_file_name(files, i));
		name.count = 0;
		if (files->named.at[i].of[side].mark != 0 && old.length > from.length &&
		    memcmp(old.at, from.at, from.length) == 0 && old.at[from.length] == '/' &&
		    cg_text_append(&name, to, err) &&
		    cg_text_append(&name, cg_span_from(old, from.length), err))
			move_file(files, side, old, cg_span_of(name.at));
	}
	free(name.at);
	return !cg_failed(err);
}

bool cg_replay_move(struct cg_files *files, const struct cg_io *io)
{
	const struct cg_transfer *transfer = &io->transfer;
	if (transfer->kind == CG_TRANSFER_MOVED)
		return (transfer->number ? move_folder : move_file)(files, io->side, transfer->name,
								    transfer->bytes);
	struct cg_file_pair *both = cg_is_standard_stream(transfer->name)
					    ? NULL
					    : cg_files_named(files, transfer->name);
	return both ? cg_files_remove(files, &both->of[io->side]) : !cg_failed(files->context->err);
}
