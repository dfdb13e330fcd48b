#include "commands/noise.h"

#include <string.h>

#include "support/inputs.h"

static bool add_path(void *target, const struct cli_option *option, const char *value)
{
	(void)option;
	return string_list_add(&((struct noise_settings *)target)->paths,
			       format_string("%s", value));
}

const struct cli_option noise_options[] = {
	{ 0, "noise", "TRACE", "another good run: discount where it differs from A", add_path, 0 },
	{ 0, "save-rules", "FILE", "write what --noise discounts as rules", set_string,
	  offsetof(struct noise_settings, rules_output) },
	{ 0 },
};

const struct cli_option noise_folder_options[] = {
	{ 0, "noise", "DIR", "more good runs: discount where they differ from A", add_path, 0 },
	{ 0 },
};

static bool check_settings(const struct noise_settings *noise,
			   const struct compare_settings *settings, int from_stdin)
{
	const int count = (int)noise->paths.count;
	for (int i = 0; i < count; i++)
		from_stdin += strcmp(noise->paths.at[i], "-") == 0;
	if (from_stdin > 1) {
		complain("only one input can be standard input");
		return false;
	}
	if (are_one_file(settings->output, noise->rules_output)) {
		complain("--save-rules and the report need different files");
		return false;
	}
	return spares_inputs(settings->output, noise->paths.at, count) &&
	       spares_inputs(noise->rules_output, NULL, 0);
}

bool open_good_runs(struct good_runs *runs, const struct noise_settings *noise,
		    const struct compare_settings *settings, int from_stdin)
{
	const struct cgdiff_trace_options options = { .children = settings->children,
						      .reopenable = true };
	runs->rules_output = noise->rules_output;
	bool ok = check_settings(noise, settings, from_stdin);
	for (size_t i = 0; ok && i < noise->paths.count; i++) {
		struct cgdiff_trace *trace;
		ok = open_trace(&trace, noise->paths.at[i], options) && good_runs_add(runs, trace);
	}
	return ok;
}
