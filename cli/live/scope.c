/*
 * Callgrind has one switch for the whole process, so a second thread would be logged in the first
 * one's scope, or turn logging off. It also knows a function only by its exact name.
 */
#include "live/scope.h"

#include <string.h>

#include "source/elf_file.h"

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strncmp(text, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

/* Whether it uses only the C library, and nothing in it that can start a thread or a stack, or a
 * child, which would go unnoticed outside the scope. */
static bool stays_single_threaded(const struct elf_file *elf)
{
	static const char *const libraries[] = { "libc.so.", "libm.so.", "ld-linux" };
	static const char *const starters[] = {
		"pthread_create", "thrd_create",   "clone",        "syscall",    "dlopen",
		"dlmopen",        "dlsym",         "timer_create", "aio_",       "lio_listio",
		"mq_notify",      "getaddrinfo_a", "swapcontext",  "setcontext", "fork",
		"_Fork",          "daemon",        "system",       "popen",      "posix_spawn",
	};
	for (size_t at = 0; at < elf->dynamic_names_size;) {
		const char *name = elf->dynamic_names + at;
		if (strstr(name, ".so") && !starts_with_any(name, libraries, COUNT(libraries)))
			return false;
		/* The linker stores a name that is the tail of another only once. */
		for (; elf->dynamic_names[at]; at++)
			if (starts_with_any(elf->dynamic_names + at, starters, COUNT(starters)))
				return false;
		at++;
	}
	return elf->dynamic_names_size > 1;
}

/* Whether the rule can match just one function: it has no namesake and no clone. */
static bool names_one_function(const struct elf_file *elf, const char *name)
{
	size_t exact = 0;
	for (size_t i = 0; i < elf->function_count; i++) {
		const char *other = elf->functions[i].name;
		const bool is_clone =
			strncmp(other, name, strlen(name)) == 0 && other[strlen(name)] == '.';
		if (is_clone || (strncmp(other, "_Z", 2) == 0 && strstr(other, name)))
			return false;
		exact += strcmp(other, name) == 0;
	}
	return exact == 1;
}

const char *safe_scope(const struct view_settings *view, const struct program *program)
{
	static const char keyword[] = "focus ";
	struct elf_file elf;
	/* Other rules may depend on callers, and system calls are logged outside a scope too. */
	if (cgdiff_rules_count(view->rules) != 1 || view->syscalls)
		return NULL;
	const char *rule = cgdiff_rules_text(view->rules, 0);
	if (strncmp(rule, keyword, strlen(keyword)) != 0 || !elf_load(&elf, program->path))
		return NULL;
	const char *name = rule + strlen(keyword);
	const bool safe = stays_single_threaded(&elf) && names_one_function(&elf, name);
	elf_free(&elf);
	return safe ? name : NULL;
}
