#include "live/session/request.h"

#include <string.h>

#include "support/console.h"

const char *parse_request(struct request *request, const char *bytes, size_t length)
{
	static const char *const verbs[] = {
		[VERB_STATUS] = "status",     [VERB_PAUSE] = "pause", [VERB_RESUME] = "resume",
		[VERB_SNAPSHOT] = "snapshot", [VERB_STOP] = "stop",
	};
	if (length >= LONGEST_REQUEST)
		return "the request is too long";
	if (memchr(bytes, '\0', length))
		return "the request is not text";
	length -= length > 0 && bytes[length - 1] == '\n';
	const char *space = memchr(bytes, ' ', length);
	const size_t verb_length = space ? (size_t)(space - bytes) : length;
	size_t verb = 0;
	while (verb < COUNT(verbs) &&
	       (strlen(verbs[verb]) != verb_length || memcmp(verbs[verb], bytes, verb_length) != 0))
		verb++;
	if (verb == COUNT(verbs))
		return "the verb must be status, pause, resume, snapshot or stop";
	*request = (struct request){ .verb = (enum verb)verb };
	if (space)
		memcpy(request->path, space + 1, length - verb_length - 1);
	if (request->verb != VERB_SNAPSHOT)
		return space ? "only snapshot takes a file" : NULL;
	return request->path[0] == '/' ? NULL : "snapshot needs the path of the dump to write";
}
