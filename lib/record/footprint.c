#include "record/footprint.h"

#include "formats/tracer/transfer.h"

enum {
	MOST_PATHS = 1 << 18
};

uint8_t *cg_footprint_add(struct cg_footprint *footprint, struct cg_span path, uint64_t line,
			  struct cgdiff_error *err)
{
	uint32_t id;
	if (footprint->uses.count == MOST_PATHS && !cg_footprint_uses(footprint, path)) {
		footprint->is_full = true;
		return NULL;
	}
	if (!cg_intern(&footprint->paths, path.at, path.length, &id, err) ||
	    (id == footprint->uses.count &&
	     (!CG_PUSH(footprint->first_lines, line, err) || !CG_PUSH(footprint->uses, 0, err))))
		return NULL;
	return &footprint->uses.at[id];
}

static void note_use(struct cg_footprint *footprint, const struct cg_transfer *use, uint64_t line,
		     struct cgdiff_error *err)
{
	uint8_t *uses = cg_footprint_add(footprint, use->name, line, err);
	if (!uses)
		return;
	/* What comes with the final state is about the bytes that were there before the run. */
	*uses |= (uint8_t)((*uses & CG_PATH_TOUCHED) && !(use->number & CG_PATH_LEFT_CHANGED)
				   ? use->number & ~(uint64_t)(CG_PATH_SEEN | CG_PATH_READ)
				   : use->number);
}

bool cg_footprint_take(struct cg_footprint *footprint, struct cg_batch *batch, uint64_t calls,
		       struct cgdiff_error *err)
{
	size_t kept = 0;
	if (batch->is_plain)
		return true;
	for (size_t at = 0, size; at < batch->count; at += size) {
		const struct cg_event *event = &batch->events[at];
		struct cg_transfer use;
		size = cg_event_size(*event);
		calls += cg_event_is_call(*event);
		if (cg_event_kind(*event) == CG_EVENT_INPUT &&
		    cg_parse_transfer((struct cg_span){ (const char *)(event + 1), event->value },
				      &use) &&
		    use.kind == CG_TRANSFER_PATH) {
			note_use(footprint, &use, calls, err);
			continue;
		}
		if (kept < at)
			memmove(&batch->events[kept], event, size * sizeof(*event));
		kept += size;
	}
	batch->count = kept;
	return !cg_failed(err);
}

uint32_t cg_footprint_uses(const struct cg_footprint *footprint, struct cg_span path)
{
	uint32_t id;
	return cg_find_interned(&footprint->paths, path.at, path.length, &id) &&
			       id < footprint->uses.count
		       ? footprint->uses.at[id]
		       : 0;
}

void cg_footprint_free(struct cg_footprint *footprint)
{
	cg_interner_free(&footprint->paths);
	free(footprint->uses.at);
	free(footprint->first_lines.at);
}
