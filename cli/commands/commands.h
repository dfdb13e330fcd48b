/* Each command is a main function; argv[0] is its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "support/console.h"

enum exit_status compare_command(int argc, char **argv);
enum exit_status show_command(int argc, char **argv);
enum exit_status pack_command(int argc, char **argv);
enum exit_status batch_command(int argc, char **argv);
enum exit_status record_command(int argc, char **argv);
enum exit_status run_command(int argc, char **argv);
enum exit_status check_command(int argc, char **argv);
enum exit_status flaky_command(int argc, char **argv);
enum exit_status listen_command(int argc, char **argv);
enum exit_status ctl_command(int argc, char **argv);

#endif
