/* --noise and --save-rules: a comparison that first learns how good runs differ. */
#ifndef CLI_NOISE_H
#define CLI_NOISE_H

#include "support/settings.h"
#include "support/string_list.h"

/* Zeroed is none; free `paths` to release it. */
struct noise_settings {
	struct string_list paths;
	const char *rules_output;
};

extern const struct cli_option noise_options[];

static inline bool has_noise_options(const struct noise_settings *noise)
{
	return noise->paths.count > 0 || noise->rules_output;
}

/* Adds what it learns to the settings' rules. */
enum exit_status compare_without_noise(struct compare_settings *settings,
				       const struct noise_settings *noise, char *const paths[2]);

#endif
