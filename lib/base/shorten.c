#include "base/shorten.h"

#include <stdio.h>

#include <xxhash.h>

#include "base/quoting.h"

enum {
	DOTS = 3,
	SHORT_ARGUMENTS = 10, /* <Voice> says more than <...>, in little more room. */
};

struct cg_span cg_without_parameters(struct cg_span name)
{
	struct cg_span rest = name;
	while (cg_take_end(&rest, " const") || cg_take_end(&rest, " volatile") ||
	       cg_take_end(&rest, " &&") || cg_take_end(&rest, " &"))
		continue;
	if (!cg_ends_with(rest, ")"))
		return name;
	for (size_t open = 0; rest.length > 1; rest.length--) {
		open += rest.at[rest.length - 1] == ')';
		open -= rest.at[rest.length - 1] == '(';
		if (open == 0)
			return cg_span_head(rest, rest.length - 1);
	}
	return name;
}

/* Whether the < or > at `at` is part of an operator's name. */
static bool in_operator(struct cg_span name, size_t at)
{
	while (at > 0 && strchr("<>=-", name.at[at - 1]))
		at--;
	return cg_ends_with(cg_span_head(name, at), "operator");
}

static size_t return_type_length(struct cg_span name)
{
	size_t length = 0, open = 0;
	for (size_t at = 0;
	     at < name.length && (open > 0 || !cg_starts_with(cg_span_from(name, at), "operator"));
	     at++) {
		open += strchr("(<{[", name.at[at]) != NULL;
		open -= open > 0 && strchr(")>}]", name.at[at]);
		/* In "f(int) const::{lambda()#1}::g" the qualifier ends no type. */
		if (name.at[at] == ' ' && open == 0 &&
		    !cg_starts_with(cg_span_from(name, at), " const::"))
			length = at + 1;
	}
	return length;
}

static struct cg_span without_return_type(struct cg_span name)
{
	const struct cg_span bare = cg_without_parameters(name);
	return bare.length < name.length ? cg_span_from(name, return_type_length(bare)) : name;
}

/* A < that opens the name, as in Rust's "<T as Trait>::f", starts no list of arguments. */
size_t cg_copy_without_templates(struct cg_span name, char *out)
{
	size_t length = 0, open = 0;
	name = cg_without_parameters(without_return_type(name));
	for (size_t at = 0; at < name.length; at++) {
		const char c = name.at[at];
		if (c == '<' && at > 0 && !in_operator(name, at))
			open++;
		else if (c == '>' && open > 0 && name.at[at - 1] != '-')
			open--;
		else if (open == 0)
			out[length++] = c;
	}
	out[length] = '\0';
	return length;
}

static bool is_word(char c)
{
	return cg_is_letter(c) || cg_is_digit(c) || c == '_' || (unsigned char)c >= 0x80;
}

/* The length of the <...> or (...) that starts the text, or of all if it does not end. */
static size_t measure_brackets(struct cg_span text)
{
	const char opening = text.at[0], closing = opening == '<' ? '>' : ')';
	size_t open = 0;
	for (size_t at = 0; at < text.length; at++) {
		open += text.at[at] == opening;
		if (text.at[at] == closing && (closing == ')' || text.at[at - 1] != '-') &&
		    --open == 0)
			return at + 1;
	}
	return text.length;
}

/* Whether the < at `at` starts a type with its trait, and so is part of a Rust path. */
static bool starts_rust_type(struct cg_span name, size_t at)
{
	return at == 0 || strchr("< &(", name.at[at - 1]) ||
	       cg_starts_with(cg_span_from(name, at), "<impl ");
}

/* What a reader has no use for, at the start of `rest`. Within brackets that is every scope. */
static size_t measure_clutter(struct cg_span rest, char before, bool in_brackets)
{
	if (cg_starts_with(rest, "[abi:") && cg_find(rest, "]") != CG_NOT_FOUND)
		return cg_find(rest, "]") + 1;
	if (is_word(before))
		return 0;
	if (cg_starts_with(rest, "(anonymous namespace)::"))
		return strlen("(anonymous namespace)::");
	size_t length = 0;
	while (length < rest.length && is_word(rest.at[length]))
		length++;
	if (length == 0 || !cg_starts_with(cg_span_from(rest, length), "::") ||
	    cg_starts_with(cg_span_from(rest, length), "::<") ||
	    cg_starts_with(cg_span_from(rest, length), "::{"))
		return 0;
	return in_brackets || cg_is_one_of(cg_span_head(rest, length), "__cxx11 __1") ? length + 2
										      : 0;
}

static void put(struct cg_brief *brief, struct cg_span text)
{
	const size_t length = CG_MIN(text.length, sizeof(brief->text) - 1 - brief->length);
	memcpy(brief->text + brief->length, text.at, length);
	brief->length += length;
	brief->text[brief->length] = '\0';
}

