#include "support/aspects.h"

#include <string.h>
#include <strings.h>

static bool is_word(const char *word, size_t length, const char *name)
{
	return strlen(name) == length && memcmp(word, name, length) == 0;
}

static uint32_t parse_word(const struct cli_option *option, const char *word, size_t length,
			   uint32_t allowed, const char *(*name_of)(uint32_t bit))
{
	char known[256] = "";
	if (is_word(word, length, "all"))
		return allowed & ~KEEP_FLOW;
	for (uint32_t left = allowed; left; left &= left - 1) {
		const char *name = name_of(left & -left);
		const size_t used = strlen(known);
		if (is_word(word, length, name))
			return left & -left;
		snprintf(known + used, sizeof(known) - used, "%s, ", name);
	}
	complain("--%s takes any of %sor all, joined by commas, not '%.*s'", option->name, known,
		 (int)length, word);
	return 0;
}

/* `name_of` gives the word for each bit. */
static bool parse_list(const struct cli_option *option, const char *list, uint32_t allowed,
		       const char *(*name_of)(uint32_t bit), uint32_t *set)
{
	for (;; list++) {
		const size_t length = strcspn(list, ",");
		const uint32_t bits = parse_word(option, list, length, allowed, name_of);
		*set |= bits;
		list += length;
		if (!bits || !*list)
			return bits != 0;
	}
}

static const char *name_aspect(uint32_t bit)
{
	return bit == KEEP_FLOW ? "flow" : cgdiff_aspect_name((enum cgdiff_aspect)bit);
}

bool parse_aspects(const struct cli_option *option, const char *list, uint32_t allowed,
		   uint32_t *set)
{
	return parse_list(option, list, allowed, name_aspect, set);
}

static const char *name_hole(uint32_t bit)
{
	return cgdiff_doubt_name((enum cgdiff_doubt)(ffs((int)bit) - 1));
}

bool parse_holes(const struct cli_option *option, const char *list, uint32_t *set)
{
	return parse_list(option, list, CGDIFF_HOLES, name_hole, set);
}

static const char *name_source(uint32_t bit)
{
	return cgdiff_source_name((enum cgdiff_source)bit);
}

bool parse_sources(const struct cli_option *option, const char *list, uint32_t *set)
{
	return strcmp(list, "none") == 0 ||
	       parse_list(option, list, CGDIFF_VARY_ALL, name_source, set);
}

struct phrase list_sources(uint32_t sources)
{
	struct phrase list = { "none" };
	size_t used = 0;
	for (uint32_t left = sources; left; left &= left - 1)
		used += (size_t)snprintf(list.text + used, sizeof(list.text) - used, "%s%s",
					 used ? "," : "", name_source(left & -left));
	return list;
}
