/* cgdiff batch DIR_A DIR_B */
#include "commands/batch.h"

#include <stdlib.h>
#include <string.h>

#include "batch/batch.h"
#include "commands/commands.h"
#include "commands/noise.h"
#include "support/inputs.h"

enum {
	MOST_JOBS = 1024,
	SHOWN_WARNINGS = 20
};

static const char usage[] =
	"Usage: cgdiff batch [OPTION]... DIR_A DIR_B\n"
	"       cgdiff batch [OPTION]... --manifest FILE\n"
	"\n"
	"Compares the traces in DIR_A with those of the same names in DIR_B, whatever\n"
	"their suffixes .log, .zst, .gz and .cgd, and groups those that diverge alike.\n"
	"Exit status: 2 if a pair had an error or there were no pairs, else 1 if one\n"
	"diverged or is missing, else 2 if one has no verdict, else 0. What --update has\n"
	"accepted does not count.\n";

static bool set_jobs(void *target, const struct cli_option *option, const char *value)
{
	return parse_count(option, value, 1, MOST_JOBS, &((struct batch_settings *)target)->jobs);
}

/* Up to nine digits and then `end`; 0 for anything else. */
static uint32_t read_part(const char *text, char end)
{
	const size_t digits = strspn(text, "0123456789");
	return digits < 10 && text[digits] == end ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static bool set_shard(void *target, const struct cli_option *option, const char *value)
{
	struct batch_settings *settings = target;
	settings->shard = read_part(value, '/');
	settings->shards = settings->shard ? read_part(strchr(value, '/') + 1, '\0') : 0;
	if (settings->shard > 0 && settings->shard <= settings->shards)
		return true;
	complain("--%s takes I/N with I from 1 to N, such as 2/4, not '%s'", option->name, value);
	return false;
}

#define FIELD(name) offsetof(struct batch_settings, name)

const struct cli_option batch_options[] = {
	{ 0, "manifest", "FILE", "compare the pairs that FILE lists, one to a line", set_input,
	  FIELD(manifest) },
	{ 'j', "jobs", "N", "compare N pairs at once (default: one per core)", set_jobs, 0 },
	{ 0, "shard", "I/N", "take only the Ith of N parts of the pairs", set_shard, 0 },
	{ 0, "update", NULL, "store changed and new traces of B as dumps in A", set_flag,
	  FIELD(update) },
	{ 0, "prune", NULL, "with --update: remove the baselines that have no trace in B", set_flag,
	  FIELD(prune) },
	{ 0, "junit", "FILE", "also write a JUnit XML report to FILE", set_string, FIELD(junit) },
	{ 0 },
};

bool has_batch_settings(const struct batch_settings *settings)
{
	return settings->manifest || settings->junit || settings->jobs || settings->shards ||
	       settings->update || settings->prune;
}

static bool note_traces(const struct suite *suite)
{
	for (size_t i = 0; i < suite->count; i++) {
		const struct suite_pair *pair = &suite->pairs[i];
		if (!spares_inputs(NULL, pair->paths, 2) ||
		    !spares_inputs(NULL, pair->good_paths.at, (int)pair->good_paths.count))
			return false;
	}
	return true;
}

static bool has_fresh_trace(const struct suite *suite)
{
	for (size_t i = 0; i < suite->count; i++)
		if (suite->pairs[i].paths[CGDIFF_B])
			return true;
	return false;
}

static bool list_pairs(struct suite *suite, char *const *folders, const char *output,
		       const struct batch_settings *settings,
		       const struct string_list *good_folders)
{
	bool ok = settings->manifest ? read_manifest(suite, settings->manifest)
				     : pair_folders(suite, folders, settings->update);
	for (size_t i = 0; ok && i < good_folders->count; i++)
		ok = add_good_folder(suite, good_folders->at[i]);
	if (!ok || !spares_inputs(output, NULL, 0) || !spares_inputs(settings->junit, NULL, 0) ||
	    !note_traces(suite) || (settings->update && !refuse_shared_baselines(suite)))
		return false;
	const size_t listed = suite->count;
	if (settings->prune && listed > 0 && !has_fresh_trace(suite)) {
		complain("no pair has a fresh trace, so --prune would remove every baseline");
		return false;
	}
	if (settings->shards)
		suite_keep_shard(suite, settings->shard - 1, settings->shards);
	if (suite->count > 0)
		return true;
	for (size_t i = 0; i < suite->warnings.count; i++)
		warn_user("%s", suite->warnings.at[i]);
	if (listed > 0)
		complain("shard %u of %u has no pairs, as there %s only %zu in all",
			 settings->shard, settings->shards, listed == 1 ? "is" : "are", listed);
	else if (settings->manifest)
		complain("%s lists no pairs", settings->manifest);
	else
		complain("there are no traces in %s or %s", folders[CGDIFF_A], folders[CGDIFF_B]);
	return false;
}

static bool add_idle_rule_warnings(struct batch *batch)
{
	const size_t compared = batch->tally[VERDICT_SAME] + batch->tally[VERDICT_DIVERGED] +
				batch->tally[VERDICT_UNKNOWN];
	for (size_t i = 0; i < cgdiff_rules_count(batch->settings.view.rules); i++) {
		const struct idle_rule *rule = &batch->idle_rules[i];
		if (rule->message && rule->pairs >= compared &&
		    !string_list_add(&batch->suite.warnings, checked(strdup(rule->message))))
			return false;
	}
	return true;
}

/* Logs that are named by pid find no partner. */
static bool suggest_children(struct batch *batch)
{
	size_t numbered = 0, sides[2] = { 0, 0 };
	for (size_t i = 0; i < batch->suite.count; i++) {
		const struct suite_pair *pair = &batch->suite.pairs[i];
		numbered += batch->outcomes[i].verdict == VERDICT_MISSING &&
			    strpbrk(pair->name, "0123456789");
		sides[pair->paths[CGDIFF_A] == NULL]++;
	}
	return numbered < batch->suite.count || sides[CGDIFF_A] == 0 || sides[CGDIFF_B] == 0 ||
	       string_list_add(&batch->suite.warnings,
			       checked(strdup("no name is in both folders; if each holds the logs "
					      "of one run's processes, "
					      "compare them with `cgdiff --children`")));
}

static void warn_of_batch(const struct batch *batch)
{
	size_t count = 0;
	for (size_t i = 0; i < batch->suite.count; i++) {
		const struct string_list *warnings = &batch->outcomes[i].warnings;
		for (size_t j = 0; j < warnings->count; j++)
			if (count++ < SHOWN_WARNINGS || batch->settings.all)
				warn_user("%s: %s", batch->suite.pairs[i].name, warnings->at[j]);
	}
	if (count > SHOWN_WARNINGS && !batch->settings.all)
		warn_user("and %s more; --all lists them",
			  cgdiff_cardinal(count - SHOWN_WARNINGS).text);
	for (size_t i = 0; i < batch->suite.warnings.count; i++)
		warn_user("%s", batch->suite.warnings.at[i]);
}

static void complain_of_errors(const struct batch *batch)
{
	for (size_t i = 0; i < batch->suite.count; i++)
		if (batch->outcomes[i].verdict == VERDICT_ERROR)
			complain("%s: %s", batch->suite.pairs[i].name,
				 message_of(&batch->outcomes[i]));
}

/* The sinks open first, so that a wrong name does not come out only after all the work. */
static bool compare_and_write(struct batch *batch, const struct batch_settings *settings)
{
	struct sink out, junit;
	if (!sink_open(&out, batch->format ? batch->settings.output : NULL, batch->settings.color))
		return false;
	if (batch->junit && !sink_open(&junit, settings->junit, COLOR_NEVER)) {
		sink_close(&out, false);
		return false;
	}
	/* A rule that is idle in one shard may serve another. */
	const bool compared = compare_pairs(batch, settings->jobs, &out) && sum_up(batch) &&
			      (settings->manifest || suggest_children(batch)) &&
			      (settings->shards > 1 || add_idle_rule_warnings(batch));
	const bool errors_are_on_screen = batch->format == &text_batch && out.columns > 0;
	if (compared && (batch->format || batch->update))
		warn_of_batch(batch);
	if (compared && !errors_are_on_screen)
		complain_of_errors(batch);
	bool ok = compared && (!batch->format || batch->format->write(batch, &out));
	ok = sink_close(&out, ok) && ok;
	if (!batch->junit)
		return ok;
	const bool written = compared && write_junit(batch, &junit);
	return sink_close(&junit, written) && written && ok;
}

static bool share_output(const struct compare_settings *compare, const char *junit)
{
	const char *output = compare->output ? compare->output : "-";
	return junit && !compare->quiet &&
	       (strcmp(junit, output) == 0 || are_one_file(output, junit));
}

enum exit_status run_batch(const struct command_line *line, const struct compare_settings *compare,
			   const struct batch_settings *settings,
			   const struct string_list *good_folders)
{
	static const struct batch_format *const formats[] = {
		[FORMAT_TEXT] = &text_batch,
		[FORMAT_JSON] = &json_batch,
		[FORMAT_UNIFIED] = &unified_batch,
		[FORMAT_HTML] = &html_batch,
	};
	if (line->operand_count != (settings->manifest ? 0 : 2))
		return misused(line, "give either two folders or --manifest");
	if (settings->prune && !settings->update)
		return misused(line, "--prune needs --update");
	if (share_output(compare, settings->junit))
		return misused(line,
			       "--junit and the report need different files; -q drops the report");
	if (!check_compare_settings(compare))
		return EXIT_TROUBLE;
	struct batch batch = { .settings = *compare,
			       .format = compare->quiet ? NULL : formats[compare->format],
			       .junit = settings->junit != NULL,
			       .update = settings->update,
			       .prune = settings->prune,
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	/* JUnit explains its failures, however quiet the console is. An update needs the new cases.
	 */
	batch.settings.quiet = compare->quiet && !batch.junit && !batch.update;
	if (compare->quiet)
		batch.settings.format = FORMAT_TEXT;
	const bool ok =
		list_pairs(&batch.suite, line->operands, compare->output, settings, good_folders) &&
		compare_and_write(&batch, settings);
	const size_t *tally = batch.open_tally;
	const enum exit_status status = !ok || tally[VERDICT_ERROR] > 0 ? EXIT_TROUBLE
					: tally[VERDICT_DIVERGED] + tally[VERDICT_MISSING] > 0
						? EXIT_DIVERGED
					: tally[VERDICT_UNKNOWN] > 0 ? EXIT_TROUBLE
								     : EXIT_SAME;
	batch_free(&batch);
	return status;
}

enum exit_status batch_command(int argc, char **argv)
{
	struct compare_settings compare = DEFAULT_COMPARE_SETTINGS;
	struct batch_settings settings = { 0 };
	struct noise_settings noise = { 0 };
	const struct option_group groups[] = {
		{ "Batch", batch_options, &settings },
		{ "Report", compare_options, &compare },
		{ NULL, profile_options, &compare },
		{ "Which calls count", view_options, &compare.view },
		{ "Noise", noise_folder_options, &noise },
	};
	struct command_line line = { .command = "batch",
				     .usage = usage,
				     .common = OPTION_NAMES("compare", "junit", "update", "rules",
							    "noise"),
				     .groups = groups,
				     .group_count = COUNT(groups) };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run_batch(&line, &compare, &settings, &noise.paths)
				      : parse_status(parsed);
	string_list_free(&noise.paths);
	cgdiff_rules_free(compare.view.rules);
	return status;
}
