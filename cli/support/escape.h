/* Text from a trace stays text: in a terminal, in JSON, and in XML or HTML. */
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include <stdio.h>

/* Shows control characters, direction overrides and invalid UTF-8 as \xNN. Returns the columns
 * taken, counting one for each character. With a NULL file it only counts. */
size_t put_text(FILE *file, const char *text);
/* Likewise, and with entities for markup. Fit for both content and quoted attributes. */
size_t put_markup(FILE *file, const char *text);
/* A quoted string, or null. Invalid UTF-8 becomes U+FFFD. */
void put_json_string(FILE *file, const char *text);

#endif
