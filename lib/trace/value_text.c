#include "trace/value_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/quoting.h"
#include "trace/secret_names.h"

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

static bool append_quoted(struct cg_text *out, struct cg_span text, char quote,
			  struct cgdiff_error *err)
{
	return cg_text_printf(out, err, "%c", quote) && cg_append_escaped(out, text, quote, err) &&
	       cg_text_printf(out, err, "%c", quote);
}

static bool append_text(const struct cg_value_writer *writer, struct cg_text *out,
			const struct cg_value *value, size_t from, size_t length)
{
	const bool is_cut = value->form == CG_FORM_START_OF_TEXT;
	char masked[CG_LONGEST_TEXT];
	const struct cg_span text = { memcpy(masked, value->text.at, value->text.length),
				      value->text.length };
	for (size_t i = 0; i < CG_COUNT(writer->secrets); i++)
		cg_mask_excerpt(writer->secrets[i], masked, text.length);
	/* What was read may end in the middle of a character. */
	const size_t whole = is_cut && text.length > 0 && (text.at[text.length - 1] & 0x80)
				     ? cg_start_of_character(text, text.length - 1)
				     : text.length;
	const size_t start = CG_MIN(cg_start_of_character(text, from), whole),
		     end = CG_MIN(cg_start_of_character(text, start + length), whole);
	return cg_text_printf(out, writer->err, "%s", start > 0 ? "..." : "") &&
	       append_quoted(out, (struct cg_span){ text.at + start, end - start }, '"',
			     writer->err) &&
	       cg_text_printf(out, writer->err, "%s", is_cut || end < text.length ? "..." : "");
}

static const char *word_for(const struct cg_value *value)
{
	if (value->field.kind == CG_FIELD_BOOL)
		return value->low ? "true" : "false";
	if (value->field.kind == CG_FIELD_POINTER || value->field.kind == CG_FIELD_TEXT)
		return value->low ? "non-null" : "NULL";
	return cg_enumerator_of(value);
}

bool cg_append_value(const struct cg_value_writer *writer, struct cg_text *out,
		     const struct cg_value *value, size_t from, size_t length)
{
	struct cgdiff_error *err = writer->err;
	const char *word = word_for(value);
	const uint64_t low = value->low;
	if (cg_secrets_are_masked(writer->secrets[0]) && cg_is_secret_value(value))
		return cg_text_printf(out, err, "<secret>");
	if (cg_has_text(value))
		return append_text(writer, out, value, from, length);
	if (word)
		return cg_text_append(out, cg_span_of(word), err);
	if (value->field.kind == CG_FIELD_FLOAT)
		return append_float(out, value, err);
	if (value->field.meaning == CG_MEANS_CHARACTER &&
	    ((low >= ' ' && low <= '~') || low == '\n' || low == '\t'))
		return append_quoted(out, (struct cg_span){ &(char){ (char)low }, 1 }, '\'', err);
	const size_t start = out->count;
	if (!append_decimal(out, value, err))
		return false;
	for (size_t i = 0; i < CG_COUNT(writer->secrets); i++)
		cg_mask_text(writer->secrets[i], out->at + start, out->count - start);
	return true;
}

bool cg_append_same_start(const struct cg_value_writer *writer, struct cg_text *out)
{
	return cg_text_printf(out, writer->err, "a text that differs after its first %d bytes",
			      CG_TEXT_START_BYTES);
}

/* A buffer that is still to be filled holds nothing, or bytes that are no text. */
static bool is_stale_buffer(const struct cg_value *value)
{
	size_t at = 0;
	for (size_t length = 1; value->set_bytes == 0 && at < value->text.length && length > 0;
	     at += length)
		length = (uint8_t)value->text.at[at] < ' ' ? 1
							   : cg_printable_length(value->text, at);
	return value->set_bytes == 0 && (at == 0 || at < value->text.length);
}

static bool tells_nothing(const struct cg_value *value)
{
	const enum cg_field_kind kind = value->field.kind;
	if (value->form == CG_FORM_MISSING)
		return cg_is_one_of(cg_span_of(value->field.name), "this return");
	return (kind == CG_FIELD_POINTER || kind == CG_FIELD_TEXT) && value->low &&
	       (!cg_has_text(value) || is_stale_buffer(value));
}

bool cg_append_values(const struct cg_value_writer *writer, struct cg_text *out,
		      const struct cg_values *values)
{
	struct cgdiff_error *err = writer->err;
	const char *joint = "", *end = "";
	for (size_t i = 0; i < values->count; i++) {
		const struct cg_value *value = &values->at[i];
		struct cg_span name = cg_span_of(value->field.name);
		const bool is_missing = value->form == CG_FORM_MISSING;
		if (tells_nothing(value))
			continue;
		if (value->field.position == CG_RESULT_POSITION && cg_take(&name, "return") &&
		    (cg_take(&name, ".") || name.length > 0) && !*end) {
			joint = "{";
			end = "}";
		}
		if (!cg_text_printf(out, err, "%s%s%s", joint, name.at, name.length ? "=" : "") ||
		    !(is_missing ? cg_text_printf(out, err, "?")
				 : cg_append_value(writer, out, value, 0, TEXT_BYTES_IN_LIST)))
			return false;
		joint = ", ";
	}
	return cg_text_append(out, cg_span_of(end), err);
}
