/*
 * The breakpoint goes on an address, never on a function: gdb would also stop in inlined copies and
 * in namesakes, which the trace did not count.
 */
#include "report/gdb.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/model/sections.h"
#include "support/quote.h"

/* Valgrind shows a program none of these, so glibc picked its string functions without them. */
#define HIDE_NEWER_CPU_FEATURES                                                                    \
	"GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD,-RTM"

/* How the program was run. */
struct invocation {
	struct string_list words, environment;
	const char *input, *folder;
	uint32_t execs; /* That gdb must let pass before the program is the right one. */
};

struct side_files {
	struct cgdiff_trace *trace;
	struct cgdiff_binaries *binaries;
};

/* A string that is written like a file. */
struct string_stream {
	FILE *file;
	char *text;
	size_t size;
};

static bool begin(struct string_stream *stream)
{
	stream->text = NULL;
	stream->file = checked(open_memstream(&stream->text, &stream->size));
	return stream->file != NULL;
}

static char *finish(struct string_stream *stream)
{
	if (fclose(stream->file) == 0)
		return stream->text;
	free(stream->text);
	return checked(NULL);
}

static bool gather_facts(const struct cgdiff_trace *trace, const char *key,
			 struct string_list *values)
{
	const char *value;
	for (size_t position = 0; (value = cgdiff_trace_fact(trace, key, &position));)
		if (!string_list_add(values, format_string("%s", value)))
			return false;
	return true;
}

/* Valgrind's banner puts a backslash before a space, and before <, > and a backslash. */
static bool split_banner(const char *command, struct string_list *words)
{
	while (command && *command) {
		char *word = checked(calloc(strlen(command) + 1, 1));
		if (!string_list_add(words, word))
			return false;
		for (; *command && *command != ' '; command++) {
			command += command[0] == '\\' && command[1];
			*word++ = *command;
		}
		command += *command == ' ';
	}
	return true;
}

static bool read_invocation(struct invocation *invocation, struct cgdiff_trace *trace)
{
	invocation->input = cgdiff_trace_fact(trace, "stdin", &(size_t){ 0 });
	invocation->folder = cgdiff_trace_fact(trace, "folder", &(size_t){ 0 });
	return gather_facts(trace, "environment", &invocation->environment) &&
	       gather_facts(trace, "argument", &invocation->words) &&
	       (invocation->words.count > 0 ||
		split_banner(cgdiff_trace_info(trace)->command, &invocation->words));
}

/* Takes `command` over. NULL fails. */
static bool put_ex(FILE *file, char *command)
{
	if (!command)
		return false;
	fputs(" -ex ", file);
	put_shell_word(file, command);
	free(command);
	return true;
}

/* gdb hands both the wrapper and the arguments to a shell of its own. */
static char *shell_setting(const char *start, char *const *words, size_t count, const char *input)
{
	struct string_stream stream;
	if (!begin(&stream))
		return NULL;
	fputs(start, stream.file);
	for (size_t i = 0; i < count; i++) {
		fputc(' ', stream.file);
		put_shell_word(stream.file, words[i]);
	}
	if (input) {
		fputs(" < ", stream.file);
		put_shell_word(stream.file, input);
	}
	return finish(&stream);
}

static bool is_library(const char *object)
{
	return strstr(object, ".so") && strncmp(object, "ld-", 3) != 0;
}

/* The name that is loaded, libfoo.so.1, may be a link to the object, libfoo-1.2.so. */
static char *catch_loading(const char *object)
{
	size_t length = 0;
	while (strncmp(object + length, ".so", 3) != 0 &&
	       !(object[length] == '-' && isdigit((unsigned char)object[length + 1])))
		length++;
	char *stem = format_string("%.*s", (int)length, object);
	for (char *c = stem; c && *c; c++)
		if (!isalnum((unsigned char)*c) && (unsigned char)*c < 0x80)
			*c = '.';
	char *command = stem ? format_string("tcatch load /%s[-.]", stem) : NULL;
	free(stem);
	return command;
}

/* A name for the address that gdb cannot take for another, or NULL. */
static const char *unique_name(struct cgdiff_binaries *binaries, const struct cgdiff_call *call)
{
	const struct cgdiff_function *function =
		cgdiff_binaries_function(binaries, call->object, call->offset);
	if (!function || function->address != call->offset || function->name[0] == '_')
		return NULL;
	for (const char *c = function->name; *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '_')
			return NULL;
	/* gdb knows a clone, f.part.0, by the name of its original too. */
	return cgdiff_binaries_count_named(binaries, call->object, function->name) == 1
		       ? function->name
		       : NULL;
}

