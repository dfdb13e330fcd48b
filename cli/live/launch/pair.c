#include "live/launch/pair.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/launch/tracer.h"
#include "support/inputs.h"
#include "support/system.h"

enum {
	FIRST_BYTE_MS = 3 * SECOND_MS,
	MOST_UNASKED_MEGABYTES = 256 /* `yes | cgdiff run` must not fill the disk. */
};

static bool prepare_program(struct program *program, int side, const char *command)
{
	struct split split;
	const bool ok = split_command(program, command, &split);
	if (split.problem)
		complain("%c's command cannot be used: %s", side_letter(side), split.problem);
	else if (split.unexpanded)
		warn_user("no shell is started, so the %c in %c's command is passed on as it is%s",
			  split.unexpanded, side_letter(side),
			  split.unexpanded == '<' ? "; --stdin FILE gives both their input" : "");
	return ok && find_program(program);
}

static bool copy_input(struct pair *pair, int fd, bool asked)
{
	char buffer[1 << 16];
	uint64_t total = 0;
	ssize_t got;
	if (!spool_open(&pair->input_copy, &(struct sink){ 0 }))
		return false;
	while ((got = read_some(fd, buffer, sizeof(buffer))) > 0) {
		total += (uint64_t)got;
		if (!asked && total > (uint64_t)MOST_UNASKED_MEGABYTES << 20) {
			complain("standard input has not ended after %d MB; --stdin - reads it all",
				 MOST_UNASKED_MEGABYTES);
			return false;
		}
		if (!cgdiff_write_all(fileno(pair->input_copy.file), buffer, (size_t)got))
			return spool_failed(&pair->input_copy);
	}
	if (got < 0)
		complain("cannot read %s: %s", asked ? pair->input : "standard input",
			 strerror(errno));
	return got == 0;
}

/* What is piped or redirected to us is meant for the programs. But a pipe may also be one that our
 * parent merely left open, and that never ends. */
static bool take_own_input(struct pair *pair)
{
	struct stat status;
	if (pair->stdin_is_taken || fstat(STDIN_FILENO, &status) != 0 || S_ISCHR(status.st_mode))
		return true;
	if (!await_input(&(struct pollfd){ .fd = STDIN_FILENO }, 1,
			 cgdiff_now_ms() + FIRST_BYTE_MS)) {
		warn_user("nothing has come on standard input, so the programs get none; --stdin - "
			  "waits for it, and --stdin /dev/null does not");
		return true;
	}
	const off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	const bool ok = note_input("-") && copy_input(pair, STDIN_FILENO, false);
	lseek(STDIN_FILENO, start, SEEK_SET); /* A loop around us may be reading the same file. */
	return ok;
}

static bool prepare_input(struct pair *pair)
{
	struct stat status;
	if (!pair->input)
		return take_own_input(pair);
	if (strcmp(pair->input, "-") == 0)
		return copy_input(pair, STDIN_FILENO, true);
	const int fd = open(pair->input, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		complain("cannot open %s: %s", pair->input, strerror(errno));
		return false;
	}
	/* A device such as /dev/zero may never end. */
	const bool reopens = fstat(fd, &status) == 0 &&
			     (S_ISREG(status.st_mode) || (S_ISCHR(status.st_mode) && !isatty(fd)));
	const bool ok = reopens || copy_input(pair, fd, true);
	close(fd);
	return ok;
}

bool pair_prepare(struct pair *pair, char *const commands[2], char *const *shared_words,
		  size_t shared_count)
{
	if (!find_valgrind(&pair->valgrind))
		return false;
	for (int side = 0; side < 2; side++)
		if (!prepare_program(&pair->programs[side], side, commands[side]) ||
		    !add_words(&pair->programs[side].words, (const char *const *)shared_words,
			       shared_count))
			return false;
	if (!choose_tracer(&pair->valgrind, pair->programs, COUNT(pair->programs)) ||
	    !prepare_input(pair))
		return false;
	pin_to_now(&pair->valgrind);
	return true;
}

bool pair_prepare_one(struct pair *pair, char *const *words, size_t count)
{
	struct program *program = &pair->programs[CGDIFF_A];
	return find_valgrind(&pair->valgrind) &&
	       add_words(&program->words, (const char *const *)words, count) &&
	       find_program(program) && choose_tracer(&pair->valgrind, program, 1) &&
	       prepare_input(pair);
}

static int open_stream(const char *path, int mode)
{
	const int fd = open(path, mode | O_CLOEXEC);
	if (fd < 0)
		complain("cannot open %s: %s", path, strerror(errno));
	return fd;
}

static int open_input(const struct pair *pair)
{
	return pair->input_copy.file
		       ? reopen(fileno(pair->input_copy.file), O_RDONLY)
		       : open_stream(pair->input ? pair->input : "/dev/null", O_RDONLY);
}

bool pair_start(const struct pair *pair, struct valgrind_run run, struct process *process, int *log,
		int *errors)
{
	/* Not /dev/null: grep and cmp notice that, and then write nothing. */
	int input = open_input(pair), output = open_stream("/dev/zero", O_WRONLY);
	int ends[2] = { -1, -1 };
	bool ok = input >= 0 && output >= 0 && (!errors || open_pipe(ends));
	memcpy(run.streams, (int[]){ input, output, errors ? ends[1] : output },
	       sizeof(run.streams));
	ok = ok && start_valgrind(process, log, &pair->valgrind, &run);
	if (errors)
		*errors = ends[0];
	close_fd(&input);
	close_fd(&output);
	close_fd(&ends[1]);
	return ok;
}

void pair_free(struct pair *pair)
{
	program_free(&pair->programs[CGDIFF_A]);
	program_free(&pair->programs[CGDIFF_B]);
	valgrind_free(&pair->valgrind);
	spool_close(&pair->input_copy);
}
