#include "trace/signature.h"

#include "base/bytes.h"
#include "base/name_words.h"

enum {
	FIELD_HEAD_BYTES = 8
};

bool cg_append_field(struct cg_text *signature, const struct cg_field *field,
		     struct cgdiff_error *err)
{
	uint8_t head[FIELD_HEAD_BYTES] = { (uint8_t)field->kind, (uint8_t)field->meaning,
					   field->bits, field->position };
	cg_store_u32(head + 4, (uint32_t)field->enumerators.length);
	return cg_text_append(signature, (struct cg_span){ (char *)head, sizeof(head) }, err) &&
	       cg_text_append(signature, (struct cg_span){ field->name, strlen(field->name) + 1 },
			      err) &&
	       (field->enumerators.length == 0 ||
		cg_text_append(signature, field->enumerators, err));
}

/* Takes `skipped` bytes and the string after them. */
static const char *take_name(struct cg_span *span, size_t skipped)
{
	if (span->length <= skipped)
		return NULL;
	const char *name = span->at + skipped, *end = memchr(name, '\0', span->length - skipped);
	if (!end)
		return NULL;
	*span = cg_span_from(*span, (size_t)(end + 1 - span->at));
	return name;
}

bool cg_take_field(struct cg_span *fields, struct cg_field *field)
{
	const uint8_t *head = (const uint8_t *)fields->at;
	const char *name = take_name(fields, FIELD_HEAD_BYTES);
	if (!name || head[0] >= CG_FIELD_KINDS || cg_load_u32(head + 4) > fields->length)
		return false;
	*field = (struct cg_field){ (enum cg_field_kind)head[0],
				    (enum cg_meaning)head[1],
				    head[2],
				    head[3],
				    name,
				    cg_span_head(*fields, cg_load_u32(head + 4)) };
	*fields = cg_span_from(*fields, field->enumerators.length);
	return true;
}

bool cg_take_enumerator(struct cg_span *enumerators, uint64_t *value, const char **name)
{
	const char *start = enumerators->at;
	*name = take_name(enumerators, CG_ENUMERATOR_BYTES);
	*value = *name ? cg_load_u64(start) : 0;
	return *name != NULL;
}

struct cg_span cg_fields_of(struct cg_span signature)
{
	return signature.length > 0 && signature.at[0] == CG_SIGNATURE_OF_FUNCTION
		       ? cg_span_from(signature, 1)
		       : cg_span_of("");
}

const char *cg_problem_of(struct cg_span signature, const char *object)
{
	if (signature.length == 0 || signature.at[0] != CG_SIGNATURE_OF_OBJECT)
		return NULL;
	const char *name = take_name(&signature, 1);
	return name && (!*name || strcmp(name, object) == 0) ? take_name(&signature, 0) : NULL;
}

static enum cg_form take_number(struct cg_span *data, uint64_t *number)
{
	const unsigned head = data->length > 0 ? (uint8_t)data->at[0] : UINT8_MAX;
	const unsigned form = head >> CG_FORM_SHIFT, count = head - (form << CG_FORM_SHIFT);
	char bytes[sizeof(*number)] = { 0 };
	if (form >= CG_FORMS || count > sizeof(bytes) || count >= data->length) {
		data->length = 0;
		return CG_FORM_MISSING;
	}
	*number = cg_load_u64(memcpy(bytes, data->at + 1, count));
	*data = cg_span_from(*data, 1 + count);
	return (enum cg_form)form;
}

static void take_value(struct cg_span *data, struct cg_value *value)
{
	const unsigned bits = value->field.bits;
	while ((value->form = take_number(data, &value->low)) >= CG_FORM_SET_BYTES)
		*(value->form == CG_FORM_SET_BYTES   ? &value->set_bytes
		  : value->form == CG_FORM_REST_HASH ? &value->rest_hash
						     : &value->call_line) = value->low;
	if (cg_has_text(value) && value->field.kind == CG_FIELD_TEXT &&
	    value->low <= CG_MIN(data->length, CG_LONGEST_TEXT)) {
		value->text = cg_span_head(*data, (size_t)value->low);
		value->low = 1;
		*data = cg_span_from(*data, value->text.length);
	} else if (cg_has_text(value) ||
		   (bits > 64 && take_number(data, &value->high) != CG_FORM_NUMBER)) {
		value->form = CG_FORM_MISSING;
	} else if (value->field.kind == CG_FIELD_SIGNED && bits > 0 && bits <= 64 &&
		   (value->low >> (bits - 1) & 1)) {
		value->low |= UINT64_MAX << (bits - 1);
		value->high = UINT64_MAX;
	}
}

void cg_decode_values(struct cg_span signature, bool of_result, struct cg_span data,
		      struct cg_values *values)
{
	struct cg_span fields = cg_fields_of(signature);
	values->count = 0;
	for (struct cg_field field;
	     values->count < CG_MOST_FIELDS && cg_take_field(&fields, &field);) {
		if ((field.position == CG_RESULT_POSITION) != of_result)
			continue;
		struct cg_value *value = &values->at[values->count++];
		*value = (struct cg_value){ .field = field,
					    .form = CG_FORM_MISSING,
					    .set_bytes = UINT64_MAX };
		const char *start = data.at;
		if (cg_is_read(&field))
			take_value(&data, value);
		value->stored = (struct cg_span){ start, (size_t)(data.at - start) };
	}
}

double cg_float_of(const struct cg_value *value)
{
	float narrow;
	double wide;
	memcpy(&narrow, &(uint32_t){ (uint32_t)value->low }, sizeof(narrow));
	memcpy(&wide, &value->low, sizeof(wide));
	return value->field.bits == 32 ? (double)narrow : wide;
}

const char *cg_enumerator_of(const struct cg_value *value)
{
	struct cg_span enumerators = value->field.enumerators;
	const char *name;
	for (uint64_t number; cg_take_enumerator(&enumerators, &number, &name);)
		if (number == value->low)
			return name;
	return NULL;
}

bool cg_names_line(const char *name)
{
	return cg_name_has_word(name, "line lineno linenum linenumber");
}