/* An offset below where the object is mapped is relative; a program that is not PIE has others. */
static char *break_at_offset(const struct cgdiff_call *call)
{
	struct string_stream stream;
	if (!begin(&stream))
		return NULL;
	fputs("python base = min(int(line.split()[0], 16) for line in gdb.execute(\"info proc "
	      "mappings\", to_string=True).splitlines() if line.rstrip().endswith(\"/",
	      stream.file);
	for (const unsigned char *c = (const unsigned char *)call->object; *c; c++)
		if (*c < ' ' || *c == '"' || *c == '\\')
			fprintf(stream.file, "\\%03o", *c);
		else
			fputc(*c, stream.file);
	fprintf(stream.file,
		"\")); at = 0x%" PRIx64
		"; gdb.execute(\"break *%%d\" %% (at + base * (at < base)))",
		call->offset);
	return finish(&stream);
}

/* Stops at the first instruction of the right program. */
static bool put_start(FILE *file, uint32_t execs)
{
	if (execs == 0)
		return put_ex(file, format_string("starti"));
	return put_ex(file, format_string("tcatch exec")) &&
	       put_ex(file, format_string("ignore $bpnum %" PRIu32, execs - 1)) &&
	       put_ex(file, format_string("run"));
}

/* Runs until the object is mapped, and not further: a name must not yet mean a library's. */
static bool put_breakpoint(FILE *file, uint32_t execs, const struct cgdiff_call *call,
			   struct cgdiff_binaries *binaries)
{
	if (is_library(call->object))
		return (execs == 0 || put_start(file, execs)) &&
		       put_ex(file, catch_loading(call->object)) &&
		       put_ex(file, format_string("%s", execs == 0 ? "run" : "continue")) &&
		       put_ex(file, break_at_offset(call));
	const char *name = unique_name(binaries, call);
	return put_start(file, execs) &&
	       put_ex(file, name ? format_string("eval \"break *%%lu\", (unsigned long) &%s", name)
				 : break_at_offset(call));
}

static bool is_cpu_variant(const struct cgdiff_trace *trace, const struct cgdiff_call *call)
{
	struct cgdiff_call logged;
	for (size_t i = 0; cgdiff_trace_symbol(trace, i, &logged); i++)
		if (logged.offset == call->offset && strcmp(logged.object, call->object) == 0)
			return (call->flags & CGDIFF_CALL_RUNTIME) &&
			       (strstr(logged.name, "_avx") ||
				(logged.flags & CGDIFF_CALL_UNNAMED));
	return false;
}

static bool put_setup(FILE *file, const struct invocation *invocation)
{
	const struct string_list *words = &invocation->words, *variables = &invocation->environment;
	char here[PATH_MAX];
	fputs("gdb -q", file);
	if (invocation->folder &&
	    (!getcwd(here, sizeof(here)) || strcmp(here, invocation->folder) != 0)) {
		fputs(" --cd ", file);
		put_shell_word(file, invocation->folder);
	}
	return (variables->count == 0 ||
		put_ex(file, shell_setting("set exec-wrapper env", variables->at, variables->count,
					   NULL))) &&
	       (!invocation->input ||
		put_ex(file, shell_setting("set args", words->at + 1, words->count - 1,
					   invocation->input)));
}

static char *write_command(const struct invocation *invocation, const struct cgdiff_place *place,
			   struct cgdiff_binaries *binaries)
{
	struct string_stream stream;
	if (!begin(&stream))
		return NULL;
	const bool ok =
		put_setup(stream.file, invocation) &&
		put_breakpoint(stream.file, invocation->execs, &place->call, binaries) &&
		(place->entry == 1 ||
		 put_ex(stream.file, format_string("ignore $bpnum %" PRIu64, place->entry - 1)));
	fputs(" -ex continue --args", stream.file);
	for (size_t i = 0; i < (invocation->input ? 1 : invocation->words.count); i++) {
		fputc(' ', stream.file);
		put_shell_word(stream.file, invocation->words.at[i]);
	}
	char *command = finish(&stream);
	if (ok)
		return command;
	free(command);
	return NULL;
}

/* A binary that the user names stands in for the one that was run. */
static bool choose_program(struct invocation *invocation, struct cgdiff_binaries *binaries)
{
	const struct cgdiff_binary *given = cgdiff_binaries_given(binaries);
	char *path = given && !is_library(given->object) ? realpath(given->path, NULL) : NULL;
	if (invocation->words.count == 0 || !path)
		return !path || string_list_add(&invocation->words, path);
	free(invocation->words.at[0]);
	invocation->words.at[0] = path;
	return true;
}

/* A wrapper may be a script, which gdb can start only through another program. */
static bool go_through_env(struct invocation *invocation, uint32_t execs)
{
	struct string_list *words = &invocation->words;
	if (!string_list_add(words, format_string("env")))
		return false;
	char *env = words->at[words->count - 1];
	memmove(words->at + 1, words->at, (words->count - 1) * sizeof(*words->at));
	words->at[0] = env;
	invocation->execs = execs + 1;
	return true;
}

