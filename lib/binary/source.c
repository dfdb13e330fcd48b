#include "binary/source.h"

#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
	LARGEST_SOURCE = 32 << 20,
	LONGEST_LINE = 200
};

static bool is_unedited(const char *path, const char *binary)
{
	struct stat written, built;
	return stat(path, &written) == 0 && S_ISREG(written.st_mode) &&
	       written.st_size <= LARGEST_SOURCE && stat(binary, &built) == 0 &&
	       (written.st_mtime != built.st_mtime
			? written.st_mtime < built.st_mtime
			: written.st_mtim.tv_nsec <= built.st_mtim.tv_nsec);
}

static void read_lines(struct cg_source_file *file, struct cgdiff_error *err)
{
	FILE *stream = fopen(file->path, "re");
	char *line = NULL;
	size_t size = 0;
	while (stream && getline(&line, &size, stream) > 0) {
		for (char *c = line; (c = strchr(c, '\t'));)
			*c = ' ';
		const struct cg_span text = cg_trim((struct cg_span){ line, strcspn(line, "\n") });
		const size_t start = file->text.count;
		const uint64_t key = XXH3_64bits(text.at, text.length);
		if (!cg_text_append(&file->text,
				    cg_span_head(text, CG_MIN(text.length, LONGEST_LINE)), err) ||
		    !cg_text_append(&file->text, (struct cg_span){ "", 1 }, err) ||
		    !CG_PUSH(file->keys, key + (uint64_t)(text.at - line), err) ||
		    !CG_PUSH(file->keys, key, err) || !CG_PUSH(file->lines, start, err))
			break;
	}
	free(line);
	if (stream)
		fclose(stream);
}

const struct cg_source_file *cg_source_file(struct cg_source_files *files, const char *binary,
					    const char *path)
{
	struct cgdiff_error err = { 0 };
	size_t i = 0;
	if (!binary || !path)
		return NULL;
	while (i < files->count && strcmp(files->at[i].path, path) != 0)
		i++;
	if (i == files->count) {
		if (!CG_RESERVE(*files, i + 1, &err) ||
		    !(files->at[i].path = cg_copy_string(path, strlen(path), &err)))
			return NULL;
		files->count++;
		if (is_unedited(path, binary))
			read_lines(&files->at[i], &err);
	}
	return &files->at[i];
}

const char *cg_source_text(struct cg_source_files *files, const char *binary,
			   struct cgdiff_line line)
{
	const struct cg_source_file *file = cg_source_file(files, binary, line.file);
	return file && line.number > 0 && line.number <= file->lines.count
		       ? file->text.at + file->lines.at[line.number - 1]
		       : NULL;
}

void cg_source_files_free(const struct cg_source_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->at[i].path);
		free(files->at[i].text.at);
		free(files->at[i].lines.at);
		free(files->at[i].keys.at);
	}
	free(files->at);
}

bool cg_is_library_source(const char *path)
{
	static const char *const starts[] = { "/usr/include/", "/usr/lib/", "/usr/bin/../",
					      "/usr/src/rustc-" };
	static const char *const parts[] = { "/include/c++/", "/sysroot/usr/include/", "/rustc/",
					     "/rustlib/", "/rust/deps" };
	bool found = false;
	for (size_t i = 0; path && i < CG_COUNT(starts); i++)
		found |= cg_starts_with(cg_span_of(path), starts[i]);
	for (size_t i = 0; path && i < CG_COUNT(parts); i++)
		found |= strstr(path, parts[i]) != NULL;
	return found;
}
