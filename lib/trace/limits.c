#include "trace/limits.h"

#include <inttypes.h>

static const struct {
	const char *name;
	enum cgdiff_doubt kind;
} codes[] = {
#define LIMIT(code, kind, sentence) { #code, CGDIFF_DOUBT_##kind },
#include "words/limit_table/all.def"
#undef LIMIT
};

bool cg_limits_add(struct cg_limits *limits, struct cg_limit limit, struct cgdiff_error *err)
{
	limit.kind = limit.kind ? limit.kind : codes[limit.code].kind;
	for (size_t i = 0; i < CG_LIMIT_TEXTS; i++)
		limit.texts[i] = limit.texts[i] ? cg_strings_keep(&limits->texts,
								  cg_span_of(limit.texts[i]), err)
						: "";
	limit.log = limit.log && *limit.log
			    ? cg_strings_keep(&limits->texts, cg_span_of(limit.log), err)
			    : NULL;
	return CG_PUSH(limits->list, limit, err);
}

uint32_t cg_limited_sides(const struct cg_limits *limits, enum cgdiff_doubt kind)
{
	uint32_t sides = 0;
	for (size_t i = 0; i < limits->list.count; i++)
		sides |= limits->list.at[i].kind == kind ? limits->list.at[i].sides : 0;
	return sides;
}

bool cg_limit_is_hole(const struct cg_limit *limit)
{
	return !limit->is_chosen && (CGDIFF_HOLES >> limit->kind & 1);
}

bool cg_limit_narrows(const struct cg_limit *limit, uint32_t decisive)
{
	/* The circumstances of a run are no part of what it did. */
	if (limit->code >= CG_LIMIT_FILES_BY_ARGUMENTS && limit->code <= CG_LIMIT_MASKED_CHECKOUT)
		return false;
	return limit->kind == CGDIFF_DOUBT_UNREAD
		       ? (limit->aspect & decisive) != 0
		       : limit->kind != CGDIFF_DOUBT_OTHER && limit->kind != CGDIFF_DOUBT_IDLE_RULE;
}

void cg_limits_free(struct cg_limits *limits)
{
	free(limits->list.at);
	cg_strings_free(&limits->texts);
	free(limits->worded.at);
	free(limits->warnings.at);
}

static void append_field(struct cg_text *fact, const char *field, struct cgdiff_error *err)
{
	const size_t start = fact->count + 1;
	cg_text_printf(fact, err, "\t%s", field ? field : "");
	for (size_t i = start; i < fact->count; i++)
		if (fact->at[i] == '\t')
			fact->at[i] = ' ';
}

/* "KIND CODE NUMBER...", and after tabs the log and the texts. */
bool cg_facts_add_limit(struct cg_facts *facts, struct cg_limit limit, struct cgdiff_error *err)
{
	struct cg_text fact = { 0 };
	cg_text_printf(&fact, err, "%s %s",
		       cgdiff_doubt_name(limit.kind ? limit.kind : codes[limit.code].kind),
		       codes[limit.code].name);
	for (size_t i = 0; i < CG_LIMIT_NUMBERS; i++)
		cg_text_printf(&fact, err, " %" PRIu64, limit.numbers[i]);
	append_field(&fact, limit.log, err);
	for (size_t i = 0; i < CG_LIMIT_TEXTS; i++)
		append_field(&fact, limit.texts[i], err);
	const bool ok =
		!cg_failed(err) && cg_facts_add(facts, CG_FACT_LIMIT, cg_span_of(fact.at), err);
	free(fact.at);
	return ok;
}

static struct cg_span take_until(struct cg_span *rest, const char *separator)
{
	const struct cg_span field =
		cg_span_head(*rest, CG_MIN(cg_find(*rest, separator), rest->length));
	*rest = cg_span_from(*rest, field.length);
	cg_take(rest, separator);
	return field;
}

/* A code from a later release keeps its kind. A kind from one may be a hole, and so is taken for
 * one. */
static struct cg_limit parse_limit(struct cg_limits *limits, struct cg_span fact,
				   struct cgdiff_error *err)
{
	struct cg_span head = take_until(&fact, "\t");
	const struct cg_span kind = take_until(&head, " ");
	struct cg_limit limit = { CG_LIMIT_BARE, .kind = cg_doubt_named(kind) };
	if (!cg_equals(kind, cgdiff_doubt_name(limit.kind)))
		limit.kind = CGDIFF_DOUBT_INCOMPARABLE;
	const struct cg_span code = take_until(&head, " ");
	for (size_t i = 0; i < CG_COUNT(codes); i++)
		if (cg_equals(code, codes[i].name))
			limit.code = (enum cg_limit_code)i;
	for (size_t i = 0; i < CG_LIMIT_NUMBERS && cg_take_number(&head, 10, &limit.numbers[i]);
	     i++)
		cg_take(&head, " ");
	limit.log = cg_strings_keep(&limits->texts, take_until(&fact, "\t"), err);
	for (size_t i = 0; i < CG_LIMIT_TEXTS; i++)
		limit.texts[i] = cg_strings_keep(&limits->texts, take_until(&fact, "\t"), err);
	return limit;
}

/* Dumps of versions 1 and 2 hold a warning as a sentence, and its kind in the fact before it. */
bool cg_limits_add_stored(struct cg_limits *limits, const struct cg_facts *facts, int side,
			  struct cgdiff_error *err)
{
	enum cgdiff_doubt stated = CGDIFF_DOUBT_OTHER;
	for (size_t i = 0; i < facts->entries.count && !cg_failed(err); i++) {
		struct cg_span fact = cg_span_of(facts->entries.at[i]);
		struct cg_limit limit = { CG_LIMIT_STORED, .kind = stated };
		stated = CGDIFF_DOUBT_OTHER;
		if (cg_take(&fact, CG_FACT_LIMIT "=")) {
			limit = parse_limit(limits, fact, err);
		} else if (cg_take(&fact, CG_FACT_WARNING "=")) {
			limit.texts[0] = fact.at;
			/* That advice no longer helps, since the option is now the default. */
			if (cg_ends_with(fact, "; --children records them"))
				limit.code = CG_LIMIT_STORED_WITHOUT_CHILDREN;
			/* This kind came without a sentence, so the next one is not about it. */
			if (limit.kind == CGDIFF_DOUBT_GUESSED_CALLERS)
				limit.kind = CGDIFF_DOUBT_OTHER;
		} else {
			if (cg_take(&fact, CG_FACT_DOUBT "="))
				stated = cg_doubt_named(fact);
			continue;
		}
		limit.sides = cg_side_bit(side);
		cg_limits_add(limits, limit, err);
	}
	return !cg_failed(err);
}
