/* The lists that --keep, --compare, --accept and --vary take. */
#ifndef CLI_ASPECTS_H
#define CLI_ASPECTS_H

#include "support/options.h"

/* For --keep. It is no aspect, and no part of `all`. */
#define KEEP_FLOW 0x80000000U

/* Adds the words of a list such as "values,output" to a set of enum cgdiff_aspect. The word "all"
 * stands for `allowed`. Complains of any word beyond that. */
bool parse_aspects(const struct cli_option *option, const char *list, uint32_t allowed,
		   uint32_t *set);

/* The same for kinds of hole, each as 1 << kind. */
bool parse_holes(const struct cli_option *option, const char *list, uint32_t *set);

/* The same for enum cgdiff_source, where the list may be "none"; and back. */
bool parse_sources(const struct cli_option *option, const char *list, uint32_t *set);
struct phrase list_sources(uint32_t sources);

/* The lowest of a set, which is not empty. */
static inline enum cgdiff_aspect first_aspect(uint32_t set)
{
	return (enum cgdiff_aspect)(set & -set);
}

#endif
