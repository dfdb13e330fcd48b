/* cgdiff pack TRACE -o DUMP */
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"
#include "support/settings.h"

static const char usage[] =
	"Usage: cgdiff pack [OPTION]... TRACE -o DUMP\n"
	"\n"
	"Stores a trace as a dump, which works wherever the trace does. Rules prune it\n"
	"for good; without them any view or rule can be applied later.\n";

struct pack_settings {
	struct view_settings view;
	const char *output, *jit_map;
	bool children;
};

static const struct cli_option pack_options[] = {
	{ 'o', "output", "DUMP", "where the dump goes (- is standard output)", set_string,
	  offsetof(struct pack_settings, output) },
	{ 0, "jit-map", "FILE", "names for generated code: a perf map or a jitdump", set_input,
	  offsetof(struct pack_settings, jit_map) },
	CHILDREN_OPTION(struct pack_settings),
	{ 0 },
};

static enum exit_status run(const struct command_line *line, const struct pack_settings *settings)
{
	if (line->operand_count != 1 || !settings->output)
		return misused(line, "give one trace, and -o with the dump to write");
	if (strcmp(settings->output, "-") == 0 && isatty(STDOUT_FILENO))
		return misused(line, "a dump is binary, so it is not written to a terminal");
	struct cgdiff_trace *trace;
	if (!spares_inputs(settings->output, line->operands, 1) ||
	    !open_trace(&trace, line->operands[0],
			(struct cgdiff_trace_options){ .jit_map = settings->jit_map,
						       .children = settings->children }))
		return EXIT_TROUBLE;
	const bool ok = convert_trace(cgdiff_pack, trace, settings->output, &settings->view);
	cgdiff_trace_close(trace);
	return ok ? EXIT_SAME : EXIT_TROUBLE;
}

enum exit_status pack_command(int argc, char **argv)
{
	struct pack_settings settings = { 0 };
	const struct option_group groups[] = {
		{ "Options", pack_options, &settings },
		{ "Which calls are kept", view_options, &settings.view },
	};
	struct command_line line = {
		.command = "pack", .usage = usage, .groups = groups, .group_count = COUNT(groups)
	};
	const enum parse_result parsed = parse_command_line(&line, argc, argv);
	const enum exit_status status =
		parsed == PARSE_GO_ON ? run(&line, &settings) : parse_status(parsed);
	cgdiff_rules_free(settings.view.rules);
	return status;
}
