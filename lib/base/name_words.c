#include "base/name_words.h"

static bool is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

bool cg_take_name_word(struct cg_span *name, struct cg_name_word *word)
{
	size_t at = 0;
	while (at < name->length && !cg_is_letter(name->at[at]))
		at++;
	for (word->length = 0; at < name->length && cg_is_letter(name->at[at]); at++) {
		const char letter = name->at[at];
		if (word->length > 0 && !is_lower(letter) && is_lower(name->at[at - 1]))
			break;
		if (word->length < sizeof(word->letters))
			word->letters[word->length++] = (char)(letter | ('a' - 'A'));
	}
	*name = cg_span_from(*name, at);
	return word->length > 0;
}

bool cg_name_has_word(const char *name, const char *words)
{
	struct cg_span rest = cg_span_of(name);
	for (struct cg_name_word word; cg_take_name_word(&rest, &word);)
		if (cg_is_one_of(cg_name_word_span(&word), words))
			return true;
	return false;
}
