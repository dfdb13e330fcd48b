#include "trace/facts.h"

bool cg_facts_add(struct cg_facts *facts, const char *key, struct cg_span value,
		  struct cgdiff_error *err)
{
	return cg_strings_printf(&facts->entries, err, "%s=%.*s", key, (int)value.length, value.at);
}

const char *cg_facts_next(const struct cg_facts *facts, const char *key, size_t *position)
{
	const size_t length = strlen(key);
	while (*position < facts->entries.count) {
		const char *entry = facts->entries.at[(*position)++];
		if (strncmp(entry, key, length) == 0 && entry[length] == '=')
			return entry + length + 1;
	}
	return NULL;
}

const char *cg_facts_get(const struct cg_facts *facts, const char *key)
{
	const char *last = NULL, *value;
	for (size_t position = 0; (value = cg_facts_next(facts, key, &position));)
		last = value;
	return last;
}

const char *cg_signal_name(uint32_t number)
{
	static const char *const names[] = {
		NULL,       "SIGHUP",  "SIGINT",    "SIGQUIT", "SIGILL",  "SIGTRAP",   "SIGABRT",
		"SIGBUS",   "SIGFPE",  "SIGKILL",   "SIGUSR1", "SIGSEGV", "SIGUSR2",   "SIGPIPE",
		"SIGALRM",  "SIGTERM", "SIGSTKFLT", "SIGCHLD", "SIGCONT", "SIGSTOP",   "SIGTSTP",
		"SIGTTIN",  "SIGTTOU", "SIGURG",    "SIGXCPU", "SIGXFSZ", "SIGVTALRM", "SIGPROF",
		"SIGWINCH", "SIGIO",   "SIGPWR",    "SIGSYS",
	};
	return number < CG_COUNT(names) ? names[number] : NULL;
}

const char *cgdiff_ending_name(enum cgdiff_ending ending)
{
	static const char *const names[] = {
		[CGDIFF_ENDING_UNKNOWN] = "unknown", [CGDIFF_ENDING_EXIT] = "exit",
		[CGDIFF_ENDING_SIGNAL] = "signal",   [CGDIFF_ENDING_EXEC] = "exec",
		[CGDIFF_ENDING_CUT_OFF] = "cut-off",
	};
	return (size_t)ending < CG_COUNT(names) ? names[ending] : names[CGDIFF_ENDING_UNKNOWN];
}
