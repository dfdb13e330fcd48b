/* The two programs of `cgdiff run`, which can be started more than once on the same input. */
#ifndef CLI_PAIR_H
#define CLI_PAIR_H

#include "live/launch/valgrind.h"

/* Zeroed is empty. */
struct pair {
	struct program programs[2];
	struct valgrind valgrind;
	const char *input;      /* As the user named it, or NULL. */
	bool stdin_is_taken;    /* By another option, so it is not the default input. */
	struct sink input_copy; /* If that can be read only once. */
};

/* Splits the commands, finds the programs and prepares the input. Complains on failure. */
bool pair_prepare(struct pair *pair, char *const commands[2], char *const *shared_words,
		  size_t shared_count);
/* The same for A alone, from its words. */
bool pair_prepare_one(struct pair *pair, char *const *words, size_t count);
/* Starts `run`, as start_valgrind does, on the pair's input. Its output is discarded; so are its
 * errors, if `errors` is NULL, and otherwise that becomes a pipe for the caller to close. */
bool pair_start(const struct pair *pair, struct valgrind_run run, struct process *process, int *log,
		int *errors);
void pair_free(struct pair *pair);

#endif
