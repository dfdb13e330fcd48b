/* Option tables drive both parsing and --help. A command lists the tables that it takes. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "support/console.h"
#include "support/inputs.h"

/* A table ends with a zeroed row. */
struct cli_option {
	char letter; /* 0 if it is long only. */
	const char *name;
	const char *argument; /* NULL for a flag. "[=NAME]" is optional: `value` may be NULL. */
	const char *help;
	/* Complains and returns false if the value is wrong. */
	bool (*apply)(void *target, const struct cli_option *option, const char *value);
	size_t offset; /* Of the field in the target, for the setters below. */
};

bool set_flag(void *target, const struct cli_option *option, const char *value); /* bool */
bool set_string(void *target, const struct cli_option *option,
		const char *value); /* const char * */
/* As set_string, for a file that is read, and that no output may replace. */
bool set_input(void *target, const struct cli_option *option, const char *value);
/* An enum in the order of the choices that the option's argument lists, as in "text|json". */
bool set_choice(void *target, const struct cli_option *option, const char *value);
bool parse_count(const struct cli_option *option, const char *value, uint32_t least, uint32_t most,
		 uint32_t *count);

struct option_group {
	const char *title;
	const struct cli_option *options;
	void *target;
};

#define OPTION_NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct command_line {
	const char *command;       /* "" for the comparison. */
	const char *usage;         /* The text above the options in --help. */
	const char *const *common; /* The options that --help lists first, up to a NULL; or NULL. */
	const struct option_group *groups;
	size_t group_count;
	bool options_first; /* The first operand ends the options: the rest is a command to run. */

	/* Filled in by parsing. */
	char **operands;
	int operand_count;
	int after_dashes; /* How many of the last operands followed "--". */
};

enum parse_result {
	PARSE_GO_ON,
	PARSE_DONE,
	PARSE_FAILED
};

/* argv[0] is the command's name. Handles --help and --version. May reorder argv. */
enum parse_result parse_command_line(struct command_line *line, int argc, char **argv);
/* The exit status for any result but PARSE_GO_ON. */
enum exit_status parse_status(enum parse_result result);
/* Complains of wrong usage, pointing to --help. */
enum exit_status misused(const struct command_line *line, const char *problem);

#endif
