/* Reports as JSON. cgdiff-json(5) describes the keys. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "report/json/writer.h"
#include "report/model/model.h"
#include "support/progress.h"

enum {
	JSON_SCHEMA = 1,
	JSON_LIST_LENGTH = 100 /* But for --all. */
};

extern const struct report_format json_format;

/* A member that is null if the line is not known. */
void json_source(struct json *json, const char *key, struct cgdiff_line source);
/* The members "stack" and, if any line is known or `always`, "sources". */
void json_stack(struct json *json, const struct cgdiff_frame *frames, size_t depth, bool always);
/* The members of the first divergence of the calls. */
void json_divergence(struct json *json, const struct report *report);
/* The members "firsts" and "unread". */
void json_cause(struct json *json, const struct cgdiff_cause *cause);
void json_cases(struct json *json, const struct cgdiff_case *cases, size_t count);
void json_incidents(struct json *json, const struct cgdiff_summary *summary);
void json_flakiness(struct json *json, const struct report *report);
void json_firsts(struct json *json, const struct report *report);

/* The members in which a report on profiles differs from one on traces. */
void json_profile_first(struct json *json, const struct report *report);
void json_profile_edges(struct json *json, const struct report *report);
void json_costs(struct json *json, const struct report *report);

/* Trace Event JSON, for `cgdiff show`. It reads to the end, and complains on failure. */
bool write_chrome(struct call_reader *reader, const struct sink *out);

#endif
