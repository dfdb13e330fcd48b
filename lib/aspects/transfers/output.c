/* What the runs left behind: stdout and stderr, and the state of each path that they changed. */
#include "aspects/ignored.h"
#include "aspects/transfers/lines.h"

struct output {
	struct cg_io_reader reader;
	struct cg_files files;
	bool has_states[2];  /* The side has sent the state of all that it touched. */
	bool owes_states[2]; /* It has touched a file, in a recording that would end with them. */
};

static void take_writing(struct output *output, const struct cg_io *io)
{
	const struct cg_transfer *transfer = &io->transfer;
	const uint64_t length = cg_transfer_field(transfer, 0);
	/* The name ends in a zero byte, as it lies in the payload. */
	output->owes_states[io->side] =
		output->owes_states[io->side] ||
		!cg_ignores_file(output->files.context, CGDIFF_ASPECT_OUTPUT, transfer->name.at);
	cg_writers_add(&output->files.writers[io->side], io,
		       (struct cg_piece){ .file = length > 0 ? cg_transfer_field(transfer, 1)
							     : cg_id_of_name(transfer->name),
					  .offset = transfer->number,
					  .length = length,
					  .is_placed = !cg_transfer_field(transfer, 2) });
}

static void take_all(struct output *output, struct cg_aspect_context *context)
{
	struct cg_files *files = &output->files;
	cg_files_init(files, context, CGDIFF_ASPECT_OUTPUT);
	for (struct cg_io io; cg_next_io(&output->reader, context, CG_EVENT_OUTPUT, &io);) {
		const enum cg_transfer_kind kind = io.transfer.kind;
		if (kind == CG_TRANSFER_STATE && io.transfer.name.length == 0)
			output->has_states[io.side] = true;
		else if (kind <= CG_TRANSFER_UNSEEN || kind == CG_TRANSFER_STATE)
			cg_files_take(files, &io);
		else if (kind == CG_TRANSFER_WROTE)
			take_writing(output, &io);
		else if (kind == CG_TRANSFER_BUFFERED || kind == CG_TRANSFER_FLUSH)
			cg_writers_follow_buffer(&files->writers[io.side], &io);
		else if (kind == CG_TRANSFER_MOVED || kind == CG_TRANSFER_REMOVED)
			cg_replay_move(files, &io);
	}
}

static void follow(void *state, struct cg_aspect_context *context, enum cg_gap gap,
		   struct cg_finding *finding)
{
	struct output *output = state;
	(void)gap, (void)finding;
	if (cg_may_have_io(&output->reader, context))
		take_all(output, context);
}

static enum cg_file_type type_of(const struct cg_file *file)
{
	return file->state.is_known ? file->state.type
	       : file->mark != 0    ? CG_FILE_REGULAR
				    : CG_FILE_ABSENT;
}

static bool is_changed(const struct cg_file *file)
{
	return file->state.is_known ? file->state.flags & CG_STATE_IS_CHANGED : file->mark != 0;
}

static bool is_output(const struct cg_file *file)
{
	return is_changed(file) || (file->state.flags & CG_STATE_HAS_NEW_MODE);
}

static bool is_ignored(const struct cg_files *files, uint32_t name)
{
	return cg_ignores_file(files->context, CGDIFF_ASPECT_OUTPUT, cg_file_name(files, name));
}

/* While learning, a difference leaves a rule in its place. */
static bool add_difference(struct cg_files *files, struct cg_file_difference found)
{
	const char *const names[] = { cg_file_name(files, found.names[0]),
				      cg_file_name(files, found.names[1]) };
	return files->context->noise
		       ? cg_note_file_noise(files->context, "ignore-output", names, "")
		       : CG_PUSH(files->differences, found, files->context->err);
}

static bool compare_content(struct cg_files *files, struct cg_file_difference *found)
{
	struct cg_match *match = &found->match;
	if (found->names[0] == found->names[1])
		*match = files->named.at[found->names[0]].match;
	for (int side = 0; side < 2; side++) {
		const struct cg_file *file = cg_file_of(files, found, side),
				     *other = cg_file_of(files, found, !side);
		/* In a dump of version 2, a pause may have hidden the bytes that these follow. */
		if (file->content.is_scattered || (file->is_added_to && !file->state.is_known &&
						   cg_was_paused(files->context, side))) {
			match->differs = false;
			return true;
		}
		/* There, offsets count from the file's start unless it was opened to append. */
		if (!file->state.is_known && !file->is_sized && !file->is_added_to &&
		    other->origin > 0)
			match->at[side].offset = match->at[side].line_start = other->origin;
	}
	return cg_files_match(files, found) &&
	       (!match->differs || cg_pass_ignored_lines(files, found)) &&
	       (!match->differs || cg_pass_interleaved_lines(files, found)) &&
	       (!match->differs || !files->context->noise || cg_learn_noisy_lines(files, found));
}

