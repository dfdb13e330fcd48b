/* A program to run: its words, its environment and its input. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "support/string_list.h"

/* Zeroed is empty. */
struct program {
	struct string_list words;
	struct string_list environment; /* Each NAME=value, on top of ours. */
	char *path;                     /* Once find_program has succeeded. */
};

struct split {
	const char *problem; /* Why the command cannot be split, or NULL. */
	char unexpanded;     /* A character that a shell would have acted on, or 0. */
};

/* Splits a command as a shell would, but expands nothing. False with no problem follows a
 * complaint. */
bool split_command(struct program *program, const char *command, struct split *split);
/* Adds a copy of each, up to the first NULL. */
bool add_words(struct string_list *list, const char *const *words, size_t count);
/* The value that the program will find in its environment, or NULL. */
const char *variable_of(const struct program *program, const char *name);
/* Complains if the first word names nothing that can be run. */
bool find_program(struct program *program);
/* Whether it starts with #!, or is a shell. It has been found. */
bool is_script(const struct program *program);
/* Complains if `output`, which may be NULL, is the program or a file that an argument names. */
bool spares_program(const char *output, const struct program *program);
/* Its words as a shell reads them, for the caller to free. NULL after a complaint. */
char *label_of(const struct program *program, bool reveals_secrets);
void program_free(struct program *program);

/* As much as the kernel reads to tell how to run a file. Empty if it cannot be read. */
struct file_head {
	char text[256];
};

struct file_head read_head(const char *path);

/* The file that a shell would run, for the caller to free; or NULL and errno. */
char *search_path(const char *name, const char *folders);

#endif
