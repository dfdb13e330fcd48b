#include "binary/source.h"

#include <stdio.h>
#include <sys/stat.h>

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
		if (!cg_text_append(&file->text,
				    cg_span_head(text, CG_MIN(text.length, LONGEST_LINE)), err) ||
		    !cg_text_append(&file->text, (struct cg_span){ "", 1 }, err) ||
		    !CG_PUSH(file->lines, start, err))
			break;
	}
	free(line);
	if (stream)
		fclose(stream);
}

const char *cg_source_text(struct cg_source_files *files, const char *binary,
			   struct cgdiff_line line)
{
	struct cgdiff_error err = { 0 };
	size_t i = 0;
	if (!binary || !line.file)
		return NULL;
	while (i < files->count && strcmp(files->at[i].path, line.file) != 0)
		i++;
	if (i == files->count) {
		if (!CG_RESERVE(*files, i + 1, &err) ||
		    !(files->at[i].path = cg_copy_string(line.file, strlen(line.file), &err)))
			return NULL;
		files->count++;
		if (is_unedited(line.file, binary))
			read_lines(&files->at[i], &err);
	}
	const struct cg_source_file *file = &files->at[i];
	return line.number > 0 && line.number <= file->lines.count
		       ? file->text.at + file->lines.at[line.number - 1]
		       : NULL;
}

void cg_source_files_free(const struct cg_source_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->at[i].path);
		free(files->at[i].text.at);
		free(files->at[i].lines.at);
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
