#include "words/limits.h"

#include "words/findings.h"
#include "words/verdict.h"

static const char *const sentences[] = {
#define LIMIT(code, kind, sentence) sentence,
#include "words/limit_table/all.def"
#undef LIMIT
};

static const char *verb_of(const struct cg_limit *limit)
{
	return limit->aspect == CGDIFF_ASPECT_INPUT ? "read" : "written";
}

static void say_field(struct cg_words *words, const char *field, const struct cg_limit *limit,
		      const char *const labels[2])
{
	const size_t index = (size_t)(field[1] - '0');
	char name[200];
	if (*field == 'T' && labels)
		cg_say(words, "%s ", labels[limit->sides == cg_side_bit(CGDIFF_B)]);
	if (*field == 'T' && limit->log)
		cg_say(words, "has a log, %s, that ", limit->log);
	else if (*field == 'V')
		cg_say(words, "%s", verb_of(limit));
	else if (*field == 't')
		cg_say(words, "%s", limit->texts[index]);

	else if (*field == 'f')
		cg_say(words, "%s",
		       cgdiff_shorten_name(limit->texts[index], name,
					   limit->kind == CGDIFF_DOUBT_UNREAD ? 64 : sizeof(name)));
	else if (*field == 'n')
		cg_say(words, "%s", cgdiff_cardinal(limit->numbers[index]).text);
	else if (*field == 's')
		cg_say(words, "%s", cg_plural(limit->numbers[index]));
}

static void fill_in(struct cg_words *words, const char *sentence, const struct cg_limit *limit,
		    const char *const labels[2])
{
	for (const char *field; (field = strchr(sentence, '{'));
	     sentence = strchr(field, '}') + 1) {
		cg_say(words, "%.*s", (int)(field - sentence), sentence);
		say_field(words, field + 1, limit, labels);
	}
	cg_say(words, "%s", sentence);
}

/* "3 values that are optimised out", or "5 values that differ only in a pid (3) or a time (2)". */
static void say_reasons(struct cg_words *words, const struct cg_limit *limit, const char *one,
			const char *many, const char *const reasons[CG_LIMIT_NUMBERS - 1])
{
	const uint64_t total = limit->numbers[0], *counts = limit->numbers + 1;
	uint64_t said = 0;
	cg_say(words, "%s %s ", cgdiff_cardinal(total).text, total == 1 ? one : many);
	for (size_t i = 0; i < CG_LIMIT_NUMBERS - 1 && reasons[i]; said += counts[i++]) {
		if (counts[i] == 0)
			continue;
		cg_say(words, "%s%s",
		       said == 0                  ? ""
		       : said + counts[i] < total ? ", "
						  : " or ",
		       reasons[i]);
		if (counts[i] < total)
			cg_say(words, " (%s)", cgdiff_cardinal(counts[i]).text);
	}
}

static void say_moved_functions(struct cg_words *words, const struct cg_limit *limit)
{
	char name[65];
	cg_say(words, "%s", cgdiff_shorten_name(limit->texts[0], name, sizeof(name)));
	fill_in(words,
		limit->numbers[0] == 0 ? " comes"
		: limit->numbers[1]    ? " and at least {n0} more function{s0} come"
				       : " and {n0} more function{s0} come",
		limit, NULL);
	fill_in(words, " from {t1} in A, but from {t2} in B", limit, NULL);
}