static const char *find_obstacle(const struct cgdiff_place *place,
				 const struct invocation *invocation,
				 const struct side_files *files)
{
	if (place->action == CGDIFF_ABSENT)
		return "it has no matching place";
	if (place->process)
		return "the call is in a child process; record that program alone";
	if (cgdiff_trace_fact(files->trace, "partial", &(size_t){ 0 }))
		return "its trace holds only part of the run, so the calls cannot be counted";
	if (place->call.flags & CGDIFF_CALL_SYSCALL)
		return "a system call has no address to stop at; compare without --syscalls";
	if ((place->call.flags & (CGDIFF_CALL_SIGNAL | CGDIFF_CALL_GENERATED)) ||
	    !*place->call.object)
		return "the call has no address in a file";
	if (place->entry == 0)
		return cgdiff_trace_fact(files->trace, "rule", &(size_t){ 0 })
			       ? "its trace was pruned, so the calls cannot be counted"
			       : "its trace does not show how often that address was reached";
	if (invocation->words.count == 0)
		return "its trace does not name the program; give it with --binary-a or --binary-b";
	if (!(place->call.flags & CGDIFF_CALL_RUNTIME) &&
	    cgdiff_binaries_find(files->binaries, place->call.object)->changed)
		return "its binary has changed since the trace was recorded";
	return NULL;
}

static bool note_limits(struct report *report, int side, const struct cgdiff_place *place)
{
	if (place->action == CGDIFF_ENDS &&
	    !string_list_add(&report->notes,
			     format_string("gdb stops %c at its last call", side_letter(side))))
		return false;
	return report->summary->threads[side] < 2 || place->entry == 1 ||
	       string_list_add(&report->notes,
			       format_string("gdb counts the calls of all of %c's threads, so it "
					     "may stop at another call if they take other turns",
					     side_letter(side)));
}

static bool find_command(struct report *report, int side, const struct cgdiff_place *place,
			 const struct side_files *files)
{
	struct invocation invocation = { 0 };
	bool ok = read_invocation(&invocation, files->trace) &&
		  (place->execs > 0 ? go_through_env(&invocation, place->execs)
				    : choose_program(&invocation, files->binaries));

	const char *obstacle = ok ? find_obstacle(place, &invocation, files) : NULL;
	if (obstacle) {
		ok = string_list_add(&report->notes,
				     format_string("There is no gdb command for %c: %s",
						   side_letter(side), obstacle));
	} else if (ok) {
		if (is_cpu_variant(files->trace, &place->call))
			ok = string_list_add(&invocation.environment,
					     format_string(HIDE_NEWER_CPU_FEATURES));
		report->gdb[side] = ok ? write_command(&invocation, place, files->binaries) : NULL;
		ok = report->gdb[side] && note_limits(report, side, place);
	}
	string_list_free(&invocation.words);
	string_list_free(&invocation.environment);
	return ok;
}

/* A cause that lies after a fork or an exec is not counted, so gdb could not find it. */
static bool can_stop_at_cause(const struct report *report)
{
	const struct cgdiff_step *cause = shown_cause(report);
	return cause && (cause->passes[CGDIFF_A] > 0 || cause->passes[CGDIFF_B] > 0);
}

/* The cause; else where the calls diverge; else the call of the first differing value or branch. */
static struct cgdiff_place choose_place(const struct report *report, int side)
{
	const struct cgdiff_summary *summary = report->summary;
	const struct cgdiff_step *cause = report->gdb_stops_at_cause ? shown_cause(report) : NULL;
	struct cgdiff_place place = { .action = CGDIFF_ABSENT, .call.object = "" };
	if (cause && cause->stack_depth[side] > 0) {
		const struct cgdiff_frame *frame =
			&cause->stack[side][cause->stack_depth[side] - 1];
		place = (struct cgdiff_place){ .call = frame->call, .entry = cause->passes[side] };
		place.call.offset = frame->site;
	}
	if (cause || summary->first)
		return cause ? place : *summary->first->side[side];
	for (size_t i = summary->first_count; i-- > 0;) {
		const struct cgdiff_place *own = summary->firsts[i]->side[side];
		if ((summary->firsts[i]->aspect &
		     (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES)) &&
		    own && own->stack_depth > 0)
			place = (struct cgdiff_place){
				.process = own->process,
				.call = own->stack[own->stack_depth - 1].call,
				.entry = own->stack[own->stack_depth - 1].ordinal
			};
	}
	return place;
}

bool find_gdb_commands(struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	bool ok = true;
	report->gdb_stops_at_cause = can_stop_at_cause(report);
	for (int side = 0; ok && summary->ordered && (summary->first || summary->lead) && side < 2;
	     side++) {
		const struct cgdiff_place place = choose_place(report, side);
		struct side_files files = { .trace = summary->traces[side] };
		struct cgdiff_error err;
		ok = succeeded(cgdiff_binaries_new(&files.binaries, files.trace,
						   report->settings->binaries[side], &err),
			       &err) &&
		     find_command(report, side, &place, &files);
		cgdiff_binaries_free(files.binaries);
	}
	return ok;
}
