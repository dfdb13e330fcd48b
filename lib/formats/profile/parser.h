/* The state that the files of this folder share while they read one file. */
#ifndef CG_PROFILE_PARSER_H
#define CG_PROFILE_PARSER_H

#include "formats/profile/profile.h"

/* Each kind of name has its own numbering. */
enum cg_name_kind {
	CG_OBJECT_NAME,
	CG_FUNCTION_NAME,
	CG_NAME_KINDS
};

/* A sum of costs, by the column of the profile. */
struct cg_stated_costs {
	bool given;
	int64_t costs[CG_MAX_PROFILE_EVENTS];
};

/* What holds for the current section alone. */
struct cg_section_state {
	struct cg_section section;
	bool has_part, has_events, has_body;
	size_t positions;
	struct cg_stated_costs summary, totals;
	int64_t sums[CG_MAX_PROFILE_EVENTS];
};

struct cg_parser {
	struct cg_profile *profile;
	struct cg_source *source;
	struct cgdiff_error *err;
	const char *label;
	uint64_t line;

	bool by_callgrind;
	uint8_t columns[CG_MAX_PROFILE_EVENTS]; /* Of each cost on a line. */
	size_t column_count;
	struct cg_strings definitions; /* The event: lines. */
	struct cg_section_state current;
	struct cg_map count_ids; /* Of the current section, by arc. */

	struct cg_map aliases[CG_NAME_KINDS];
	const char *object, *callee_object, *callee;
	uint32_t function; /* Plus 1; 0 until there is one. */
	bool in_call;      /* The next cost line belongs to a call. */
	uint64_t call_count;
	uint64_t unknown_lines, first_unknown_line;
};

/* Fails with the file, the line and the problem. */
bool cg_parser_fail(const struct cg_parser *parser, const char *problem);
/* A lasting copy of the text, or NULL on failure. */
const char *cg_parser_keep(const struct cg_parser *parser, struct cg_span text);
/* Consumes a decimal or 0x number and the blanks after it. */
bool cg_take_profile_number(struct cg_span *text, uint64_t *value);
/* Consumes a position or a cost, from text that is not empty. A lone * or . is 0. */
bool cg_take_profile_field(struct cg_span *text, uint64_t *size, bool *negative);
/* Reads a list of costs into `costs`, by the column of the profile. */
bool cg_parse_costs(const struct cg_parser *parser, struct cg_span text, int64_t *costs);
bool cg_parser_add(const struct cg_parser *parser, int64_t *sum, int64_t cost);

/* header.c */
bool cg_parse_header(struct cg_parser *parser, struct cg_span key, struct cg_span value);
bool cg_end_section(struct cg_parser *parser);
/* Applies the event: lines, once all costs are in. */
bool cg_define_events(struct cg_parser *parser);

/* body.c */
bool cg_parse_specification(struct cg_parser *parser, struct cg_span key, struct cg_span value);
bool cg_parse_cost_line(struct cg_parser *parser, struct cg_span text);

#endif
