#include "aspects/values/equality.h"

#include <math.h>

#include "base/name_words.h"

enum {
	MOST_EXCUSED = 1 << 16,
	SMALL = 10000,             /* Pairs below it come up by chance. */
	LOWEST_LIBRARY = 0x4000000 /* Under Valgrind. The heap and the stacks lie above. */
};

#define LOWEST_MAIN_STACK (UINT64_C(1) << 36)

static bool is_pointer(const struct cg_field *field)
{
	return field->kind == CG_FIELD_POINTER || field->kind == CG_FIELD_TEXT;
}

bool cg_can_compare(const struct cg_field *a, const struct cg_field *b)
{
	return (cg_is_integer(a) && cg_is_integer(b)) || (is_pointer(a) && is_pointer(b)) ||
	       (a->kind == CG_FIELD_FLOAT && b->kind == CG_FIELD_FLOAT);
}

static uint64_t key_of(uint64_t a, uint64_t b)
{
	return cg_mix(cg_mix(0, a), b);
}

static enum cg_equality remember(struct cg_value_comparer *comparer, uint64_t a, uint64_t b,
				 enum cg_equality equality)
{
	if (comparer->excused.count == MOST_EXCUSED)
		cg_map_reset(&comparer->excused, 0, comparer->err);
	if (CG_MAX(a, b) >= SMALL || equality == CG_DIFFER_AS_LINES)
		cg_map_set(&comparer->excused, key_of(a, b), equality, comparer->err);
	return equality;
}

static bool speaks_of_time(const char *name)
{
	static const char *const words[] = { "time",  "Time",   "lapsed", "uration", "sec",   "Sec",
					     "illis", "icros",  "anos",   "_ms",     "_us",   "_ns",
					     "Ms",    "tick",   "Tick",   "clock",   "Clock", "now",
					     "Now",   "atency", "took" };
	for (size_t i = 0; i < CG_COUNT(words); i++)
		if (strstr(name, words[i]))
			return true;
	return cg_is_one_of(cg_span_of(name), "ms us ns dt");
}

static enum cg_equality compare_numbers(struct cg_value_comparer *comparer,
					const int64_t numbers[2], unsigned bits, bool named_as_time)
{
	const uint64_t a = (uint64_t)numbers[0], b = (uint64_t)numbers[1];
	const uint64_t known = cg_map_get(&comparer->excused, key_of(a, b));
	if (known && known != CG_DIFFER_AS_LINES)
		return (enum cg_equality)known;
	if (bits >= 32 && cg_masks_are_pids(comparer->masks, numbers))
		return CG_VALUES_EQUAL;
	return cg_are_times(comparer->clocks, numbers, bits, named_as_time)
		       ? remember(comparer, a, b, CG_DIFFER_AS_TIMES)
		       : CG_VALUES_DIFFER;
}

static bool has_enumerator(const struct cg_field *field, const char *wanted)
{
	struct cg_span enumerators = field->enumerators;
	const char *name;
	for (uint64_t number; cg_take_enumerator(&enumerators, &number, &name);)
		if (strcmp(name, wanted) == 0)
			return true;
	return false;
}

/* An amount may lie within the program's memory by chance, so that alone is not enough. */
static bool is_address(const struct cg_value *value)
{
	const struct cg_field *field = &value->field;
	return value->form == CG_FORM_ADDRESS ||
	       (value->form == CG_FORM_MAPPED &&
		(value->low >= LOWEST_MAIN_STACK || field->meaning == CG_MEANS_ADDRESS ||
		 cg_name_has_word(field->name, "addr address ptr pointer")));
}

/* Memory may have been freed since. */
static bool are_addresses_by_type(const struct cg_value *a, const struct cg_value *b)
{
	return a->field.meaning == CG_MEANS_ADDRESS && CG_MIN(a->low, b->low) >= LOWEST_LIBRARY &&
	       CG_MAX(a->low, b->low) >> 40 == 0 && (a->low - b->low) % sizeof(uint64_t) == 0;
}

