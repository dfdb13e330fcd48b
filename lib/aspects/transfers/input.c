/* What the runs read. It explains other differences, so whatever may be their effect is left out.
 */
#include "aspects/ignored.h"
#include "aspects/transfers/lines.h"
#include "aspects/transfers/surroundings.h"
#include "symbols/normalise.h"

struct input {
	struct cg_io_reader reader;
	struct cg_files files;
	struct cg_answers answers, surroundings;
	CG_ARRAY(struct cg_disagreement) disagreements;
};

/* These tell of the disk or of a lock, whoever made the file. */
static bool is_about_writing(struct cg_span call)
{
	return cg_is_one_of(call,
			    "write writev pwrite64 fsync fdatasync ftruncate fallocate flock");
}

static bool tells_of_own_file(const struct input *input, const struct cg_io *io)
{
	const struct cg_file_pair *both =
		io->transfer.kind == CG_TRANSFER_OUTCOME || io->transfer.kind == CG_TRANSFER_LIBRARY
			? cg_find_files(&input->files, io->transfer.name)
			: NULL;
	return both && both->of[io->side].is_changed && !is_about_writing(io->transfer.bytes);
}

static void take_all(struct input *input, struct cg_aspect_context *context)
{
	cg_files_init(&input->files, context, CGDIFF_ASPECT_INPUT);
	input->answers.context = input->surroundings.context = context;
	for (struct cg_io io; cg_next_io(&input->reader, context, CG_EVENT_INPUT, &io);) {
		const enum cg_transfer_kind kind = io.transfer.kind;
		struct cg_file_pair *both;
		if (kind <= CG_TRANSFER_UNSEEN || kind == CG_TRANSFER_LISTING)
			cg_files_take(&input->files, &io);
		else if (kind == CG_TRANSFER_CHANGED &&
			 (both = cg_files_named(&input->files, io.transfer.name)))
			both->of[io.side].is_changed = true;
		else if (kind >= CG_TRANSFER_FILE_TIME && kind <= CG_TRANSFER_RANDOM)
			cg_answers_take(&input->surroundings, &io);
		else if (kind >= CG_TRANSFER_OUTCOME && kind <= CG_TRANSFER_LOCALE &&
			 !tells_of_own_file(input, &io))
			cg_answers_take(&input->answers, &io);
	}
}

static void follow(void *state, struct cg_aspect_context *context, enum cg_gap gap,
		   struct cg_finding *finding)
{
	struct input *input = state;
	(void)gap, (void)finding;
	if (cg_may_have_io(&input->reader, context))
		take_all(input, context);
}

static bool compare_pair(struct cg_files *files, uint32_t name_in_a, uint32_t name_in_b)
{
	struct cg_file_difference found = { .names = { name_in_a, name_in_b } };
	if (name_in_a == name_in_b)
		found.match = files->named.at[name_in_a].match;
	return cg_files_match(files, &found) &&
	       (!found.match.differs || cg_pass_ignored_lines(files, &found)) &&
	       (!found.match.differs || CG_PUSH(files->differences, found, files->context->err));
}

/*
 * Runs that are told to read a.conf and b.conf do so in the same call. So what only one side names
 * before they part is paired in order, and a pair counts if its calls are partners.
 */
