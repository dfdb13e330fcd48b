/* Builds sentences, and notes where each has the name of a function. */
#ifndef CG_WORDS_SENTENCE_H
#define CG_WORDS_SENTENCE_H

#include "trace/secrets.h"

/* Zeroed, with `err` set, is empty. A failure is left there, and later writes do no harm. */
struct cg_words {
	struct cgdiff_error *err;
	const struct cg_secrets *secrets[2]; /* They are masked. Either may be NULL. */
	struct cg_text text;                 /* Of the sentence under way. */
	CG_ARRAY(struct cgdiff_span) names;
	CG_ARRAY(char *) blocks; /* The finished sentences. */
};

struct cg_sentence {
	const char *text;
	const struct cgdiff_span *names;
};

#define cg_say(words, ...) cg_text_printf(&(words)->text, (words)->err, __VA_ARGS__)
void cg_say_name(struct cg_words *words, const char *name);
/* "the 3rd call of f", or just "f" for the first. */
void cg_say_call_of(struct cg_words *words, uint64_t ordinal, const char *function);
/* A program's data, with C's escapes for control characters, quotes and all that is not UTF-8. */
void cg_say_escaped(struct cg_words *words, struct cg_span bytes);
/* The same in quotes. A long text is shortened to the part around `at`: ..."the part"... */
void cg_say_around(struct cg_words *words, struct cg_span bytes, size_t at);

/* Masks the secrets in a piece of a program's data. */
void cg_mask_data(const struct cg_words *words, struct cg_text *data);

/* The sentence lasts until the words are cleared or freed. */
struct cg_sentence cg_end_sentence(struct cg_words *words);
void cg_words_clear(struct cg_words *words);
void cg_words_free(struct cg_words *words);

static inline char cg_letter(int side)
{
	return side ? 'B' : 'A';
}

#endif
