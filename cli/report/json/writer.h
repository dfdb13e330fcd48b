/* Writes JSON as it goes. A key is NULL inside an array and at the top. */
#ifndef CLI_JSON_WRITER_H
#define CLI_JSON_WRITER_H

#include "support/console.h"

/* Start with `file` set and the rest zeroed. */
struct json {
	FILE *file;
	unsigned depth;
	unsigned inline_from; /* The depth from which all stays on one line; 0 for none. */
	bool has_member;
};

/* Starts a member whose value the caller writes. */
void json_member(struct json *json, const char *key);
/* `bracket` is { or [. A compact container stays on one line. */
void json_open(struct json *json, const char *key, char bracket, bool compact);
void json_close(struct json *json, char bracket);
void json_string(struct json *json, const char *key, const char *value); /* null for NULL */
void json_number(struct json *json, const char *key, uint64_t value);
void json_positive(struct json *json, const char *key, uint64_t value); /* null for 0 */
void json_integer(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
void json_strings(struct json *json, const char *key, const char *const *values, size_t count);

#endif
