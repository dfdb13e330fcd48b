#include "aspects/values/judge.h"

#include <math.h>

enum {
	MOST_EXCUSED = 1 << 16,
	SMALL = 10000,             /* Pairs below it come up by chance. */
	LOWEST_LIBRARY = 0x4000000 /* Under Valgrind. The heap and the stacks lie above. */
};

static bool is_pointer(const struct cg_field *field)
{
	return field->kind == CG_FIELD_POINTER || field->kind == CG_FIELD_TEXT;
}

bool cg_can_compare(const struct cg_field *a, const struct cg_field *b)
{
	return (cg_is_integer(a) && cg_is_integer(b)) || (is_pointer(a) && is_pointer(b)) ||
	       (a->kind == CG_FIELD_FLOAT && b->kind == CG_FIELD_FLOAT);
}

void cg_value_judge_free(struct cg_value_judge *judge)
{
	cg_readings_free(&judge->readings[0]);
	cg_readings_free(&judge->readings[1]);
	free(judge->excused.slots);
}

static uint64_t key_of(uint64_t a, uint64_t b)
{
	return cg_mix(cg_mix(0, a), b);
}

static enum cg_ruling remember(struct cg_value_judge *judge, uint64_t a, uint64_t b,
			       enum cg_ruling ruling)
{
	if (judge->excused.count == MOST_EXCUSED)
		cg_map_reset(&judge->excused, 0, judge->err);
	if (CG_MAX(a, b) >= SMALL)
		cg_map_set(&judge->excused, key_of(a, b), ruling, judge->err);
	return ruling;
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

static enum cg_ruling judge_numbers(struct cg_value_judge *judge, const int64_t numbers[2],
				    unsigned bits, bool named_as_time)
{
	const uint64_t a = (uint64_t)numbers[0], b = (uint64_t)numbers[1];
	const uint64_t known = cg_map_get(&judge->excused, key_of(a, b));
	if (known)
		return (enum cg_ruling)known;
	if (bits >= 32 && cg_are_pids(judge->readings, numbers))
		return CG_EXCUSED_AS_PIDS;
	return cg_are_times(judge->readings, numbers, bits, named_as_time)
		       ? remember(judge, a, b, CG_EXCUSED_AS_TIMES)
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

/* The executable lies at about a million, where many a sum does too, and does not move. */
static bool is_address(const struct cg_value *value)
{
	return value->form == CG_FORM_ADDRESS &&
	       (value->low >= LOWEST_LIBRARY || value->field.kind != CG_FIELD_SIGNED ||
		value->field.meaning == CG_MEANS_ADDRESS);
}

static enum cg_ruling judge_integers(struct cg_value_judge *judge, const char *function,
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
	if ((is_address(a) && is_address(b)) ||
	    (meaning == CG_MEANS_ADDRESS && CG_MIN(numbers[0], numbers[1]) >= LOWEST_LIBRARY &&
	     CG_MAX(a->low, b->low) >> 40 == 0 && (a->low - b->low) % sizeof(uint64_t) == 0))
		return remember(judge, a->low, b->low, CG_EXCUSED_AS_ADDRESSES);
	if (meaning == CG_MEANS_PID && numbers[0] > 0 && numbers[1] > 0)
		return remember(judge, a->low, b->low, CG_EXCUSED_AS_PIDS);
	return judge_numbers(judge, numbers, CG_MIN(a->field.bits, b->field.bits),
			     meaning == CG_MEANS_TIME || speaks_of_time(a->field.name) ||
				     speaks_of_time(function));
}

static double magnitude(double number)
{
	return number < 0 ? -number : number;
}

static enum cg_ruling judge_floats(struct cg_value_judge *judge, const struct cg_value *a,
				   const struct cg_value *b)
{
	const double numbers[] = { cg_float_of(a), cg_float_of(b) }, x = numbers[0], y = numbers[1];
	if ((isnan(x) && isnan(y)) ||
	    (x == y && (judge->tolerance > 0 || !signbit(x) == !signbit(y))))
		return CG_VALUES_EQUAL;
	if (!isfinite(x) || !isfinite(y) || x == y)
		return CG_VALUES_DIFFER;
	if (magnitude(x - y) <= judge->tolerance * CG_MAX(magnitude(x), magnitude(y)))
		return CG_VALUES_EQUAL;
	return cg_map_get(&judge->excused, key_of(a->low, b->low)) ||
			       cg_are_float_times(judge->readings, numbers, a->field.bits)
		       ? remember(judge, a->low, b->low, CG_EXCUSED_AS_TIMES)
		       : CG_VALUES_DIFFER;
}

/* Two texts, up to where they have been found to agree. */
struct texts {
	struct cg_span of[2];
	bool is_cut[2];
	size_t at[2];
};

static bool is_in_word(struct cg_span text, size_t at)
{
	return at < text.length &&
	       (cg_is_letter(text.at[at]) || cg_is_digit(text.at[at]) || text.at[at] == '_');
}

/* Whether the name starts `back` bytes before the place, and is no part of a longer word. */
static bool stands_at(const struct texts *texts, int side, size_t back, struct cg_span name)
{
	const struct cg_span text = texts->of[side];
	const size_t start = texts->at[side] - back,
		     length = CG_MIN(name.length, text.length - start);
	return name.length > 0 && (length == name.length || texts->is_cut[side]) &&
	       memcmp(text.at + start, name.at, length) == 0 && !is_in_word(text, start + length) &&
	       (start == 0 || !is_in_word(text, start - 1) || !is_in_word(name, 0));
}

static bool skip_names(struct texts *texts, struct cg_span a, struct cg_span b)
{
	size_t back = 0;
	while (back < a.length && back < b.length && a.at[back] == b.at[back])
		back++;
	if ((back == a.length && back == b.length) || back > CG_MIN(texts->at[0], texts->at[1]) ||
	    !stands_at(texts, 0, back, a) || !stands_at(texts, 1, back, b))
		return false;
	texts->at[0] = CG_MIN(texts->at[0] - back + a.length, texts->of[0].length);
	texts->at[1] = CG_MIN(texts->at[1] - back + b.length, texts->of[1].length);
	return true;
}

static struct cg_span base_name(struct cg_span path)
{
	const size_t slash = cg_find_last(path, "/");
	return cg_span_from(path, slash == CG_NOT_FOUND ? 0 : slash + 1);
}

static bool skip_recent_names(struct texts *texts, const struct cg_recent_names *of_a,
			      const struct cg_recent_names *of_b)
{
	for (uint64_t back = 1; back <= CG_MIN(CG_MIN(of_a->count, of_b->count), CG_KEPT_NAMES);
	     back++) {
		const struct cg_text *text_a = &of_a->at[(of_a->count - back) % CG_KEPT_NAMES],
				     *text_b = &of_b->at[(of_b->count - back) % CG_KEPT_NAMES];
		struct cg_span a = { text_a->at, text_a->count }, b = { text_b->at, text_b->count };
		if (!a.at || !b.at)
			continue;
		if (skip_names(texts, a, b) || skip_names(texts, base_name(a), base_name(b)) ||
		    (cg_take(&a, "./") && cg_take(&b, "./") && skip_names(texts, a, b)))
			return true;
	}
	return false;
}

/* "/tmp/build-4711.log". A small number may be a pid by chance. */
static enum cg_ruling skip_numbers(struct cg_value_judge *judge, struct texts *texts)
{
	struct texts past = *texts;
	int64_t numbers[2];
	for (int side = 0; side < 2; side++) {
		size_t start = texts->at[side];
		uint64_t number;
		while (start > 0 && cg_is_digit(texts->of[side].at[start - 1]))
			start--;
		struct cg_span rest = cg_span_from(texts->of[side], start);
		if (!cg_take_number(&rest, 10, &number))
			return CG_VALUES_DIFFER;
		numbers[side] = (int64_t)number;
		past.at[side] = texts->of[side].length - rest.length;
	}
	const enum cg_ruling ruling = numbers[0] == numbers[1]
					      ? CG_VALUES_DIFFER
					      : judge_numbers(judge, numbers, 64, false);
	if (ruling != CG_VALUES_DIFFER)
		*texts = past;
	return ruling;
}

static enum cg_ruling judge_texts(struct cg_value_judge *judge, const struct cg_value *a,
				  const struct cg_value *b, size_t *from)
{
	const struct cg_readings *readings = judge->readings;
	struct texts texts = { { a->text, b->text },
			       { a->form == CG_FORM_START_OF_TEXT,
				 b->form == CG_FORM_START_OF_TEXT },
			       { 0, 0 } };
	size_t *at = texts.at;
	enum cg_ruling ruling = CG_VALUES_EQUAL;
	while (ruling != CG_VALUES_DIFFER) {
		while (at[0] < a->text.length && at[1] < b->text.length &&
		       a->text.at[at[0]] == b->text.at[at[1]])
			at[0]++, at[1]++;
		const bool ended[] = { at[0] == a->text.length, at[1] == b->text.length };
		if ((ended[0] && ended[1] && (ruling != CG_VALUES_EQUAL || a->form == b->form)) ||
		    (ruling != CG_VALUES_EQUAL &&
		     ((ended[0] && texts.is_cut[0]) || (ended[1] && texts.is_cut[1]))))
			return ruling;
		if (!cg_is_text(a) || !cg_is_text(b))
			return CG_EXCUSED_AS_DATA;
		*from = CG_MIN(at[0], at[1]);
		ruling = (!ended[0] || !ended[1]) &&
					 (skip_recent_names(&texts, &readings[0].programs,
							    &readings[1].programs) ||
					  skip_recent_names(&texts, &readings[0].invented,
							    &readings[1].invented))
				 ? CG_EXCUSED_AS_NAMES
				 : skip_numbers(judge, &texts);
	}
	return ruling;
}

enum cg_ruling cg_judge_values(struct cg_value_judge *judge, const char *function,
			       const struct cg_value *a, const struct cg_value *b, size_t *from)
{
	*from = 0;
	if (a->form == CG_FORM_MISSING || b->form == CG_FORM_MISSING)
		return CG_VALUES_EQUAL;
	if (cg_is_integer(&a->field))
		return judge_integers(judge, function, a, b);
	if (a->field.kind == CG_FIELD_FLOAT)
		return judge_floats(judge, a, b);
	if (cg_has_text(a) && cg_has_text(b))
		return judge_texts(judge, a, b, from);
	return !a->low == !b->low ? CG_VALUES_EQUAL : CG_VALUES_DIFFER;
}
