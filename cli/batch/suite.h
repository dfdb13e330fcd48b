/* The pairs that a batch compares, in the order of its report. */
#ifndef CLI_SUITE_H
#define CLI_SUITE_H

#include "support/string_list.h"

struct suite_pair {
	char *name;
	char *paths[2];  /* NULL on a side that has no trace. */
	char *absent;    /* The path that a manifest gave for such a side, or NULL. */
	char *dump_path; /* Where --update puts the baseline, unless A is a dump already. */
	char *problem;   /* Why it cannot be compared, or NULL. */
	struct string_list good_paths; /* Further good runs. */
};

/* Zeroed is empty. */
struct suite {
	struct suite_pair *pairs;
	size_t count, capacity;
	struct string_list warnings;
};

/* Both complain if the suite cannot be listed at all. A pair's own fault becomes its `problem`. */
bool pair_folders(struct suite *suite, char *const folders[2], bool a_may_be_absent);
bool read_manifest(struct suite *suite, const char *path);

/* Gives each pair the trace of its name in the folder, as a good run. */
bool add_good_folder(struct suite *suite, const char *folder);

/* Appends a pair that has only its name, which it takes over. Lent until the next one is added. */
struct suite_pair *suite_add(struct suite *suite, char *name);
/* Takes `problem` over. False if it is NULL, as from a failed format_string. */
bool set_problem(struct suite_pair *pair, char *problem);
/* Keeps every `count`th pair, starting with the one at `index`. */
void suite_keep_shard(struct suite *suite, size_t index, size_t count);
void suite_free(struct suite *suite);

/* If one of them cannot be made, writing the file will say so. The path is restored. */
void make_parent_folders(char *path);
/* Whether it is a pipe, a socket or a device. */
bool is_special_file(const char *path);
/* The length of a path without its suffixes .log, .zst, .gz and .cgd. */
size_t stem_length(const char *path);

#endif
