/*
 * Atomic writes: fill a file beside the target, sync it, rename it. Where the system can, that
 * file has no name until it is whole, so that even a kill leaves nothing behind.
 */
#define _GNU_SOURCE /* For O_TMPFILE. */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
	MOST_LINKS = 40
};

struct cgdiff_output {
	char *path;
	struct cg_text staged; /* The name beside the target, while a file has it. */
	int fd;
	mode_t mode; /* To create the file with. */
	bool direct;
};

static size_t folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Gives the open file a free name beside the target, or creates one there if none is open. */
static bool stage(struct cgdiff_output *output, struct cgdiff_error *err)
{
	char unnamed[32];
	snprintf(unnamed, sizeof(unnamed), "/proc/self/fd/%d", output->fd);
	for (unsigned attempt = 0;; attempt++) {
		output->staged.count = 0;
		if (!cg_text_printf(&output->staged, err, "%.*s.cgdiff-%ld-%u.part",
				    (int)folder_length(output->path), output->path, (long)getpid(),
				    attempt))
			return false;
		if (output->fd >= 0) {
			if (linkat(AT_FDCWD, unnamed, AT_FDCWD, output->staged.at,
				   AT_SYMLINK_FOLLOW) == 0)
				return true;
		} else {
			output->fd = open(output->staged.at,
					  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, output->mode);
			if (output->fd >= 0)
				return true;
		}
		output->staged.count = 0;
		if (errno != EEXIST)
			return cg_fail_errno(err, "cannot write %s", output->path);
	}
}

static bool open_beside(struct cgdiff_output *output, struct cgdiff_error *err)
{
#ifdef O_TMPFILE
	char folder[PATH_MAX];
	if ((size_t)snprintf(folder, sizeof(folder), "%.*s.", (int)folder_length(output->path),
			     output->path) < sizeof(folder) &&
	    access("/proc/self/fd", X_OK) == 0)
		output->fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, output->mode);
#endif
	return output->fd >= 0 || stage(output, err);
}

/*
 * The descriptor that a path stands for, or -1: /dev/stdout is a link to /proc/self/fd/1. The file
 * behind it is the shell's, as in `>>log`, and must not be replaced.
 */
static int find_descriptor(const char *path, bool *is_ours)
{
	char link[PATH_MAX], folder[PATH_MAX], next[PATH_MAX], self[PATH_MAX];
	snprintf(link, sizeof(link), "%s", path);
	for (int hops = 0; hops < MOST_LINKS; hops++) {
		const size_t length = folder_length(link);
		struct cg_span name = cg_span_of(link + length);
		uint64_t fd;
		snprintf(next, sizeof(next), "%.*s.", (int)length, link);
		if (cg_take_number(&name, 10, &fd) && name.length == 0 && fd <= INT_MAX &&
		    realpath(next, folder) &&
		    (strcmp(folder, "/dev/fd") == 0 || fnmatch("/proc/*/fd", folder, 0) == 0)) {
			*is_ours = !realpath("/proc/self", self) ||
				   (cg_starts_with(cg_span_of(folder), self) &&
				    folder[strlen(self)] == '/');
			return (int)fd;
		}
		const ssize_t got = readlink(link, next, sizeof(next));
		const size_t kept = got > 0 && next[0] != '/' ? length : 0;
		if (got <= 0 || kept + (size_t)got >= sizeof(link))
			break;
		snprintf(link + kept, sizeof(link) - kept, "%.*s", (int)got, next);
	}
	return -1;
}

static bool start(struct cgdiff_output *output, const char *path, struct cgdiff_error *err)
{
	struct stat old;
	bool is_ours = strcmp(path, "-") == 0;
	const int fd = is_ours ? STDOUT_FILENO : find_descriptor(path, &is_ours);
	const bool exists = fd < 0 && stat(path, &old) == 0;
	output->direct = fd >= 0 || (exists && !S_ISREG(old.st_mode));
	/* Replace the file that a symbolic link leads to, not the link. */
	output->path = exists && !output->direct ? realpath(path, NULL) : strdup(path);
	if (!output->path)
		return cg_fail_errno(err, "cannot write %s", path);
	if (output->direct) {
		output->fd = is_ours ? fcntl(fd, F_DUPFD_CLOEXEC, 0)
				     : open(path, O_WRONLY | O_CLOEXEC | (fd >= 0 ? O_APPEND : 0));
		return output->fd >= 0 || cg_fail_errno(err, "cannot write %s", path);
	}
	const mode_t allowed = output->mode | S_IXUSR | S_IXGRP | S_IXOTH;
	if (exists)
		output->mode = old.st_mode & allowed;
	if (!open_beside(output, err))
		return false;
	if (exists)
		fchmod(output->fd, output->mode); /* The umask is only for new files. */
	return true;
}

void cg_output_restrict(const struct cgdiff_output *output)
{
	struct stat file;
	if (fstat(output->fd, &file) == 0 && S_ISREG(file.st_mode))
		fchmod(output->fd, file.st_mode & S_IRWXU);
}

struct cgdiff_output *cg_output_open(const char *path, bool is_private, struct cgdiff_error *err)
{
	struct cgdiff_output *output = cg_allocate(sizeof(*output), err);
	if (!output)
		return NULL;
	*output = (struct cgdiff_output){ .fd = -1, .mode = is_private ? 0600 : 0666 };
	if (!start(output, path, err)) {
		cgdiff_output_close(output);
		return NULL;
	}
	if (is_private)
		cg_output_restrict(output); /* The shell may have made it, as for `-o - >FILE`. */
	return output;
}

enum cgdiff_status cgdiff_output_open(struct cgdiff_output **out, const char *path,
				      struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = cg_output_open(path, false, &fault);
	return cg_report(&fault, err);
}

int cgdiff_output_fd(const struct cgdiff_output *output)
{
	return output->fd;
}

bool cg_output_commit(struct cgdiff_output *output, struct cgdiff_error *err)
{
	if (output->direct)
		return true;
	if (fsync(output->fd) != 0)
		return cg_fail_errno(err, "cannot write %s", output->path);
	if (output->staged.count == 0 && !stage(output, err))
		return false;
	if (rename(output->staged.at, output->path) != 0)
		return cg_fail_errno(err, "cannot replace %s", output->path);
	output->staged.count = 0;
	return true;
}

enum cgdiff_status cgdiff_output_commit(struct cgdiff_output *output, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	cg_output_commit(output, &fault);
	return cg_report(&fault, err);
}

void cgdiff_output_close(struct cgdiff_output *output)
{
	if (!output)
		return;
	if (output->fd >= 0)
		close(output->fd);
	if (output->staged.count > 0)
		unlink(output->staged.at);
	free(output->staged.at);
	free(output->path);
	free(output);
}
