#include "cause/operands.h"

static bool have_equal_bits(const struct cg_flow_value *a, const struct cg_flow_value *b)
{
	return a->offset == b->offset &&
	       (a->bits ^ b->bits) << 8 * (sizeof(a->bits) - CG_MIN(a->size, b->size)) == 0;
}

/* An address and a number other than null do not stand for each other. */
static bool are_unlike(const struct cg_slice *slice, int side, const struct cg_flow_value *own,
		       const struct cg_flow_value *other)
{
	return own->bits != 0 && other->bits != 0 &&
	       cg_is_pointer(&slice->graphs[side], own) !=
		       cg_is_pointer(&slice->graphs[!side], other);
}

static bool is_wanted(const struct cg_flow_value *value, bool for_address, uint8_t byte,
		      bool is_wide)
{
	if (for_address)
		return value->role == CG_IS_INDEX;
	/* Vector instructions mostly work lane by lane. */
	return cg_is_operand(value) && (!is_wide || byte >= CG_ONLY_PLACE ||
					(size_t)(byte - value->offset) < sizeof(value->bits));
}

static bool is_wide(const struct cg_execution *instruction)
{
	return cg_result_of(instruction, sizeof(uint64_t)) != NULL;
}

static size_t first_difference(const struct cg_flow_value *const values[2], uint8_t preferred)
{
	const size_t size = CG_MIN(values[0]->size, values[1]->size),
		     wanted = preferred % sizeof(uint64_t);
	if (preferred < CG_ONLY_PLACE && wanted < size &&
	    cg_byte_of(values[0], wanted) != cg_byte_of(values[1], wanted))
		return wanted;
	size_t byte = 0;
	while (byte + 1 < size && cg_byte_of(values[0], byte) == cg_byte_of(values[1], byte))
		byte++;
	return byte;
}

/* Drops the operands that are equal and in the same place. */
static void set_twins_aside(const struct cg_flow_value *left[2][CG_MOST_OPERANDS], size_t counts[2])
{
	for (size_t i = CG_MIN(counts[0], counts[1]); i-- > 0;) {
		if (!have_equal_bits(left[0][i], left[1][i]))
			continue;
		for (int side = 0; side < 2; side++)
			memmove(left[side] + i, left[side] + i + 1,
				(--counts[side] - i) * sizeof(*left[side]));
	}
}

void cg_find_differing(struct cg_slice *slice, const struct cg_written_byte at[2], bool for_address,
		       struct cg_operands *found)
{
	const struct cg_execution pair[] = { cg_instruction_at(slice, 0, at[0].node),
					     cg_instruction_at(slice, 1, at[1].node) };
	const struct cg_flow_value *left[2][CG_MOST_OPERANDS];
	size_t counts[2] = { 0, 0 };
	for (int side = 0; side < 2; side++) {
		const bool wide = is_wide(&pair[side]);
		for (const struct cg_flow_value *value = pair[side].values; value < pair[side].end;
		     value++)
			if (is_wanted(value, for_address, at[side].byte, wide) &&
			    counts[side] < CG_MOST_OPERANDS)
				left[side][counts[side]++] = value;
	}
	set_twins_aside(left, counts);
	for (found->count = 0; found->count < CG_MAX(counts[0], counts[1]); found->count++) {
		const size_t i = found->count;
		const struct cg_flow_value *const values[] = { i < counts[0] ? left[0][i] : NULL,
							       i < counts[1] ? left[1][i] : NULL };
		const size_t byte =
			values[0] && values[1] ? first_difference(values, at[0].byte) : 0;
		found->at[i] = (struct cg_operand){ .is_pointer = true };
		const bool is_mismatch =
			values[0] && values[1] && are_unlike(slice, 0, values[0], values[1]);
		for (int side = 0; side < 2; side++) {
			if (!values[side])
				continue;
			found->at[i].sources[side] =
				cg_source_of_byte(&pair[side], at[side].node, values[side], byte);
			found->at[i].is_pointer &=
				is_mismatch || cg_is_pointer(&slice->graphs[side], values[side]);
		}
	}
}

bool cg_results_differ(struct cg_slice *slice, int side, struct cg_written_byte own,
		       uint32_t partner)
{
	const struct cg_execution a = cg_instruction_at(slice, side, own.node),
				  b = cg_instruction_at(slice, !side, partner);
	const struct cg_flow_value *first = cg_result_of(&a, own.byte),
				   *second = cg_result_of(&b, own.byte);
	if (first && second && are_unlike(slice, side, first, second))
		return false;
	if (first && second && own.byte != CG_ALL_BYTES && a.site->operation == 0)
		return cg_byte_of(first, own.byte - first->offset) !=
		       cg_byte_of(second, own.byte - second->offset);
	return !first || !second || !have_equal_bits(first, second);
}

bool cg_find_copied(struct cg_slice *slice, const struct cg_written_byte at[2],
		    struct cg_operands *found)
{
	struct cg_operand operand = { .is_pointer = true };
	for (int side = 0; side < 2; side++) {
		if (!at[side].node)
			continue;
		const struct cg_execution own = cg_instruction_at(slice, side, at[side].node);
		const struct cg_flow_value *from = cg_copied_from(&own, at[side].byte);
		if (!from)
			return false;
		operand.sources[side] =
			cg_source_of_byte(&own, at[side].node, from, at[side].byte - from->offset);
		operand.is_pointer &= cg_is_pointer(&slice->graphs[side], from);
	}
	found->at[0] = operand;
	found->count = 1;
	return true;
}
