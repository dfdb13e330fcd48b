/* The sentences on variables, locales, libraries, system calls, the clock and the like. */
#include <inttypes.h>
#include <time.h>

#include "formats/tracer/transfer.h"
#include "trace/syscall.h"
#include "words/findings.h"

/* `none` stands for an answer that has no text. */
static void say_texts(struct cg_words *words, const struct cg_lookup_detail *lookup,
		      const char *none)
{
	size_t same = 0;
	while (lookup->texts[0][same] && lookup->texts[0][same] == lookup->texts[1][same])
		same++;
	for (int side = 0; side < 2; side++) {
		if (lookup->numbers[side] == 0) {
			cg_say(words, "%s", none);
		} else {
			cg_say_around(words, cg_span_of(lookup->texts[side]), same);
		}
		cg_say(words, side == CGDIFF_A ? " in A, " : " in B");
	}
	if (same == CG_TRANSFER_MAX_BYTES)
		cg_say(words, ", and they differ further on");
}

static void say_variable(struct cg_words *words, const struct cg_lookup_detail *lookup)
{
	cg_say(words, "getenv(\"");
	cg_say_escaped(words, cg_span_of(lookup->names[0]));
	cg_say(words, "\") is ");
	say_texts(words, lookup, "unset");
}

static void say_locale(struct cg_words *words, const struct cg_lookup_detail *lookup)
{
	/* The call's quotes are its own. */
	for (struct cg_span call = cg_span_of(lookup->names[0]); call.length > 0;) {
		const size_t plain = CG_MIN(cg_find(call, "\""), call.length);
		cg_say_escaped(words, cg_span_head(call, plain));
		call = cg_span_from(call, plain);
		cg_say(words, "%s", cg_take(&call, "\"") ? "\"" : "");
	}
	cg_say(words, " gives ");
	say_texts(words, lookup, "no locale");
	if (lookup->variable) {
		cg_say(words, "; ");
		cg_say_escaped(words, cg_span_of(lookup->variable));
		cg_say(words, " differs");
	}
}

static void say_library(struct cg_words *words, const struct cg_lookup_detail *lookup)
{
	const int first = lookup->names[CGDIFF_A] == NULL;
	const bool in_both = lookup->names[0] && lookup->names[1],
		   has_one_path = in_both && strcmp(lookup->names[0], lookup->names[1]) == 0;
	if (has_one_path)
		cg_say(words, "A and B load different builds of ");
	else
		cg_say(words, "%s%c loads ", in_both ? "" : "only ", cg_letter(first));
	cg_say_escaped(words, cg_span_of(lookup->names[first]));
	if (in_both && !has_one_path) {
		cg_say(words, ", B loads ");
		cg_say_escaped(words, cg_span_of(lookup->names[CGDIFF_B]));
	}
}

static void say_call(struct cg_words *words, const struct cg_lookup_detail *lookup, int side)
{
	const struct cg_span call = cg_span_of(lookup->texts[side]),
			     name = cg_span_of(lookup->names[side]);
	const char *quote = name.length == 0 || cg_is_standard_stream(name) ? "" : "\"";
	/* The only ioctl that is kept asks whether it is a terminal. */
	cg_say_escaped(words, cg_equals(call, "ioctl") ? cg_span_of("isatty") : call);
	cg_say(words, "(%s", quote);
	cg_say_escaped(words, name);
	cg_say(words, "%s) ", quote);
}

static void say_outcomes(struct cg_words *words, const struct cg_lookup_detail *lookup)
{
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_number error =
			cg_syscall_error(-(int64_t)(uint32_t)lookup->numbers[side]);
		if (side == CGDIFF_A || strcmp(lookup->names[0], lookup->names[1]) != 0)
			say_call(words, lookup, side);
		if (lookup->numbers[side] == 0)
			cg_say(words, "succeeds");
		else
			cg_say(words, "fails with %s", error.text);
		cg_say(words, side == CGDIFF_A ? " in A, " : " in B");
	}
}

/* The fraction of a second is shown only where nothing else tells the two apart. */
static void say_times(struct cg_words *words, const uint64_t times[2], uint64_t per_second)
{
	for (int side = 0; side < 2; side++) {
		const time_t seconds = (time_t)(times[side] / per_second);
		struct tm parts;
		char text[64] = "?";
		if (gmtime_r(&seconds, &parts))
			strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S", &parts);
		cg_say(words, "%s", text);
		if (times[0] / per_second == times[1] / per_second)
			cg_say(words, ".%09" PRIu64, times[side] % per_second);
		cg_say(words, side == CGDIFF_A ? " UTC in A, " : " in B");
	}
}

static void say_surroundings(struct cg_words *words, const struct cg_lookup_detail *lookup)
{
	const uint64_t *numbers = lookup->numbers;
	if (lookup->kind == CG_TRANSFER_CLOCK) {
		cg_say(words, "the clock shows ");
		say_times(words, numbers, 1);
		cg_say(words, "; --pin makes it the same");
		return;
	}
	cg_say_escaped(words, cg_span_of(lookup->names[0]));
	if (lookup->kind == CG_TRANSFER_RANDOM) {
		cg_say(words, " gives A and B different random bytes; --pin makes them the same");
	} else if (lookup->kind == CG_TRANSFER_FILE_SIZE) {
		cg_say(words, " has %s byte%s in A, %s in B", cgdiff_cardinal(numbers[0]).text,
		       cg_plural(numbers[0]), cgdiff_cardinal(numbers[1]).text);
	} else if (lookup->other_file) {
		cg_say(words, " is %s than ", lookup->older_side == CGDIFF_A ? "older" : "newer");
		cg_say_escaped(words, cg_span_of(lookup->other_file));
		cg_say(words, " in A, but %s in B",
		       lookup->older_side == CGDIFF_B ? "older" : "newer");
	} else {
		cg_say(words, " was last changed at ");
		say_times(words, numbers, 1000000000);
	}
}

void cg_say_lookup(struct cg_words *words, const struct cg_lookup_detail *lookup)
{
	if (lookup->kind == CG_TRANSFER_LIBRARY || !lookup->names[0] || !lookup->names[1])
		say_library(words, lookup);
	else if (lookup->kind >= CG_TRANSFER_LISTING)
		say_surroundings(words, lookup);
	else if (lookup->kind == CG_TRANSFER_OUTCOME)
		say_outcomes(words, lookup);
	else if (lookup->kind == CG_TRANSFER_LOCALE)
		say_locale(words, lookup);
	else
		say_variable(words, lookup);
}
