#include "binary/values/buffers.h"

enum {
	LARGEST_BUFFER_BYTES = 1 << 12, /* Each call copies this much of a larger one. */
	LARGEST_SCALAR_BYTES = 16,
};

static void add_array(struct cg_plan *plan, struct cg_value_location start, Dwarf_Die *type,
		      bool is_outermost)
{
	const uint64_t size = cg_size_of_byte_array(type);
	/* The variables of inner blocks may share one place. */
	if (size > 0 && plan->buffer_count < CG_MOST_BUFFERS)
		plan->buffers[plan->buffer_count++] =
			(struct cg_buffer){ start, (unsigned)CG_MIN(size, LARGEST_BUFFER_BYTES),
					    is_outermost && size <= LARGEST_BUFFER_BYTES };
}

static void add_scalar(struct cg_plan *plan, struct cg_value_location start, Dwarf_Die *type)
{
	struct cg_buffer *all = &plan->buffers[0];
	Dwarf_Word size;
	if (dwarf_aggregate_size(type, &size) != 0 || size > LARGEST_SCALAR_BYTES)
		return;
	if (plan->buffer_count == 0)
		*all = (struct cg_buffer){ .start = start };
	plan->buffer_count = 1;
	const int low = CG_MIN(all->start.offsets[0], start.offsets[0]),
		  high = CG_MAX(all->start.offsets[0] + (int)all->bytes,
				start.offsets[0] + (int)size);
	if (high - low <= LARGEST_BUFFER_BYTES) {
		all->start.offsets[0] = low;
		all->bytes = (unsigned)(high - low);
	}
}

void cg_plan_buffers(const struct cg_reading_point *point, Dwarf_Die *function,
		     enum cg_language language, struct cg_plan *plan)
{
	struct cg_entry_walk walk = { .path = { *function } };
	size_t inner_function_depth = SIZE_MAX; /* Such as a lambda's, which has its own frame. */
	for (Dwarf_Die *entry; (entry = cg_next_entry(&walk));) {
		Dwarf_Die type;
		if (walk.depth > inner_function_depth)
			continue;
		inner_function_depth =
			dwarf_tag(entry) == DW_TAG_subprogram ? walk.depth : SIZE_MAX;
		if (dwarf_tag(entry) != DW_TAG_variable || !cg_entry_type(entry, &type))
			continue;
		const struct cg_value_location start = cg_locate_in_frame(point, entry);
		if (start.base != CG_BASE_NONE && language == CG_LANGUAGE_FORTRAN)
			add_scalar(plan, start, &type);
		else if (start.base != CG_BASE_NONE)
			add_array(plan, start, &type, walk.depth == 1);
	}
}
