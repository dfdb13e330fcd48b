#include "cause/blocks.h"

#include "cause/shadow.h"

static bool has_value(const struct cg_flow_effect *effect)
{
	return effect->kind >= CG_EFFECT_LOAD && effect->kind <= CG_EFFECT_RETURN;
}

/* Replaying checks nothing, so all that it relies on is checked here. */
static bool are_valid(const struct cg_flow_effect *effects, size_t count, uint64_t words)
{
	size_t last_words = 0;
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
		     (effect->size == 0 || (is_same && cg_words_of(effect->size) > last_words))))
			return false;
		if (!has_value(effect))
			continue;
		words -= effect->kind == CG_EFFECT_LOAD || effect->kind == CG_EFFECT_STORE;
		words -= is_same ? 0 : cg_words_of(effect->size);
		last_words = is_same ? last_words : cg_words_of(effect->size);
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

static bool lasts(const struct cg_flow_effect *effect)
{
	if (effect->kind == CG_EFFECT_JUMP)
		return effect[1].kind != CG_EFFECT_CALL;
	return has_value(effect) &&
	       (effect->kind != CG_EFFECT_WRITE || effect->place < CG_FLOW_GUEST_BYTES);
}

static bool list_lasting_effects(struct cg_flow_graph *graph, struct cg_flow_block *block)
{
	const struct cg_flow_effect *effects = graph->effects.at + block->first_effect;
	size_t next = 1, value = 0;
	block->first_lasting = (uint32_t)graph->lasting_effects.count;
	for (const struct cg_flow_effect *effect = effects; effect < effects + block->effect_count;
	     effect++) {
		const bool has_address =
			effect->kind == CG_EFFECT_LOAD || effect->kind == CG_EFFECT_STORE;
		const size_t address = next;
		next += has_address;
		if (has_value(effect) && !(effect->flags & CG_EFFECT_SAME_VALUE)) {
			value = next;
			next += cg_words_of(effect->size);
		}
		block->instructions += effect->kind == CG_EFFECT_INSTRUCTION;
		const struct cg_lasting_effect lasting = {
			effect->kind, effect->size,
			effect->kind == CG_EFFECT_TEST ? effect->other : effect->place,
			(uint16_t)block->instructions, (uint16_t)(has_address ? address : value)
		};
		if (lasts(effect) && !CG_PUSH(graph->lasting_effects, lasting, graph->sites->err))
			return false;
	}
	block->lasting_count = (uint32_t)graph->lasting_effects.count - block->first_lasting;
	return true;
}

static bool add_site(struct cg_flow_graph *graph, struct cg_site site)
{
	const struct cg_side_sites *own = &graph->sites->of[graph->side];
	return cg_add_site(graph->sites, graph->side, site) &&
	       CG_PUSH(graph->tokens, own->list.at[own->list.count - 1].token, graph->sites->err);
}

bool cg_define_block(struct cg_flow_graph *graph, struct cg_image *image, const uint64_t *record)
{
	struct cg_sites *sites = graph->sites;
	const size_t count = (size_t)cg_flow_value_of(*record),
		     text_bytes = (uint32_t)record[4] * CG_WORD;
	const char *object = (const char *)(record + 5);
	const size_t object_bytes = strnlen(object, text_bytes) + 1;
	struct cg_flow_block block = { .first_effect = (uint32_t)graph->effects.count,
				       .effect_count = (uint32_t)count,
				       .first_site = (uint32_t)sites->of[graph->side].list.count,
				       .words = (uint32_t)record[3] };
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
		if (!add_site(graph, site))
			return false;
	}
	return list_lasting_effects(graph, &block) &&
	       cg_note_region(&graph->regions, record[2], sites->err) &&
	       CG_PUSH(image->blocks, (uint32_t)graph->blocks.count, sites->err) &&
	       CG_PUSH(graph->blocks, block, sites->err);
}

bool cg_define_transfers(struct cg_flow_graph *graph)
{
	struct cg_site site = { .kind = CG_SITE_READS, .loads = true, .stores = true };
	if (!cg_name_site(graph->sites, graph->side, "", "", &site) || !add_site(graph, site))
		return false;
	site.kind = CG_SITE_WRITES;
	return add_site(graph, site);
}

uint32_t cg_find_faulted(const struct cg_flow_graph *graph, const struct cg_flow_block *block,
			 uint64_t head)
{
	const struct cg_flow_effect *effects = graph->effects.at + block->first_effect;
	uint32_t instruction = 0;
	for (size_t i = 0; i < block->effect_count; i++) {
		instruction += effects[i].kind == CG_EFFECT_INSTRUCTION;
		if (effects[i].kind == CG_EFFECT_INSTRUCTION &&
		    effects[i].place + 1U >= head >> CG_FLOW_CUT_SHIFT)
			return instruction;
	}
	return 0;
}
