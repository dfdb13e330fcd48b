#include "aspects/costs/counts.h"

#include "symbols/normalise.h"
#include "trace/emitter.h"

enum {
	FIELD_BITS = 20 /* Enough for a process, a thread and a depth. */
};

/* The calls of a trace on their way to being arcs. */
struct arc_builder {
	struct cg_profile *profile;
	const struct cg_symbols *symbols;
	struct cg_emitter place;
	struct cg_map frames; /* By frame_key: the symbol that was last called there, plus 1. */
	CG_ARRAY(enum cg_role) roles; /* By symbol. */
	struct cg_batch batch;
};

static uint64_t frame_key(struct cg_emitter place, uint32_t depth)
{
	return ((uint64_t)place.process << FIELD_BITS | place.thread) << FIELD_BITS | depth;
}

static bool find_roles(struct arc_builder *callers, struct cgdiff_error *err)
{
	while (callers->roles.count < cg_symbols_count(callers->symbols)) {
		const struct cg_symbol *symbol =
			cg_symbol(callers->symbols, (uint32_t)callers->roles.count);
		const enum cg_role role =
			cg_role_of(cg_span_of(symbol->name), cg_span_of(symbol->object));
		if (!CG_PUSH(callers->roles, role, err))
			return false;
	}
	return true;
}

static bool count_arc(struct cg_profile *profile, struct cg_arc arc, struct cgdiff_error *err)
{
	size_t index;
	if (!cg_index_pair(&profile->arc_ids, arc.caller, arc.callee, &index, err))
		return false;
	const struct cg_arc_count none = { .arc = (uint32_t)index };
	if (index == profile->arcs.count &&
	    !(CG_PUSH(profile->arcs, arc, err) && CG_PUSH(profile->counts, none, err)))
		return false;
	profile->counts.at[index].calls++;
	return true;
}

/*
 * Lazy binding leaves its caller in its frame. Every library function would else seem to be
 * reachable from every other's caller:
 *   log > printf's stub > _dl_runtime_resolve > printf
 */
static bool add_call(struct arc_builder *callers, struct cg_event call, struct cgdiff_error *err)
{
	const uint32_t depth = cg_event_depth(call);
	const uint64_t caller =
		depth > 1 ? cg_map_get(&callers->frames, frame_key(callers->place, depth - 1)) : 0;
	const bool binds = caller && callers->roles.at[call.value] == CG_ROLE_RESOLVER;
	return cg_map_set(&callers->frames, frame_key(callers->place, depth),
			  binds ? caller : (uint64_t)call.value + 1, err) &&
	       (!caller || count_arc(callers->profile,
				     (struct cg_arc){ (uint32_t)caller - 1, call.value }, err));
}

static bool add_batch(struct arc_builder *callers, struct cgdiff_error *err)
{
	for (size_t i = 0; i < callers->batch.count; i += cg_event_size(callers->batch.events[i])) {
		const struct cg_event event = callers->batch.events[i];
		cg_follow(&callers->place, event);
		if (cg_event_is_call(event) && !add_call(callers, event, err))
			return false;
	}
	return true;
}

bool cg_profile_read_calls(struct cg_profile *profile, struct cgdiff_trace *trace,
			   struct cgdiff_error *err)
{
	struct arc_builder *callers =
		cg_trace_claim(trace, err) ? cg_allocate(sizeof(*callers), err) : NULL;
	if (!callers)
		return false;
	callers->profile = profile;
	callers->symbols = &trace->source.symbols;
	callers->place = CG_START_OF_TRACE;
	for (bool more = true; more;) {
		more = cg_trace_read(trace, &callers->batch, err);
		more &= !cg_failed(err) && find_roles(callers, err) && add_batch(callers, err);
	}
	free(callers->frames.slots);
	free(callers->roles.at);
	free(callers);
	const struct cg_section whole = { .part = 1,
					  .thread = 1,
					  .end_count = profile->counts.count };
	return !cg_failed(err) && CG_PUSH(profile->sections, whole, err);
}

static bool add_costs(struct cg_profile *profile, const struct cg_source *source, uint32_t symbol,
		      struct cgdiff_error *err)
{
	const struct cg_counts *counts = &source->counts.at[symbol];
	const struct {
		const char *event;
		uint64_t count;
	} costs[] = {
		{ "Ir", counts->instructions },
		{ "Iop", counts->integer_operations },
		{ "Fop", counts->float_operations },
		{ "Dr", counts->loads },
		{ "Dw", counts->stores },
		{ "Kr", counts->kernel_read_bytes },
		{ "Kw", counts->kernel_written_bytes },
	};
	profile->column_count = CG_COUNT(costs);
	for (size_t i = 0; i < CG_COUNT(costs); i++) {
		struct cg_cost_column *column = &profile->columns[i];
		column->name = costs[i].event;
		if (!CG_RESERVE(column->own, source->counts.count, err))
			return false;
		column->own.at[symbol] = (int64_t)CG_MIN(costs[i].count, INT64_MAX);
		if (!cg_add_cost(&column->sum, column->own.at[symbol]))
			return cg_fail(err, CGDIFF_ERR_LIMIT,
				       "%s has counts that add up to more than 2^62",
				       source->label);
	}
	return CG_PUSH(profile->centres, ((struct cg_cost_centre){ symbol, 1 }), err);
}

bool cg_profile_add_counts(struct cg_profile *profile, const struct cg_source *source,
			   struct cgdiff_error *err)
{
	for (uint32_t symbol = 0; symbol < source->counts.count; symbol++)
		if (!add_costs(profile, source, symbol, err))
			return false;
	return true;
}
