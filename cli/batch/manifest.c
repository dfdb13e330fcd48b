/* Reads the pairs that a manifest lists. cgdiff-batch(1) gives the syntax. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "batch/suite.h"
#include "cgdiff.h"

enum {
	NAME_FIELD = 2,
	MOST_FIELDS
};

struct manifest {
	struct suite *suite;
	const char *label;
	int folder_length; /* Of the part of the label that relative paths start from. */
	size_t line_number;
	bool failed;
};

struct fields {
	char *at[MOST_FIELDS];
	size_t count;
};

static const char blanks[] = " \t";

static char *trim(char *text)
{
	size_t length = strlen(text);
	while (length > 0 && strchr(blanks, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, blanks);
}

/* Unquotes the field at `text` in place. Returns what follows it, or NULL if it never closes. */
static char *unquote(char *text)
{
	const char quote = *text;
	for (char *from = text + 1; *from; from++) {
		if (*from == quote && *++from != quote) {
			*text = '\0';
			return from;
		}
		*text++ = *from;
	}
	return NULL;
}

/* Cuts a trimmed line up in place. Returns NULL, or what is wrong with it. */
static const char *split(char *text, struct fields *fields)
{
	static const char expected[] =
		"expected two paths; put a tab between them, or quote those that have spaces";
	const bool tabbed = strchr(text, '\t') != NULL;
	while (*text) {
		if (fields->count == (tabbed ? MOST_FIELDS : 2))
			return tabbed ? "expected two paths and at most a name" : expected;
		const bool quoted = *text == '"' || *text == '\'';
		char *end = quoted ? unquote(text) : text + strcspn(text, tabbed ? "\t" : " ");
		if (!end || (*end && !strchr(blanks, *end)))
			return "a quote is not closed at the end of its path";
		if (!quoted && !tabbed && strchr(",;", end[-1]))
			return expected;
		char *next = end + strspn(end, blanks);
		*end = '\0';
		if (!*text)
			return "a path is empty";
		fields->at[fields->count++] = quoted ? text : trim(text);
		text = next;
	}
	return fields->count < 2 ? expected : NULL;
}

static bool add_bad_line(const struct manifest *manifest, const char *problem)
{
	struct suite_pair *pair =
		suite_add(manifest->suite, format_string("line %zu", manifest->line_number));
	return pair && set_problem(pair, format_string("%s:%zu: %s", manifest->label,
						       manifest->line_number, problem));
}

static char *resolve(const struct manifest *manifest, const char *path)
{
	/* In a manifest, "-" is a file's name. */
	if (manifest->folder_length == 0 && strcmp(path, "-") == 0)
		return format_string("./-");
	return format_string("%.*s%s", *path == '/' ? 0 : manifest->folder_length, manifest->label,
			     path);
}

static bool is_absent(const char *path)
{
	struct stat file;
	return lstat(path, &file) != 0 && errno == ENOENT;
}

static bool add_pair(const struct manifest *manifest, const struct fields *fields)
{
	const bool named = fields->count > NAME_FIELD;
	const char *name = fields->at[named ? NAME_FIELD : CGDIFF_B];
	struct suite_pair *pair = suite_add(
		manifest->suite,
		format_string("%.*s", (int)(named ? strlen(name) : stem_length(name)), name));
	if (!pair || !(pair->dump_path = resolve(manifest, fields->at[CGDIFF_A])))
		return false;
	bool absent[2];
	for (int side = 0; side < 2; side++) {
		if (!(pair->paths[side] = resolve(manifest, fields->at[side])))
			return false;
		absent[side] = is_absent(pair->paths[side]);
	}
	if (absent[CGDIFF_A] && absent[CGDIFF_B])
		return set_problem(
			pair, format_string("%s:%zu: neither %s nor %s exists%s", manifest->label,
					    manifest->line_number, pair->paths[CGDIFF_A],
					    pair->paths[CGDIFF_B],
					    manifest->folder_length
						    ? "; paths start from the manifest's folder"
						    : ""));
	for (int side = 0; side < 2; side++) {
		if (absent[side]) {
			pair->absent = pair->paths[side];
			pair->paths[side] = NULL;
		}
	}
	return true;
}

static bool add_line(const struct manifest *manifest, char *text)
{
	if (!*text || *text == '#')
		return true;
	struct fields fields = { 0 };
	const char *problem = split(text, &fields);
	return problem ? add_bad_line(manifest, problem) : add_pair(manifest, &fields);
}

static bool take_line(void *context, const char *line, size_t length)
{
	struct manifest *manifest = context;
	manifest->line_number++;
	if (memchr(line, '\0', length)) {
		complain("%s:%zu: has a NUL byte, so it is not a manifest; save it as UTF-8 text",
			 manifest->label, manifest->line_number);
		manifest->failed = true;
		return false;
	}
	char *text = checked(strndup(line, length));
	manifest->failed = !text || !add_line(manifest, trim(text));
	free(text);
	return !manifest->failed;
}

bool read_manifest(struct suite *suite, const char *path)
{
	struct manifest manifest = { .suite = suite,
				     .label = strcmp(path, "-") == 0 ? "standard input" : path };
	/* A manifest that comes through a pipe or a descriptor has no folder of its own. */
	const char *slash = strrchr(path, '/');
	struct stat file;
	if (slash && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
	    strcmp(path, "/dev/stdin") != 0 && strncmp(path, "/dev/fd/", strlen("/dev/fd/")) != 0)
		manifest.folder_length = (int)(slash - path) + 1;
	struct cgdiff_error err;
	return succeeded(cgdiff_read_lines(path, take_line, &manifest, &err), &err) &&
	       !manifest.failed;
}
