#include "formats/ctf/folder.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHUNK "[0-9]???????T??????[+-]*-*[0-9]"

enum {
	MAJOR_VERSION_AT = 35 /* In a packet of metadata. */
};

struct cg_span cg_ctf_read_head(const char *path, const char *name, char *head, size_t size)
{
	char whole[PATH_MAX];
	const bool fits = (size_t)snprintf(whole, sizeof(whole), "%s%s%s", path, *name ? "/" : "",
					   name) < sizeof(whole);
	const int fd = fits ? open(whole, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	const ssize_t length = fd < 0 ? 0 : read(fd, head, size);
	if (fd >= 0)
		close(fd);
	return (struct cg_span){ head, length > 0 ? (size_t)length : 0 };
}

/* Metadata is text, or from CTF 2 on a JSON sequence, or packets of these in either byte order. */
static unsigned version_of(const char *folder)
{
	char bytes[MAJOR_VERSION_AT + 1] = "";
	const struct cg_span head = cg_ctf_read_head(folder, CG_CTF_METADATA, bytes, sizeof(bytes));
	if (cg_starts_with(head, "\x57\x1d\xd1\x75") || cg_starts_with(head, "\x75\xd1\x1d\x57"))
		return bytes[MAJOR_VERSION_AT] == 2 ? 2 : 1;
	return cg_starts_with(head, "\x1e") ? 2 : cg_starts_with(head, "/* CTF");
}

bool cg_ctf_glob(const char *folder, const char *pattern, struct cg_strings *paths,
		 struct cgdiff_error *err)
{
	struct cg_text text = { 0 };
	glob_t found = { 0 };
	bool ok = true;
	for (; ok && *folder; folder++)
		ok = cg_text_printf(&text, err, strchr("*?[\\", *folder) ? "\\%c" : "%c", *folder);
	ok = ok && cg_text_printf(&text, err, "/%s", pattern) &&
	     (glob(text.at, 0, NULL, &found) != GLOB_NOSPACE || cg_fail_memory(err));
	for (size_t i = 0; ok && i < found.gl_pathc; i++)
		ok = cg_strings_printf(paths, err, "%s", found.gl_pathv[i]);
	globfree(&found);
	free(text.at);
	return ok;
}

/* What the chunks of one trace have in common, as in /ust/uid/1000/64-bit. */
static const char *within_chunk(const char *folder)
{
	const size_t at = cg_find_last(cg_span_of(folder), "/ust/");
	return at == CG_NOT_FOUND ? folder : folder + at;
}

static bool add_folder(struct cg_ctf_traces *traces, const char *folder, struct cgdiff_error *err)
{
	const unsigned version = version_of(folder);
	size_t i = 0;
	if (version == 0)
		return true;
	while (i < traces->count &&
	       strcmp(within_chunk(traces->at[i].at[0]), within_chunk(folder)) != 0)
		i++;
	traces->version = CG_MAX(traces->version, version);
	return (i < traces->count || CG_PUSH(*traces, (struct cg_strings){ 0 }, err)) &&
	       cg_strings_printf(&traces->at[i], err, "%s", folder);
}

/*
 * A session keeps its traces under ust. Once rotated, it has a ust in each chunk:
 *   ust/uid/1000/64-bit
 *   archives/20261225T172052+0000-20261225T172053+0000-0/ust/uid/1000/64-bit
 *   20261225T172053+0000-1/ust/uid/1000/64-bit
 */
bool cg_ctf_find_traces(const char *path, struct cg_ctf_traces *traces, struct cgdiff_error *err)
{
	static const char *const roots[] = { "ust", "archives/" CHUNK "/ust", CHUNK "/ust" };
	if (version_of(path) > 0)
		return add_folder(traces, path, err);
	struct cg_strings folders = { 0 };
	bool ok = true;
	for (size_t i = 0; i < CG_COUNT(roots); i++) {
		for (int depth = 0; ok && depth <= 3; depth++) {
			char pattern[64];
			snprintf(pattern, sizeof(pattern), "%s%.*s", roots[i], 2 * depth, "/*/*/*");
			ok = cg_ctf_glob(path, pattern, &folders, err);
		}
	}
	for (size_t i = 0; ok && i < folders.count; i++)
		ok = add_folder(traces, folders.at[i], err);
	cg_strings_free(&folders);
	return ok;
}

void cg_ctf_traces_free(struct cg_ctf_traces *traces)
{
	for (size_t i = 0; i < traces->count; i++)
		cg_strings_free(&traces->at[i]);
	free(traces->at);
}

bool cgdiff_folder_is_trace(const char *path)
{
	struct cgdiff_error ignored = { 0 };
	struct cg_ctf_traces traces = { 0 };
	const bool found = cg_ctf_find_traces(path, &traces, &ignored) && traces.count > 0;
	cg_ctf_traces_free(&traces);
	return found;
}
