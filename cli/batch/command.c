#include "commands.h"

enum exit_status batch_command(int argc, char **argv)
{
	(void)argc;
	complain("%s is not implemented yet", argv[0]);
	return EXIT_TROUBLE;
}