void cg_say_limit(struct cg_words *words, const struct cg_limit *limit, const char *const labels[2])
{
	switch (limit->code) {
	case CG_LIMIT_BARE:
		cg_say_kind_of_limit(words, limit->kind, limit->sides);
		break;
	case CG_LIMIT_MOVED_FUNCTIONS:
		say_moved_functions(words, limit);
		break;
	case CG_LIMIT_UNCOUNTED:
		cg_say_differing(words, limit->aspect);
		break;
	case CG_LIMIT_NEW_CALL_AS_NOISE:
	case CG_LIMIT_LOST_CALL_AS_NOISE:
		cg_say_departure(words, limit->texts[0], limit->texts[1],
				 limit->code == CG_LIMIT_NEW_CALL_AS_NOISE ? CGDIFF_B : CGDIFF_A,
				 limit->numbers[0]);
		cg_say(words, "; that was taken for noise, as they too differ there, and more good "
			      "runs would tell");
		break;
	case CG_LIMIT_OMITTED_VALUES:
		say_reasons(words, limit, "value that is", "values that are",
			    (const char *[CG_LIMIT_NUMBERS]){
				    "of a type that is not read", "optimised out",
				    "declared otherwise in A than in B" });
		break;
	case CG_LIMIT_EXCUSED_VALUES:
		say_reasons(words, limit, "value that differs only in",
			    "values that differ only in",
			    (const char *[CG_LIMIT_NUMBERS]){ "an address", "a pid", "a time" });
		break;
	case CG_LIMIT_UNSEEN_FILES:
	case CG_LIMIT_UNSEEN_BYTES:
		cg_say_unseen(words, limit);
		break;
	default:
		fill_in(words, sentences[limit->code], limit, labels);
	}
}

/* The others stand in the verdict, or under the report as what was not compared. */
static bool is_warning(const struct cg_limit *limit)
{
	return !limit->is_chosen && limit->code != CG_LIMIT_BARE &&
	       limit->code != CG_LIMIT_CHILD_STATUS && limit->kind != CGDIFF_DOUBT_UNREAD &&
	       limit->kind != CGDIFF_DOUBT_UNCOUNTED && limit->kind != CGDIFF_DOUBT_NAMESAKES &&
	       limit->kind != CGDIFF_DOUBT_SIGCHLD && limit->kind != CGDIFF_DOUBT_OFFSETS;
}

/* Returns the text that is kept, or NULL if the list has this sentence already. */
static const char *keep_if_new(struct cg_limits *limits, const struct cg_limit *limit,
			       const char *text, struct cgdiff_error *err)
{
	for (size_t i = 0; i < limits->worded.count; i++)
		if (strcmp(limits->worded.at[i].text, text) == 0) {
			limits->worded.at[i].sides |= limit->sides;
			return NULL;
		}
	return cg_strings_printf(&limits->texts, err, "%s", text)
		       ? limits->texts.at[limits->texts.count - 1]
		       : NULL;
}

size_t cg_word_limits(struct cg_limits *limits, const struct cg_source *const sources[2],
		      uint32_t decisive, struct cgdiff_error *err)
{
	const char *const labels[] = { sources[CGDIFF_A]->label, sources[CGDIFF_B]->label };
	struct cg_words words = {
		.err = err, .secrets = { sources[CGDIFF_A]->secrets, sources[CGDIFF_B]->secrets }
	};
	size_t narrowing = 0;
	for (size_t i = 0; i < limits->list.count; i++) {
		const struct cg_limit *limit = &limits->list.at[i];
		cg_say_limit(&words, limit, labels);
		const struct cgdiff_limit worded = {
			.kind = limit->kind,
			.hole = cg_limit_is_hole(limit),
			.text = keep_if_new(limits, limit, cg_end_sentence(&words).text, err),
			.sides = limit->sides,
			.aspect = limit->aspect,
			.count = limit->kind == CGDIFF_DOUBT_UNREAD ? limit->numbers[0] : 0,
			.rule = limit->kind == CGDIFF_DOUBT_IDLE_RULE ? (size_t)limit->numbers[0]
								      : 0,
		};
		if (!worded.text || !CG_PUSH(limits->worded, worded, err) ||
		    (is_warning(limit) && !CG_PUSH(limits->warnings, worded.text, err)) ||
		    !cg_limit_narrows(limit, decisive))
			continue;
		struct cgdiff_limit *place = &limits->worded.at[narrowing++];
		memmove(place + 1, place, (limits->worded.count - narrowing) * sizeof(*place));
		*place = worded;
	}
	cg_words_free(&words);
	limits->lent = (struct cgdiff_caveats){ limits->worded.at, limits->worded.count,
						limits->warnings.at, limits->warnings.count };
	return narrowing;
}
