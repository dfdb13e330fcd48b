/* cgdiff check DIR -- CMD... */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "batch/batch.h"
#include "check/baseline_name.h"
#include "commands/commands.h"
#include "live/launch/tracer.h"
#include "live/outcome.h"
#include "support/system.h"

static const char usage[] =
	"Usage: cgdiff check [OPTION]... DIR -- CMD...\n"
	"\n"
	"Runs a test, pinned, and compares what it does with its baseline in DIR. The\n"
	"program keeps its streams, and the report goes to standard error. The fresh trace\n"
	"is left in DIR.new, for `cgdiff batch DIR DIR.new`.\n"
	"Exit status: 0 the same, 1 diverged or the test failed, 2 trouble or no baseline,\n"
	"77 if the test exits so, which means that it was skipped.\n";

enum {
	EXIT_SKIPPED = 77
};

struct check {
	struct batch batch; /* Of one pair. */
	struct valgrind valgrind;
	struct session_settings session;
	const char *name;

	struct program program;
	char *fresh_folder;
	int lock_fd, wait_status;
};

static const struct cli_option check_options[] = {
	{ 0, "update", NULL, "accept this run as the baseline; so does CGDIFF_UPDATE=1", set_flag,
	  offsetof(struct check, batch.update) },
	{ 0, "name", "NAME", "of the baseline (default: made from the command)", set_string,
	  offsetof(struct check, name) },
	{ 0, "timeout", "SECONDS", "stop the test after this long, and say where each thread is",
	  set_timeout, offsetof(struct check, session.timeout_ms) },
	{ 0 },
};

static bool is_update_asked(void)
{
	const char *value = getenv("CGDIFF_UPDATE");
	return value && *value && strcmp(value, "0") != 0;
}

/* It ignores itself, so that git stays quiet. */
static bool make_fresh_folder(const char *folder)
{
	char *path = format_string("%s/.gitignore", folder);
	if (!path)
		return false;
	make_parent_folders(path);
	FILE *file = fopen(path, "wxe");
	if (file)
		fputs("*\n", file);
	const bool ok = file ? fclose(file) == 0 : errno == EEXIST;
	if (!ok)
		complain("cannot write in %s: %s", folder, strerror(errno));
	free(path);
	return ok;
}

/* Two runs of one test share their files, and so take turns. Without locks they still run. */
static void await_turn(struct check *check, const char *name)
{
	const struct flock byte = { .l_type = F_WRLCK,
				    .l_start = (off_t)(XXH3_64bits(name, strlen(name)) >> 2),
				    .l_len = 1 };
	char *path = format_string("%s/.gitignore", check->fresh_folder);
	check->lock_fd = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
	if (check->lock_fd >= 0)
		fcntl(check->lock_fd, F_SETLKW, &byte);
	free(path);
}

static bool is_plain_name(const char *name)
{
	const bool is_plain = *name && *name != '/' && !strstr(name, "..") &&
			      name[strlen(name) - 1] != '/' && stem_length(name) == strlen(name);
	if (!is_plain)
		complain("--name takes a path within the folder, without .. and without a trace's "
			 "suffix, not '%s'",
			 name);
	return is_plain;
}

static bool find_paths(struct check *check, char *folder)
{
	char here[PATH_MAX];
	for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';)
		folder[--end] = '\0';
	const char *last = strrchr(folder, '/');
	/* "." has no name to add a suffix to. */
	const bool is_dots =
		(last ? last + 1 : folder)[strspn(last ? last + 1 : folder, ".")] == '\0';
	check->fresh_folder =
		format_string("%s.new", is_dots && realpath(folder, here) ? here : folder);
	if (!check->fresh_folder || (check->name && !is_plain_name(check->name)) ||
	    !make_fresh_folder(check->fresh_folder))
		return false;
	struct suite_pair *pair =
		suite_add(&check->batch.suite,
			  check->name ? format_string("%s", check->name)
				      : name_baseline(&check->program, check->fresh_folder));
	if (!pair || !(pair->dump_path = format_string("%s/%s.cgd", folder, pair->name)) ||
	    !(pair->paths[CGDIFF_B] = format_string("%s/%s.cgd", check->fresh_folder, pair->name)))
		return false;
	make_parent_folders(pair->paths[CGDIFF_B]);
	await_turn(check, pair->name);
	return (access(pair->dump_path, F_OK) != 0 && errno == ENOENT) ||
	       (pair->paths[CGDIFF_A] = format_string("%s", pair->dump_path));
}

/* What rules about values leave out is not stored. Other rules apply when the runs are compared,
 * and so can change without a new baseline. */
static bool record_fresh(struct check *check, const char *path)
{
	struct view_settings stored = check->batch.settings.view;
	struct cgdiff_error err;
	if (!succeeded(
		    cgdiff_rules_of_values(&stored.rules, check->batch.settings.view.rules, &err),
		    &err))
		return false;
	const struct cgdiff_view view = view_of(&stored);
	struct valgrind_run run = recording_of(&check->valgrind, &check->program);
	run.is_test = true;
	struct session *session = session_new(&check->session);
	struct feed *feed =
		session ? session_add_feed(session, check->program.words.at[0], &run) : NULL;
	if (feed) {
		session->shares_terminal = session->is_silent = true;
		session->view = &view;
	}
	const bool ok = feed &&
			start_valgrind(&feed->process, &feed->log, &check->valgrind, &run) &&
			store_session(session, path, NULL) == EXIT_SAME;
	check->wait_status = ok && feed->state == FEED_ENDED ? feed->wait_status : -1;
	session_end(session, EXIT_SAME);
	cgdiff_rules_free(stored.rules);
	return ok;
}

