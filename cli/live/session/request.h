/*
 * What passes over a control socket. The client sends a verb, and for a snapshot a space and an
 * absolute path, and then closes its half. The answer is "ok" or "error" on a line, and then text.
 */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

#define ANSWER_OK "ok\n"
#define ANSWER_ERROR "error\n"
#define LONGEST_REQUEST 4200

enum verb {
	VERB_STATUS,
	VERB_PAUSE,
	VERB_RESUME,
	VERB_SNAPSHOT,
	VERB_STOP,
};

struct request {
	enum verb verb;
	char path[LONGEST_REQUEST]; /* Of a snapshot. */
};

/* Returns what is wrong with it, or NULL. One newline may follow. */
const char *parse_request(struct request *request, const char *bytes, size_t length);

#endif
