#include "live/session/jit_maps.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not one that an earlier process with this id left, or that another user put there. */
static bool was_written_by(const struct feed *feed, const char *path)
{
	struct stat status;
	return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
	       status.st_uid == geteuid() && status.st_mtime >= feed->started - 1;
}

/* `pattern` is for glob(3), with a # in place of the process id. */
static char *look_in(const struct feed *feed, const char *folder, const char *pattern)
{
	const int head = (int)strcspn(pattern, "#");
	char escaped[2 * PATH_MAX], *to = escaped, *found = NULL;
	for (; *folder && to < escaped + sizeof(escaped) - 2; *to++ = *folder++)
		if (strchr("*?[\\", *folder))
			*to++ = '\\';
	*to = '\0';
	char *wanted = format_string("%s/%.*s%ld%s", escaped, head, pattern,
				     (long)feed->process.pid, pattern + head + 1);
	glob_t paths = { 0 };
	if (wanted && glob(wanted, 0, NULL, &paths) == 0)
		for (size_t i = 0; !found && i < paths.gl_pathc; i++)
			if (was_written_by(feed, paths.gl_pathv[i]))
				found = format_string("%s", paths.gl_pathv[i]);
	globfree(&paths);
	free(wanted);
	return found;
}

char *find_jit_map(const struct feed *feed)
{
	static const char llvm[] = ".debug/jit/*/jit-#.dump";
	if (!feed->program)
		return NULL;
	const char *jitdump_folder = variable_of(feed->program, "JITDUMPDIR");
	const char *const places[][2] = {
		{ "/tmp", "perf-#.map" },
		{ variable_of(feed->program, "TMPDIR"), "perf-#.map" },
		{ ".", "perf-#.map" },
		{ ".", "jit-#.dump" },
		{ jitdump_folder, "jit-#.dump" },
		{ "/tmp", "jit-#.dump" },
		{ jitdump_folder, llvm },
		{ variable_of(feed->program, "HOME"), llvm },
		{ ".", llvm },
		{ "/tmp/.oprofile/jitdump", "#.dump" },
	};
	char *found = NULL;
	for (size_t i = 0; !found && i < COUNT(places); i++)
		found = places[i][0] ? look_in(feed, places[i][0], places[i][1]) : NULL;
	return found;
}

bool is_usable_jit_map(const struct feed *feed, const char *path, struct cgdiff_error *err)
{
	struct cgdiff_trace *trace;
	const bool ok = cgdiff_trace_reopen(&trace, feed_trace(feed), path, err) == CGDIFF_OK;
	cgdiff_trace_close(trace);
	return ok;
}
