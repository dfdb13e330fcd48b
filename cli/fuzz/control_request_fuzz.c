/* What a client sends to a control socket. */
#include <string.h>

#include "live/session/request.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct request request;
	const char *problem = parse_request(&request, size ? (const char *)data : "", size);
	fuzz_touch(problem);
	if (!problem) {
		fuzz_require(request.verb <= VERB_STOP && strlen(request.path) < size);
		fuzz_require(request.path[0] == (request.verb == VERB_SNAPSHOT ? '/' : '\0'));
	}
	return 0;
}
