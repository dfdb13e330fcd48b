#include "formats/ctf/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
	SESSION_DEPTH = 3,     /* As in ust/uid/1000/64-bit. */
	MAJOR_VERSION_AT = 35, /* In a packet of metadata. */
};

size_t cg_ctf_read_head(const char *path, char *head, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return 0;
	const ssize_t length = read(fd, head, size);
	close(fd);
	return length > 0 ? (size_t)length : 0;
}

struct cg_span cg_ctf_read_metadata(const char *folder, char *head, size_t size)
{
	char path[PATH_MAX];
	const bool fits =
		(size_t)snprintf(path, sizeof(path), "%s/" CG_CTF_METADATA, folder) < sizeof(path);
	return (struct cg_span){ head, fits ? cg_ctf_read_head(path, head, size) : 0 };
}

/* Metadata is text, or from CTF 2 on a JSON sequence, or packets of these in either byte order. */
unsigned cg_ctf_version(const char *folder)
{
	char bytes[MAJOR_VERSION_AT + 1] = "";
	const struct cg_span head = cg_ctf_read_metadata(folder, bytes, sizeof(bytes));
	if (cg_starts_with(head, "\x57\x1d\xd1\x75") || cg_starts_with(head, "\x75\xd1\x1d\x57"))
		return bytes[MAJOR_VERSION_AT] == 2 ? 2 : 1;
	return cg_starts_with(head, "\x1e") ? 2 : cg_starts_with(head, "/* CTF");
}

bool cg_ctf_list_folder(const char *path, struct cg_strings *entries, struct cgdiff_error *err)
{
	DIR *folder = opendir(path);
	bool ok = true;
	for (const struct dirent *entry; ok && folder && (entry = readdir(folder));)
		ok = entry->d_name[0] == '.' ||
		     cg_strings_printf(entries, err, "%s/%s", path, entry->d_name);
	if (folder)
		closedir(folder);
	return ok;
}

/* What the chunks of one trace have in common, as in /ust/uid/1000/64-bit. */
static const char *within_chunk(const char *trace)
{
	const size_t at = cg_find_last(cg_span_of(trace), "/ust/");
	return at == CG_NOT_FOUND ? trace : trace + at;
}

static int by_trace(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	const int order = strcmp(within_chunk(a), within_chunk(b));
	return order ? order : strcmp(a, b);
}

bool cg_ctf_next_trace(const struct cg_strings *traces, struct cg_ctf_chunks *chunks)
{
	const size_t first = chunks->at ? (size_t)(chunks->at - traces->at) + chunks->count : 0;
	size_t end = first;
	while (end < traces->count &&
	       strcmp(within_chunk(traces->at[first]), within_chunk(traces->at[end])) == 0)
		end++;
	if (end > first)
		*chunks = (struct cg_ctf_chunks){ traces->at + first, end - first };
	return end > first;
}

/*
 * A session keeps its traces under ust. Once rotated, it has a ust in each chunk:
 *   archives/20261225T172052+0000-20261225T172053+0000-0/ust
 *   20261225T172053+0000-1/ust
 */
static bool list_ust_folders(const char *session, struct cg_strings *found,
			     struct cgdiff_error *err)
{
	struct cg_strings entries = { 0 };
	bool ok = cg_strings_printf(found, err, "%s/ust", session) &&
		  cg_strings_printf(&entries, err, "%s/archives", session) &&
		  cg_ctf_list_folder(entries.at[0], &entries, err) &&
		  cg_ctf_list_folder(session, &entries, err);
	for (size_t i = 0; ok && i < entries.count; i++)
		if (fnmatch("[0-9]???????T??????[+-]*-*[0-9]", strrchr(entries.at[i], '/') + 1,
			    0) == 0)
			ok = cg_strings_printf(found, err, "%s/ust", entries.at[i]);
	cg_strings_free(&entries);
	return ok;
}

bool cg_ctf_find_traces(const char *path, struct cg_strings *traces, struct cgdiff_error *err)
{
	if (cg_ctf_version(path) > 0)
		return cg_strings_printf(traces, err, "%s", path);
	struct cg_strings seen = { 0 };
	bool ok = list_ust_folders(path, &seen, err);
	size_t at = 0;
	for (int depth = 0; depth <= SESSION_DEPTH; depth++)
		for (const size_t end = seen.count; ok && at < end; at++)
			ok = cg_ctf_version(seen.at[at]) > 0
				     ? cg_strings_printf(traces, err, "%s", seen.at[at])
				     : depth == SESSION_DEPTH ||
					       cg_ctf_list_folder(seen.at[at], &seen, err);
	cg_strings_free(&seen);
	cg_sort(traces->at, traces->count, sizeof(*traces->at), by_trace);
	return ok;
}

bool cgdiff_folder_is_trace(const char *path)
{
	struct cgdiff_error ignored = { 0 };
	struct cg_strings traces = { 0 };
	const bool found = cg_ctf_find_traces(path, &traces, &ignored) && traces.count > 0;
	cg_strings_free(&traces);
	return found;
}