static bool compare_files(struct input *input, struct cg_aspect_context *context)
{
	struct cg_files *files = &input->files;
	struct cg_unpaired_list unpaired[2] = { 0 };
	for (uint32_t id = 0; id < files->named.count && !cg_failed(context->err); id++) {
		const struct cg_file *of = files->named.at[id].of;
		const int side = of[CGDIFF_A].mark == 0;
		if (of[0].mark && of[1].mark)
			compare_pair(files, id, id);
		else if (of[side].mark && !of[side].is_listing && !of[!side].is_changed &&
			 cg_was_in_step(context, side, of[side].line))
			(void)CG_PUSH(unpaired[side], ((struct cg_unpaired){ of[side].mark, id }),
				      context->err);
	}
	cg_sort_unpaired(unpaired);
	const size_t by_name = files->differences.count;
	for (size_t i = 0; i < CG_MIN(unpaired[0].count, unpaired[1].count); i++) {
		const struct cg_unpaired a = unpaired[0].at[i], b = unpaired[1].at[i];
		if (!compare_pair(files, a.id, b.id) || files->differences.count == by_name)
			continue;
		if (!cg_passed_together(context, (const uint64_t[]){ a.mark, b.mark }))
			files->differences.count = by_name;
		break;
	}
	free(unpaired[0].at);
	free(unpaired[1].at);
	return cg_files_find_marks(files);
}

/* One compiler links libm or libgcc_s where another leaves it out. */
static bool is_of_runtime(const struct cg_answers *answers, const struct cg_answer *library)
{
	const char *path = library ? cg_answer_text(answers, library->name) : "",
		   *slash = strrchr(path, '/');
	return cg_role_of(cg_span_of("main"), cg_span_of(slash ? slash + 1 : path)) !=
	       CG_ROLE_PROGRAM;
}

/* The second run finds the first one's output there. Most programs look, and do not mind. */
static bool is_harmless(const struct input *input, const struct cg_disagreement *found)
{
	const struct cg_answers *answers = &input->answers;
	if (!found->of[CGDIFF_A] || !found->of[CGDIFF_B])
		return is_of_runtime(answers, found->of[!found->of[CGDIFF_A]]);
	if (found->kind != CG_TRANSFER_OUTCOME)
		return found->kind == CG_TRANSFER_LOCALE_VARIABLE;
	bool is_output = false, is_minded = false;
	for (int side = 0; side < 2; side++) {
		const struct cg_answer *answer = found->of[side];
		is_output |= cg_is_written(&input->files,
					   cg_span_of(cg_answer_text(answers, answer->name))) &&
			     !is_about_writing(cg_span_of(cg_answer_text(answers, answer->text)));
		is_minded |=
			answers->context->parting_lines[side] - answer->line <= CG_CALLS_TO_REACT &&
			answers->context->parting_lines[side] != 0;
	}
	return is_output && !is_minded;
}

static bool add_disagreement(struct input *input, const struct cg_disagreement *found)
{
	const char *names[2];
	for (int side = 0; side < 2; side++)
		names[side] = cg_answer_text(&input->answers,
					     found->of[found->of[side] ? side : !side]->name);
	return is_harmless(input, found) || cg_discounts_input(input->answers.context, names) ||
	       CG_PUSH(input->disagreements, *found, input->answers.context->err);
}

/* As for files: a.conf is there, and b.conf is not. */
static void compare_lone_calls(struct input *input, struct cg_unpaired_list unpaired[2])
{
	const struct cg_answers *answers = &input->answers;
	cg_sort_unpaired(unpaired);
	for (size_t i = 0; i < CG_MIN(unpaired[0].count, unpaired[1].count); i++) {
		const struct cg_answer *a = &answers->all.at[unpaired[0].at[i].id],
				       *b = &answers->all.at[unpaired[1].at[i].id];
		if (a->text != b->text)
			return;
		if (a->number == b->number)
			continue;
		const struct cg_disagreement found = { CG_TRANSFER_OUTCOME, { a, b } };
		/* A search along two lists of folders fails here and there, and goes on. */
		if (answers->context->parting_lines[0] != 0 &&
		    (a->number != 0 ? unpaired[0].count : unpaired[1].count) == i + 1 &&
		    cg_passed_together(answers->context, (const uint64_t[]){ a->mark, b->mark }))
			add_disagreement(input, &found);
		return;
	}
}

