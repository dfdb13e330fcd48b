/* The sentences on variables, locales, libraries and system calls. */
#include "aspects/quote.h"
#include "aspects/transfers/answers.h"
#include "trace/syscall.h"

struct wording {
	struct cg_writer sentence;
	struct cg_finding *finding;
	const char *names[2], *texts[2]; /* NULL for a side with no answer. */
	uint64_t numbers[2];
};

static void keep_text(const struct wording *wording, int side, const char *text)
{
	cg_text_append(&wording->finding->text[side], cg_span_of(text), wording->sentence.err);
}

/* `none` stands for an answer that has no text. */
static void say_texts(const struct wording *wording, const char *none)
{
	size_t same = 0;
	while (wording->texts[0][same] && wording->texts[0][same] == wording->texts[1][same])
		same++;
	for (int side = 0; side < 2; side++) {
		if (wording->numbers[side] == 0) {
			cg_say(&wording->sentence, "%s", none);
		} else {
			cg_say_around(&wording->sentence, cg_span_of(wording->texts[side]), same);
			keep_text(wording, side, wording->texts[side]);
		}
		cg_say(&wording->sentence, side == CGDIFF_A ? " in A, " : " in B");
	}
	if (same == CG_TRANSFER_MAX_BYTES)
		cg_say(&wording->sentence, ", and they differ further on");
}

static void say_variable(const struct wording *wording)
{
	cg_say(&wording->sentence, "getenv(\"");
	cg_say_escaped(&wording->sentence, cg_span_of(wording->names[0]));
	cg_say(&wording->sentence, "\") is ");
	say_texts(wording, "unset");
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

static void say_locale(const struct wording *wording, const char *variable)
{
	/* The call's quotes are its own. */
	for (struct cg_span call = cg_span_of(wording->names[0]); call.length > 0;) {
		const size_t plain = CG_MIN(cg_find(call, "\""), call.length);
		cg_say_escaped(&wording->sentence, cg_span_head(call, plain));
		call = cg_span_from(call, plain);
		cg_say(&wording->sentence, "%s", cg_take(&call, "\"") ? "\"" : "");
	}
	cg_say(&wording->sentence, " gives ");
	say_texts(wording, "no locale");
	if (variable) {
		cg_say(&wording->sentence, "; ");
		cg_say_escaped(&wording->sentence, cg_span_of(variable));
		cg_say(&wording->sentence, " differs");
	}
}

static void say_library(const struct wording *wording)
{
	const struct cg_writer *sentence = &wording->sentence;
	const int first = wording->names[CGDIFF_A] == NULL;
	const bool in_both = wording->names[0] && wording->names[1],
		   has_one_path = in_both && strcmp(wording->names[0], wording->names[1]) == 0;
	if (has_one_path)
		cg_say(sentence, "A and B load different builds of ");
	else
		cg_say(sentence, "%s%c loads ", in_both ? "" : "only ", cg_letter(first));
	cg_say_escaped(sentence, cg_span_of(wording->names[first]));
	if (in_both && !has_one_path) {
		cg_say(sentence, ", B loads ");
		cg_say_escaped(sentence, cg_span_of(wording->names[CGDIFF_B]));
	}
	for (int side = 0; side < 2; side++)
		if (wording->names[side])
			keep_text(wording, side, wording->names[side]);
}

static void say_call(const struct wording *wording, int side)
{
	const struct cg_span call = cg_span_of(wording->texts[side]),
			     name = cg_span_of(wording->names[side]);
	const char *quote = name.length == 0 || cg_is_standard_stream(name) ? "" : "\"";
	/* The only ioctl that is kept asks whether it is a terminal. */
	cg_say_escaped(&wording->sentence, cg_equals(call, "ioctl") ? cg_span_of("isatty") : call);
	cg_say(&wording->sentence, "(%s", quote);
	cg_say_escaped(&wording->sentence, name);
	cg_say(&wording->sentence, "%s) ", quote);
}

static void say_outcomes(const struct wording *wording)
{
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_number error =
			cg_syscall_error(-(int64_t)(uint32_t)wording->numbers[side]);
		if (side == CGDIFF_A || strcmp(wording->names[0], wording->names[1]) != 0)
			say_call(wording, side);
		if (wording->numbers[side] == 0)
			cg_say(&wording->sentence, "succeeds");
		else
			cg_say(&wording->sentence, "fails with %s", error.text);
		cg_say(&wording->sentence, side == CGDIFF_A ? " in A, " : " in B");
		keep_text(wording, side, wording->numbers[side] == 0 ? "ok" : error.text);
	}
}

bool cg_describe_answers(const struct cg_answers *answers, struct cg_disagreement found,
			 struct cg_finding *finding)
{
	struct cgdiff_error *err = answers->inquiry->err;
	struct wording wording = { .sentence = cg_writer_of(answers->inquiry, &finding->sentence),
				   .finding = finding };
	for (int side = 0; side < 2; side++)
		if (found.of[side]) {
			wording.names[side] = cg_answer_text(answers, found.of[side]->name);
			wording.texts[side] = cg_answer_text(answers, found.of[side]->text);
			wording.numbers[side] = found.of[side]->number;
		}
	const char *name = wording.names[found.of[CGDIFF_A] == NULL];
	if (!name)
		return false;
	if (found.kind == CG_TRANSFER_LIBRARY || !found.of[0] || !found.of[1]) {
		say_library(&wording);
	} else if (found.kind == CG_TRANSFER_OUTCOME) {
		const int failing = wording.numbers[CGDIFF_A] == 0;
		say_outcomes(&wording);
		name = wording.names[failing][0] ? wording.names[failing] : wording.texts[failing];
	} else if (found.kind == CG_TRANSFER_LOCALE) {
		const char *variable = locale_variable(answers);
		say_locale(&wording, variable);
		name = variable ? variable : name;
	} else {
		say_variable(&wording);
	}
	return !cg_failed(err) && cg_text_printf(&finding->name, err, "%s", name) &&
	       cg_text_printf(&finding->signature, err, "input\n%s", finding->sentence.at);
}
