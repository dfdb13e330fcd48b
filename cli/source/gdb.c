/*
 * The breakpoint goes on an address, never on a function: gdb would also stop in inlined copies and
 * in namesakes, which the trace did not count.
 */
#include "source/gdb.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/quote.h"

/* Valgrind shows a program none of these, so glibc picked its string functions without them. */
#define HIDE_NEWER_CPU_FEATURES                                                                    \
	"GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD,-RTM"

/* How the program was run. */
struct invocation {
	struct string_list words, environment;
	const char *input, *folder;
};

/* A string that is written like a file. */
struct draft {
	FILE *file;
	char *text;
	size_t size;
};

static bool begin(struct draft *draft)
{
	draft->text = NULL;
	draft->file = checked(open_memstream(&draft->text, &draft->size));
	return draft->file != NULL;
}

static char *finish(struct draft *draft)
{
	if (fclose(draft->file) == 0)
		return draft->text;
	free(draft->text);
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

static bool recall(struct invocation *invocation, struct cgdiff_trace *trace)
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
	struct draft draft;
	if (!begin(&draft))
		return NULL;
	fputs(start, draft.file);
	for (size_t i = 0; i < count; i++) {
		fputc(' ', draft.file);
		put_shell_word(draft.file, words[i]);
	}
	if (input) {
		fputs(" < ", draft.file);
		put_shell_word(draft.file, input);
	}
	return finish(&draft);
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
static const char *unique_name(const struct binary *binary, uint64_t address)
{
	const struct elf_function *function =
		binary ? elf_function_before(&binary->elf, address) : NULL;
	if (!function || function->address != address)
		return NULL;
	/* gdb knows a clone, f.part.0, by the name of its original too. */
	const size_t length = strlen(function->name);
	for (size_t i = 0; i < binary->elf.function_count; i++) {
		const struct elf_function *other = &binary->elf.functions[i];
		if (other != function && strcspn(other->name, ".") == length &&
		    strncmp(other->name, function->name, length) == 0)
			return NULL;
	}
	for (const char *c = function->name; *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '_')
			return NULL;
	return function->name[0] == '_' ? NULL : function->name;
}

/* An offset below where the object is mapped is relative; a program that is not PIE has others. */
static char *break_at_offset(const struct cgdiff_call *call)
{
	struct draft draft;
	if (!begin(&draft))
		return NULL;
	fputs("python base = min(int(line.split()[0], 16) for line in gdb.execute(\"info proc "
	      "mappings\", to_string=True).splitlines() if line.rstrip().endswith(\"/",
	      draft.file);
	for (const unsigned char *c = (const unsigned char *)call->object; *c; c++)
		if (*c < ' ' || *c == '"' || *c == '\\')
			fprintf(draft.file, "\\%03o", *c);
		else
			fputc(*c, draft.file);
	fprintf(draft.file,
		"\")); at = 0x%" PRIx64
		"; gdb.execute(\"break *%%d\" %% (at + base * (at < base)))",
		call->offset);
	return finish(&draft);
}

/* Runs until the object is mapped, and not further: a name must not yet mean a library's. */
static bool put_breakpoint(FILE *file, const struct cgdiff_call *call, struct binaries *binaries)
{
	if (is_library(call->object))
		return put_ex(file, catch_loading(call->object)) &&
		       put_ex(file, format_string("run")) && put_ex(file, break_at_offset(call));
	const char *name = unique_name(find_binary(binaries, call->object), call->offset);
	return put_ex(file, format_string("starti")) &&
	       put_ex(file, name ? format_string("eval \"break *%%lu\", (unsigned long) &%s", name)
				 : break_at_offset(call));
}

static bool is_cpu_variant(const struct cgdiff_trace *trace, const struct cgdiff_call *call)
{
	struct cgdiff_call logged;
	for (size_t i = 0; cgdiff_trace_symbol(trace, i, &logged); i++)
		if (logged.offset == call->offset && strcmp(logged.object, call->object) == 0)
			return (call->flags & CGDIFF_CALL_RUNTIME) &&
			       (strstr(logged.name, "_avx") || strncmp(logged.name, "0x", 2) == 0);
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

static char *write_command(const struct invocation *invocation, const struct cgdiff_point *point,
			   struct binaries *binaries)
{
	struct draft draft;
	if (!begin(&draft))
		return NULL;
	const bool ok =
		put_setup(draft.file, invocation) &&
		put_breakpoint(draft.file, &point->call, binaries) &&
		(point->entry == 1 ||
		 put_ex(draft.file, format_string("ignore $bpnum %" PRIu64, point->entry - 1)));
	fputs(" -ex continue --args", draft.file);
	for (size_t i = 0; i < (invocation->input ? 1 : invocation->words.count); i++) {
		fputc(' ', draft.file);
		put_shell_word(draft.file, invocation->words.at[i]);
	}
	char *command = finish(&draft);
	if (ok)
		return command;
	free(command);
	return NULL;
}

/* A binary that the user names stands in for the one that was run. */
static bool choose_program(struct invocation *invocation, struct binaries *binaries)
{
	const char *given = binaries->given ? object_of_given(binaries) : NULL;
	if (!given || is_library(given))
		return true;
	char *path = realpath(binaries->given, NULL);
	if (invocation->words.count == 0 || !path)
		return !path || string_list_add(&invocation->words, path);
	free(invocation->words.at[0]);
	invocation->words.at[0] = path;
	return true;
}

static bool is_stale(struct binaries *binaries, const char *object)
{
	find_binary(binaries, object);
	for (const struct binary *binary = binaries->known; binary; binary = binary->next)
		if (strcmp(binary->object, object) == 0)
			return binary->stale;
	return false;
}

static const char *find_obstacle(const struct cgdiff_point *point,
				 const struct invocation *invocation, struct binaries *binaries)
{
	if (point->action == CGDIFF_ABSENT)
		return "it has no call in that thread";
	if (cgdiff_trace_fact(binaries->trace, "partial", &(size_t){ 0 }))
		return "its trace holds only part of the run, so the calls cannot be counted";
	if (is_syscall(&point->call))
		return "a system call has no address to stop at; compare without --syscalls";
	if ((point->call.flags & CGDIFF_CALL_SIGNAL) || strcmp(point->call.object, "???") == 0 ||
	    !*point->call.object)
		return "the call has no address in a file";
	if (point->entry == 0)
		return cgdiff_trace_fact(binaries->trace, "rule", &(size_t){ 0 })
			       ? "its trace was pruned, so the calls cannot be counted"
			       : "its trace does not show how often that address was reached";
	if (invocation->words.count == 0)
		return "its trace does not name the program; give it with --binary-a or --binary-b";
	if (!(point->call.flags & CGDIFF_CALL_RUNTIME) && is_stale(binaries, point->call.object))
		return "its binary has changed since the trace was recorded";
	return NULL;
}

static bool note_limits(struct findings *findings, int side, const struct cgdiff_summary *summary)
{
	const struct cgdiff_point *point = summary->first->side[side];
	if (point->action == CGDIFF_ENDS &&
	    !string_list_add(&findings->notes,
			     format_string("gdb stops %c at its last call", side_letter(side))))
		return false;
	return summary->threads[side] < 2 || point->entry == 1 ||
	       string_list_add(&findings->notes,
			       format_string("gdb counts the calls of all of %c's threads, so it "
					     "may stop at another call if they take other turns",
					     side_letter(side)));
}

bool find_gdb_command(struct findings *findings, int side, const struct cgdiff_summary *summary,
		      struct binaries *binaries)
{
	const struct cgdiff_point *point = summary->first->side[side];
	struct invocation invocation = { 0 };
	bool ok = recall(&invocation, binaries->trace) && choose_program(&invocation, binaries);
	const char *obstacle = ok ? find_obstacle(point, &invocation, binaries) : NULL;
	if (obstacle) {
		ok = string_list_add(&findings->notes,
				     format_string("There is no gdb command for %c: %s",
						   side_letter(side), obstacle));
	} else if (ok) {
		if (is_cpu_variant(binaries->trace, &point->call))
			ok = string_list_add(&invocation.environment,
					     format_string(HIDE_NEWER_CPU_FEATURES));
		findings->gdb[side] = ok ? write_command(&invocation, point, binaries) : NULL;
		ok = findings->gdb[side] && note_limits(findings, side, summary);
	}
	string_list_free(&invocation.words);
	string_list_free(&invocation.environment);
	return ok;
}
