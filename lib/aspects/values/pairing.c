#include "aspects/values/pairing.h"

#include "aspects/values/equality.h"

enum {
	MOST_PAIRINGS = 1 << 17
};

static size_t find_named(const struct cg_values *values, const struct cg_field *wanted)
{
	size_t found = CG_NO_PARTNER;
	for (size_t i = 0; i < values->count; i++) {
		const struct cg_field *field = &values->at[i].field;
		if (strcmp(field->name, wanted->name) == 0 &&
		    (found == CG_NO_PARTNER || field->position == wanted->position))
			found = i;
	}
	return found;
}

/* ".x" of "corner.x" */
static const char *member_of(const struct cg_field *field)
{
	return field->name + strcspn(field->name, ".[");
}

static unsigned last_position(const struct cg_values *values)
{
	return values->count > 0 ? values->at[values->count - 1].field.position : 0;
}

/* An argument that has moved keeps its name, and one that was renamed its position. */
static size_t find_partner(const struct cg_values sides[2], const struct cg_field *field)
{
	const size_t named = find_named(&sides[1], field);
	if (named != CG_NO_PARTNER || last_position(&sides[0]) != last_position(&sides[1]))
		return named;
	for (size_t i = 0; i < sides[1].count; i++) {
		const struct cg_field *other = &sides[1].at[i].field;
		if (other->position == field->position &&
		    strcmp(member_of(other), member_of(field)) == 0 &&
		    find_named(&sides[0], other) == CG_NO_PARTNER)
			return i;
	}
	return CG_NO_PARTNER;
}

static enum cg_omission omission_of(const struct cg_field *a, const struct cg_field *b)
{
	if (a->kind == CG_FIELD_OF_OTHER_TYPE || (b && b->kind == CG_FIELD_OF_OTHER_TYPE))
		return CG_OMITTED_FOR_TYPE;
	return !cg_is_read(a) || (b && !cg_is_read(b)) ? CG_OMITTED_FOR_LOCATION
						       : CG_OMITTED_FOR_DECLARATION;
}

static void pair_fields(struct cg_pairing *pairing, const struct cg_values sides[2],
			uint8_t *partners)
{
	for (size_t i = 0; i < sides[0].count; i++) {
		const struct cg_field *field = &sides[0].at[i].field;
		const size_t partner = pairing->is_identity ? i : find_partner(sides, field);
		const struct cg_field *other =
			partner != CG_NO_PARTNER ? &sides[1].at[partner].field : NULL;
		partners[i] =
			other && cg_can_compare(field, other) ? (uint8_t)partner : CG_NO_PARTNER;
		if (partners[i] == CG_NO_PARTNER)
			pairing->omitted[omission_of(field, other)]++;
	}
	if (sides[1].count > sides[0].count)
		pairing->omitted[CG_OMITTED_FOR_DECLARATION] +=
			(uint8_t)(sides[1].count - sides[0].count);
}

const struct cg_pairing *cg_find_pairing(struct cg_pairings *pairings, const uint32_t numbers[2],
					 struct cg_side *const sides[2], struct cgdiff_error *err)
{
	const uint64_t key = (uint64_t)numbers[0] << 32 | numbers[1],
		       known = cg_map_get(&pairings->indexes, key);
	pairings->recent[numbers[0] % CG_RECENT_PAIRINGS] = (uint32_t)known;
	if (known)
		return &pairings->list.at[known - 1];
	const struct cg_span signatures[] = { cg_definition(&sides[0]->signatures, numbers[0]),
					      cg_definition(&sides[1]->signatures, numbers[1]) };
	struct cg_pairing pairing = { .numbers = { numbers[0], numbers[1] },
				      .is_identity = signatures[0].length == signatures[1].length &&
						     memcmp(signatures[0].at, signatures[1].at,
							    signatures[0].length) == 0 };
	for (int of_result = 0; of_result < 2; of_result++) {
		for (int side = 0; side < 2; side++)
			cg_decode_values(signatures[side], of_result, cg_span_of(""),
					 &pairings->scratch[side]);
		pair_fields(&pairing, pairings->scratch, pairing.partners[of_result]);
	}
	if (pairings->list.count == MOST_PAIRINGS && cg_map_reset(&pairings->indexes, 0, err))
		pairings->list.count = 0;
	if (!CG_PUSH(pairings->list, pairing, err))
		return NULL;
	/* A damaged trace may define a signature only after it has used it. */
	if (signatures[0].length > 0 && signatures[1].length > 0)
		cg_map_set(&pairings->indexes, key, pairings->list.count, err);
	return &pairings->list.at[pairings->list.count - 1];
}

void cg_pairings_free(struct cg_pairings *pairings)
{
	free(pairings->list.at);
	free(pairings->indexes.slots);
}
