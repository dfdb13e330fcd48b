#include "words/sentence.h"

#include "base/quoting.h"

enum {
	LONGEST_QUOTE = 48,
	SHOWN_BEFORE = 24,
};

void cg_say_name(struct cg_words *words, const char *name)
{
	const struct cgdiff_span span = { (uint32_t)words->text.count, (uint32_t)strlen(name) };
	if (cg_say(words, "%s", name) && span.length > 0)
		(void)CG_PUSH(words->names, span, words->err);
}

void cg_mask_data(const struct cg_words *words, struct cg_text *data)
{
	for (int side = 0; side < 2; side++)
		cg_mask_excerpt(words->secrets[side], data->at, data->count);
}

/* A function keeps its name even if that is some password. A system call's name holds a path. */
static void mask_sentence(struct cg_words *words)
{
	size_t start = 0;
	for (size_t i = 0; words->text.count > 0 && i <= words->names.count; i++) {
		const struct cgdiff_span name =
			i < words->names.count
				? words->names.at[i]
				: (struct cgdiff_span){ (uint32_t)words->text.count, 0 };
		if (memchr(words->text.at + name.start, '"', name.length))
			continue;
		for (int side = 0; side < 2; side++)
			cg_mask_text(words->secrets[side], words->text.at + start,
				     name.start - start);
		start = name.start + name.length;
	}
}

struct cg_sentence cg_end_sentence(struct cg_words *words)
{
	static const struct cgdiff_span end;
	struct cg_sentence sentence = { "", &end };
	mask_sentence(words);
	/* One block holds the spans, a zeroed one, and the text. */
	const size_t spans = (words->names.count + 1) * sizeof(end);
	char *block = cg_failed(words->err) || !CG_RESERVE(words->blocks, words->blocks.count + 1,
							   words->err)
			      ? NULL
			      : cg_allocate(spans + words->text.count + 1, words->err);
	if (block) {
		words->blocks.at[words->blocks.count++] = block;
		if (words->names.count > 0)
			memcpy(block, words->names.at, spans - sizeof(end));
		if (words->text.count > 0)
			memcpy(block + spans, words->text.at, words->text.count);
		sentence = (struct cg_sentence){ block + spans, (const void *)block };
	}
	words->text.count = words->names.count = 0;
	return sentence;
}

void cg_words_clear(struct cg_words *words)
{
	while (words->blocks.count > 0)
		free(words->blocks.at[--words->blocks.count]);
}

void cg_words_free(struct cg_words *words)
{
	cg_words_clear(words);
	free(words->blocks.at);
	free(words->text.at);
	free(words->names.at);
}

void cg_say_call_of(struct cg_words *words, uint64_t ordinal, const char *function)
{
	if (ordinal > 1)
		cg_say(words, "the %s call of ", cgdiff_ordinal(ordinal).text);
	cg_say_name(words, function);
}

void cg_say_escaped(struct cg_words *words, struct cg_span bytes)
{
	cg_append_escaped(&words->text, bytes, '"', words->err);
}

void cg_say_around(struct cg_words *words, struct cg_span bytes, size_t at)
{
	struct cg_text masked = { 0 };
	if (!cg_text_append(&masked, bytes, words->err))
		return;
	cg_mask_data(words, &masked);
	bytes.at = masked.at;
	at = CG_MIN(at, bytes.length);
	size_t start = at > LONGEST_QUOTE - SHOWN_BEFORE / 2 ? at - SHOWN_BEFORE : 0,
	       end = CG_MIN(start + LONGEST_QUOTE, bytes.length);
	while (start > 0 && start < at && cg_continues_character(bytes.at[start]))
		start++;
	while (end < bytes.length && end > at + 1 && cg_continues_character(bytes.at[end]))
		end--;
	cg_say(words, "%s\"", start > 0 ? "..." : "");
	cg_say_escaped(words, (struct cg_span){ bytes.at + start, end - start });
	cg_say(words, "\"%s", end < bytes.length ? "..." : "");
	free(masked.at);
}
