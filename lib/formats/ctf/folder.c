#include "formats/ctf/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
	SESSION_DEPTH = 3 /* As in ust/uid/1000/64-bit. */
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

bool cg_ctf_file_starts_with(const char *folder, const char *name, const char *prefix)
{
	char path[PATH_MAX], head[64];
	if ((size_t)snprintf(path, sizeof(path), "%s/%s", folder, name) >= sizeof(path))
		return false;
	const size_t length = cg_ctf_read_head(path, head, sizeof(head));
	return cg_starts_with((struct cg_span){ head, length }, prefix);
}

/* Metadata is text, or packets of text in either byte order, or from CTF 2 on a JSON sequence. */
static bool has_metadata(const char *folder)
{
	static const char *const signatures[] = { "/* CTF", "\x57\x1d\xd1\x75", "\x75\xd1\x1d\x57",
						  "\x1e" };
	for (size_t i = 0; i < CG_COUNT(signatures); i++)
		if (cg_ctf_file_starts_with(folder, CG_CTF_METADATA, signatures[i]))
			return true;
	return false;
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

static int by_path(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

bool cg_ctf_find_traces(const char *path, struct cg_strings *traces, struct cgdiff_error *err)
{
	if (has_metadata(path))
		return cg_strings_printf(traces, err, "%s", path);
	struct cg_strings seen = { 0 };
	bool ok = cg_strings_printf(&seen, err, "%s/ust", path);
	size_t at = 0;
	for (int depth = 0; depth <= SESSION_DEPTH; depth++)
		for (const size_t end = seen.count; ok && at < end; at++)
			ok = has_metadata(seen.at[at])
				     ? cg_strings_printf(traces, err, "%s", seen.at[at])
				     : depth == SESSION_DEPTH ||
					       cg_ctf_list_folder(seen.at[at], &seen, err);
	cg_strings_free(&seen);
	cg_sort(traces->at, traces->count, sizeof(*traces->at), by_path);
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
