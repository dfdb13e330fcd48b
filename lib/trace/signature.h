/* A function's values, and the signature that names and types them. See cgdiff-dump(5). */
#ifndef CG_SIGNATURE_H
#define CG_SIGNATURE_H

#include "base/text.h"
#include "wire/value_plan.h"

enum {
	CG_MOST_FIELDS = 64,
	CG_RESULT_POSITION = 255,
	CG_ENUMERATOR_BYTES = 8,       /* The value. Its name follows. */
	CG_SIGNATURE_NUMBER_BYTES = 4, /* They start a payload of values. */
};

/* The numbers of both enums are those of cgdiff-dump(5). */
enum cg_field_kind {
	CG_FIELD_SIGNED,
	CG_FIELD_UNSIGNED,
	CG_FIELD_BOOL,
	CG_FIELD_FLOAT,
	CG_FIELD_POINTER,
	CG_FIELD_TEXT,
	/* The remaining kinds have no value, and say why: */
	CG_FIELD_OF_OTHER_TYPE,
	CG_FIELD_NOT_LOCATED,
	CG_FIELD_KINDS,
};

/* What the type of an integer says that it holds. */
enum cg_meaning {
	CG_MEANS_ANYTHING,
	CG_MEANS_CHARACTER,
	CG_MEANS_ENUMERATOR,
	CG_MEANS_PID,
	CG_MEANS_TIME,
	CG_MEANS_ADDRESS,
	CG_MEANS_AMOUNT,
};

/* An argument or a result, or one member of it. */
struct cg_field {
	enum cg_field_kind kind;
	enum cg_meaning meaning;
	uint8_t bits;
	uint8_t position; /* Of the argument, from 0. */
	const char *name; /* "count", "box.corner.x", "return" */
	struct cg_span enumerators;
};

struct cg_value {
	struct cg_field field;
	enum cg_form form;
	uint64_t low, high; /* A signed number has its sign extended. */
	struct cg_span text;
	struct cg_span stored; /* All its bytes in the payload. */
	/* As the notes of enum cg_form say: */
	uint64_t set_bytes; /* UINT64_MAX without a note. The other two are then 0. */
	uint64_t rest_hash, call_line;
};

/* They point into the signature and the payload. */
struct cg_values {
	size_t count;
	struct cg_value at[CG_MOST_FIELDS];
};

bool cg_append_field(struct cg_text *signature, const struct cg_field *field,
		     struct cgdiff_error *err);
/* False if there is none left, or if it is damaged. */
bool cg_take_field(struct cg_span *fields, struct cg_field *field);
bool cg_take_enumerator(struct cg_span *enumerators, uint64_t *value, const char **name);
/* Empty unless it is a function's signature. */
struct cg_span cg_fields_of(struct cg_span signature);
/* Words that follow the object's name; NULL unless the signature is that object's. */
const char *cg_problem_of(struct cg_span signature, const char *object);

/* `data` is a payload past its signature's number. What is damaged is CG_FORM_MISSING. */
void cg_decode_values(struct cg_span signature, bool of_result, struct cg_span data,
		      struct cg_values *values);

static inline bool cg_is_integer(const struct cg_field *field)
{
	return field->kind <= CG_FIELD_BOOL;
}

static inline bool cg_is_read(const struct cg_field *field)
{
	return field->kind < CG_FIELD_OF_OTHER_TYPE;
}

static inline bool cg_has_text(const struct cg_value *value)
{
	return value->form == CG_FORM_TEXT || value->form == CG_FORM_START_OF_TEXT;
}

double cg_float_of(const struct cg_value *value);
/* NULL if it has no name. */
const char *cg_enumerator_of(const struct cg_value *value);
/* Whether a field or a function is named as if it had the number of a line. */
bool cg_names_line(const char *name);

#endif