static bool replaces_old_content(const struct cg_file *file)
{
	const uint32_t wanted = CG_STATE_IS_CHANGED | CG_STATE_HAD_CONTENT;
	return (file->state.flags & (wanted | CG_STATE_IS_ADDED_TO)) == wanted;
}

/* The bits that either run's umask takes away are due to the machine. */
static bool differ_in_mode(struct cg_file_state a, struct cg_file_state b)
{
	return a.is_known && b.is_known && ((a.flags | b.flags) & CG_STATE_HAS_NEW_MODE) &&
	       ((a.mode ^ b.mode) & ~(a.umask ^ b.umask)) != 0;
}

static bool compare_pair(struct cg_files *files, uint32_t name_in_a, uint32_t name_in_b)
{
	struct cg_file_difference found = { .names = { name_in_a, name_in_b } };
	const struct cg_file *a = cg_file_of(files, &found, CGDIFF_A),
			     *b = cg_file_of(files, &found, CGDIFF_B);
	if (!compare_content(files, &found))
		return false;
	if (found.match.differs &&
	    (type_of(a) == type_of(b) || !a->state.is_known || !b->state.is_known))
		return add_difference(files, found);
	if (!cg_is_whole(files->context, CGDIFF_A) || !cg_is_whole(files->context, CGDIFF_B))
		return true;
	found.match = (struct cg_match){ 0 };
	if (a->state.is_known && b->state.is_known && type_of(a) != type_of(b))
		found.form = CG_DIFFERS_IN_TYPE;
	else if ((a->is_added_to && replaces_old_content(b) && a->state.is_known) ||
		 (b->is_added_to && replaces_old_content(a) && b->state.is_known))
		found.form = CG_DIFFERS_IN_OLD_CONTENT;
	else if (differ_in_mode(a->state, b->state))
		found.form = CG_DIFFERS_IN_MODE;
	return found.form == CG_DIFFERS_IN_CONTENT || add_difference(files, found);
}

static bool add_lone_file(struct cg_files *files, int side, uint32_t name)
{
	struct cg_file_difference found = { CG_DIFFERS_IN_SIDE,
					    { name, name },
					    .match.differs = true };
	found.match.lacks[!side] = true;
	return add_difference(files, found);
}

static struct cg_span take_word(struct cg_span *rest)
{
	while (rest->length > 0 && !cg_is_letter(*rest->at) && !cg_is_digit(*rest->at))
		*rest = cg_span_from(*rest, 1);
	size_t length = 0;
	while (length < rest->length &&
	       (cg_is_letter(rest->at[length]) || cg_is_digit(rest->at[length])))
		length++;
	const struct cg_span word = cg_span_head(*rest, length);
	*rest = cg_span_from(*rest, length);
	return word;
}

/* An option may run into its value, as in -oname. */
static bool has_word(const char *text, struct cg_span wanted)
{
	struct cg_span rest = cg_span_of(text ? text : "");
	for (struct cg_span word; (word = take_word(&rest)).length > 0;) {
		if (word.length == wanted.length + 1 && word.at >= text + 2 &&
		    memcmp(word.at - 2, " -", 2) == 0)
			word = cg_span_from(word, 1);
		if (word.length == wanted.length && memcmp(word.at, wanted.at, word.length) == 0)
			return true;
	}
	return false;
}

/* With -o a.o and -o b.o, a.d and b.d are partners too: each word that only one name has is in the
 * command of its run. */
static bool are_named_by_commands(const struct cg_files *files, const char *const names[2])
{
	bool has_own_word = false;
	for (int side = 0; side < 2; side++) {
		const char *command = cg_facts_get(
			&files->context->sides[side]->trace->source.facts, CG_FACT_COMMAND);
		struct cg_span rest = cg_span_of(names[side]);
		for (struct cg_span word; (word = take_word(&rest)).length > 0;) {
			if (has_word(names[!side], word))
				continue;
			if (!has_word(command, word))
				return false;
			has_own_word = true;
		}
	}
	return has_own_word;
}

