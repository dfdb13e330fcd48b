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

/* Whether the fact is a limit of this kind, in the form of any version. */
static bool states_doubt(struct cg_span fact, enum cgdiff_doubt doubt)
{
	return (cg_take(&fact, CG_FACT_LIMIT "=") || cg_take(&fact, CG_FACT_DOUBT "=")) &&
	       cg_doubt_named(cg_span_head(fact, strcspn(fact.at, " "))) == doubt;
}

bool cg_facts_have_doubt(const struct cg_facts *facts, enum cgdiff_doubt doubt)
{
	for (size_t i = 0; i < facts->entries.count; i++)
		if (states_doubt(cg_span_of(facts->entries.at[i]), doubt))
			return true;
	return false;
}

enum cgdiff_ending cg_facts_ending(const struct cg_facts *facts)
{
	const char *name = cg_facts_get(facts, CG_FACT_ENDING);
	for (enum cgdiff_ending e = CGDIFF_ENDING_EXIT; name && e <= CGDIFF_ENDING_CUT_OFF; e++)
		if (strcmp(name, cgdiff_ending_name(e)) == 0)
			return e;
	return CGDIFF_ENDING_UNKNOWN;
}

void cg_facts_drop_ending(struct cg_facts *facts)
{
	struct cg_strings *entries = &facts->entries;
	size_t kept = 0;
	for (size_t i = 0; i < entries->count; i++) {
		const struct cg_span entry = cg_span_of(entries->at[i]);
		if (states_doubt(entry, CGDIFF_DOUBT_CUT_OFF) ||
		    cg_is_one_of(cg_fact_key(entry.at),
				 CG_FACT_ENDING " " CG_FACT_SIGNAL " " CG_FACT_CRASH_REPORT
						" " CG_FACT_EXIT_STATUS))
			free(entries->at[i]);
		else
			entries->at[kept++] = entries->at[i];
	}
	entries->count = kept;
}

static const char *const doubt_names[] = {
	[CGDIFF_DOUBT_OTHER] = "other",
	[CGDIFF_DOUBT_CUT_OFF] = "cut-off",
	[CGDIFF_DOUBT_CHILDREN] = "children",
	[CGDIFF_DOUBT_SHARED_LOG] = "shared-log",
	[CGDIFF_DOUBT_MISSING_CALLS] = "missing-calls",
	[CGDIFF_DOUBT_GUESSED_CALLERS] = "guessed-callers",
	[CGDIFF_DOUBT_DEPTH_CAP] = "depth-cap",
	[CGDIFF_DOUBT_NAMESAKES] = "namesakes",
	[CGDIFF_DOUBT_OFFSETS] = "offsets",
	[CGDIFF_DOUBT_SIGCHLD] = "sigchld",
	[CGDIFF_DOUBT_EXIT_STATUS] = "exit-status",
	[CGDIFF_DOUBT_UNCOUNTED] = "uncounted",
	[CGDIFF_DOUBT_UNREAD] = "unread",
	[CGDIFF_DOUBT_IDLE_RULE] = "idle-rule",
	[CGDIFF_DOUBT_VALGRIND] = "valgrind",
	[CGDIFF_DOUBT_MISSING_OUTPUT] = "missing-output",
	[CGDIFF_DOUBT_INCOMPARABLE] = "incomparable",
	[CGDIFF_DOUBT_DISTURBED] = "disturbed",
};

const char *cgdiff_doubt_name(enum cgdiff_doubt doubt)
{
	return doubt_names[(size_t)doubt < CG_COUNT(doubt_names) ? doubt : CGDIFF_DOUBT_OTHER];
}

enum cgdiff_doubt cg_doubt_named(struct cg_span name)
{
	size_t doubt = CG_COUNT(doubt_names) - 1;
	while (doubt > CGDIFF_DOUBT_OTHER && !cg_equals(name, doubt_names[doubt]))
		doubt--;
	return (enum cgdiff_doubt)doubt;
}

const char *cgdiff_aspect_name(enum cgdiff_aspect aspect)
{
	static const char *const names_by_bit[] = { "input", "code",   "values", "branches",
						    "calls", "output", "status", "counts" };
	for (size_t bit = 0; bit < CG_COUNT(names_by_bit); bit++)
		if (aspect == 1U << bit)
			return names_by_bit[bit];
	return "unknown";
}

uint32_t cg_aspect_named(struct cg_span name)
{
	uint32_t aspect = CGDIFF_ASPECT_COUNTS;
	while (aspect && !cg_equals(name, cgdiff_aspect_name((enum cgdiff_aspect)aspect)))
		aspect >>= 1;
	return aspect;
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