/* Each is the line of its own call, as __LINE__ is, or such a pair is being passed on as a line. */
static bool are_shifted_lines(const struct cg_value_comparer *comparer, const char *function,
			      const struct cg_value *a, const struct cg_value *b)
{
	if (a->call_line > 0 && b->call_line > 0 && a->low - a->call_line == b->low - b->call_line)
		return true;
	return cg_map_get(&comparer->excused, key_of(a->low, b->low)) == CG_DIFFER_AS_LINES &&
	       (cg_names_line(a->field.name) ||
		(a->field.position == CG_RESULT_POSITION && cg_names_line(function)));
}

static enum cg_equality compare_integers(struct cg_value_comparer *comparer, const char *function,
					 const struct cg_value *a, const struct cg_value *b)
{
	const char *name_a = cg_enumerator_of(a), *name_b = cg_enumerator_of(b);
	const enum cg_meaning meaning = a->field.meaning;
	const int64_t numbers[] = { (int64_t)a->low, (int64_t)b->low };
	/* Another build may number the same names otherwise, or name the same numbers otherwise. */
	if (name_a && name_b && strcmp(name_a, name_b) == 0)
		return CG_VALUES_EQUAL;
	if (a->low == b->low && a->high == b->high)
		return name_a && name_b && has_enumerator(&b->field, name_a) &&
				       has_enumerator(&a->field, name_b)
			       ? CG_VALUES_DIFFER
			       : CG_VALUES_EQUAL;
	if (meaning == CG_MEANS_ENUMERATOR || a->high != b->high)
		return CG_VALUES_DIFFER;
	if (are_shifted_lines(comparer, function, a, b))
		return remember(comparer, a->low, b->low, CG_DIFFER_AS_LINES);
	if ((is_address(a) && is_address(b)) || are_addresses_by_type(a, b))
		return remember(comparer, a->low, b->low, CG_DIFFER_AS_ADDRESSES);
	if (meaning == CG_MEANS_PID && numbers[0] > 0 && numbers[1] > 0)
		return remember(comparer, a->low, b->low, CG_DIFFER_AS_PIDS);
	return compare_numbers(comparer, numbers, CG_MIN(a->field.bits, b->field.bits),
			       meaning == CG_MEANS_TIME || speaks_of_time(a->field.name) ||
				       speaks_of_time(function));
}

static double magnitude(double number)
{
	return number < 0 ? -number : number;
}

static enum cg_equality compare_floats(struct cg_value_comparer *comparer, const struct cg_value *a,
				       const struct cg_value *b)
{
	const double numbers[] = { cg_float_of(a), cg_float_of(b) }, x = numbers[0], y = numbers[1];
	if ((isnan(x) && isnan(y)) ||
	    (x == y && (comparer->tolerance > 0 || !signbit(x) == !signbit(y))))
		return CG_VALUES_EQUAL;
	if (!isfinite(x) || !isfinite(y) || x == y)
		return CG_VALUES_DIFFER;
	if (magnitude(x - y) <= comparer->tolerance * CG_MAX(magnitude(x), magnitude(y)))
		return CG_VALUES_EQUAL;
	return cg_map_get(&comparer->excused, key_of(a->low, b->low)) ||
			       cg_are_float_times(comparer->clocks, numbers, a->field.bits)
		       ? remember(comparer, a->low, b->low, CG_DIFFER_AS_TIMES)
		       : CG_VALUES_DIFFER;
}

/* Two texts, and how far they have been found to agree. */
struct texts {
	const struct cg_value *of[2];
	size_t at[2];
};

static bool is_cut(const struct cg_value *value)
{
	return value->form == CG_FORM_START_OF_TEXT;
}

/* "took 4711 us" */
static enum cg_equality skip_numbers(struct cg_value_comparer *comparer, struct texts *texts)
{
	struct texts past = *texts;
	int64_t numbers[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_span text = texts->of[side]->text;
		size_t start = texts->at[side];
		uint64_t number;
		while (start > 0 && cg_is_digit(text.at[start - 1]))
			start--;
		struct cg_span rest = cg_span_from(text, start);
		if (!cg_take_number(&rest, 10, &number))
			return CG_VALUES_DIFFER;
		numbers[side] = (int64_t)number;
		past.at[side] = text.length - rest.length;
	}
	const enum cg_equality equality = numbers[0] == numbers[1] || (past.at[0] == texts->at[0] &&
								       past.at[1] == texts->at[1])
						  ? CG_VALUES_DIFFER
						  : compare_numbers(comparer, numbers, 64, false);
	if (equality != CG_VALUES_DIFFER)
		*texts = past;
	return equality;
}

