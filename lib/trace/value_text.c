#include "trace/value_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
	TEXT_BYTES_IN_LIST = 40
};

static bool append_decimal(struct cg_text *out, const struct cg_value *value,
			   struct cgdiff_error *err)
{
	const bool negative = value->field.kind == CG_FIELD_SIGNED && value->high >> 63;
	const uint64_t low = negative ? -value->low : value->low,
		       high = negative ? ~value->high + (low == 0) : value->high;
	uint64_t parts[] = { high >> 32, (uint32_t)high, low >> 32, (uint32_t)low };
	char text[48], *start = text + sizeof(text);
	do {
		uint64_t rest = 0;
		for (size_t i = 0; i < CG_COUNT(parts); i++) {
			const uint64_t part = rest << 32 | parts[i];
			parts[i] = part / 10;
			rest = part % 10;
		}
		*--start = (char)('0' + rest);
	} while (parts[0] | parts[1] | parts[2] | parts[3]);
	if (negative)
		*--start = '-';
	return cg_text_append(out, (struct cg_span){ start, (size_t)(text + sizeof(text) - start) },
			      err);
}

/* The fewest digits that read back as the same number. */
static bool append_float(struct cg_text *out, const struct cg_value *value,
			 struct cgdiff_error *err)
{
	const double number = cg_float_of(value);
	char text[64];
	if (isnan(number))
		return cg_text_printf(out, err, "nan");
	for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, number);
		if ((value->field.bits == 32 ? (double)strtof(text, NULL) : strtod(text, NULL)) ==
		    number)
			break;
	}
	if (strstr(text, "e+") && number > -1e7 && number < 1e7)
		snprintf(text, sizeof(text), "%.0f", number);
	/* The locale decides what stands for the point. */
	const size_t whole = strspn(text, "+-0123456789einf");
	const char *fraction = text + whole + strcspn(text + whole, "0123456789");
	return cg_text_printf(out, err, "%.*s%s%s", (int)whole, text, *fraction ? "." : "",
			      fraction);
}

static size_t start_of_character(struct cg_span text, size_t at)
{
	while (at > 0 && at < text.length && (uint8_t)text.at[at] >> 6 == 2)
		at--;
	return CG_MIN(at, text.length);
}

static bool append_escaped(struct cg_text *out, char c, char quote, struct cgdiff_error *err)
{
	const char *escape = c == '\n'     ? "\\n"
			     : c == '\t'   ? "\\t"
			     : c == '\r'   ? "\\r"
			     : c == '\033' ? "\\033"
					   : NULL;
	if (escape)
		return cg_text_append(out, cg_span_of(escape), err);
	return (!(c == quote || c == '\\') || cg_text_append(out, cg_span_of("\\"), err)) &&
	       cg_text_append(out, (struct cg_span){ &c, 1 }, err);
}

static bool append_text(struct cg_text *out, const struct cg_value *value, size_t from,
			size_t length, struct cgdiff_error *err)
{
	const bool is_cut = value->form == CG_FORM_START_OF_TEXT;
	const struct cg_span text = value->text;
	/* What was read may end in the middle of a character. */
	const size_t whole = is_cut && text.length > 0 && (text.at[text.length - 1] & 0x80)
				     ? start_of_character(text, text.length - 1)
				     : text.length;
	const size_t start = start_of_character(text, from),
		     end = CG_MIN(start_of_character(text, start + length), whole);
	bool ok = cg_text_printf(out, err, "%s\"", start > 0 ? "..." : "");
	for (size_t i = start; ok && i < end; i++)
		ok = append_escaped(out, text.at[i], '"', err);
	return ok && cg_text_printf(out, err, "\"%s", is_cut || end < text.length ? "..." : "");
}

static const char *word_for(const struct cg_value *value)
{
	if (value->field.kind == CG_FIELD_BOOL)
		return value->low ? "true" : "false";
	if (value->field.kind == CG_FIELD_POINTER || value->field.kind == CG_FIELD_TEXT)
		return value->low ? "non-null" : "NULL";
	return cg_enumerator_of(value);
}

bool cg_append_value(struct cg_text *out, const struct cg_value *value, size_t from, size_t length,
		     struct cgdiff_error *err)
{
	const char *word = word_for(value);
	const uint64_t low = value->low;
	if (cg_is_text(value))
		return append_text(out, value, from, length, err);
	if (word)
		return cg_text_append(out, cg_span_of(word), err);
	if (value->field.kind == CG_FIELD_FLOAT)
		return append_float(out, value, err);
	if (value->field.meaning == CG_MEANS_CHARACTER &&
	    ((low >= ' ' && low <= '~') || low == '\n' || low == '\t'))
		return cg_text_printf(out, err, "'") && append_escaped(out, (char)low, '\'', err) &&
		       cg_text_printf(out, err, "'");
	return append_decimal(out, value, err);
}

bool cg_append_values(struct cg_text *out, const struct cg_values *values, struct cgdiff_error *err)
{
	const char *joint = "", *end = "";
	for (size_t i = 0; i < values->count; i++) {
		const struct cg_value *value = &values->at[i];
		struct cg_span name = cg_span_of(value->field.name);
		const bool is_missing = value->form == CG_FORM_MISSING;
		if (cg_equals(name, "this") && (value->low || is_missing))
			continue;
		if (is_missing && cg_equals(name, "return"))
			continue;
		if (value->field.position == CG_RESULT_POSITION && cg_take(&name, "return") &&
		    (cg_take(&name, ".") || name.length > 0) && !*end) {
			joint = "{";
			end = "}";
		}
		if (!cg_text_printf(out, err, "%s%s%s", joint, name.at, name.length ? "=" : "") ||
		    !(is_missing ? cg_text_printf(out, err, "?")
				 : cg_append_value(out, value, 0, TEXT_BYTES_IN_LIST, err)))
			return false;
		joint = ", ";
	}
	return cg_text_append(out, cg_span_of(end), err);
}
