#include "commands.h"

enum exit_status record_command(int argc, char **argv)
{
	(void)argc;
	complain("%s is not implemented yet", argv[0]);
	return EXIT_TROUBLE;
}

enum exit_status run_command(int argc, char **argv)
{
	(void)argc;
	complain("%s is not implemented yet", argv[0]);
	return EXIT_TROUBLE;
}

enum exit_status listen_command(int argc, char **argv)
{
	(void)argc;
	complain("%s is not implemented yet", argv[0]);
	return EXIT_TROUBLE;
}

enum exit_status ctl_command(int argc, char **argv)
{
	(void)argc;
	complain("%s is not implemented yet", argv[0]);
	return EXIT_TROUBLE;
}