#define PAIRED UINT32_MAX

/* Pairs those whose names differ only in what is masked, such as a pid. */
static void pair_by_masks(struct cg_files *files, struct cg_unpaired_list unpaired[2])
{
	struct cg_map first = {
		0
	}; /* By the hash of a name: its first in B that is left, plus 1. */
	size_t *next = cg_allocate((unpaired[1].count + 1) * sizeof(*next), files->context->err);
	for (size_t i = unpaired[1].count; next && i-- > 0;) {
		const uint64_t hash = cg_masks_hash(
			files->masks, cg_span_of(cg_file_name(files, unpaired[1].at[i].id)));
		next[i] = cg_map_get(&first, hash);
		cg_map_set(&first, hash, i + 1, files->context->err);
	}
	for (size_t i = 0; next && i < unpaired[0].count; i++) {
		struct cg_unpaired *a = &unpaired[0].at[i];
		const struct cg_span name = cg_span_of(cg_file_name(files, a->id));
		const uint64_t hash = cg_masks_hash(files->masks, name),
			       number = cg_map_get(&first, hash);
		struct cg_unpaired *b = number > 0 ? &unpaired[1].at[number - 1] : NULL;
		if (!b || b->id == PAIRED ||
		    !cg_masks_compare(files->masks,
				      (const struct cg_span[]){
					      name, cg_span_of(cg_file_name(files, b->id)) })
			     .is_whole)
			continue;
		compare_pair(files, a->id, b->id);
		a->id = b->id = PAIRED;
		if (next[number - 1] > 0)
			cg_map_set(&first, hash, next[number - 1], files->context->err);
	}
	free(next);
	free(first.slots);
}

/* The side's next that is left and still exists, or PAIRED. To remove another file is no matter of
 * names. */
static uint32_t take_unpaired(struct cg_files *files, int side, const struct cg_unpaired_list *list,
			      size_t *at)
{
	while (*at < list->count) {
		const uint32_t id = list->at[(*at)++].id;
		if (id == PAIRED)
			continue;
		if (type_of(&files->named.at[id].of[side]) != CG_FILE_ABSENT)
			return id;
		add_lone_file(files, side, id);
	}
	return PAIRED;
}

/* The rest pair in the order in which they were first touched. */
static void pair_in_order(struct cg_files *files, const struct cg_unpaired_list unpaired[2])
{
	bool is_reported = false;
	for (size_t at[2] = { 0, 0 }; !cg_failed(files->context->err);) {
		const uint32_t a = take_unpaired(files, CGDIFF_A, &unpaired[0], &at[0]),
			       b = take_unpaired(files, CGDIFF_B, &unpaired[1], &at[1]);
		if (a == PAIRED && b == PAIRED)
			return;
		if (a == PAIRED || b == PAIRED) {
			add_lone_file(files, a == PAIRED, CG_MIN(a, b));
			continue;
		}
		const char *const names[] = { cg_file_name(files, a), cg_file_name(files, b) };
		if (!are_named_by_commands(files, names)) {
			add_difference(files,
				       (struct cg_file_difference){ .form = CG_DIFFERS_IN_NAME,
								    .names = { a, b } });
		} else if (compare_pair(files, a, b) && !is_reported) {
			is_reported = cg_add_unread(files->context, CGDIFF_ASPECT_OUTPUT,
						    CG_LIMIT_FILES_BY_ARGUMENTS, .numbers = { 1 },
						    .texts = { names[0], names[1] });
		}
	}
}

/* A run may find things as it wants them: a folder is there already, or a file is gone. */
static bool can_pair(const struct cg_file of[2])
{
	const int idle = is_changed(&of[CGDIFF_A]);
	if (is_changed(&of[0]) && is_changed(&of[1]))
		return true;
	return of[0].mark != 0 && of[1].mark != 0 && type_of(&of[0]) == type_of(&of[1]) &&
	       (type_of(&of[idle]) != CG_FILE_REGULAR || of[!idle].size == 0);
}

static bool lacks_states(const struct output *output, int side)
{
	return output->owes_states[side] && !output->has_states[side];
}

/* It is no hole if the rest of the run was not wanted: the comparison ended early, or it was
 * paused. */
