/* What the runs wrote: stdout and stderr, and each file as the run left it. */
#include "aspects/transfers/files.h"

/* The lines of a standard stream, whatever their order. */
struct lines {
	uint64_t sum, open; /* Of the hashes of the whole lines; and the hash of the last so far. */
	uint32_t lane;      /* Of the last writer, plus 1. */
	bool has_many_writers;
};

struct output {
	struct cg_passages passages;
	struct cg_files files;
	struct lines lines[2][2]; /* By side; of stdout and of stderr. */
};

static void add_lines(struct lines *lines, const struct cg_passage *passage)
{
	const struct cg_span bytes = passage->transfer.bytes;
	uint64_t open = lines->open;
	lines->has_many_writers |= lines->lane != 0 && lines->lane != passage->lane + 1;
	lines->lane = passage->lane + 1;
	for (size_t i = 0; i < bytes.length; i++) {
		open = (open + (uint8_t)bytes.at[i] + 1) * 0x100000001b3U;
		if (bytes.at[i] == '\n') {
			lines->sum += cg_mix(0, open);
			open = 0;
		}
	}
	lines->open = open;
}

/* A file that takes another's place ends that one, even if the run did not write it. */
static bool move_file(struct cg_files *files, int side, struct cg_span from, struct cg_span to)
{
	const struct cg_namesakes *source = cg_files_named(files, from);
	const size_t id = source ? (size_t)(source - files->named.at) : 0;
	struct cg_namesakes *target = source ? cg_files_named(files, to) : NULL;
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

static void take(struct output *output, const struct cg_passage *passage)
{
	const struct cg_transfer *transfer = &passage->transfer;
	struct cg_files *files = &output->files;
	const bool is_stream = cg_is_standard_stream(transfer->name);
	struct cg_namesakes *both;
	if (transfer->kind == CG_TRANSFER_BYTES && is_stream)
		add_lines(&output->lines[passage->side][cg_equals(transfer->name, "stderr")],
			  passage);
	if (transfer->kind <= CG_TRANSFER_UNSEEN)
		cg_files_take(files, passage);
	else if (transfer->kind == CG_TRANSFER_MOVED)
		(transfer->number ? move_folder : move_file)(files, passage->side, transfer->name,
							     transfer->bytes);
	else if (transfer->kind == CG_TRANSFER_REMOVED && !is_stream &&
		 (both = cg_files_named(files, transfer->name)))
		cg_files_remove(files, &both->of[passage->side]);
}

static void take_passages(struct output *output, struct cg_aspect_context *context)
{
	if (!output->files.context)
		output->files.looks_past = context->noise || cg_has_output_rules(context);
	cg_files_init(&output->files, context, CGDIFF_ASPECT_OUTPUT);
	for (struct cg_passage passage;
	     cg_next_passage(&output->passages, context, CG_EVENT_OUTPUT, &passage);)
		take(output, &passage);
}

static void follow(void *state, struct cg_aspect_context *context, enum cg_gap gap,
		   struct cg_finding *finding)
{
	struct output *output = state;
	(void)gap, (void)finding;
	if (cg_may_have_passages(&output->passages, context))
		take_passages(output, context);
}

/* Files pair by name, and the rest (-o a.txt and -o b.txt) in the order of their first writing. */
static bool compare_files(struct cg_files *files)
{
	struct cg_aspect_context *context = files->context;
	const bool are_whole = cg_is_whole(context, CGDIFF_A) && cg_is_whole(context, CGDIFF_B);
	struct cg_singles singles[2] = { 0 };
	for (uint32_t id = 0; id < files->named.count && !cg_failed(context->err); id++) {
		const struct cg_file *of = files->named.at[id].of;
		const int side = of[CGDIFF_A].mark == 0;
		if ((of[0].mark && of[1].mark) ||
		    cg_is_standard_stream(cg_span_of(cg_file_name(files, id))))
			cg_files_compare(files, (const uint32_t[]){ id, id });
		else if (of[side].mark && are_whole && !files->is_full)
			(void)CG_PUSH(singles[side], ((struct cg_single){ of[side].mark, id }),
				      context->err);
	}
	cg_sort_singles(singles);
	for (size_t i = 0; i < CG_MAX(singles[0].count, singles[1].count); i++)
		cg_files_compare(files,
				 (const uint32_t[]){ singles[i >= singles[0].count].at[i].id,
						     singles[i < singles[1].count].at[i].id });
	free(singles[0].at);
	free(singles[1].at);
	return !cg_failed(context->err);
}

/* The scheduler decides in which order the lines of several threads or processes come. */
static bool differs_only_in_order(const struct output *output, const char *name)
{
	const struct cg_aspect_context *context = output->files.context;
	const bool is_stderr = strcmp(name, "stderr") == 0;
	const struct lines *a = &output->lines[CGDIFF_A][is_stderr],
			   *b = &output->lines[CGDIFF_B][is_stderr];
	return cg_is_standard_stream(cg_span_of(name)) &&
	       (a->has_many_writers || b->has_many_writers) &&
	       ((a->sum == b->sum && a->open == b->open) || !cg_is_whole(context, CGDIFF_A) ||
		!cg_is_whole(context, CGDIFF_B));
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
	take_passages(output, context);
	if (!compare_files(files) || !cg_files_find_marks(files) || !cg_files_tell_unseen(files))
		return false;
	for (size_t i = 0; i < files->differences.count; i++) {
		const struct cg_file_difference *difference = &files->differences.at[i];
		const char *name = cg_file_name(files, difference->names[0]);
		if (!differs_only_in_order(output, name))
			cg_offer_occurrence(
				&earliest,
				(struct cg_occurrence){
					{ difference->marks[0], difference->marks[1] }, i });
		else if (!cg_add_unread(context, CGDIFF_ASPECT_OUTPUT, CG_LIMIT_LINE_ORDER,
					.numbers = { 1 }, .texts = { name }))
			return false;
	}
	const struct cg_occurrence *first = cg_start_at_earliest(context, &earliest, finding);
	if (!first)
		return true;
	const struct cg_file_difference *difference = &files->differences.at[first->item];
	for (int side = 0; side < 2; side++) {
		struct cgdiff_place *place = &finding->places[side].lent;
		if (!is_last_flush(place, difference->at_exit[side]))
			continue;
		if (side == (first->marks[CGDIFF_A] == 0) && difference->at_exit[side])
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
