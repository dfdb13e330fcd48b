#include "live/replay.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum cgdiff_status replay_open(struct replay *replay, const struct feed *feed, const char *label,
			       const char *jit_map, struct cgdiff_error *err)
{
	const struct cgdiff_trace_options options = { .size = sizeof(options), .jit_map = jit_map };
	*replay = (struct replay){ 0 };
	if (!spool_open(&replay->scratch, &(struct sink){ 0 })) {
		*err = (struct cgdiff_error){ CGDIFF_ERR_IO, "the recording cannot be read back" };
		return err->status;
	}
	const int fd = fileno(replay->scratch.file);
	const enum cgdiff_status status = cgdiff_recorder_write(feed->recorder, fd, err);
	if (status != CGDIFF_OK)
		return status;
	lseek(fd, 0, SEEK_SET);
	return cgdiff_trace_open_fd(&replay->trace, fd, label, &options, err);
}

void replay_close(struct replay *replay)
{
	cgdiff_trace_close(replay->trace);
	replay->trace = NULL;
	spool_close(&replay->scratch);
}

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
	struct replay replay;
	const bool ok = replay_open(&replay, feed, feed->label, path, err) == CGDIFF_OK;
	replay_close(&replay);
	return ok;
}
