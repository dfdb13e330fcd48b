#include "live/session/backtrace.h"

#include <stdio.h>
#include <string.h>

/* Frames come innermost first. Returns whether there was room. */
static bool add_caller(struct backtrace *backtrace, const char *frame)
{
	char longer[sizeof(backtrace->text)];
	const int length = snprintf(longer, sizeof(longer), "%s%s%s", frame,
				    backtrace->text[0] ? " > " : "", backtrace->text);
	if (length < 0 || (size_t)length >= sizeof(longer))
		return false;
	memcpy(backtrace->text, longer, (size_t)length + 1);
	return true;
}

/* A frame is "==7==    by 0x1092C0: main (w.c:9)". */
static void read_line(struct backtrace *backtrace, const char *line)
{
	if (strstr(line, "== Process terminating with default action")) {
		backtrace->open = !backtrace->text[0];
		return;
	}
	const char *address = strstr(line, backtrace->text[0] ? "    by 0x" : "    at 0x");
	const char *name = address ? strstr(address, ": ") : NULL;
	if (backtrace->open)
		backtrace->open = name && add_caller(backtrace, name + strlen(": "));
}

void backtrace_scan(struct backtrace *backtrace, const char *bytes, size_t length)
{
	for (const char *end = bytes + length, *line;
	     (line = next_line(&backtrace->splitter, &bytes, end));)
		read_line(backtrace, line);
}
