#include "words/cause.h"

#include <inttypes.h>

#include "base/quoting.h"

enum {
	LONGEST_CODE = 44
};

/* Machine code does not say whether a number has a sign. One just below a power of two does. */
static void say_integer(struct cg_words *words, uint64_t bits)
{
	if (bits >> 32 == 0 && bits > UINT32_MAX - (1U << 24))
		cg_say(words, "%" PRId32, (int32_t)bits);
	else
		cg_say(words, "%" PRId64, (int64_t)bits);
}

static const char *word_value(struct cg_words *words, const struct cg_link_side *side,
			      bool is_secret)
{
	const char byte = (char)side->bits;
	double number;
	memcpy(&number, &side->bits, sizeof(number));
	if (!side->has_value)
		return NULL;
	if (is_secret) {
		cg_say(words, "***");
	} else if (side->is_pointer) {
		cg_say(words, "0x%" PRIx64, side->bits);
	} else if (cg_looks_like_double(side->bits)) {
		cg_say(words, "%.17g", number);
	} else if (side->size == 1 &&
		   ((byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t')) {
		cg_say_around(words, (struct cg_span){ &byte, 1 }, 0);
	} else {
		say_integer(words, side->bits);
	}
	return cg_end_sentence(words).text;
}

static void say_input(struct cg_words *words, const struct cg_chain_link *link)
{
	const int shown = (int)link->lent.side;
	const struct cg_link_side *own = &link->of[shown], *other = &link->of[!shown];
	cg_say(words, "%c reads %s at offset %s of ", cg_letter(shown), link->lent.value[shown],
	       cgdiff_cardinal(own->offset).text);
	cg_say_escaped(words, cg_span_of(own->channel));
	if (!other->channel)
		return;
	cg_say(words, ", where %c reads %s", cg_letter(!shown), link->lent.value[!shown]);
	if (own->offset != other->offset)
		cg_say(words, " at offset %s", cgdiff_cardinal(other->offset).text);
}

static void say_values(struct cg_words *words, const struct cg_chain_link *link)
{
	const struct cgdiff_step *step = &link->lent;
	const int shown = (int)step->side;
	const bool differ = !step->value[!shown] || link->of[0].bits != link->of[1].bits;
	cg_say(words, link->kind == CG_LINK_STORES  ? " stores "
		      : link->kind == CG_LINK_LOADS ? " loads "
						    : " computes ");
	if (step->name)
		cg_say(words, link->is_part_of_variable ? "into %s: " : "%s = ", step->name);
	if (link->of[shown].is_pointer && link->of[!shown].is_pointer && differ)
		cg_say(words, "another address");
	else
		cg_say(words, "%s", link->of[shown].is_pointer ? "an address" : step->value[shown]);
	if (!link->of[!shown].ran)
		cg_say(words, " in %c, with no match in %c", cg_letter(shown), cg_letter(!shown));
	else if (step->value[!shown] && differ &&
		 !(link->of[0].is_pointer && link->of[1].is_pointer))
		cg_say(words, " in %c, %s in %c", cg_letter(shown),
		       link->of[!shown].is_pointer ? "an address" : step->value[!shown],
		       cg_letter(!shown));
	else if (differ)
		cg_say(words, " in %c", cg_letter(shown));
}

static void say_code(struct cg_words *words, const char *code)
{
	struct cg_span text = cg_span_of(code);
	cg_take_end(&text, "{");
	text = cg_trim(text);
	const bool is_long = text.length > LONGEST_CODE;
	text.length = cg_start_of_character(text, LONGEST_CODE);
	cg_say(words, "`%.*s%s`", (int)text.length, text.at, is_long ? "..." : "");
}

/* `code` is what stands on its line, if the sentence is to quote that. */
static void say_link(struct cg_words *words, const struct cg_chain_link *link, const char *code)
{
	const struct cgdiff_step *step = &link->lent;
	const int shown = (int)step->side;
	if (link->kind == CG_LINK_INPUT) {
		say_input(words, link);
		return;
	}
	cg_say_name(words, step->function);
	if (link->is_in_library)
		cg_say(words, " hands what differs to a library");
	else if (step->value[shown])
		say_values(words, link);
	else if (!link->of[!shown].ran)
		cg_say(words, " gets here in %c, with no match in %c", cg_letter(shown),
		       cg_letter(!shown));
	else
		cg_say(words, link->kind <= CG_LINK_STORES      ? " has other values in B"
			      : link->kind == CG_LINK_CALLS     ? " calls another function in B"
			      : link->kind == CG_LINK_ADDRESSES ? " uses another place in B"
								: " goes another way in B");
	if (step->is_edited)
		cg_say(words, ", on a changed line");
	else if (link->near_edit != CG_NEAR_NO_EDIT)
		cg_say(words, link->near_edit == CG_BELOW_EDIT
				      ? ", just below a change"
				      : ", and its declaration has changed");
	if (code && !step->name && code[strspn(code, "{} \t")]) {
		cg_say(words, ": ");
		say_code(words, code);
	}
}

void cg_word_link(struct cg_words *words, struct cg_chain_link *link, bool is_secret,
		  bool quotes_code)
{
	for (int side = 0; side < 2; side++)
		link->lent.value[side] = word_value(words, &link->of[side], is_secret);
	say_link(words, link, quotes_code ? link->lent.code[link->lent.side] : NULL);
	const struct cg_sentence sentence = cg_end_sentence(words);
	link->lent.sentence = sentence.text;
	link->lent.names = sentence.names;
}

/* "puts, reached from main at shop.c:12", or whichever parts of that are known. */
static void say_end_place(struct cg_words *words, const struct cg_dead_end *end)
{
	const bool names_library = end->library_function && *end->library_function;
	if (names_library)
		cg_say_name(words, end->library_function);
	else if (end->library_function)
		cg_say(words, "a library");
	if (!end->place.function)
		return;
	cg_say(words, "%s", end->library_function ? ", reached from " : "");
	cg_say_name(words, end->place.function);
	if (end->place.line.file)
		cg_say(words, " at %s:%u", cg_base_name(end->place.line.file),
		       end->place.line.number);
}

static void say_dead_end(struct cg_words *words, const struct cg_dead_end *end)
{
	if (end->kind == CG_ENDS_AT_INPUT) {
		cg_say(words, "ends at input that does not explain the difference");
		return;
	}
	const bool reads = end->kind == CG_ENDS_IN_MEMORY || end->kind == CG_ENDS_IN_BINARY;
	cg_say(words, reads ? "ends where " : "ends in ");
	say_end_place(words, end);
	if (reads)
		cg_say(words, "%s reads ", end->library_function && end->place.function ? "," : "");
	if (end->kind == CG_ENDS_IN_MEMORY) {
		cg_say(words, "memory that was filled outside the recorded flow, as by the loader, "
			      "by another process or from a large mapped file");
	} else if (reads && end->variable) {
		cg_say_name(words, end->variable);
		cg_say(words, ", which starts with other content in each build");
	} else if (reads) {
		cg_say(words, "a constant that differs between the builds");
	}
}

static void say_doubts(struct cg_words *words, const struct cg_cause *cause)
{
	const bool is_lost = cause->dead_end.kind > CG_ENDS_AT_INPUT;
	if (is_lost) {
		cg_say(words, "The way back ");
		say_dead_end(words, &cause->dead_end);
	}
	if (cause->sites.lacks_source || cause->is_partial)
		cg_say(words, "%s%s", is_lost ? ". " : "",
		       cause->sites.lacks_source
			       ? "The source of both builds cannot be read, so changed lines are "
				 "not known, and this is less sure"
			       : "So much differs that only the likeliest ways back were followed");
}

struct cg_sentence cg_word_cause_caveat(struct cg_words *words, const struct cg_cause *cause,
					bool was_asked)
{
	switch (cause->outcome) {
	case CG_CAUSE_FOUND:
		say_doubts(words, cause);
		break;
	case CG_CAUSE_DAMAGED_FLOW:
		cg_say(words, "No cause was sought: the flow of %c is damaged",
		       cg_letter(cause->side));
		break;
	case CG_CAUSE_BEYOND_FLOW:
		cg_say(words,
		       "No cause was sought: the symptom lies beyond the flow that was recorded of "
		       "%c%s",
		       cg_letter(cause->side), was_asked ? "" : "; --why records all of it");
		break;
	case CG_CAUSE_NO_SYMPTOM:
		cg_say(words, "No cause was sought: no recorded instruction wrote that output, "
			      "as where a file is mapped, renamed or written by the kernel");
		break;
	case CG_CAUSE_NO_PARTING:
		if (was_asked)
			cg_say(words,
			       "No cause was found: the flow does not show where the runs diverge");
		break;
	case CG_CAUSE_LOST:
		cg_say(words, "No cause was found: the way back ");
		say_dead_end(words, &cause->dead_end);
		break;
	}
	return cg_end_sentence(words);
}
