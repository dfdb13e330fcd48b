/* The stack that the command line picks out of Valgrind's messages. */
#include <string.h>

#include "live/session/backtrace.h"
#include "support/fuzz.h"

static void check_backtrace(const char *log, size_t length)
{
	struct backtrace whole = { 0 }, halves = { 0 };
	backtrace_scan(&whole, log, length);
	backtrace_scan(&halves, log, length / 2);
	backtrace_scan(&halves, log + length / 2, length - length / 2);
	fuzz_require(strcmp(whole.text, halves.text) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_backtrace(size ? (const char *)data : "", size);
	return 0;
}
