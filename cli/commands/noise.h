/* The options --noise and --save-rules. */
#ifndef CLI_NOISE_H
#define CLI_NOISE_H

#include "report/report.h"

/* Zeroed is none; free `paths` to release it. */
struct noise_settings {
	struct string_list paths;
	const char *rules_output;
};

/* For one pair, and for a batch. */
extern const struct cli_option noise_options[], noise_folder_options[];

/* Checks the options against the command's other files, of which `from_stdin` are standard input,
 * and opens the good runs. Free those either way. */
bool open_good_runs(struct good_runs *runs, const struct noise_settings *noise,
		    const struct compare_settings *settings, int from_stdin);

#endif