static bool report_missing_states(const struct output *output)
{
	struct cg_aspect_context *context = output->files.context;
	uint32_t sides = 0;
	for (int side = 0; side < 2; side++)
		if (lacks_states(output, side) && context->sides[side]->ended &&
		    !cg_was_paused(context, side) &&
		    !(context->sides[side]->trace->stop & CGDIFF_STOP_EARLY))
			sides |= cg_side_bit(side);
	return sides != 0 && (context->options->decisive & CGDIFF_ASPECT_OUTPUT)
		       ? cg_add_limit(context->limits, context->err, CG_LIMIT_MISSING_FILES,
				      .sides = sides)
		       : cg_add_unread(context, CGDIFF_ASPECT_OUTPUT,
				       CG_LIMIT_FILES_OF_UNFINISHED_RUN, .numbers = { 1 });
}

static bool compare_files(struct output *output)
{
	struct cg_files *files = &output->files;
	struct cg_aspect_context *context = files->context;
	const bool is_cut = lacks_states(output, CGDIFF_A) || lacks_states(output, CGDIFF_B);
	const bool has_all = cg_is_whole(context, CGDIFF_A) && cg_is_whole(context, CGDIFF_B) &&
			     !is_cut && !files->is_full;
	struct cg_unpaired_list unpaired[2] = { 0 };
	for (uint32_t id = 0; id < files->named.count && !cg_failed(context->err); id++) {
		const struct cg_file *of = files->named.at[id].of;
		if ((!is_output(&of[0]) && !is_output(&of[1])) || is_ignored(files, id))
			continue;
		if (cg_is_standard_stream(cg_span_of(cg_file_name(files, id))) || can_pair(of)) {
			compare_pair(files, id, id);
			continue;
		}
		const int side = is_changed(&of[CGDIFF_B]) || !is_output(&of[CGDIFF_A]);
		/* A dump of version 2 shows only the files that were written. */
		if (has_all && (output->has_states[!side] ||
				(type_of(&of[side]) == CG_FILE_REGULAR && of[side].size > 0)))
			(void)CG_PUSH(unpaired[side], ((struct cg_unpaired){ of[side].mark, id }),
				      context->err);
	}
	cg_sort_unpaired(unpaired);
	pair_by_masks(files, unpaired);
	pair_in_order(files, unpaired);
	free(unpaired[0].at);
	free(unpaired[1].at);
	return !cg_failed(context->err) && (!is_cut || report_missing_states(output));
}

/* Buffered output leaves at exit, or in a handler of exit that closes stdout. */
static bool is_last_flush(const struct cgdiff_place *place, bool at_exit)
{
	return place->stack_depth == 0 ||
	       (at_exit && cg_is_one_of(cg_span_of(place->stack[place->stack_depth - 1].call.name),
					"exit err errx error fclose fflush fflush_unlocked"));
}

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	struct output *output = state;
	struct cg_files *files = &output->files;
	struct cg_earliest earliest = { 0 };
	take_all(output, context);
	files->masks = cg_masks_new(context, CGDIFF_ASPECT_OUTPUT);
	if (!files->masks || !compare_files(output) || !cg_files_find_marks(files) ||
	    !cg_files_report_unseen(files) || !cg_masks_report(files->masks))
		return false;
	for (size_t i = 0; i < files->differences.count; i++) {
		const uint64_t *marks = files->differences.at[i].marks;
		cg_offer_occurrence(&earliest, (struct cg_occurrence){ { marks[0], marks[1] }, i });
	}
	const struct cg_occurrence *first = cg_start_at_earliest(context, &earliest, finding);
	if (!first)
		return true;
	const struct cg_file_difference *difference = &files->differences.at[first->item];
	for (int side = 0; side < 2; side++) {
		struct cgdiff_place *place = &finding->places[side].lent;
		if (!difference->has_no_writer[side] &&
		    !is_last_flush(place, difference->at_exit[side]))
			continue;
		if (side == (first->marks[CGDIFF_A] == 0) &&
		    (difference->at_exit[side] || difference->has_no_writer[side]))
			finding->when = CG_END_OF_RUN;
		*place = (struct cgdiff_place){ 0 };
	}
	return cg_describe_files(files, difference, finding);
}

static void release(void *state)
{
	cg_files_free(&((struct output *)state)->files);
}

const struct cg_aspect_ops cg_output_ops = { .aspect = CGDIFF_ASPECT_OUTPUT,
					     .state_size = sizeof(struct output),
					     .follow = follow,
					     .finish = finish,
					     .release = release };
