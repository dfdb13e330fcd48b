/* The members of the JSON report, for other reports to reuse. cgdiff-json(5) describes them. */
#ifndef CLI_JSON_REPORT_H
#define CLI_JSON_REPORT_H

#include "report/json.h"
#include "source/findings.h"

#define JSON_SCHEMA 1

/* "a" or "b". */
const char *side_key(int side);
void json_limits(struct json *json, const struct cgdiff_limit *limits, size_t count);
/* The member "warnings". `more` may be NULL. */
void json_warnings(struct json *json, const struct cgdiff_caveats *caveats,
		   const struct string_list *more);

#endif
