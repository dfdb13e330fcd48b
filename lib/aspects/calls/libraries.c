#include "aspects/calls/libraries.h"

enum {
	MOST_PAIRS = 5
};

static bool move_alike(const struct cg_moved_function *a, const struct cg_moved_function *b)
{
	return strcmp(a->objects[0], b->objects[0]) == 0 &&
	       strcmp(a->objects[1], b->objects[1]) == 0;
}

bool cg_note_moved_functions(const struct cg_stacks *stacks, const struct cg_names *names,
			     struct cg_limits *limits)
{
	const struct cg_moved_function *moved = stacks->moved.at;
	for (size_t i = 0, noted = 0; i < stacks->moved.count && noted < MOST_PAIRS; i++) {
		size_t earlier = 0, later = 0;
		for (size_t k = 0; k < stacks->moved.count; k++) {
			earlier += k < i && move_alike(&moved[k], &moved[i]);
			later += k > i && move_alike(&moved[k], &moved[i]);
		}
		if (earlier == 0)
			noted += cg_add_limit(
				limits, stacks->err, CG_LIMIT_MOVED_FUNCTIONS,
				.numbers = { later, stacks->moved.count == CG_MOST_MOVED },
				.texts = { cg_name(names, moved[i].name), moved[i].objects[0],
					   moved[i].objects[1] });
	}
	return !cg_failed(stacks->err);
}