void cg_abridge(struct cg_span name, unsigned detail, struct cg_brief *brief)
{
	const unsigned kept_lists = detail / 2;
	const bool keeps_parameters = detail % 2;
	uint64_t lists = 0; /* A bit for each open bracket, set for a list of arguments. */
	unsigned open = 0;
	name = without_return_type(name);
	name = keeps_parameters ? name : cg_without_parameters(name);
	brief->length = 0;
	brief->text[0] = '\0';
	for (size_t at = 0; at < name.length;) {
		const struct cg_span rest = cg_span_from(name, at);
		const char c = *rest.at, before = *(at > 0 ? rest.at - 1 : " ");
		const size_t clutter = measure_clutter(rest, before, open > 0);
		if (clutter > 0) {
			at += clutter;
			continue;
		}
		if (c == '(' || (c == '<' && !in_operator(name, at))) {
			const bool is_list = c == '<' && !starts_rust_type(name, at);
			const bool goes =
				is_list ? (unsigned)__builtin_popcountll(lists) >= kept_lists
					: c == '(' && !keeps_parameters && is_word(before);
			const size_t length = goes ? measure_brackets(rest) : 0;
			if (length > SHORT_ARGUMENTS + 2) {
				put(brief, cg_span_of(is_list ? "<...>" : "(...)"));
				at += length;
				continue;
			}
			lists = lists << 1 | is_list;
			open++;
		} else if (open > 0 && (c == ')' || (c == '>' && before != '-'))) {
			lists >>= 1;
			open--;
		}
		put(brief, cg_span_head(rest, 1));
		at++;
	}
}

void cg_add_tag(struct cg_span name, struct cg_brief *brief)
{
	char tag[CG_TAG_LENGTH + 1];
	snprintf(tag, sizeof(tag), "~%05x",
		 (unsigned)(XXH3_64bits(name.at, name.length) & 0xfffff));
	brief->length = CG_MIN(brief->length, sizeof(brief->text) - sizeof(tag));
	put(brief, cg_span_of(tag));
}

/* The end of a name says more than its start. */
void cg_cut_middle(struct cg_brief *brief, size_t width)
{
	if (brief->length <= width)
		return;
	size_t head = (width - DOTS) / 3, tail = brief->length - (width - DOTS - head);
	while (head > 0 && cg_continues_character(brief->text[head]))
		head--;
	while (tail < brief->length && cg_continues_character(brief->text[tail]))
		tail++;
	memset(brief->text + head, '.', DOTS);
	memmove(brief->text + head + DOTS, brief->text + tail, brief->length - tail + 1);
	brief->length -= tail - head - DOTS;
}

static bool is_cut_from(struct cg_span text, const struct cg_brief *brief)
{
	for (size_t head = 0; text.length < brief->length && head * 3 + DOTS <= text.length;
	     head++) {
		struct cg_span tail = cg_span_from(text, head);
		/* A cut leaves a third before it, which the dots of "f(int, ...)" do not. */
		if (cg_take(&tail, "...") && tail.length < (head + 4) * 2 + DOTS &&
		    memcmp(text.at, brief->text, head) == 0 &&
		    memcmp(tail.at, brief->text + brief->length - tail.length, tail.length) == 0)
			return true;
	}
	return false;
}

bool cg_is_short_for(struct cg_span text, struct cg_span name)
{
	struct cg_brief brief = { .length = 0 };
	const bool has_dots = cg_find(text, "...") != CG_NOT_FOUND;
	if (text.length > CG_TAG_LENGTH && text.at[text.length - CG_TAG_LENGTH] == '~') {
		cg_add_tag(name, &brief);
		cg_take_end(&text, brief.text);
	}
	/* A plain word has no other spelling. */
	if (text.length == 0 ||
	    (!has_dots && !memchr(name.at, ':', name.length) &&
	     !memchr(name.at, '(', name.length) && !memchr(name.at, '<', name.length)))
		return false;
	for (unsigned detail = 0; detail < CG_DETAILS; detail++) {
		cg_abridge(name, detail, &brief);
		if (cg_equals(text, brief.text) || (has_dots && is_cut_from(text, &brief)))
			return true;
		/* The others begin as this one does, up to its first bracket. */
		const size_t start = CG_MIN(strcspn(brief.text, "<("), text.length);
		for (size_t at = 0; at < start && text.at[at] != '.'; at++)
			if (text.at[at] != brief.text[at])
				return false;
	}
	return false;
}

const char *cgdiff_shorten_name(const char *name, char *buffer, size_t size)
{
	const struct cg_span whole = cg_span_of(name);
	struct cg_brief brief;
	if (whole.length < size)
		return memcpy(buffer, name, whole.length + 1);
	cg_abridge(whole, 1, &brief);
	if (brief.length >= size)
		cg_abridge(whole, 0, &brief);
	cg_cut_middle(&brief, size - 1);
	return memcpy(buffer, brief.text, brief.length + 1);
}
