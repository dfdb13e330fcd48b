#include "aspects/calls/libraries.h"

#include "aspects/calls/writer.h"

enum {
	MOST_SENTENCES = 5,
	NAME_WIDTH = 64
};

static bool move_alike(const struct cg_moved_function *a, const struct cg_moved_function *b)
{
	return strcmp(a->objects[0], b->objects[0]) == 0 &&
	       strcmp(a->objects[1], b->objects[1]) == 0;
}

bool cg_tell_of_libraries(const struct cg_stacks *stacks, const struct cg_names *names,
			  struct cg_strings *sentences)
{
	const struct cg_moved_function *moved = stacks->moved.at;
	struct cg_text text = { 0 };
	const struct cg_writer writer = { &text, NAME_WIDTH, stacks->err };
	for (size_t i = 0, said = 0; i < stacks->moved.count && said < MOST_SENTENCES; i++) {
		size_t earlier = 0, later = 0;
		for (size_t k = 0; k < stacks->moved.count; k++) {
			earlier += k < i && move_alike(&moved[k], &moved[i]);
			later += k > i && move_alike(&moved[k], &moved[i]);
		}
		if (earlier > 0)
			continue;
		text.count = 0;
		cg_say_name(&writer, cg_name(names, moved[i].name));
		if (later > 0)
			cg_say(&writer, " and %s%s more function%s",
			       stacks->moved.count == CG_MOST_MOVED ? "at least " : "",
			       cgdiff_cardinal(later).text, cg_plural(later));
		if (cg_failed(stacks->err) ||
		    !cg_strings_printf(sentences, stacks->err,
				       "%s come%s from %s in A, but from %s in B", text.at,
				       later > 0 ? "" : "s", moved[i].objects[0],
				       moved[i].objects[1]))
			break;
		said++;
	}
	free(text.at);
	return !cg_failed(stacks->err);
}
