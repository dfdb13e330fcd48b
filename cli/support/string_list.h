/* Formatted strings on the heap, and lists of them. Running out of memory draws a complaint. */
#ifndef CLI_STRING_LIST_H
#define CLI_STRING_LIST_H

#include "support/console.h"

/* The caller frees it. NULL on failure. */
char *format_string(const char *format, ...) PRINTF_LIKE(1);

/* Zeroed is empty. */
struct string_list {
	char **at;
	size_t count, capacity;
};

/* Takes `text` over, even on failure. NULL, as from a failed format_string, fails. */
bool string_list_add(struct string_list *list, char *text);
bool string_list_has(const struct string_list *list, const char *text);
void string_list_free(struct string_list *list);

#endif
