#include "support/inputs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/console.h"

/* Files are told apart by device and inode, so links and other spellings make no difference. */
struct file {
	dev_t device;
	ino_t inode;
	const char *output; /* The output that is this file or lies in it; NULL for an input. */
	bool is_parent;     /* Whether it lies in it. */
};

struct files {
	struct file *at;
	size_t count, capacity;
};

static struct files read_files, written_files;

static bool add_file(const struct stat *status, const char *output, bool is_parent)
{
	struct files *own = output ? &written_files : &read_files;
	const struct files *others = output ? &read_files : &written_files;
	const struct file file = { status->st_dev, status->st_ino, output, is_parent };
	/* Writing to a terminal or a pipe replaces nothing. */
	if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
		return true;
	for (size_t i = 0; i < others->count; i++) {
		if (others->at[i].device != file.device || others->at[i].inode != file.inode)
			continue;
		const struct file *written = output ? &file : &others->at[i];
		complain("%s is %san input, so it cannot be the output too; choose another name",
			 written->output, written->is_parent ? "a part of " : "");
		return false;
	}
	if (own->count == own->capacity) {
		struct file *grown = grow_array(own->at, &own->capacity, sizeof(*grown));
		if (!grown)
			return false;
		own->at = grown;
	}
	own->at[own->count++] = file;
	return true;
}

bool note_input(const char *path)
{
	struct stat status;
	if (!path ||
	    (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
		return true;
	return (S_ISDIR(status.st_mode) && !cgdiff_folder_is_trace(path)) ||
	       add_file(&status, NULL, false);
}

bool note_binaries(const struct cgdiff_trace *trace)
{
	const char *path;
	for (size_t position = 0; (path = cgdiff_trace_fact(trace, "object", &position));)
		if (!note_input(path))
			return false;
	return true;
}

bool note_folder(const char *path)
{
	struct stat status;
	return stat(path, &status) != 0 || add_file(&status, NULL, false);
}

/* The folders above it count too, as a CTF trace is a folder of files. */
static bool note_output(const char *output)
{
	char path[PATH_MAX];
	struct stat status;
	if (!output || strcmp(output, "-") == 0 || !realpath(output, path))
		return true;
	bool is_parent = false;
	for (char *slash; (slash = strrchr(path, '/')) && stat(path, &status) == 0; *slash = '\0') {
		if (!add_file(&status, output, is_parent))
			return false;
		is_parent = true;
	}
	return true;
}

bool spares_inputs(const char *output, char *const *inputs, int count)
{
	for (int i = 0; i < count; i++)
		if (!note_input(inputs[i]))
			return false;
	return note_output(output);
}

/* A file that is yet to be made is known by its folder and its name there. */
static bool locate(const char *path, struct stat *status, const char **name)
{
	char folder[PATH_MAX];
	const char *slash = strrchr(path, '/');
	*name = "";
	if (stat(path, status) == 0)
		return S_ISREG(status->st_mode);
	*name = slash ? slash + 1 : path;
	snprintf(folder, sizeof(folder), "%.*s.", (int)(*name - path), path);
	return stat(folder, status) == 0;
}

bool are_one_file(const char *output, const char *other)
{
	struct stat files[2];
	const char *names[2];
	return output && other && strcmp(output, "-") != 0 &&
	       locate(output, &files[0], &names[0]) && locate(other, &files[1], &names[1]) &&
	       files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino &&
	       strcmp(names[0], names[1]) == 0;
}
