#include "batch/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "batch/suite.h"

struct walk {
	struct listing *listing;
	const char *other;
	struct string_list folders; /* Still to be read. Each ends in a slash. */
};

static bool is_file_at(const char *path, const struct stat *file)
{
	struct stat found;
	return stat(path, &found) == 0 && found.st_dev == file->st_dev &&
	       found.st_ino == file->st_ino;
}

/* Whether symbolic links have led back to a folder on the way here. */
static bool is_own_ancestor(const struct listing *listing, char *path, const struct stat *folder)
{
	bool found = is_file_at(listing->root, folder);
	for (char *slash = path + strlen(listing->root); !found && (slash = strchr(slash, '/'));) {
		*slash = '\0';
		found = is_file_at(path, folder);
		*slash++ = '/';
	}
	return found;
}

/* Only what reads as a log without a single call is ruled out: a damaged trace must be reported. */
static bool may_be_trace(const char *path)
{
	const struct cgdiff_view view = { .size = sizeof(view), .all = true };
	struct cgdiff_trace *trace;
	if (cgdiff_trace_open(&trace, path, NULL, NULL) != CGDIFF_OK)
		return true;
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	const bool foreign = cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_LOG &&
			     cgdiff_cursor_new(&cursor, trace, &view, NULL) == CGDIFF_OK &&
			     cgdiff_cursor_next(cursor, &call, &thread, NULL) == CGDIFF_ERR_FORMAT;
	cgdiff_cursor_free(cursor);
	const bool has_calls = cgdiff_trace_info(trace)->calls > 0;
	cgdiff_trace_close(trace);
	return !foreign || has_calls;
}

/* Takes `path` over. */
static bool visit(struct walk *walk, char *path)
{
	struct listing *listing = walk->listing;
	const bool named_as_trace = path[stem_length(path)] != '\0';
	struct stat file;
	bool is_trace;
	if (stat(path, &file) != 0) {
		is_trace = named_as_trace || errno != ENOENT;
	} else if (!S_ISDIR(file.st_mode)) {
		is_trace = named_as_trace ||
			   (S_ISREG(file.st_mode) && file.st_size > 0 && may_be_trace(path));
	} else if (cgdiff_folder_is_trace(path)) {
		is_trace = true;
	} else {
		const bool ok = is_file_at(walk->other, &file) ||
				is_own_ancestor(listing, path, &file) ||
				string_list_add(&walk->folders, format_string("%s/", path));
		free(path);
		return ok;
	}
	/* Such as .gitignore, which nobody would take for a trace. */
	if (!is_trace && strstr(path + strlen(listing->root) - 1, "/.")) {
		free(path);
		return true;
	}
	return string_list_add(is_trace ? &listing->traces : &listing->strays, path);
}

/* A test's name may start with a dot. These belong to version control, to macOS, to Emacs, and to a
 * dump that is being written. */
static int is_wanted(const struct dirent *entry)
{
	static const char *const foreign[] = { ".",    "..",  ".git", ".hg",
					       ".svn", "._*", ".#*",  ".cgdiff-*.part" };
	for (size_t i = 0; i < COUNT(foreign); i++)
		if (fnmatch(foreign[i], entry->d_name, 0) == 0)
			return false;
	return true;
}

static bool read_folder(struct walk *walk, const char *folder, bool may_be_absent)
{
	struct dirent **entries;
	const int count = scandir(folder, &entries, is_wanted, NULL);
	if (count < 0 && strcmp(folder, walk->listing->root) != 0)
		return string_list_add(&walk->listing->traces,
				       format_string("%.*s", (int)strlen(folder) - 1, folder));
	if (count < 0) {
		if (may_be_absent && errno == ENOENT)
			return true;
		complain("cannot read the folder %s: %s", folder, strerror(errno));
		return false;
	}
	bool ok = true;
	for (int i = 0; i < count; i++) {
		char *path = ok ? format_string("%s%s", folder, entries[i]->d_name) : NULL;
		ok = path && visit(walk, path);
		free(entries[i]);
	}
	free(entries);
	return ok;
}

bool list_traces(struct listing *listing, const char *folder, const char *other, bool may_be_absent)
{
	struct walk walk = { listing, other, { 0 } };
	if (!*folder) {
		complain("a folder's name is empty");
		return false;
	}
	listing->root = format_string("%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
	bool ok = listing->root && read_folder(&walk, listing->root, may_be_absent);
	for (size_t i = 0; ok && i < walk.folders.count; i++)
		ok = read_folder(&walk, walk.folders.at[i], false);
	string_list_free(&walk.folders);
	return ok;
}

void listing_free(struct listing *listing)
{
	free(listing->root);
	string_list_free(&listing->traces);
	string_list_free(&listing->strays);
}
