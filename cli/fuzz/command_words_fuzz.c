/* The commands of `cgdiff run`. Quoting the words and splitting them again must give them back. */
#include <stdlib.h>
#include <string.h>

#include "live/launch/program.h"
#include "support/fuzz.h"

static char *quote_all(const struct string_list *words, size_t size)
{
	char *text = malloc(4 * size + 3 * words->count + 1), *end = text;
	fuzz_require(text);
	for (size_t i = 0; i < words->count; i++) {
		*end++ = '\'';
		for (const char *c = words->at[i]; *c; c++)
			if (*c == '\'')
				end = stpcpy(end, "'\\''");
			else
				*end++ = *c;
		end = stpcpy(end, "' ");
	}
	return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *command = strndup(size ? (const char *)data : "", size);
	struct program program = { 0 }, again = { 0 };
	struct split split;
	fuzz_require(command);
	if (split_command(&program, command, &split)) {
		char *quoted = quote_all(&program.words, size);
		fuzz_require(split_command(&again, quoted, &split) && !split.unexpanded);
		fuzz_require(again.words.count == program.words.count);
		for (size_t i = 0; i < again.words.count; i++)
			fuzz_require(strcmp(again.words.at[i], program.words.at[i]) == 0);
		for (size_t i = 0; i < program.environment.count; i++)
			fuzz_require(strchr(program.environment.at[i], '='));
		free(quoted);
	} else {
		fuzz_require(split.problem);
	}
	program_free(&program);
	program_free(&again);
	free(command);
	return 0;
}
