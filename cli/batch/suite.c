#include "batch/suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct suite_pair *suite_add(struct suite *suite, char *name)
{
	if (!name)
		return NULL;
	if (suite->count == suite->capacity) {
		struct suite_pair *grown =
			grow_array(suite->pairs, &suite->capacity, sizeof(*grown));
		if (!grown) {
			free(name);
			return NULL;
		}
		suite->pairs = grown;
	}
	suite->pairs[suite->count] = (struct suite_pair){ .name = name };
	return &suite->pairs[suite->count++];
}

bool set_problem(struct suite_pair *pair, char *problem)
{
	free(pair->problem);
	pair->problem = problem;
	return problem != NULL;
}

static void free_pair(struct suite_pair *pair)
{
	free(pair->name);
	free(pair->paths[CGDIFF_A]);
	free(pair->paths[CGDIFF_B]);
	free(pair->absent);
	free(pair->dump_path);
	free(pair->problem);
	string_list_free(&pair->good_paths);
}

void suite_keep_shard(struct suite *suite, size_t index, size_t count)
{
	size_t kept = 0;
	for (size_t i = 0; i < suite->count; i++) {
		if (i % count == index)
			suite->pairs[kept++] = suite->pairs[i];
		else
			free_pair(&suite->pairs[i]);
	}
	suite->count = kept;
}

void suite_free(struct suite *suite)
{
	for (size_t i = 0; i < suite->count; i++)
		free_pair(&suite->pairs[i]);
	free(suite->pairs);
	string_list_free(&suite->warnings);
}

bool is_special_file(const char *path)
{
	struct stat file;
	return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

static size_t suffix_length(const char *path, size_t length)
{
	static const char *const suffixes[] = { ".log", ".zst", ".gz", ".cgd" };
	for (size_t i = 0; i < COUNT(suffixes); i++) {
		const size_t own = strlen(suffixes[i]);
		if (length > own && memcmp(path + length - own, suffixes[i], own) == 0)
			return own;
	}
	return 0;
}

size_t stem_length(const char *path)
{
	size_t length = strlen(path);
	for (size_t suffix; (suffix = suffix_length(path, length)) > 0;)
		length -= suffix;
	return length;
}

void make_parent_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}
