#include "live/launch/tracer.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/system.h"

/* Valgrind appends the platform to a tool's name. */
#define TOOL_NAME "cgdiff"
#ifndef TRACER_PLATFORM
#define TRACER_PLATFORM "amd64-linux" /* No tool was built, but one may be put in place. */
#endif
/* It also takes the name to be relative to its own folder, from which this leads to the root. */
#define TO_ROOT "../../../../../../../../../../../../../../../../../../../.."

enum {
	TRIAL_MS = 30 * SECOND_MS,
	MOST_INTERPRETERS = 4
};

/* Why our tool cannot serve. */
struct obstacle {
	char text[PATH_MAX];
};

PRINTF_LIKE(2) static bool rule_out(struct obstacle *obstacle, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(obstacle->text, sizeof(obstacle->text), format, arguments);
	va_end(arguments);
	return false;
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool takes_arguments(const struct string_list *arguments, struct obstacle *obstacle)
{
	static const char *const callgrinds[] = {
		"--callgrind",    "--ct-",           "--dump-",
		"--compress-",    "--combine-dumps", "--collect-",
		"--zero-before",  "--instr-atstart", "--toggle-collect",
		"--separate-",    "--skip-",         "--fn-",
		"--mangle-names", "--pop-on-jump",   "--branch-sim",
		"--cache",        "--simulate-",     "--I1=",
		"--D1=",          "--L2=",           "--LL=",
	};
	for (size_t i = 0; i < arguments->count; i++)
		for (size_t k = 0; k < COUNT(callgrinds); k++)
			if (starts_with(arguments->at[i], callgrinds[k]))
				return rule_out(obstacle, "%s is an option of callgrind",
						arguments->at[i]);
	return true;
}

/* A script counts as its interpreter. What cannot be read is left for Valgrind to explain. */
static bool takes_program(const struct program *program, struct obstacle *obstacle)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s", program->path);
	for (int i = 0; i <= MOST_INTERPRETERS; i++) {
		const struct file_head file = read_head(path);
		const char *head = file.text;
		if (starts_with(head, ELFMAG) && head[EI_CLASS] == ELFCLASS32)
			return rule_out(obstacle, "%s is a 32-bit program", path);
		if (!starts_with(head, "#!"))
			break;
		const char *name = head + 2 + strspn(head + 2, " \t");
		snprintf(path, sizeof(path), "%.*s", (int)strcspn(name, " \t\n"), name);
	}
	return true;
}

/* It lies beside the command in a build folder, and under the same prefix once installed. */
static bool find_tool(char **option, struct obstacle *obstacle)
{
	static const char *const folders[] = { ".", TRACER_FOLDER };
	char home[PATH_MAX] = "", path[2 * PATH_MAX];
	char *slash =
		readlink("/proc/self/exe", home, sizeof(home) - 1) > 0 ? strrchr(home, '/') : NULL;
	if (!slash)
		return rule_out(obstacle, "cgdiff's own tracer cannot be found without /proc");
	*slash = '\0';
	for (size_t i = 0; i < COUNT(folders); i++) {
		snprintf(path, sizeof(path), "%s/%s/" TOOL_NAME "-" TRACER_PLATFORM, home,
			 folders[i]);
		if (access(path, X_OK) != 0)
			continue;
		*option = format_string("--tool=" TO_ROOT "%s/%s/" TOOL_NAME, home, folders[i]);
		return *option || rule_out(obstacle, "memory has run out");
	}
	return rule_out(obstacle,
			"cgdiff's own tracer is not installed (it is built on x86-64 and arm64, "
			"where Valgrind's valgrind.pc is found)");
}

