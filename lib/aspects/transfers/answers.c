#include "aspects/transfers/answers.h"

#include "aspects/calls/syscall_hints.h"
#include "trace/secret_names.h"
#include "trace/syscall.h"

enum {
	MOST_ANSWERS = 1 << 18,
	MOST_ANSWERS_TO_ONE = 64,
};

void cg_answers_free(struct cg_answers *answers)
{
	cg_interner_free(&answers->keys);
	cg_interner_free(&answers->texts);
	free(answers->questions.at);
	free(answers->all.at);
}

static const struct cg_answer *answer_at(const struct cg_answers *answers, uint32_t link)
{
	return link != 0 ? &answers->all.at[link - 1] : NULL;
}

/* /usr/lib/libz.so.1.2.13 and ./libz.so.1 answer the same question. */
static struct cg_span library_name(struct cg_span path)
{
	const size_t slash = cg_find_last(path, "/");
	path = cg_span_from(path, slash == CG_NOT_FOUND ? 0 : slash + 1);
	return cg_span_head(path,
			    CG_MIN(cg_find(path, ".so."), path.length - CG_MIN(path.length, 3)));
}

static struct cg_lookup *question_of(struct cg_answers *answers, const struct cg_transfer *transfer)
{
	struct cgdiff_error *err = answers->context->err;
	const struct cg_span name = transfer->kind == CG_TRANSFER_LIBRARY
					    ? library_name(transfer->name)
					    : transfer->name;
	const size_t call = transfer->kind == CG_TRANSFER_OUTCOME ? transfer->bytes.length : 0;
	char key[CG_MAX_PAYLOAD_BYTES] = { (char)transfer->kind };
	uint32_t id;
	memcpy(key + 1, name.at, name.length);
	memcpy(key + 2 + name.length, transfer->bytes.at, call);
	return cg_intern(&answers->keys, key, 2 + name.length + call, &id, err) &&
			       (id < answers->questions.count ||
				CG_PUSH(answers->questions,
					(struct cg_lookup){ .kind = transfer->kind }, err))
		       ? &answers->questions.at[id]
		       : NULL;
}

bool cg_answers_take(struct cg_answers *answers, const struct cg_io *io)
{
	const struct cg_transfer *transfer = &io->transfer;
	const struct cg_side *side = answers->context->sides[io->side];
	answers->is_full = answers->all.count == MOST_ANSWERS;
	struct cg_lookup *question = answers->is_full ? NULL : question_of(answers, transfer);
	if (!question || !CG_RESERVE(answers->all, answers->all.count + 1, side->err))
		return !cg_failed(side->err);
	uint32_t *link = &question->first[io->side];
	for (size_t count = 1; *link != 0; link = &answers->all.at[*link - 1].next, count++) {
		question->varies |= count == MOST_ANSWERS_TO_ONE;
		if (question->varies || answer_at(answers, *link)->number == transfer->number)
			return true;
	}
	struct cg_answer *answer = &answers->all.at[answers->all.count];
	*answer = (struct cg_answer){ transfer->number, io->mark, io->line,
				      .in_child = side->lanes.at[io->lane]->process > 0 };
	*link = (uint32_t)++answers->all.count;
	return cg_intern(&answers->texts, transfer->name.at, transfer->name.length, &answer->name,
			 side->err) &&
	       cg_intern(&answers->texts, transfer->bytes.at, transfer->bytes.length, &answer->text,
			 side->err);
}

/* A parent passes on the names of its temporary files, as gcc and make do. */
static bool are_alike(const struct cg_answers *answers, const struct cg_answer *a,
		      const struct cg_answer *b)
{
	const char *x = cg_answer_text(answers, a->text), *y = cg_answer_text(answers, b->text);
	const bool are_values =
		answers->masks && a->text != b->text && a->number != 0 && b->number != 0;
	return a->number == b->number ||
	       (are_values &&
		cg_masks_compare(answers->masks,
				 (const struct cg_span[]){ cg_span_of(x), cg_span_of(y) })
			.is_whole) ||
	       (a->in_child && b->in_child && strstr(x, "tmp") && cg_differ_by_chance(x, y));
}

