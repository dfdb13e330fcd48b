/* The words that a name in a program is made of: "db" and "pass" for DB_PASS, dbPass or db.pass. */
#ifndef CG_NAME_WORDS_H
#define CG_NAME_WORDS_H

#include "base/text.h"

/* In lower case. A longer word is cut. */
struct cg_name_word {
	char letters[32];
	size_t length;
};

static inline struct cg_span cg_name_word_span(const struct cg_name_word *word)
{
	return (struct cg_span){ word->letters, word->length };
}

/* False if there is none left. */
bool cg_take_name_word(struct cg_span *name, struct cg_name_word *word);
/* Whether one of the space-separated `words` is among those of the name. */
bool cg_name_has_word(const char *name, const char *words);

#endif
