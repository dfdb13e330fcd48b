/* Stores a session's one feed as a dump. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "live/outcome.h"
#include "live/session/jit_maps.h"
#include "live/session/stacks.h"
#include "live/used_files.h"
#include "support/inputs.h"
#include "support/progress.h"

bool can_store_dump(const char *path)
{
	struct cgdiff_output *output;
	struct cgdiff_error err;
	struct stat status;
	if (strcmp(path, "-") == 0) {
		complain("-o needs a file here, not standard output");
		return false;
	}
	if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
		return true; /* Its reader would take a trial for the end. */
	const bool ok = succeeded(cgdiff_output_open(&output, path, &err), &err);
	cgdiff_output_close(output);
	return ok;
}

static void announce(const char *path, const struct cgdiff_trace_info *info)
{
	char ending[64] = "", tree[64] = "";
	if (info->signal)
		snprintf(ending, sizeof(ending), ", died of %s", info->signal);
	else if (info->ending == CGDIFF_ENDING_CUT_OFF)
		snprintf(ending, sizeof(ending), ", cut off");
	else if (info->exit_status >= 0)
		snprintf(ending, sizeof(ending), ", exit status %d", info->exit_status);
	if (info->processes > 1)
		snprintf(tree, sizeof(tree), " in %s processes",
			 cgdiff_cardinal(info->processes).text);
	complain("wrote %s: %s recorded%s%s", path, counted(info->calls, "call").text, tree,
		 ending);
}

static void print_stacks(const struct feed *feed)
{
	struct string_list lines = { 0 };
	list_final_stacks(&lines, feed, "when time ran out: ");
	for (size_t i = 0; i < lines.count; i++)
		complain("%s", lines.at[i]);
	string_list_free(&lines);
}

/* The run cannot be had again, so a bad map must not cost it. */
static bool reopen(struct cgdiff_trace **trace, const struct feed *feed, const char *jit_map)
{
	struct cgdiff_error err;
	if (jit_map && !is_usable_jit_map(feed, jit_map, &err)) {
		warn_user("generated code stays unnamed: %s", err.message);
		jit_map = NULL;
	}
	return succeeded(cgdiff_trace_reopen(trace, feed_trace(feed), jit_map, &err), &err);
}

static bool write_dump(const struct session *session, const char *path, const char *jit_map)
{
	const struct feed *feed = &session->feeds[0];
	char *found_map = jit_map ? NULL : find_jit_map(feed);
	const struct cgdiff_caveats *caveats;
	struct cgdiff_error err;
	struct cgdiff_trace *trace = NULL;
	const char *map = jit_map ? jit_map : found_map;
	const bool is_taken = session_used_file(session, path) || are_one_file(path, map);
	char *other_path = is_taken ? choose_other_output(path) : NULL;
	if (other_path)
		path = other_path;
	const bool ok = (!is_taken || other_path) && reopen(&trace, feed, map) &&
			succeeded(cgdiff_pack(trace, path, session->view, &caveats, &err), &err);
	if (ok) {
		const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
		if (!session->is_silent)
			warn_of_caveats(caveats);
		if (feed_broke_off(feed, info))
			warn_user("%s disconnected early, before its run was over", feed->label);
		if (!session->is_silent)
			announce(path, info);
	}
	cgdiff_trace_close(trace);
	free(found_map);
	free(other_path);
	return ok && !is_taken;
}

bool record_session(struct session *session)
{
	const struct feed *feed = &session->feeds[0];
	struct cgdiff_error err;
	if (!session_start(session))
		return false;
	struct progress progress;
	progress_start_recording(&progress, feed->recorder);
	const enum cgdiff_status status = cgdiff_recorder_run(feed->recorder, &err);
	progress_stop(&progress);
	session_finish(session);
	if ((status == CGDIFF_OK || status == CGDIFF_ERR_EMPTY) && !feed_has_calls(feed))
		return false;
	return succeeded(status, &err);
}

enum exit_status store_session(struct session *session, const char *path, const char *jit_map)
{
	const struct feed *feed = &session->feeds[0];
	if (!record_session(session))
		return EXIT_TROUBLE;
	if (session->cause == STOPPED_BY_SIGNAL)
		cgdiff_recorder_cut_off(feed->recorder, session->reason);
	if (session->cause == STOPPED_BY_TIMEOUT && feed->state == FEED_CUT)
		print_stacks(feed);
	if (feed->left_children)
		warn_user("the program left processes running, which were killed");
	return write_dump(session, path, jit_map) ? EXIT_SAME : EXIT_TROUBLE;
}