/* Runs a short command, and keeps the start of what it prints. */
static void read_output(char *const *argv, char *text, size_t size)
{
	struct process process = { 0 };
	int ends[2] = { -1, -1 }, nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const bool started =
		open_pipe(ends) &&
		process_start(&process, &(struct launch){ .argv = argv,
							  .environment = &(struct string_list){ 0 },
							  .streams = { nothing, ends[1], ends[1] },
							  .extra = { -1, -1 },
							  .detached = true });
	const uint64_t deadline = cgdiff_now_ms() + TRIAL_MS;
	size_t length = 0;
	close_fd(&ends[1]);
	for (ssize_t got; started && await_input(&(struct pollfd){ .fd = ends[0] }, 1, deadline) &&
			  (got = read_some(ends[0], text + length, size - 1 - length)) > 0;)
		length += (size_t)got;
	text[length] = '\0';
	process_end(&process);
	close_fd(&ends[0]);
	close_fd(&nothing);
}

/*
 * The tool holds the core of the Valgrind that it was built with. Another version can launch it,
 * but the core must still find the library that it loads into each program. Asked for its version,
 * it tells where it would look, and ends within milliseconds:
 *
 *	--7:1:    main VG_(libdir) = /usr/libexec/valgrind
 *	valgrind-3.19.0
 */
static bool starts_tool(char *valgrind, char *option, struct obstacle *obstacle)
{
	static const char mark[] = "VG_(libdir) = ";
	char output[1 << 14], library[PATH_MAX];
	read_output((char *[]){ valgrind, option, (char[]){ "-d" }, (char[]){ "--version" }, NULL },
		    output, sizeof(output));
	const char *folder = strstr(output, mark);
	if (!folder || !strstr(folder, "\nvalgrind-"))
		return rule_out(obstacle, "%s cannot start cgdiff's own tracer", valgrind);
	folder += strlen(mark);
	snprintf(library, sizeof(library), "%.*s/vgpreload_core-" TRACER_PLATFORM ".so",
		 (int)strcspn(folder, "\n"), folder);
	return access(library, R_OK) == 0 ||
	       rule_out(obstacle,
			"cgdiff's own tracer was built for another Valgrind, and misses %s",
			library);
}

static bool can_serve(struct valgrind *valgrind, const struct program *programs, size_t count,
		      struct obstacle *obstacle)
{
	for (size_t i = 0; i < count; i++)
		if (!takes_program(&programs[i], obstacle))
			return false;
	return takes_arguments(&valgrind->arguments, obstacle) &&
	       find_tool(&valgrind->own_tool, obstacle) &&
	       starts_tool(valgrind->path, valgrind->own_tool, obstacle);
}

bool choose_tracer(struct valgrind *valgrind, const struct program *programs, size_t count)
{
	struct variation *variation = &valgrind->variation;
	const char *needed_by = variation->is_on ? "vary" : valgrind->needs_own_tool;
	struct obstacle obstacle;
	if (variation->is_on ? valgrind->pin_given && !valgrind->pin.is_on : variation->is.seed) {
		complain(variation->is_on
				 ? "--vary pins what it does not vary, so it excludes --no-pin"
				 : "--seed needs --vary; to pin a run by a seed, use --pin=SEED");
		return false;
	}
	if (variation->is.choice_count > 0 &&
	    !(variation->is.sources & (CGDIFF_VARY_THREADS | CGDIFF_VARY_MEMORY))) {
		complain("--choices needs --vary with threads or memory");
		return false;
	}
	if (variation->is.sources && !variation->is.seed)
		variation->is.seed = 1;
	if (valgrind->tracer == TRACER_CALLGRIND) {
		if (needed_by)
			complain("--%s needs cgdiff's own tracer; leave out --tracer callgrind",
				 needed_by);
		return !needed_by;
	}
	if (can_serve(valgrind, programs, count, &obstacle))
		return true;
	free(valgrind->own_tool);
	valgrind->own_tool = NULL;
	if (needed_by)
		complain("--%s does not work with callgrind, and %s", needed_by, obstacle.text);
	else if (valgrind->tracer == TRACER_OWN)
		complain("--tracer cgdiff cannot be used: %s", obstacle.text);
	else
		complain("recording with callgrind, which is slower, because %s", obstacle.text);
	return !needed_by && valgrind->tracer != TRACER_OWN;
}
