#include "aspects/values/noise.h"

#include <inttypes.h>
#include <xxhash.h>

#include "view/rules/pattern.h"

enum {
	MOST_SINGLE_CALLS = 8
};

struct cg_noisy_value {
	const char *function;
	const char *caller; /* Empty unless all the calls came from this one. */
	char *name;
	uint64_t calls, ordinals[MOST_SINGLE_CALLS];
};

bool cg_count_compared_call(struct cg_value_noise *noise, const char *function,
			    struct cgdiff_error *err)
{
	return cg_map_set(&noise->calls, (uintptr_t)function,
			  cg_map_get(&noise->calls, (uintptr_t)function) + 1, err);
}

bool cg_note_noisy_value(struct cg_value_noise *noise, const struct cg_ruled_value *value,
			 uint64_t ordinal, struct cgdiff_error *err)
{
	const size_t length = strlen(value->name);
	const uint64_t key = XXH3_64bits_withSeed(value->name, length, (uintptr_t)value->function);
	if (!cg_map_get(&noise->indexes, key)) {
		if (!CG_RESERVE(noise->values, noise->values.count + 1, err))
			return false;
		noise->values.at[noise->values.count++] =
			(struct cg_noisy_value){ .function = value->function,
						 .caller = value->caller,
						 .name = cg_copy_string(value->name, length, err) };
		if (cg_failed(err) || !cg_map_set(&noise->indexes, key, noise->values.count, err))
			return false;
	}
	struct cg_noisy_value *noisy = &noise->values.at[cg_map_get(&noise->indexes, key) - 1];
	if (noisy->caller != value->caller)
		noisy->caller = "";
	if (noisy->calls++ < MOST_SINGLE_CALLS)
		noisy->ordinals[noisy->calls - 1] = ordinal;
	return true;
}

/* `caller` may be empty, and `ordinal` 0, for any. */
static bool write_rule(const struct cg_noisy_value *noisy, const char *caller, uint64_t ordinal,
		       struct cg_interner *lines, struct cgdiff_error *err)
{
	struct cg_text line = { 0 };
	uint32_t id;
	cg_text_printf(&line, err, "ignore-value ");
	if (*caller) {
		cg_append_pattern(&line, cg_span_of(caller), "", err);
		cg_text_printf(&line, err, " -> ");
	}
	cg_append_pattern(&line, cg_span_of(noisy->function), "", err);
	cg_text_printf(&line, err, ":");
	cg_append_pattern(&line, cg_span_of(noisy->name), "", err);
	if (ordinal > 0)
		cg_text_printf(&line, err, CG_ONE_CALL_FORMAT, "", ordinal);
	const bool ok = !cg_failed(err) && cg_intern(lines, line.at, line.count, &id, err);
	free(line.at);
	return ok;
}

/* A value that differs in most calls is taken to have agreed by chance in the others. */
bool cg_write_value_rules(const struct cg_value_noise *noise, struct cg_interner *lines,
			  struct cgdiff_error *err)
{
	for (size_t i = 0; i < noise->values.count && !cg_failed(err); i++) {
		const struct cg_noisy_value *noisy = &noise->values.at[i];
		const uint64_t all = cg_map_get(&noise->calls, (uintptr_t)noisy->function);
		if (noisy->calls > MOST_SINGLE_CALLS || 2 * noisy->calls > all)
			write_rule(noisy, noisy->calls < all ? noisy->caller : "", 0, lines, err);
		else
			for (size_t call = 0; call < noisy->calls; call++)
				write_rule(noisy, "", noisy->ordinals[call], lines, err);
	}
	return !cg_failed(err);
}

void cg_value_noise_free(struct cg_value_noise *noise)
{
	for (size_t i = 0; i < noise->values.count; i++)
		free(noise->values.at[i].name);
	free(noise->values.at);
	free(noise->calls.slots);
	free(noise->indexes.slots);
}