/* Whether all that is left of a long text's start is the beginning of a path or a number. The masks
 * cannot recognise that. */
static bool is_cut_within_word(const struct cg_value *value, size_t at)
{
	const struct cg_span text = value->text;
	size_t start = text.length, digits = text.length;
	while (start > 0 && !strchr(" \t\n=:\"'", text.at[start - 1]))
		start--;
	while (digits > 0 && cg_is_digit(text.at[digits - 1]) && text.length - digits < 20)
		digits--;
	return is_cut(value) && (at >= digits || (at >= start && text.at[start] == '/'));
}

/* The starts are equal byte for byte, and at least one text is cut there. */
static enum cg_equality compare_rests(const struct cg_value *a, const struct cg_value *b)
{
	if ((is_cut(a) && a->rest_hash == 0) || (is_cut(b) && b->rest_hash == 0))
		return CG_TEXTS_START_ALIKE;
	if (a->rest_hash == b->rest_hash)
		return CG_VALUES_EQUAL;
	return a->set_bytes != UINT64_MAX && b->set_bytes != UINT64_MAX ? CG_DIFFER_AS_STALE_BYTES
									: CG_VALUES_DIFFER;
}

static enum cg_equality compare_texts(struct cg_value_comparer *comparer, const struct cg_value *a,
				      const struct cg_value *b, size_t *from)
{
	struct texts texts = { { a, b }, { 0, 0 } };
	size_t *at = texts.at;
	*from = CG_MIN(a->text.length, b->text.length);
	if (((is_cut(a) && a->text.length == *from) || (is_cut(b) && b->text.length == *from)) &&
	    memcmp(a->text.at, b->text.at, *from) == 0)
		return compare_rests(a, b);
	for (enum cg_equality equality = CG_VALUES_EQUAL; equality != CG_VALUES_DIFFER;) {
		const struct cg_agreement agreement = cg_masks_compare(
			comparer->masks, (const struct cg_span[]){ cg_span_from(a->text, at[0]),
								   cg_span_from(b->text, at[1]) });
		if (agreement.is_whole && a->form == b->form && a->rest_hash == b->rest_hash)
			return equality;
		at[0] = agreement.is_whole ? a->text.length : at[0] + agreement.at[0];
		at[1] = agreement.is_whole ? b->text.length : at[1] + agreement.at[1];
		*from = CG_MIN(at[0], at[1]);
		if (at[0] >= a->set_bytes && at[1] >= b->set_bytes)
			return CG_DIFFER_AS_STALE_BYTES;
		if (is_cut_within_word(a, at[0]) || is_cut_within_word(b, at[1]))
			return CG_TEXTS_START_ALIKE;
		equality = skip_numbers(comparer, &texts);
	}
	return CG_VALUES_DIFFER;
}

enum cg_equality cg_compare_values(struct cg_value_comparer *comparer, const char *function,
				   const struct cg_value *a, const struct cg_value *b, size_t *from)
{
	*from = 0;
	if (a->form == CG_FORM_MISSING || b->form == CG_FORM_MISSING)
		return CG_VALUES_EQUAL;
	if (cg_has_text(a) && cg_has_text(b))
		return compare_texts(comparer, a, b, from);
	if (is_pointer(&a->field))
		return !a->low == !b->low ? CG_VALUES_EQUAL : CG_VALUES_DIFFER;
	if (a->set_bytes == 0 && b->set_bytes == 0 && a->low != b->low)
		return CG_DIFFER_AS_STALE_BYTES;
	return cg_is_integer(&a->field) ? compare_integers(comparer, function, a, b)
					: compare_floats(comparer, a, b);
}