static void complain_of_failure(const struct check *check, const char *name)
{
	const int status = check->wait_status;
	const char *sequel = check->batch.update ? ", so it is not accepted" : "";
	if (status == -1)
		complain("%s did not come to its end%s", name, sequel);
	else if (WIFEXITED(status))
		complain("%s has failed with status %d%s", name, WEXITSTATUS(status), sequel);
	else
		complain("%s has died of signal %d%s", name, WTERMSIG(status), sequel);
}

static void tell_outcome(const struct check *check, const struct outcome *outcome)
{
	const struct suite_pair *pair = check->batch.suite.pairs;
	const size_t fresh = count_cases(outcome, CGDIFF_CASE_NEW);
	if (outcome->updated)
		complain("accepted %s: %s", outcome->updated, what_was_accepted(outcome));
	else if (outcome->verdict == VERDICT_ERROR)
		complain("%s: %s", pair->name, message_of(outcome));
	else if (outcome->verdict == VERDICT_DIVERGED)
		complain("%s differs from its baseline; if that is meant, run it again with "
			 "CGDIFF_UPDATE=1",
			 pair->name);
	else if (outcome->verdict == VERDICT_SAME && fresh > 0)
		complain("%s of %s %s no baseline yet; CGDIFF_UPDATE=1 adds that",
			 counted(fresh, "new test case").text, pair->name,
			 fresh == 1 ? "has" : "have");
}

static enum exit_status compare_with_baseline(struct check *check)
{
	struct batch *batch = &check->batch;
	struct sink out;
	if (!sink_open_for_errors(&out, batch->settings.output, batch->settings.color))
		return EXIT_TROUBLE;
	bool ok = compare_pairs(batch, 1, &out);
	const struct outcome *outcome = batch->outcomes;
	if (ok && !outcome->updated)
		ok = put_saved(out.file, &outcome->report, AS_IT_IS);
	ok = sink_close(&out, ok) && ok;
	for (size_t i = 0; ok && outcome->verdict != VERDICT_SAME && i < outcome->warnings.count;
	     i++)
		warn_user("%s", outcome->warnings.at[i]);
	if (ok && check->wait_status == 0)
		tell_outcome(check, outcome);
	return !ok                                   ? EXIT_TROUBLE
	       : outcome->updated                    ? EXIT_SAME
	       : outcome->verdict <= VERDICT_UNKNOWN ? (enum exit_status)outcome->verdict
						     : EXIT_TROUBLE;
}

static enum exit_status judge(struct check *check)
{
	const struct suite_pair *pair = check->batch.suite.pairs;
	const int status = check->wait_status;
	if (status != -1 && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED)
		return (enum exit_status)EXIT_SKIPPED;
	if (status != 0) {
		/* The report says how it came to fail. */
		const bool was_update = check->batch.update;
		check->batch.update = false;
		if (pair->paths[CGDIFF_A])
			compare_with_baseline(check);
		check->batch.update = was_update;
		complain_of_failure(check, pair->name);
		return EXIT_DIVERGED;
	}
	if (pair->paths[CGDIFF_A] || check->batch.update)
		return compare_with_baseline(check);
	complain("there is no baseline %s; to make it, run the test again with CGDIFF_UPDATE=1",
		 pair->dump_path);
	return EXIT_TROUBLE;
}

static enum exit_status run(const struct command_line *line, struct check *check)
{
	struct valgrind *valgrind = &check->valgrind;
	struct batch *batch = &check->batch;
	if (line->after_dashes == 0 || line->operand_count != line->after_dashes + 1 ||
	    !*line->operands[0])
		return misused(line, "give the folder of the baselines, then --, then the command");
	batch->update |= is_update_asked();
	batch->format = batch->settings.quiet ? NULL : &text_batch;
	batch->settings.quiet = false; /* Else it would not learn of new cases. */
	batch->has_single_reports = true;
	valgrind->keep = CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_OUTPUT |
			 (batch->settings.decisive & OPTIONAL_ASPECTS);
	valgrind->pin = (struct pin){ .is_on = true };
	valgrind->is_portable = true;
	valgrind->tracer = TRACER_OWN;
	/* Meson gives each run another value of it. */
	if (getenv("MALLOC_PERTURB_"))
		setenv("MALLOC_PERTURB_", "165", 1);
	return check_compare_settings(&batch->settings) && find_valgrind(valgrind) &&
			       add_words(&check->program.words,
					 (const char *const *)line->operands + 1,
					 (size_t)line->after_dashes) &&
			       find_program(&check->program) &&
			       choose_tracer(valgrind, &check->program, 1) &&
			       find_paths(check, line->operands[0]) &&
			       record_fresh(check, batch->suite.pairs->paths[CGDIFF_B])
		       ? judge(check)
		       : EXIT_TROUBLE;
}

enum exit_status check_command(int argc, char **argv)
{
	struct check check = { .lock_fd = -1,
			       .batch = { .settings = DEFAULT_COMPARE_SETTINGS,
					  .lock = PTHREAD_MUTEX_INITIALIZER } };
	const struct option_group groups[] = {
		{ "Checking", check_options, &check },
		{ NULL, launch_options, &check.valgrind },
		{ "Report", compare_options, &check.batch.settings },
		{ "What counts", view_options, &check.batch.settings.view },
	};
	struct command_line line = { .command = "check",
				     .usage = usage,
				     .common = OPTION_NAMES("update", "name", "compare", "case",
							    "rules"),
				     .groups = groups,
				     .group_count = COUNT(groups) };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &check) : parse_status(parsed);
	batch_free(&check.batch);
	cgdiff_rules_free(check.batch.settings.view.rules);
	valgrind_free(&check.valgrind);
	program_free(&check.program);
	close_fd(&check.lock_fd);
	free(check.fresh_folder);
	return status;
}
