/* cgdiff ctl SOCKET VERB */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "commands/commands.h"
#include "live/session/control.h"
#include "support/escape.h"
#include "support/options.h"
#include "support/string_list.h"
#include "support/system.h"

static const char usage[] =
	"Usage: cgdiff ctl SOCKET VERB\n"
	"\n"
	"Steers a record, run or listen that was started with --control SOCKET.\n"
	"  status          count the calls, and show where each thread is\n"
	"  pause, resume   stop and start keeping calls; the program runs on\n"
	"  snapshot FILE   write what has been kept so far as a dump\n"
	"  stop            end the run, and wait for its dump or report\n";

/* The session may have another working folder. */
static char *format_request(const char *verb, const char *file)
{
	char here[PATH_MAX] = "";
	if (!file || !*file)
		return format_string("%s\n", verb);
	if (file[0] != '/' && !getcwd(here, sizeof(here))) {
		complain("cannot tell the working folder: %s", strerror(errno));
		return NULL;
	}
	return format_string("%s %s%s%s\n", verb, here, file[0] == '/' ? "" : "/", file);
}

static bool relay_answer(FILE *answer, const char *path)
{
	struct sink out;
	char *line = NULL;
	size_t size = 0;
	if (!sink_open(&out, NULL, COLOR_NEVER))
		return false;
	const bool answered = getline(&line, &size, answer) > 0;
	const bool ok = answered && strcmp(line, ANSWER_OK) == 0;
	const bool understood = ok || (answered && strcmp(line, ANSWER_ERROR) == 0);
	if (!understood)
		complain("%s gave no answer; its cgdiff may have just ended", path);
	while (understood && getline(&line, &size, answer) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (ok) {
			put_text(out.file, line);
			fputc('\n', out.file);
		} else {
			complain("%s", line);
		}
	}
	free(line);
	return sink_close(&out, true) && ok;
}

static bool ask(const char *path, const char *request)
{
	const int fd = control_connect(path);
	if (fd < 0)
		return false;
	cgdiff_write_all(fd, request, strlen(request));
	shutdown(fd, SHUT_WR);
	FILE *answer = checked(fdopen(fd, "r"));
	const bool ok = answer && relay_answer(answer, path);
	if (answer)
		fclose(answer);
	else
		close(fd);
	return ok;
}

enum exit_status ctl_command(int argc, char **argv)
{
	struct command_line line = { .command = "ctl", .usage = usage };
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	if (parsed != PARSE_GO_ON)
		return parse_status(parsed);
	if (line.operand_count < 2 || line.operand_count > 3)
		return misused(&line, "give a socket and a verb");
	char *text = format_request(line.operands[1], line.operands[2]);
	if (!text)
		return EXIT_TROUBLE;
	struct request request;
	const char *problem = parse_request(&request, text, strlen(text));
	if (problem)
		misused(&line, problem);
	const bool ok = !problem && ask(line.operands[0], text);
	free(text);
	return ok ? EXIT_SAME : EXIT_TROUBLE;
}
