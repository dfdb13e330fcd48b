#include "report/json/writer.h"

#include <inttypes.h>

#include "support/escape.h"

void json_member(struct json *json, const char *key)
{
	if (json->has_member)
		fputs(json->inline_from ? ", " : ",", json->file);
	if (json->depth > 0 && !json->inline_from)
		fprintf(json->file, "\n%*s", 2 * (int)json->depth, "");
	if (key) {
		put_json_string(json->file, key);
		fputs(": ", json->file);
	}
	json->has_member = true;
}

void json_open(struct json *json, const char *key, char bracket, bool compact)
{
	json_member(json, key);
	fputc(bracket, json->file);
	json->depth++;
	json->has_member = false;
	if (compact && !json->inline_from)
		json->inline_from = json->depth;
}

void json_close(struct json *json, char bracket)
{
	if (json->has_member && !json->inline_from)
		fprintf(json->file, "\n%*s", 2 * (int)(json->depth - 1), "");
	if (json->inline_from == json->depth)
		json->inline_from = 0;
	fputc(bracket, json->file);
	json->has_member = true;
	if (--json->depth == 0)
		fputc('\n', json->file);
}

void json_string(struct json *json, const char *key, const char *value)
{
	json_member(json, key);
	put_json_string(json->file, value);
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	json_member(json, key);
	fprintf(json->file, "%" PRIu64, value);
}

void json_positive(struct json *json, const char *key, uint64_t value)
{
	if (value > 0)
		json_number(json, key, value);
	else
		json_string(json, key, NULL);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
	json_member(json, key);
	fprintf(json->file, "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_member(json, key);
	fputs(value ? "true" : "false", json->file);
}

void json_strings(struct json *json, const char *key, const char *const *values, size_t count)
{
	json_open(json, key, '[', true);
	for (size_t i = 0; i < count; i++)
		json_string(json, NULL, values[i]);
	json_close(json, ']');
}
