#include "cause/blocks.h"

#include "cause/replay.h"

static bool has_value(const struct cg_flow_effect *effect)
{
	return effect->kind >= CG_EFFECT_LOAD && effect->kind <= CG_EFFECT_RETURN;
}

/* Replaying checks nothing, so all that it relies on is checked here. */
static bool are_valid(const struct cg_flow_effect *effects, size_t count, uint64_t words)
{
	size_t last_size = 0;
	bool has_instruction = false;
	for (const struct cg_flow_effect *effect = effects; effect < effects + count; effect++) {
		const bool is_alias = effect->kind == CG_EFFECT_ALIAS,
			   is_same = effect->flags & CG_EFFECT_SAME_VALUE;
		has_instruction |= effect->kind == CG_EFFECT_INSTRUCTION;
		if (effect->kind >= CG_EFFECT_KINDS || effect->size > CG_FLOW_WIDEST ||
		    effect->place > CG_FLOW_REGISTER_BYTES - CG_FLOW_WIDEST ||
		    (is_alias && effect->other > CG_FLOW_REGISTER_BYTES - CG_FLOW_WIDEST) ||
		    (!has_instruction && !is_alias &&
		     (effect->kind != CG_EFFECT_TEST || effect->other)) ||
		    (has_value(effect) &&
		     (effect->size == 0 || (is_same && effect->size > last_size))))
			return false;
		if (!has_value(effect))
			continue;
		words -= effect->kind == CG_EFFECT_LOAD || effect->kind == CG_EFFECT_STORE;
		words -= is_same ? 0 : (effect->size + CG_WORD - 1) / CG_WORD;
		last_size = is_same ? last_size : effect->size;
	}
	return words == 0;
}

/* Looks at the effects of the instruction that starts at `effect`. */
static void classify(struct cg_site *site, const struct cg_flow_effect *effect,
		     const struct cg_flow_effect *end)
{
	bool has_result = false;
	site->address += effect->place;
	site->length = effect->size;
	site->operation = effect->other;
	site->is_on_stack = effect->flags & CG_EFFECT_ON_STACK;
	while (++effect < end && effect->kind != CG_EFFECT_INSTRUCTION) {
		site->loads |= effect->kind == CG_EFFECT_LOAD;
		site->stores |= effect->kind == CG_EFFECT_STORE;
		site->is_indirect |= effect->kind == CG_EFFECT_JUMP;
		has_result |=
			effect->kind == CG_EFFECT_WRITE && effect->other != CG_NO_DWARF_REGISTER;
		if (effect->kind == CG_EFFECT_WRITE && (effect->flags & CG_EFFECT_OF_FLAGS) &&
		    site->kind == CG_SITE_COMPUTES)
			site->kind = CG_SITE_COMPARES;
		site->kind = effect->kind == CG_EFFECT_TEST && effect->other ? CG_SITE_BRANCHES
			     : effect->kind == CG_EFFECT_JUMP                ? CG_SITE_JUMPS
			     : effect->kind == CG_EFFECT_CALL                ? CG_SITE_CALLS
			     : effect->kind == CG_EFFECT_RETURN              ? CG_SITE_RETURNS
			     : effect->kind == CG_EFFECT_SYSCALL             ? CG_SITE_SYSCALL
									     : site->kind;
	}
	if (site->kind == CG_SITE_COMPARES && (has_result || site->stores))
		site->kind = CG_SITE_COMPUTES;
}

bool cg_define_block(struct cg_flow_graph *graph, struct cg_image *image, const uint64_t *record)
{
	struct cg_sites *sites = graph->sites;
	const size_t count = (size_t)cg_flow_value_of(*record),
		     text_bytes = (uint32_t)record[4] * CG_WORD;
	const char *object = (const char *)(record + 5);
	const size_t object_bytes = strnlen(object, text_bytes) + 1;
	const struct cg_flow_block block = { (uint32_t)graph->effects.count, (uint32_t)count,
					     (uint32_t)sites->of[graph->side].list.count,
					     (uint32_t)record[3] };
	struct cg_site start = { .address = record[1],
				 .block = record[1],
				 .bias = record[2] - record[1] };
	/* A replay may look at one effect more. */
	if (!CG_RESERVE(graph->effects, graph->effects.count + count + 1, sites->err))
		return false;
	struct cg_flow_effect *effects = graph->effects.at + graph->effects.count;
	memcpy(effects, object + text_bytes, count * sizeof(*effects));
	if (object_bytes >= text_bytes || object[text_bytes - 1] ||
	    record[3] > CG_FLOW_MOST_WORDS || !are_valid(effects, count, record[3]) ||
	    !cg_name_site(sites, graph->side, object, object + object_bytes, &start))
		return false;
	graph->effects.count += count + 1;
	for (size_t i = 0; i < count; i++) {
		struct cg_site site = start;
		if (effects[i].kind != CG_EFFECT_INSTRUCTION)
			continue;
		classify(&site, effects + i, effects + count);
		if (!cg_add_site(sites, graph->side, site))
			return false;
	}
	return cg_note_region(&graph->regions, record[2], sites->err) &&
	       CG_PUSH(image->blocks, (uint32_t)graph->blocks.count, sites->err) &&
	       CG_PUSH(graph->blocks, block, sites->err);
}

bool cg_define_transfers(struct cg_flow_graph *graph)
{
	struct cg_site site = { .kind = CG_SITE_READS, .loads = true, .stores = true };
	if (!cg_name_site(graph->sites, graph->side, "", "", &site) ||
	    !cg_add_site(graph->sites, graph->side, site))
		return false;
	site.kind = CG_SITE_WRITES;
	return cg_add_site(graph->sites, graph->side, site);
}
