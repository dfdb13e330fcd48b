#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"

static const struct {
	const char *name;
	enum exit_status (*run)(int argc, char **argv);
} commands[] = {
	{ "show", show_command },     { "pack", pack_command },   { "batch", batch_command },
	{ "record", record_command }, { "run", run_command },     { "listen", listen_command },
	{ "ctl", ctl_command },       { "flaky", flaky_command }, { "check", check_command },
};

/* Otherwise a file that we open could become standard output. Using these fails, as it should. */
static void occupy_closed_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && errno == EBADF)
			open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
	occupy_closed_standard_streams();
	/* A write that fails should return its reason, and let us clean up. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	for (size_t i = 0; argc > 1 && i < COUNT(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return (int)commands[i].run(argc - 1, argv + 1);
	return (int)compare_command(argc, argv);
}
