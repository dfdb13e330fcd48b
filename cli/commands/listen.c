/* cgdiff listen --port-a N --port-b N */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>

#include "commands/commands.h"
#include "live/launch/valgrind.h"
#include "live/outcome.h"
#include "support/inputs.h"
#include "support/system.h"

static const char usage[] =
	"Usage: cgdiff listen [OPTION]... --port-a N --port-b N\n"
	"       cgdiff listen [OPTION]... --port-a N -o DUMP\n"
	"\n"
	"Waits for two Valgrind runs that were started elsewhere with --log-socket, and\n"
	"compares their calls as they come. With one port, it stores that run as a dump.\n"
	"It prints the options to give to Valgrind.\n"
	"Exit status: 0 the same, 1 diverged, 2 trouble or no telling.\n";

struct port {
	bool given;
	uint32_t number;
};

struct listen_settings {
	struct compare_settings compare;
	struct session_settings session;
	struct port ports[2];
	struct in_addr address;
};

static bool set_port(void *target, const struct cli_option *option, const char *value)
{
	struct port *port = &((struct listen_settings *)target)->ports[option->offset];
	port->given = true;
	return parse_count(option, value, 0, UINT16_MAX, &port->number);
}

/* Valgrind takes neither names nor IPv6. */
static bool set_address(void *target, const struct cli_option *option, const char *value)
{
	if (inet_pton(AF_INET, strcmp(value, "localhost") == 0 ? "127.0.0.1" : value,
		      &((struct listen_settings *)target)->address) == 1)
		return true;
	complain("--%s takes an IPv4 address such as 192.0.2.7, or 0.0.0.0 for all, not '%s'",
		 option->name, value);
	return false;
}

static const struct cli_option listen_options[] = {
	{ 0, "port-a", "N", "the TCP port for A's log (0 picks a free one)", set_port, CGDIFF_A },
	{ 0, "port-b", "N", "the same for B", set_port, CGDIFF_B },
	{ 0, "bind", "ADDRESS", "the IPv4 address to listen on (default 127.0.0.1)", set_address,
	  0 },
	{ 0 },
};

static void print_instructions(int side, const char *host, unsigned port)
{
	static const char *const flags[] = { CALLGRIND_FLAGS };
	fprintf(stderr, "Start %c with:\n  valgrind", side_letter(side));
	for (size_t i = 0; i < COUNT(flags); i++)
		fprintf(stderr, " %s", flags[i]);
	fprintf(stderr, " --ct-verbose=1 " SYSCALLS_FLAG " --log-socket=%s:%u PROGRAM\n", host,
		port);
}

/* Sets *address to where it listens. -1 after a complaint. */
static int open_listener(struct sockaddr_in *address, const char *host)
{
	const int on = 1;
	socklen_t size = sizeof(*address);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
	    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on)) == 0 &&
	    bind(fd, (struct sockaddr *)address, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
	    getsockname(fd, (struct sockaddr *)address, &size) == 0)
		return fd;
	complain("cannot listen on %s:%u: %s", host, ntohs(address->sin_port), strerror(errno));
	close_fd(&fd);
	return -1;
}

/* Nothing is printed until every port is open. */
static bool open_ports(struct session *session, const struct listen_settings *settings)
{
	char host[INET_ADDRSTRLEN], label[INET_ADDRSTRLEN + 8];
	unsigned numbers[2] = { 0 };
	inet_ntop(AF_INET, &settings->address, host, sizeof(host));
	for (int side = 0; side < 2; side++) {
		if (!settings->ports[side].given)
			continue;
		struct sockaddr_in address = { .sin_family = AF_INET,
					       .sin_port = htons(
						       (uint16_t)settings->ports[side].number),
					       .sin_addr = settings->address };
		int fd = open_listener(&address, host);
		numbers[side] = ntohs(address.sin_port);
		snprintf(label, sizeof(label), "%s:%u", host, numbers[side]);
		struct feed *feed = fd < 0 ? NULL : session_add_feed(session, label, NULL);
		if (!feed) {
			close_fd(&fd);
			return false;
		}
		feed->listener = fd;
	}
	for (int side = 0; side < 2; side++)
		if (numbers[side])
			print_instructions(side,
					   settings->address.s_addr == htonl(INADDR_ANY)
						   ? "THIS_MACHINES_ADDRESS"
						   : host,
					   numbers[side]);
	fputs("A program that forks needs another command: see FORKS in cgdiff-listen(1).\n",
	      stderr);
	return true;
}

static enum exit_status run(const struct command_line *line, const struct listen_settings *settings)
{
	const struct compare_settings *compare = &settings->compare;
	const int ports = settings->ports[CGDIFF_A].given + settings->ports[CGDIFF_B].given;
	if (line->operand_count > 0 || ports == 0 || (ports == 1 && !compare->output))
		return misused(line, "give --port-a and --port-b, or one of them and -o DUMP");
	if (!check_compare_settings(compare) || !spares_inputs(compare->output, NULL, 0) ||
	    (ports == 1 && !can_store_dump(compare->output)))
		return EXIT_TROUBLE;
	const struct cgdiff_view view = view_of(&compare->view);
	struct session *session = session_new(&settings->session);
	if (!session || !open_ports(session, settings))
		return session_end(session, EXIT_TROUBLE);
	if (ports == 2)
		return session_end(session,
				   compare_session(session, compare, &(struct repeats){ 0 }));
	session->view = &view;
	const char *jit_map = compare->jit_maps[settings->ports[CGDIFF_B].given];
	return session_end(session, store_session(session, compare->output, jit_map));
}

enum exit_status listen_command(int argc, char **argv)
{
	struct listen_settings settings = { .compare = DEFAULT_COMPARE_SETTINGS,
					    .address = { htonl(INADDR_LOOPBACK) } };
	const struct option_group groups[] = {
		{ "Listening", listen_options, &settings },
		{ NULL, session_options, &settings.session },
		{ "Report", compare_options, &settings.compare },
		{ NULL, pair_options, &settings.compare },
		{ "Which calls count", view_options, &settings.compare.view },
	};
	struct command_line line = {
		.command = "listen", .usage = usage, .groups = groups, .group_count = COUNT(groups)
	};
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	cgdiff_rules_free(settings.compare.view.rules);
	return status;
}
