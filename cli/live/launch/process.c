/*
 * We have threads, and one of them may hold the allocator's lock when another forks. So neither the
 * supervisor nor the program, before its exec, may allocate.
 */
#include "live/launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/launch/proc.h"
#include "live/launch/program.h"
#include "support/system.h"

enum {
	CANNOT_RUN = 127,
	CHANNEL = STDIN_FILENO
};

extern char **environ;

/* What the program is to start with. */
struct inheritance {
	char **environment;
	sigset_t mask;
};

/* Ours, with these variables set. The caller frees the array, but not its strings. */
static char **environment_with(const struct string_list *settings)
{
	size_t count = 0;
	while (environ[count])
		count++;
	char **all = checked(calloc(count + settings->count + 1, sizeof(*all)));
	if (!all)
		return NULL;
	memcpy(all, environ, count * sizeof(*all));
	for (size_t i = 0; i < settings->count; i++) {
		char *setting = settings->at[i], **place = all;
		while (*place && strncmp(*place, setting, strcspn(setting, "=") + 1) != 0)
			place++;
		*place = setting;
	}
	return all;
}

static _Noreturn void become_program(const struct launch *launch, const struct inheritance *given)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL); /* In case the supervisor itself is killed. */
	if (launch->detached)
		setsid();
	for (int fd = 0; fd < (int)COUNT(launch->streams); fd++)
		if (launch->streams[fd] >= 0)
			dup2(launch->streams[fd], fd);
	for (size_t i = 0; i < COUNT(launch->extra); i++)
		fcntl(launch->extra[i], F_SETFD, 0);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, &given->mask, NULL);
	execve(launch->argv[0], launch->argv, given->environment);
	const char *const words[] = { "cgdiff: cannot run ", launch->argv[0], ": ", strerror(errno),
				      "\n" };
	for (size_t i = 0; i < COUNT(words); i++)
		cgdiff_write_all(STDERR_FILENO, words[i], strlen(words[i]));
	_exit(CANNOT_RUN);
}

/* The supervisor must hold no pipe open, least of all another supervisor's channel. */
static void keep_only(int channel)
{
	dup2(channel, CHANNEL);
	struct proc_listing open_files;
	proc_listing_open(&open_files, "/proc/self/fd");
	for (int fd; (fd = proc_listing_next(&open_files)) >= 0;)
		if (fd != CHANNEL && fd != open_files.fd)
			close(fd);
	proc_listing_close(&open_files);
}

static bool is_my_child(pid_t pid)
{
	siginfo_t info;
	return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void signal_children(int number)
{
	struct proc_listing processes;
	proc_listing_open(&processes, "/proc");
	for (pid_t pid; (pid = proc_listing_next(&processes)) >= 0;)
		if (is_my_child(pid))
			kill(pid, number);
	proc_listing_close(&processes);
}

/* Each death hands us that process's children, so this goes on until there are none. */
static void kill_descendants(void)
{
	for (bool found = true; found;) {
		struct proc_listing processes;
		proc_listing_open(&processes, "/proc");
		found = false;
		for (pid_t pid; (pid = proc_listing_next(&processes)) >= 0;)
			if (is_my_child(pid) && kill(pid, SIGKILL) == 0)
				found |= waitpid(pid, NULL, 0) == pid;
		proc_listing_close(&processes);
	}
}

/* Reports the program's end, and forgets its id. Returns whether any child is left. */
static bool reap(pid_t *program)
{
	int status;
	pid_t pid;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == *program) {
			cgdiff_write_all(CHANNEL, &status, sizeof(status));
			*program = 0;
		}
	return pid == 0;
}

static void wake(int number)
{
	(void)number;
}