static bool compare_answers(struct input *input, struct cg_aspect_context *context)
{
	const struct cg_answers *answers = &input->answers;
	struct cg_unpaired_list unpaired[2] = { 0 };
	for (size_t i = 0; i < answers->questions.count && !cg_failed(context->err); i++) {
		const struct cg_lookup *question = &answers->questions.at[i];
		const int side = question->first[CGDIFF_A] == 0;
		const uint32_t first = question->first[side] - 1;
		struct cg_disagreement found;
		if (cg_answers_differ(answers, i, &found))
			add_disagreement(input, &found);
		else if (question->kind == CG_TRANSFER_OUTCOME && question->first[!side] == 0 &&
			 cg_was_in_step(context, side, answers->all.at[first].line))
			(void)CG_PUSH(unpaired[side],
				      ((struct cg_unpaired){ answers->all.at[first].mark, first }),
				      context->err);
	}
	compare_lone_calls(input, unpaired);
	free(unpaired[0].at);
	free(unpaired[1].at);
	return !cg_failed(context->err) &&
	       (!answers->is_full ||
		cg_add_unread(context, CGDIFF_ASPECT_INPUT, CG_LIMIT_TOO_MANY_LOOKUPS,
			      .numbers = { 1, answers->all.count }));
}

static bool describe_files(struct input *input, const struct cg_file_difference *difference,
			   struct cg_finding *finding)
{
	struct cg_files *files = &input->files;
	finding->detail.files.is_also_written =
		difference->names[0] == difference->names[1] &&
		cg_is_written(files, cg_span_of(cg_file_name(files, difference->names[0])));
	return cg_describe_files(files, difference, finding);
}

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	struct input *input = state;
	const struct cg_files *files = &input->files;
	struct cg_earliest earliest = { 0 };
	take_all(input, context);
	input->answers.masks = input->files.masks = cg_masks_new(context, CGDIFF_ASPECT_INPUT);
	if (cg_failed(context->err) || !compare_files(input, context) ||
	    !compare_answers(input, context) || !cg_files_report_unseen(files))
		return false;
	const size_t file_count = files->differences.count;
	for (size_t i = 0; i < file_count; i++) {
		const uint64_t *marks = files->differences.at[i].marks;
		const uint32_t *ids = files->differences.at[i].names;
		const char *const names[] = { cg_file_name(files, ids[0]),
					      cg_file_name(files, ids[1]) };
		if (!files->named.at[ids[0]].of[CGDIFF_A].is_listing &&
		    !cg_discounts_input(context, names))
			cg_offer_occurrence(&earliest,
					    (struct cg_occurrence){ { marks[0], marks[1] }, i });
	}
	for (size_t i = 0; i < input->disagreements.count; i++) {
		const struct cg_answer *const *of = input->disagreements.at[i].of;
		cg_offer_occurrence(&earliest, (struct cg_occurrence){ { of[0] ? of[0]->mark : 0,
									 of[1] ? of[1]->mark : 0 },
								       file_count + i });
	}
	const struct cg_occurrence *first = cg_start_at_earliest(context, &earliest, finding);
	if (!first)
		return true;
	return first->item < file_count
		       ? describe_files(input, &files->differences.at[first->item], finding)
		       : cg_describe_answers(&input->answers,
					     input->disagreements.at[first->item - file_count],
					     finding);
}

static void explain(void *state, struct cg_aspect_context *context,
		    const struct cg_finding *earliest, struct cg_finding *finding)
{
	struct input *input = state;
	if (!context->noise)
		cg_explain_by_surroundings(&input->files, &input->surroundings, earliest, finding);
}

static void release(void *state)
{
	struct input *input = state;
	cg_files_free(&input->files);
	cg_answers_free(&input->answers);
	cg_answers_free(&input->surroundings);
	free(input->disagreements.at);
}

const struct cg_aspect_ops cg_input_ops = { .aspect = CGDIFF_ASPECT_INPUT,
					    .state_size = sizeof(struct input),
					    .follow = follow,
					    .finish = finish,
					    .explain = explain,
					    .release = release };
