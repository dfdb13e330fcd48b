#include "record/leftovers.h"

#include <stdio.h>

struct leftover_search {
	const struct cg_footprint *footprints[2];
	enum cg_run_order order;
	enum cgdiff_disturbance_kind kind; /* The worst so far, and the first path of that kind. */
	const char *path;
	uint64_t first_line;
};

struct use {
	uint32_t bits; /* Of enum cg_path_use; 0 if the run did not use the path. */
	uint64_t line;
};

static struct use use_of(const struct cg_footprint *footprint, struct cg_span path)
{
	uint32_t id;
	return cg_find_interned(&footprint->paths, path.at, path.length, &id) &&
			       id < footprint->uses.count
		       ? (struct use){ footprint->uses.at[id], footprint->first_lines.at[id] }
		       : (struct use){ 0, UINT64_MAX };
}

static struct cg_span folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');
	return (struct cg_span){ path, !slash ? 0 : slash == path ? 1 : (size_t)(slash - path) };
}

static void note(struct leftover_search *search, enum cgdiff_disturbance_kind kind,
		 const char *path, uint64_t line)
{
	if (kind > search->kind || (kind == search->kind && line < search->first_line)) {
		search->kind = kind;
		search->path = path;
	}
	search->first_line = CG_MIN(search->first_line, line);
}

/* What it did to B that A left the path in another state. */
static enum cgdiff_disturbance_kind effect_of_leftover(uint32_t of_a, uint32_t of_b)
{
	if (!(of_a & CG_PATH_LEFT_CHANGED) || !(of_b & CG_PATH_SEEN))
		return CGDIFF_UNDISTURBED;
	if (!(of_b & CG_PATH_TOUCHED))
		return of_b & CG_PATH_READ ? CGDIFF_READ_LEFTOVER : CGDIFF_MET_OTHER_STATE;
	/* Many programs look whether their output exists before they overwrite it. If it did for A
	 * too, both got the same answer. */
	return (of_b & CG_PATH_READ) || (of_a & CG_PATH_LEFT_MADE_OR_REMOVED)
		       ? CGDIFF_MET_OTHER_STATE
		       : CGDIFF_UNDISTURBED;
}

static void check_path(struct leftover_search *search, int side, const char *path)
{
	struct use own = use_of(search->footprints[side], cg_span_of(path));
	if (!(own.bits & (CG_PATH_TOUCHED | CG_PATH_LEFT_CHANGED)))
		return;
	const struct use other = use_of(search->footprints[!side], cg_span_of(path)),
			 folder = use_of(search->footprints[!side], folder_of(path));
	if (search->order != CG_B_AFTER_A)
		own.bits |= CG_PATH_LEFT_CHANGED | CG_PATH_LEFT_MADE_OR_REMOVED;
	const bool overlap = search->order == CG_RUNS_OVERLAP;
	const enum cgdiff_disturbance_kind kind =
		overlap && other.bits ? CGDIFF_SHARED_PATH
				      : effect_of_leftover(own.bits, other.bits);
	if (kind != CGDIFF_UNDISTURBED)
		note(search, kind, path, CG_MIN(own.line, other.line));
	if ((folder.bits & CG_PATH_LISTED) && (own.bits & CG_PATH_LEFT_MADE_OR_REMOVED))
		note(search, overlap ? CGDIFF_SHARED_PATH : CGDIFF_MET_OTHER_STATE, path,
		     folder.line);
}

void cg_find_disturbance(const struct cg_footprint *a, const struct cg_footprint *b,
			 enum cg_run_order order, const char *folder,
			 struct cgdiff_disturbance *out)
{
	struct leftover_search search = {
		.footprints = { a, b }, .order = order, .path = "", .first_line = UINT64_MAX
	};
	for (int side = 0; side < (order == CG_RUNS_OVERLAP ? 2 : 1); side++)
		for (size_t id = 0; id < search.footprints[side]->uses.count; id++)
			check_path(&search, side, cg_footprint_path(search.footprints[side], id));
	struct cg_span rest = cg_span_of(search.path);
	const char *name =
		folder && cg_take(&rest, folder) && cg_take(&rest, "/") ? rest.at : search.path;
	const size_t excess = strlen(name) - CG_MIN(strlen(name), sizeof(out->path) - 1);
	*out = (struct cgdiff_disturbance){ .kind = search.kind,
					    .calls_before = search.first_line };
	snprintf(out->path, sizeof(out->path), "%s", name + excess);
}