/* Every signal is blocked. Each byte on the channel is a signal to pass on. */
static _Noreturn void supervise(const struct launch *launch, int channel,
				const struct inheritance *given)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = wake }, NULL);
	pid_t program = fork();
	if (program == 0)
		become_program(launch, given);
	setpgid(0, 0); /* A signal to our whole group must not take the supervisor along. */
	keep_only(channel);
	cgdiff_write_all(CHANNEL, &program, sizeof(program));
	sigset_t waiting;
	sigfillset(&waiting);
	sigdelset(&waiting, SIGCHLD);
	for (;;) {
		fd_set readable;
		unsigned char number;
		FD_ZERO(&readable);
		FD_SET(CHANNEL, &readable);
		if (!reap(&program))
			shutdown(CHANNEL, SHUT_WR);
		if (pselect(CHANNEL + 1, &readable, NULL, NULL, NULL, &waiting) < 0)
			continue;
		if (read(CHANNEL, &number, 1) != 1)
			break;
		signal_children(number);
	}
	const bool any_left = reap(&program);
	if (program > 0)
		kill(program, SIGKILL);
	kill_descendants();
	_exit(any_left);
}

bool process_start(struct process *process, const struct launch *launch)
{
	int channel[2];
	sigset_t all;
	struct inheritance given = { .environment = environment_with(launch->environment) };
	if (!given.environment || !open_socket_pair(channel)) {
		free(given.environment);
		return false;
	}
	signal(SIGCHLD, SIG_DFL); /* If it was left ignored, no status could be had. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &given.mask);
	const pid_t supervisor = fork();
	if (supervisor == 0)
		supervise(launch, channel[1], &given);
	pthread_sigmask(SIG_SETMASK, &given.mask, NULL);
	free(given.environment);
	close(channel[1]);
	*process = (struct process){ .supervisor = MAX(supervisor, 0), .channel = channel[0] };
	if (supervisor > 0 &&
	    read_some(channel[0], &process->pid, sizeof(pid_t)) == sizeof(pid_t) &&
	    process->pid > 0)
		return true;
	complain("cannot start a process: the system has run out of processes or memory");
	if (supervisor < 0)
		close(channel[0]);
	process_end(process);
	return false;
}

void process_signal(const struct process *process, int number)
{
	cgdiff_write_all(process->channel, &(unsigned char){ (unsigned char)number }, 1);
}

int process_wait(const struct process *process)
{
	int status;
	return read_some(process->channel, &status, sizeof(status)) == sizeof(status) ? status : -1;
}

static bool is_open_to_overwrite(pid_t pid, int fd)
{
	static const char label[] = "flags:";
	char path[64];
	struct stat status, ours;
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, fd);
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink == 0)
		return false;
	/* What it inherited from us is not its own doing. */
	if (fstat(fd, &ours) == 0 && ours.st_dev == status.st_dev && ours.st_ino == status.st_ino)
		return false;
	snprintf(path, sizeof(path), "/proc/%d/fdinfo/%d", pid, fd);
	const struct file_head info = read_head(path);
	const char *line = strstr(info.text, label);
	const long flags = line ? strtol(line + strlen(label), NULL, 8) : O_RDONLY;
	return (flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND);
}

static bool has_file_open_to_overwrite(pid_t pid)
{
	char path[64];
	bool found = false;
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	struct proc_listing open_files;
	proc_listing_open(&open_files, path);
	for (int fd; !found && (fd = proc_listing_next(&open_files)) >= 0;)
		found = is_open_to_overwrite(pid, fd);
	proc_listing_close(&open_files);
	return found;
}

bool process_is_writing_file(const struct process *process)
{
	struct proc_listing processes;
	proc_listing_open(&processes, "/proc");
	bool found = false;
	for (pid_t pid; !found && (pid = proc_listing_next(&processes)) >= 0;)
		found = getsid(pid) == process->pid && has_file_open_to_overwrite(pid);
	proc_listing_close(&processes);
	return found;
}

bool process_end(struct process *process)
{
	int status = 0;
	if (process->supervisor == 0)
		return false;
	close_fd(&process->channel);
	while (waitpid(process->supervisor, &status, 0) < 0 && errno == EINTR)
		continue;
	process->supervisor = 0;
	plan_server_stop(process->plan_server);
	process->plan_server = NULL;
	return WIFEXITED(status) && WEXITSTATUS(status) != 0;
}
