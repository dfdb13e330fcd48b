/* What a recording holds besides calls and the exit status: a set of bits. */
#ifndef CLI_KEEP_H
#define CLI_KEEP_H

#include "support/string_list.h"

enum keep_flag {
	KEEP_COUNTS = 1 << 0,
};

#define KEEP_ALL UINT32_MAX
/* For --help, from which the completions read them. */
#define KEEP_WORDS "calls,counts,all"

/* Adds the words of a list such as "calls,counts" to the set. Complains of an unknown one. */
bool parse_keep(const char *list, uint32_t *set);
/* Adds the options that make our tool record the set. */
bool add_keep_options(struct string_list *words, uint32_t set);

#endif
