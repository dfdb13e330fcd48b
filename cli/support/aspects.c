#include "support/aspects.h"

#include <string.h>

static bool is_word(const char *word, size_t length, const char *name)
{
	return strlen(name) == length && memcmp(word, name, length) == 0;
}

static uint32_t parse_word(const struct cli_option *option, const char *word, size_t length,
			   uint32_t allowed)
{
	char known[128] = "";
	if (is_word(word, length, "all"))
		return allowed;
	for (uint32_t left = allowed; left; left &= left - 1) {
		const char *name = cgdiff_aspect_name(first_aspect(left));
		const size_t used = strlen(known);
		if (is_word(word, length, name))
			return first_aspect(left);
		snprintf(known + used, sizeof(known) - used, "%s, ", name);
	}
	complain("--%s takes any of %sor all, joined by commas, not '%.*s'", option->name, known,
		 (int)length, word);
	return 0;
}

bool parse_aspects(const struct cli_option *option, const char *list, uint32_t allowed,
		   uint32_t *set)
{
	for (;; list++) {
		const size_t length = strcspn(list, ",");
		const uint32_t aspects = parse_word(option, list, length, allowed);
		*set |= aspects;
		list += length;
		if (!aspects || !*list)
			return aspects != 0;
	}
}