/* The side's first answer that the other never got. */
static const struct cg_answer *own_answer(const struct cg_answers *answers,
					  const struct cg_lookup *question, int side)
{
	const struct cg_answer *own = answer_at(answers, question->first[side]);
	for (; own; own = answer_at(answers, own->next)) {
		const struct cg_answer *other = answer_at(answers, question->first[!side]);
		while (other && !are_alike(answers, own, other))
			other = answer_at(answers, other->next);
		if (!other)
			break;
	}
	return own;
}

bool cg_answers_differ(const struct cg_answers *answers, size_t index,
		       struct cg_disagreement *found)
{
	const struct cg_lookup *question = &answers->questions.at[index];
	*found = (struct cg_disagreement){ question->kind,
					   { own_answer(answers, question, CGDIFF_A),
					     own_answer(answers, question, CGDIFF_B) } };
	if (question->varies || (!found->of[0] && !found->of[1]))
		return false;
	if (found->of[0] && found->of[1])
		return true;
	/* Once the runs have parted, one may well ask more than the other. */
	const int side = found->of[CGDIFF_A] == NULL;
	found->of[!side] = answer_at(answers, question->first[!side]);
	return (found->of[!side] || question->kind == CG_TRANSFER_LIBRARY) && !answers->is_full &&
	       cg_was_in_step(answers->context, side, found->of[side]->line);
}

/* The first variable that the choice of a locale read, and that differs; or NULL. */
static const char *locale_variable(const struct cg_answers *answers)
{
	struct cg_disagreement found;
	for (size_t i = 0; i < answers->questions.count; i++)
		if (answers->questions.at[i].kind == CG_TRANSFER_LOCALE_VARIABLE &&
		    cg_answers_differ(answers, i, &found))
			return cg_answer_text(answers, found.of[CGDIFF_A]->name);
	return NULL;
}

/* What one side has, as the finding shows it; NULL for nothing. */
static const char *text_of(const struct cg_lookup_detail *lookup, int side,
			   struct cgdiff_number *error)
{
	if (lookup->kind == CG_TRANSFER_LIBRARY || !lookup->names[0] || !lookup->names[1])
		return lookup->names[side];
	if (lookup->kind >= CG_TRANSFER_LISTING)
		return NULL;
	if (lookup->kind != CG_TRANSFER_OUTCOME)
		return lookup->numbers[side] == 0 ? NULL : lookup->texts[side];
	*error = cg_syscall_error(-(int64_t)(uint32_t)lookup->numbers[side]);
	return lookup->numbers[side] == 0 ? "ok" : error->text;
}

bool cg_describe_answers(const struct cg_answers *answers, struct cg_disagreement found,
			 struct cg_finding *finding)
{
	struct cgdiff_error *err = answers->context->err;
	struct cg_lookup_detail *lookup = &finding->detail.lookup;
	finding->is_lookup = true;
	lookup->kind = found.kind;
	for (int side = 0; side < 2; side++)
		if (found.of[side]) {
			lookup->names[side] = cg_answer_text(answers, found.of[side]->name);
			lookup->texts[side] = cg_answer_text(answers, found.of[side]->text);
			lookup->numbers[side] = found.of[side]->number;
			/* Even one that is too short to be masked elsewhere. */
			if (found.kind == CG_TRANSFER_VARIABLE && *lookup->texts[side] &&
			    !answers->context->setup->view.reveal &&
			    cg_is_secret_variable(cg_span_of(lookup->names[side])))
				lookup->texts[side] = "<secret>";
		}
	const char *name = lookup->names[found.of[CGDIFF_A] == NULL];
	if (found.kind == CG_TRANSFER_OUTCOME && found.of[0] && found.of[1]) {
		const int failing = lookup->numbers[CGDIFF_A] == 0;
		name = *lookup->names[failing] ? lookup->names[failing] : lookup->texts[failing];
	} else if (found.kind == CG_TRANSFER_LOCALE) {
		lookup->variable = locale_variable(answers);
		name = lookup->variable ? lookup->variable : name;
	}
	cg_text_printf(&finding->signature, err, "input\n%s", name ? name : "");
	for (int side = 0; side < 2; side++) {
		struct cgdiff_number error;
		const char *text = text_of(lookup, side, &error);
		if (text)
			cg_text_append(&finding->text[side], cg_span_of(text), err);
		cg_text_printf(&finding->signature, err, "\n%s", text ? text : "");
	}
	return name && cg_text_append(&finding->name, cg_span_of(name), err) && !cg_failed(err);
}
