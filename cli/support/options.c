#include "support/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_OPTIONS = 96,
	FIRST_LONG_ONLY = 256,
	HELP_COLUMN = 28,
	OPERAND = 1
};

bool set_flag(void *target, const struct cli_option *option, const char *value)
{
	const bool on = true;
	(void)value;
	memcpy((char *)target + option->offset, &on, sizeof(on));
	return true;
}

bool set_string(void *target, const struct cli_option *option, const char *value)
{
	memcpy((char *)target + option->offset, &value, sizeof(value));
	return true;
}

bool set_input(void *target, const struct cli_option *option, const char *value)
{
	return set_string(target, option, value) && note_input(value);
}

bool parse_count(const struct cli_option *option, const char *value, uint32_t least, uint32_t most,
		 uint32_t *count)
{
	char *end;
	errno = 0;
	const unsigned long number = strtoul(value, &end, 10);
	if (value[0] < '0' || value[0] > '9' || *end || errno || number < least || number > most) {
		complain("--%s needs a whole number from %u to %u, not '%s'", option->name, least,
			 most, value);
		return false;
	}
	*count = (uint32_t)number;
	return true;
}

bool set_choice(void *target, const struct cli_option *option, const char *value)
{
	const char *choice = option->argument;
	for (unsigned index = 0; *choice; index++) {
		const size_t length = strcspn(choice, "|");
		if (length == strlen(value) && memcmp(choice, value, length) == 0) {
			memcpy((char *)target + option->offset, &index, sizeof(index));
			return true;
		}
		choice += length + (choice[length] == '|');
	}
	complain("--%s takes %s, not '%s'", option->name, option->argument, value);
	return false;
}

static const struct cli_option general_options[] = {
	{ 'h', "help", NULL, "show this help", NULL, 0 },
	{ 'V', "version", NULL, "show the version and what was built in", NULL, 0 },
	{ 0 },
};

static int argument_kind(const struct cli_option *option)
{
	if (!option->argument)
		return no_argument;
	return option->argument[0] == '[' ? optional_argument : required_argument;
}

static void print_option(const struct cli_option *option)
{
	int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
	width += printf("--%s%s%s", option->name,
			argument_kind(option) == required_argument ? " " : "",
			option->argument ? option->argument : "");
	if (width >= HELP_COLUMN - 1)
		width = printf("\n") - 1;
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_named_option(const struct command_line *line, const char *name)
{
	for (size_t i = 0; i < line->group_count; i++)
		for (const struct cli_option *option = line->groups[i].options; option->name;
		     option++)
			if (strcmp(option->name, name) == 0)
				print_option(option);
}

static bool is_common(const struct command_line *line, const struct cli_option *option)
{
	const char *const *name = line->common;
	while (name && *name && strcmp(*name, option->name) != 0)
		name++;
	return name && *name;
}

static void print_other_options(const struct command_line *line, const char *title,
				const struct cli_option *option)
{
	if (title)
		printf("\n%s:\n", title);
	for (; option->name; option++)
		if (!is_common(line, option))
			print_option(option);
}

static void print_help(const struct command_line *line)
{
	fputs(line->usage, stdout);
	if (line->common)
		puts("\nMost used:");
	for (const char *const *name = line->common; name && *name; name++)
		print_named_option(line, *name);
	for (size_t i = 0; i < line->group_count; i++)
		print_other_options(line, line->groups[i].title, line->groups[i].options);
	print_other_options(line, "General", general_options);
}

static enum parse_result print_general(const struct command_line *line, int letter)
{
	struct sink out;
	if (!sink_open(&out, NULL, COLOR_NEVER))
		return PARSE_FAILED;
	if (letter == 'V')
		printf("cgdiff %s\nbuilt with: %s\n", cgdiff_version(), cgdiff_features());
	else
		print_help(line);
	return sink_close(&out, true) ? PARSE_DONE : PARSE_FAILED;
}

struct getopt_tables {
	struct option longs[MOST_OPTIONS + 1];
	const struct cli_option *options[MOST_OPTIONS];
	void *targets[MOST_OPTIONS];
	char letters[2 * MOST_OPTIONS + 3];
	size_t count;
};

static void add_options(struct getopt_tables *tables, const struct cli_option *option, void *target)
{
	for (; option->name && tables->count < MOST_OPTIONS; option++, tables->count++) {
		const size_t length = strlen(tables->letters);
		tables->longs[tables->count] =
			(struct option){ option->name, argument_kind(option), NULL,
					 option->letter ? option->letter
							: FIRST_LONG_ONLY + (int)tables->count };
		tables->options[tables->count] = option;
		tables->targets[tables->count] = target;
		tables->letters[length] = option->letter;
		tables->letters[length + 1] = option->letter && option->argument ? ':' : '\0';
	}
}

enum exit_status misused(const struct command_line *line, const char *problem)
{
	complain("%s; see `cgdiff %s%s--help`", problem, line->command, *line->command ? " " : "");
	return EXIT_TROUBLE;
}

static enum parse_result reject(const struct command_line *line, int found, const char *word)
{
	char problem[256];
	if (found == ':')
		snprintf(problem, sizeof(problem), "%.100s needs a value", word);
	else if (optopt > 0 && optopt < FIRST_LONG_ONLY && strncmp(word, "--", 2) != 0)
		snprintf(problem, sizeof(problem), "-%c is not an option here", optopt);
	else
		snprintf(problem, sizeof(problem), "%.100s is not an option here", word);
	misused(line, problem);
	return PARSE_FAILED;
}

enum parse_result parse_command_line(struct command_line *line, int argc, char **argv)
{
	/* The leading - makes getopt pass operands in order, so that we see where "--" stood. */
	struct getopt_tables tables = { .letters = "-:" };
	for (size_t i = 0; i < line->group_count; i++)
		add_options(&tables, line->groups[i].options, line->groups[i].target);
	add_options(&tables, general_options, NULL);
	line->operands = argv + 1;
	line->operand_count = 0;
	for (int found;
	     (found = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1;) {
		if (found == OPERAND) {
			line->operands[line->operand_count++] = optarg;
			if (line->options_first)
				break;
			continue;
		}
		size_t i = 0;
		while (i < tables.count && tables.longs[i].val != found)
			i++;
		if (i == tables.count)
			return reject(line, found, argv[optind - 1]);
		if (!tables.options[i]->apply)
			return print_general(line, found);
		if (!tables.options[i]->apply(tables.targets[i], tables.options[i], optarg))
			return PARSE_FAILED;
	}
	line->after_dashes = argc - optind;
	while (optind < argc)
		line->operands[line->operand_count++] = argv[optind++];
	line->operands[line->operand_count] = NULL;
	return PARSE_GO_ON;
}

enum exit_status parse_status(enum parse_result result)
{
	return result == PARSE_DONE ? EXIT_SAME : EXIT_TROUBLE;
}
