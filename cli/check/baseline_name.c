#include "check/baseline_name.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "batch/suite.h"
#include "support/console.h"

enum {
	LONGEST_NAME = 100,
	CARGO_HASH_DIGITS = 16
};

static const char plain_characters[] =
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,=@";

static bool has_file(const char *folder, const char *name)
{
	char path[2 * PATH_MAX];
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return access(path, F_OK) == 0;
}

static bool go_up(char *path)
{
	char *slash = strrchr(path, '/');
	if (slash && slash > path)
		*slash = '\0';
	return slash && slash > path;
}

/* The folder of CMake, Meson or Cargo that the program lies in. */
static bool add_build_folder(struct string_list *roots, const char *program)
{
	char path[PATH_MAX];
	for (bool found = realpath(program, path); found && go_up(path);)
		if (has_file(path, "CMakeCache.txt") || has_file(path, "meson-info") ||
		    has_file(path, "CACHEDIR.TAG"))
			return string_list_add(roots, format_string("%s/", path));
	return true;
}

/* The places that move with a checkout, the likeliest first. The baselines lie in the source. */
static bool list_roots(struct string_list *roots, const struct program *program, const char *folder)
{
	char path[PATH_MAX];
	const char *as_typed = getenv("PWD");
	if (!add_build_folder(roots, program->path) ||
	    (getcwd(path, sizeof(path)) && path[1] &&
	     !string_list_add(roots, format_string("%s/", path))) ||
	    (as_typed && *as_typed == '/' && as_typed[1] &&
	     !string_list_add(roots, format_string("%s/", as_typed))))
		return false;
	for (bool found = realpath(folder, path); found && go_up(path);)
		if (!string_list_add(roots, format_string("%s/", path)))
			return false;
	return true;
}

/* A path may start inside a word, as in --data=/home/shop/tests. */
static void put_word(FILE *file, const char *word, const struct string_list *roots)
{
	for (bool may_start_path = true; *word; word++) {
		for (size_t i = 0; may_start_path && i < roots->count; i++) {
			const size_t length = strlen(roots->at[i]);
			if (strncmp(word, roots->at[i], length - 1) != 0 ||
			    (word[length - 1] != '/' && word[length - 1] != '\0'))
				continue;
			word = word[length - 1] ? word + length : ".";
			may_start_path = false;
		}
		word += may_start_path && strncmp(word, "./", 2) == 0 ? 2 : 0;
		if (!*word)
			break;
		fputc(*word, file);
		may_start_path = strchr("=:, ", *word);
	}
}

/* Cargo calls a test deps/shop-0123456789abcdef, with a hash that follows the compiler and all that
 * it depends on. The first source in the list beside it tells a library's tests from a program's.
 */
static bool put_cargo_test(FILE *file, const char *path)
{
	const char *name = strrchr(path, '/'), *dash = strrchr(path, '-');
	if (!name || !dash || dash < name || strlen(dash + 1) != CARGO_HASH_DIGITS ||
	    strspn(dash + 1, "0123456789abcdef") != CARGO_HASH_DIGITS)
		return false;
	char list_path[PATH_MAX], source[256];
	snprintf(list_path, sizeof(list_path), "%s.d", path);
	FILE *list = fopen(list_path, "re");
	const bool is_known = list && fscanf(list, "%*[^:]: %255s", source) == 1;
	if (is_known)
		fprintf(file, "%.*s@%s", (int)(dash - name - 1), name + 1, source);
	if (list)
		fclose(list);
	return is_known;
}

/* So that a program is known by its place in the build folder, wherever it is run from. A link at
 * the end is not followed: a program may go by the name that it is given. */
static const char *full_path(const char *program, char path[PATH_MAX])
{
	const char *name = strrchr(program, '/');
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%.*s", name ? (int)(name - program) : 0, program);
	if (!name || !realpath(folder, path) || strlen(path) + strlen(name) >= PATH_MAX)
		return program;
	memcpy(path + strlen(path), name, strlen(name) + 1);
	return path;
}

static char *describe_command(const struct program *program, const char *folder)
{
	struct string_list roots = { 0 };
	char *text = NULL;
	size_t length;
	FILE *file = list_roots(&roots, program, folder) ? checked(open_memstream(&text, &length))
							 : NULL;
	char path[PATH_MAX];
	if (file && !put_cargo_test(file, program->path))
		put_word(file, full_path(program->words.at[0], path), &roots);
	for (size_t i = 1; file && i < program->words.count; i++) {
		fputc(' ', file);
		put_word(file, program->words.at[i], &roots);
	}
	string_list_free(&roots);
	return file && fclose(file) == 0 ? text : NULL;
}

char *name_baseline(const struct program *program, const char *folder)
{
	char *name = describe_command(program, folder);
	if (!name)
		return NULL;
	cgdiff_mask_command(name);
	const uint32_t hash = (uint32_t)XXH3_64bits(name, strlen(name));
	size_t spaces = 0;
	bool is_exact = strlen(name) <= LONGEST_NAME && stem_length(name) == strlen(name);
	for (char *next = name; *next; next++) {
		const bool is_plain =
			strchr(plain_characters, *next) && (next > name || *next != '.');
		spaces += *next == ' ';
		is_exact &= is_plain || *next == ' ';
		*next = (char)(is_plain ? *next : *next == ' ' ? '+' : '_');
	}
	if (is_exact && spaces + 1 == program->words.count)
		return name;
	char *hashed = format_string("%.*s-%08x", LONGEST_NAME, name, (unsigned)hash);
	free(name);
	return hashed;
}
