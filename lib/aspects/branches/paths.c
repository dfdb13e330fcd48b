#include "aspects/branches/paths.h"

/* No function is as large as a gigabyte, so this loses nothing. */
static uint64_t key_of(const struct cg_step *step)
{
	const uint64_t landing =
		step->way == CG_WAY_LANDING ? step->destination - step->address : 0;
	return (step->address - step->function) << 33 | (landing & INT32_MAX) << 2 | step->way;
}

static uint32_t share(struct cg_paths *paths, struct cg_map *map, uint64_t key,
		      struct cgdiff_error *err)
{
	uint64_t id = cg_map_get(map, key);
	if (id == 0)
		cg_map_set(map, key, id = ++paths->shared_count, err);
	return (uint32_t)id;
}

static struct cg_known_path read_path(struct cg_paths *paths, int side, struct cg_span payload,
				      struct cgdiff_error *err)
{
	const struct cg_known_path *known = paths->of[side].at;
	const uint32_t number = (uint32_t)paths->of[side].count;
	struct cg_step step;
	if (cg_read_step(payload, &step))
		return (struct cg_known_path){ share(paths, &paths->steps, key_of(&step), err), 0,
					       number, 1 };
	if (payload.length != CG_LONGER_PATH_BYTES)
		return (struct cg_known_path){ 0 };
	const uint32_t parent = cg_load_u32(payload.at), last = cg_load_u32(payload.at + 4);
	if (parent >= number || last >= number || known[parent].length == 0 ||
	    known[parent].length == CG_LONGEST_WAY || known[last].length != 1)
		return (struct cg_known_path){ 0 };
	const uint64_t key = (uint64_t)known[parent].shared << 32 | known[last].shared;
	return (struct cg_known_path){ share(paths, &paths->longer, key, err), parent, last,
				       known[parent].length + 1 };
}

bool cg_paths_update(struct cg_paths *paths, int side, const struct cg_side *from)
{
	while (paths->of[side].count < from->steps.ends.count) {
		const struct cg_known_path path = read_path(
			paths, side, cg_definition(&from->steps, paths->of[side].count), from->err);
		if (!CG_PUSH(paths->of[side], path, from->err))
			return false;
	}
	return true;
}

size_t cg_paths_expand(const struct cg_paths *paths, int side, struct cg_event event,
		       uint32_t steps[CG_LONGEST_WAY])
{
	if (cg_shared_path(paths, side, event.value) == 0)
		return 0;
	const struct cg_known_path *all = paths->of[side].at,
				   *path = &all[event.value & ~CG_PATH_IN_HIDDEN_FRAME];
	const size_t length = path->length;
	for (size_t i = length; i-- > 0; path = &all[path->parent])
		steps[i] = path->last;
	return length;
}

void cg_paths_free(const struct cg_paths *paths)
{
	free(paths->of[0].at);
	free(paths->of[1].at);
	free(paths->steps.slots);
	free(paths->longer.slots);
}
