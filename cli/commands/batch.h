/* What `cgdiff A B` needs to run as a batch. */
#ifndef CLI_BATCH_COMMAND_H
#define CLI_BATCH_COMMAND_H

#include "support/settings.h"
#include "support/string_list.h"

/* Zeroed is the default. */
struct batch_settings {
	const char *manifest, *junit;
	uint32_t jobs;
	uint32_t shard, shards; /* From 1. */
	bool update, prune;
};

extern const struct cli_option batch_options[];
bool has_batch_settings(const struct batch_settings *settings);

enum exit_status run_batch(const struct command_line *line, const struct compare_settings *compare,
			   const struct batch_settings *settings,
			   const struct string_list *good_folders);

#endif
