#include "rules/pattern.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	LONGEST_COMPARED = 96
};

/* "ns::f" of "ns::f(int) const". */
static struct cg_span without_parameters(struct cg_span name)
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

/* Copies up to `size` - 1 bytes of a name, with `stand_in` for each list of template arguments.
 * A < that opens the name, as in Rust's "<T as Trait>::f", is no such list. Returns the length
 * that the whole would have. */
static size_t copy_without_templates(struct cg_span name, const char *stand_in, char *out,
				     size_t size)
{
	size_t length = 0, open = 0;
	for (size_t at = 0; at < name.length; at++) {
		const char c = name.at[at];
		struct cg_span piece = { name.at + at, open == 0 };
		if (c == '<' && at > 0 && !in_operator(name, at))
			piece = cg_span_of(open++ == 0 ? stand_in : "");
		else if (c == '>' && open > 0 && name.at[at - 1] != '-')
			open--;
		for (size_t i = 0; i < piece.length; i++, length++)
			if (length + 1 < size)
				out[length] = piece.at[i];
	}
	out[CG_MIN(length, size - 1)] = '\0';
	return length;
}

static size_t return_type_length(struct cg_span name)
{
	size_t length = 0, open = 0;
	for (size_t at = 0; at < name.length && !cg_starts_with(cg_span_from(name, at), "operator");
	     at++) {
		open += strchr("(<{[", name.at[at]) != NULL;
		open -= open > 0 && strchr(")>}]", name.at[at]);
		if (name.at[at] == ' ' && open == 0)
			length = at + 1;
	}
	return length;
}

bool cg_spell(struct cg_spellings *spellings, const char *name, struct cgdiff_error *err)
{
	const struct cg_span whole = cg_span_of(name), bare = without_parameters(whole);
	const struct cg_span named =
		bare.length < whole.length ? cg_span_from(bare, return_type_length(bare)) : bare;
	spellings->whole = name;
	spellings->bare.count = 0;
	if (!cg_text_append(&spellings->bare, bare, err) ||
	    !CG_RESERVE(spellings->plain, named.length + 1, err))
		return false;
	struct cg_span plain = { spellings->plain.at,
				 copy_without_templates(named, "", spellings->plain.at,
							named.length + 1) };
	if (cg_take_end(&plain, "::")) /* Rust's generic::<T>. */
		spellings->plain.at[plain.length] = '\0';
	return true;
}

bool cg_pattern_matches(const char *pattern, const struct cg_spellings *spellings)
{
	const char *const forms[] = { spellings->whole, spellings->bare.at, spellings->plain.at };
	/* A name pasted from a report matches itself, even with [] or a backslash in it. */
	for (size_t i = 0; i < CG_COUNT(forms); i++)
		if (strcmp(pattern, forms[i]) == 0 || fnmatch(pattern, forms[i], 0) == 0)
			return true;
	return false;
}

void cg_spellings_free(struct cg_spellings *spellings)
{
	free(spellings->bare.at);
	free(spellings->plain.at);
}

static size_t edit_distance(struct cg_span a, struct cg_span b)
{
	size_t row[LONGEST_COMPARED + 1];
	a.length = CG_MIN(a.length, LONGEST_COMPARED);
	b.length = CG_MIN(b.length, LONGEST_COMPARED);
	for (size_t j = 0; j <= b.length; j++)
		row[j] = j;
	for (size_t i = 0; i < a.length; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 0; j < b.length; j++) {
			const size_t changed = diagonal + (a.at[i] != b.at[j]);
			diagonal = row[j + 1];
			row[j + 1] = CG_MIN(changed, CG_MIN(row[j], diagonal) + 1);
		}
	}
	return row[b.length];
}

void cg_nearest_offer(struct cg_nearest *nearest, const char *name)
{
	struct cg_span bare = without_parameters(cg_span_of(name));
	/* Someone who left out the namespace is nearer than the count of edits says. */
	const size_t scope = cg_find_last(bare, "::");
	if (scope != CG_NOT_FOUND && cg_find(nearest->wanted, "::") == CG_NOT_FOUND)
		bare = cg_span_from(bare, scope + 2);
	const size_t distance = edit_distance(nearest->wanted, bare);
	if (!nearest->best || distance < nearest->distance ||
	    (distance == nearest->distance && strcmp(name, nearest->best) < 0)) {
		nearest->best = name;
		nearest->distance = distance;
	}
}

static bool continues_character(char c)
{
	return ((unsigned char)c & 0xc0) == 0x80;
}

const char *cgdiff_shorten_name(const char *name, char *buffer, size_t size)
{
	enum {
		DOTS = 3
	};
	const struct cg_span whole = cg_span_of(name);
	if (whole.length < size)
		return memcpy(buffer, name, whole.length + 1);
	if (copy_without_templates(whole, "<...>", buffer, size) < size)
		return buffer;
	struct cg_span bare = without_parameters(whole);
	if (bare.length < whole.length)
		bare = cg_span_from(bare, return_type_length(bare));
	char longer[1024] = "";
	if (copy_without_templates(bare, "<...>", longer, sizeof(longer)) < sizeof(longer))
		bare = cg_span_of(longer);
	if (bare.length < size) {
		snprintf(buffer, size, "%.*s", (int)bare.length, bare.at);
		return buffer;
	}
	/* The end of a name says more than its start. */
	size_t head = (size - 1 - DOTS) / 3, tail = bare.length - (size - 1 - DOTS - head);
	while (head > 0 && continues_character(bare.at[head]))
		head--;
	while (tail < bare.length && continues_character(bare.at[tail]))
		tail++;
	snprintf(buffer, size, "%.*s...%.*s", (int)head, bare.at, (int)(bare.length - tail),
		 bare.at + tail);
	return buffer;
}
