#include "support/string_list.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

char *format_string(const char *format, ...)
{
	va_list args, measuring;
	va_start(args, format);
	va_copy(measuring, args);
	const int length = vsnprintf(NULL, 0, format, measuring);
	char *text = checked(length < 0 ? NULL : malloc((size_t)length + 1));
	if (text)
		vsnprintf(text, (size_t)length + 1, format, args);
	va_end(measuring);
	va_end(args);
	return text;
}

bool string_list_add(struct string_list *list, char *text)
{
	if (!text)
		return false;
	if (list->count == list->capacity) {
		char **grown = grow_array(list->at, &list->capacity, sizeof(*grown));
		if (!grown) {
			free(text);
			return false;
		}
		list->at = grown;
	}
	list->at[list->count++] = text;
	return true;
}

bool string_list_has(const struct string_list *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->at[i], text) == 0)
			return true;
	return false;
}

void string_list_free(struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->at[i]);
	free(list->at);
	*list = (struct string_list){ 0 };
}
