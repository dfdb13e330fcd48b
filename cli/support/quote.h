/* Words for a POSIX shell. */
#ifndef CLI_QUOTE_H
#define CLI_QUOTE_H

#include <stdio.h>

/* Writes a word so that a shell reads it back as it is, in characters that a report can show. */
void put_shell_word(FILE *file, const char *word);

#endif
