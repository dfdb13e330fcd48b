#include "live/replay.h"

#include <stdlib.h>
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

char *find_jit_map(const struct feed *feed)
{
	const struct {
		const char *folder, *prefix, *suffix;
	} places[] = {
		{ "/tmp", "perf-", ".map" },
		{ getenv("TMPDIR"), "perf-", ".map" },
		{ ".", "perf-", ".map" },
		{ ".", "jit-", ".dump" },
		{ getenv("JITDUMPDIR"), "jit-", ".dump" },
		{ "/tmp", "jit-", ".dump" },
		{ "/tmp/.oprofile/jitdump", "", ".dump" },
	};
	for (size_t i = 0; feed->process.pid > 0 && i < COUNT(places); i++) {
		char *path =
			places[i].folder
				? format_string("%s/%s%ld%s", places[i].folder, places[i].prefix,
						(long)feed->process.pid, places[i].suffix)
				: NULL;
		if (path && was_written_by(feed, path))
			return path;
		free(path);
	}
	return NULL;
}

bool is_usable_jit_map(const struct feed *feed, const char *path, struct cgdiff_error *err)
{
	struct replay replay;
	const bool ok = replay_open(&replay, feed, feed->label, path, err) == CGDIFF_OK;
	replay_close(&replay);
	return ok;
}
