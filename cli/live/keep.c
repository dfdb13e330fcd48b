#include "live/keep.h"

#include <string.h>

static const struct keep_word {
	const char *word;
	uint32_t flags;
	const char *tool_option; /* Or NULL. */
} keep_words[] = {
	{ "calls", 0, NULL },
	{ "counts", KEEP_COUNTS, "--counts=yes" },
	{ "all", KEEP_ALL, NULL },
};

static const struct keep_word *find_word(const char *word, size_t length)
{
	for (size_t i = 0; i < COUNT(keep_words); i++)
		if (strlen(keep_words[i].word) == length &&
		    memcmp(keep_words[i].word, word, length) == 0)
			return &keep_words[i];
	complain("--keep takes any of " KEEP_WORDS ", not '%.*s'", (int)length, word);
	return NULL;
}

bool parse_keep(const char *list, uint32_t *set)
{
	for (;; list++) {
		const size_t length = strcspn(list, ",");
		const struct keep_word *found = find_word(list, length);
		if (!found)
			return false;
		*set |= found->flags;
		list += length;
		if (!*list)
			return true;
	}
}

bool add_keep_options(struct string_list *words, uint32_t set)
{
	for (size_t i = 0; i < COUNT(keep_words); i++)
		if (keep_words[i].tool_option && (set & keep_words[i].flags) &&
		    !string_list_add(words, format_string("%s", keep_words[i].tool_option)))
			return false;
	return true;
}
