#include "support/quote.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "support/console.h"
#include "support/escape.h"

/* Whether put_text leaves it as it is. */
static bool is_printable(const char *word)
{
	char *shown = NULL;
	size_t size;
	FILE *file = open_memstream(&shown, &size);
	if (!file)
		return false;
	put_text(file, word);
	const bool same = fclose(file) == 0 && strcmp(shown, word) == 0;
	free(shown);
	return same;
}

static void put_octal(FILE *file, const char *word)
{
	for (; *word; word++)
		if (isalnum((unsigned char)*word) || strchr(" _+./:,@", *word))
			fputc(*word, file);
		else
			fprintf(file, "\\%03o", (unsigned char)*word);
}

void put_shell_word(FILE *file, const char *word)
{
	const size_t length = strlen(word);
	if (is_printable(word)) {
		char *quoted = checked(cgdiff_shell_word(word));
		fputs(quoted ? quoted : "", file);
		free(quoted);
	} else {
		/* A substitution would lose a last newline, but older shells lack $'...'. */
		const bool ends_line = length > 0 && word[length - 1] == '\n';
		fputs(ends_line ? "$'" : "\"$(printf '", file);
		put_octal(file, word);
		fputs(ends_line ? "'" : "')\"", file);
	}
}
