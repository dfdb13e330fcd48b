#include "live/used_files.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "support/inputs.h"

/* Callgrind tells of no files but the program and its libraries. */
static bool has_loaded(const struct feed *feed, const char *path)
{
	const char *object;
	for (size_t at = 0; (object = cgdiff_trace_fact(feed_trace(feed), "object", &at));)
		if (are_one_file(path, object))
			return true;
	return false;
}

bool session_used_file(const struct session *session, const char *path)
{
	struct stat status;
	/* Writing to a terminal or a pipe replaces nothing. */
	if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	for (int side = 0; side < session->feed_count; side++)
		if (cgdiff_recorder_used_file(session->feeds[side].recorder, path) ||
		    has_loaded(&session->feeds[side], path))
			return true;
	return false;
}

char *choose_other_output(const char *path)
{
	struct stat status;
	char *other;
	for (unsigned n = 1;
	     (other = format_string("%s.%u", path, n)) && lstat(other, &status) == 0; n++)
		free(other);
	if (other)
		complain("%s is an input or output of the program, so it is not replaced; writing "
			 "%s instead",
			 path, other);
	return other;
}
