#include "cause/chain.h"

enum {
	/* With one build the chain itself is the answer, so it may be longer. */
	LINKS_OF_TWO_BUILDS = 7,
	LINKS_OF_ONE_BUILD = 24,
	MOST_LINES = 512,
	MOST_FRAMES = 64,
	LARGEST_FRAME_BYTES = 1 << 16,
};

/* A line of the program's own that the chain passes, and the state that tells the most of it. */
struct candidate {
	uint32_t state;
	struct cgdiff_line line;
	const char *function;
	int interest;
	bool is_copy; /* It only serves to name its function. */
	bool is_chosen;
};

struct chain {
	struct cg_cause *cause;
	struct cg_slice *slice;
	struct cgdiff_error *err;
	CG_ARRAY(struct candidate) candidates;
	uint32_t last_calls[2]; /* By side: those that the last state in the program's code ran in.
				 */
	uint64_t last_stored;
};

/* The stack pointer before the call, as DWARF has it. */
static uint64_t frame_base_of(struct cg_flow_graph *graph, const struct cg_execution *own)
{
	const struct cg_execution call = cg_execution_of(graph, own->node->caller);
	const bool has_frame = call.values < call.end && call.end[-1].role == CG_IS_STACK;
	return (has_frame ? call.end[-1].bits : 0) + sizeof(uint64_t);
}

static struct cg_variable variable_of(struct chain *chain, int side, const struct cg_execution *own,
				      const struct cg_flow_value *result)
{
	struct cg_flow_graph *graph = &chain->slice->graphs[side];
	const struct cg_site *site = own->site;
	struct cg_elf *elf = cg_build_of(graph->sites, side, site)->elf;
	struct cg_variable_place place = { .code = site->address + site->length,
					   .number = result->writer };
	if (result->role == CG_IS_STORED) {
		place = (struct cg_variable_place){
			.code = site->address,
			.in_memory = true,
			.size = result->size,
			.address = cg_address_of(result) - site->bias,
			.in_frame = (int64_t)(cg_address_of(result) - frame_base_of(graph, own)),
		};
	}
	return site->line.file ? cg_elf_variable(elf, &place) : (struct cg_variable){ 0 };
}

static enum cg_link_kind kind_of(const struct cg_execution *own, uint8_t byte)
{
	switch (own->site->kind) {
	case CG_SITE_READS:
		return CG_LINK_INPUT;
	case CG_SITE_CALLS:
		return CG_LINK_CALLS;
	case CG_SITE_COMPUTES:
		return byte == CG_ONLY_PLACE                           ? CG_LINK_ADDRESSES
		       : own->site->stores                             ? CG_LINK_STORES
		       : own->site->loads && own->site->operation == 0 ? CG_LINK_LOADS
								       : CG_LINK_COMPUTES;
	default:
		return CG_LINK_DECIDES;
	}
}

static bool add_frames(struct chain *chain, int side, uint32_t node, struct cg_link_side *link)
{
	struct cg_flow_graph *graph = &chain->slice->graphs[side];
	for (; node && link->frames.count < MOST_FRAMES;
	     node = cg_execution_of(graph, node).node->caller) {
		const struct cg_site *site = cg_execution_of(graph, node).site;
		const struct cg_site_object *object =
			&graph->sites->of[side].objects.at[site->object];
		const struct cgdiff_frame frame = { .call = { .name = site->function,
							      .object = object->name },
						    .site = site->address };
		if (!object->is_runtime && !CG_PUSH(link->frames, frame, chain->err))
			return false;
	}
	for (size_t i = 0; i < link->frames.count / 2; i++) {
		const struct cgdiff_frame outer = link->frames.at[link->frames.count - 1 - i];
		link->frames.at[link->frames.count - 1 - i] = link->frames.at[i];
		link->frames.at[i] = outer;
	}
	return true;
}

/* How often the instruction had run in its process, this time included. */
static uint64_t count_passes(struct cg_flow_graph *graph, uint32_t node)
{
	const struct cg_site *sites = graph->sites->of[graph->side].list.at,
			     *wanted = cg_execution_of(graph, node).site;
	uint64_t passes = 0;
	for (uint32_t index = 0;
	     index < graph->chunks.count && graph->chunks.at[index].first <= node; index++) {
		const struct cg_flow_chunk *chunk = &graph->chunks.at[index];
		const struct cg_chunk_contents *contents = cg_flow_graph_chunk(graph, index);
		if (chunk->image > 0)
			return 0;
		for (uint32_t i = 0; contents && i < chunk->count && chunk->first + i <= node; i++)
			passes += sites[contents->nodes.at[i].site].address == wanted->address &&
				  sites[contents->nodes.at[i].site].object == wanted->object;
	}
	return passes;
}

static void describe_value(struct chain *chain, struct cg_chain_link *link, int side,
			   struct cg_written_byte at)
{
	struct cg_flow_graph *graph = &chain->slice->graphs[side];
	const struct cg_execution own = cg_execution_of(graph, at.node);
	const struct cg_flow_value *result = cg_result_of(&own, at.byte);
	struct cg_link_side *of = &link->of[side];
	if (!result || (link->kind > CG_LINK_STORES && link->kind != CG_LINK_INPUT))
		return;
	const bool by_byte = link->kind == CG_LINK_INPUT;
	/* The lanes of a vector are not known, so only a double can be shown. */
	if (!by_byte && cg_result_of(&own, sizeof(uint64_t)) && !cg_looks_like_double(result->bits))
		return;
	of->has_value = true;
	of->is_pointer = !by_byte && cg_is_pointer(graph, result);
	of->size = by_byte ? 1 : result->size;
	of->bits = by_byte ? cg_byte_of(result, at.byte - result->offset) : result->bits;
	if (link->kind == CG_LINK_INPUT) {
		const uint64_t place = (own.values->bits & ~CG_IN_CHANNEL) + at.byte;
		const char *folder = cg_facts_get(graph->sites->of[side].facts, "folder");
		struct cg_span name = cg_span_of(cg_channel_read_by(graph, &own)->name),
			       rest = name;
		of->channel =
			(folder && cg_take(&rest, folder) && cg_take(&rest, "/") ? rest : name).at;
		of->offset = place % (UINT64_C(1) << CG_CHANNEL_SHIFT);
	} else if (!link->lent.name) {
		const struct cg_variable variable = variable_of(chain, side, &own, result);
		link->lent.name = variable.name;
		link->is_part_of_variable = variable.is_larger;
	}
}

static void describe_lines(struct chain *chain, struct cgdiff_step *step,
			   const struct cg_site *site)
{
	struct cg_sites *sites = &chain->cause->sites;
	const int side = (int)step->side;
	const struct cg_build *builds = cg_build_of(sites, side, site);
	const struct cg_source_place place = cg_place_of_site(sites, side, site);
	const struct cg_line_edit edit = cg_edit_at(sites, side, site, place.line);
	step->function = place.function;
	step->is_edited = place.is_edited;
	step->source[side] = place.line;
	if (place.line.file)
		step->code[side] =
			cg_source_text(&builds[0].elf->sources, builds[0].path, place.line);
	if (edit.other.file) {
		step->source[!side] = edit.other;
		step->code[!side] =
			cg_source_text(&builds[1].elf->sources, builds[1].path, edit.other);
	}
	sites->lacks_source |= sites->are_two_builds && edit.state == CG_LINE_UNKNOWN &&
			       !sites->of[side].objects.at[site->object].is_same;
}

static bool only_repeats(const struct cg_chain_link *link, const struct cg_chain_link *before)
{
	return link->kind < CG_LINK_STORES && before->kind != CG_LINK_INPUT &&
	       link->of[0].has_value && link->of[0].bits == before->of[0].bits &&
	       link->of[1].bits == before->of[1].bits &&
	       strcmp(link->lent.function, before->lent.function) == 0;
}

/* Its own, or if it lies in a library, that of the program's call. */
static const struct cg_site *own_site_of(struct chain *chain, int side, uint32_t node)
{
	struct cg_execution own = cg_execution_of(&chain->slice->graphs[side], node);
	while (own.site->is_library && own.node->caller)
		own = cg_execution_of(&chain->slice->graphs[side], own.node->caller);
	return own.site;
}

static bool add_link(struct chain *chain, uint32_t index)
{
	struct cg_cause *cause = chain->cause;
	const struct cg_slice_state *state = &chain->slice->states.at[index];
	const int shown = cg_shown_side(chain->slice, state);
	const struct cg_execution own =
		cg_execution_of(&chain->slice->graphs[shown], state->at[shown].node);
	const struct cg_chain_link fresh = { .kind = kind_of(&own, state->at[shown].byte),
					     .lent.side = (enum cgdiff_side)shown };
	if (!CG_PUSH(cause->links, fresh, chain->err))
		return false;
	struct cg_chain_link *link = &cause->links.at[cause->links.count - 1];
	if (link->kind != CG_LINK_INPUT)
		describe_lines(chain, &link->lent,
			       own_site_of(chain, shown, state->at[shown].node));
	if (cause->links.count == 1)
		link->near_edit = cg_place_of_site(&cause->sites, shown, own.site).near_edit;
	link->is_in_library = own.site->is_library;
	for (int side = 0; side < 2; side++) {
		link->of[side].ran = state->at[side].node != 0;
		if (link->of[side].ran)
			describe_value(chain, link, side, state->at[side]);
	}
	if (cause->links.count > 1 && only_repeats(link, link - 1)) {
		cause->links.count--;
		return true;
	}
	for (int side = 0; side < 2 && link->kind != CG_LINK_INPUT; side++) {
		const uint32_t node = state->at[side].node;
		if (!add_frames(chain, side, node, &link->of[side]))
			return false;
		if (node && cause->counts_passes && cause->links.count <= 2)
			link->lent.passes[side] = count_passes(&chain->slice->graphs[side], node);
	}
	return true;
}

/* Compilers move values between registers, and park them on the stack, on any line they like. */
static bool is_copy(struct chain *chain, int side, const struct cg_execution *own, uint8_t byte)
{
	const struct cg_flow_value *result = cg_result_of(own, byte);
	const enum cg_link_kind kind = kind_of(own, byte);
	if (own->site->is_on_stack || own->site->operation != 0 || kind != CG_LINK_STORES ||
	    !result)
		return own->site->is_on_stack ||
		       (kind < CG_LINK_STORES && own->site->operation == 0);
	return frame_base_of(&chain->slice->graphs[side], own) - cg_address_of(result) <
		       LARGEST_FRAME_BYTES &&
	       !variable_of(chain, side, own, result).name;
}

/* Whether it takes over what a function that it called has returned. */
static bool takes_result(struct chain *chain, int side, const struct cg_execution *own)
{
	const uint32_t call = chain->last_calls[side], frame = own->node->caller;
	return call > frame &&
	       cg_execution_of(&chain->slice->graphs[side], call).node->caller == frame;
}

/* A decision tells more than a store, and that more than a step of arithmetic. */
static int interest_of(const struct chain *chain, const struct cg_slice_state *state,
		       const struct cg_execution *own, int side)
{
	const bool is_pair = state->at[0].node && state->at[1].node;
	const struct cg_flow_value *result = cg_result_of(own, state->at[side].byte);
	switch (kind_of(own, state->at[side].byte)) {
	case CG_LINK_DECIDES:
	case CG_LINK_CALLS:
		return is_pair && own->site->kind != CG_SITE_COMPARES ? 5 : 0;
	case CG_LINK_STORES:
		return result && result->bits == chain->last_stored ? 1 : 3 + is_pair;
	case CG_LINK_ADDRESSES:
		return 0;
	default:
		return 1 + (is_pair && own->site->operation != 0);
	}
}

/* So that the two versions of a line make one step. */
static struct cgdiff_line line_in_b(struct chain *chain, int side, const struct cg_site *site)
{
	if (side == CGDIFF_B)
		return site->line;
	const struct cgdiff_line other =
		cg_edit_at(&chain->cause->sites, side, site, site->line).other;
	return other.file ? other : site->line;
}

static bool offer(struct chain *chain, uint32_t index)
{
	const struct cg_slice_state *state = &chain->slice->states.at[index];
	const int side = cg_shown_side(chain->slice, state);
	const uint8_t byte = state->at[side].byte;
	const struct cg_execution own =
		cg_execution_of(&chain->slice->graphs[side], state->at[side].node);
	if (own.site->is_library)
		return true;
	const bool is_cause = chain->candidates.count + chain->cause->links.count == 0,
		   copies = !is_cause && is_copy(chain, side, &own, byte),
		   hands_on = copies && !own.site->is_on_stack && takes_result(chain, side, &own);
	struct candidate fresh = { .state = index,
				   .line = line_in_b(chain, side, own.site),
				   .function = own.site->function,
				   .interest = hands_on ? 2 : interest_of(chain, state, &own, side),
				   .is_copy = copies };
	const struct cg_flow_value *result = cg_result_of(&own, byte);
	chain->last_calls[side] = own.node->caller;
	if (copies && !hands_on)
		return true;
	if (result && result->role == CG_IS_STORED)
		chain->last_stored = result->bits;
	/* A loop passes its lines again and again. They stand where they first came. */
	for (size_t i = chain->candidates.count; i-- > 0;) {
		struct candidate *known = &chain->candidates.at[i];
		if (fresh.line.file ? !cg_same_line(known->line, fresh.line)
				    : known->function != fresh.function)
			continue;
		if (i + 1 == chain->candidates.count && fresh.interest >= known->interest &&
		    fresh.interest > 0)
			*known = fresh;
		return true;
	}
	return chain->candidates.count == MOST_LINES ||
	       CG_PUSH(chain->candidates, fresh, chain->err);
}

/* The best line of each function goes first, since a function that is left out is lost. */
static void choose(struct chain *chain, size_t most)
{
	struct candidate *all = chain->candidates.at;
	const size_t count = chain->candidates.count;
	for (size_t i = 0; i < count; i++) {
		const struct cg_slice_state *state = &chain->slice->states.at[all[i].state];
		const int side = cg_shown_side(chain->slice, state);
		all[i].function = cg_place_of_site(&chain->cause->sites, side,
						   cg_site_of_state(chain->slice, state, side))
					  .function;
	}
	for (size_t chosen = 0; chosen < CG_MIN(most, count); chosen++) {
		struct candidate *best = NULL;
		int best_rank = 0;
		for (size_t i = 0; i < count; i++) {
			bool is_new = true;
			for (size_t j = 0; j < count; j++)
				is_new &= !all[j].is_chosen ||
					  strcmp(all[j].function, all[i].function) != 0;
			const int rank = (i == 0) * 64 + is_new * 16 + (i + 1 == count) * 8 +
					 all[i].interest;
			if (!all[i].is_chosen && rank > best_rank && (is_new || !all[i].is_copy) &&
			    (chosen < LINKS_OF_TWO_BUILDS || rank >= 4)) {
				best = &all[i];
				best_rank = rank;
			}
		}
		if (best)
			best->is_chosen = true;
	}
}

bool cg_describe_chain(struct cg_cause *cause, struct cg_slice *slice, const struct cg_blame *blame,
		       uint32_t state)
{
	struct chain chain = { .cause = cause, .slice = slice, .err = cause->sites.err };
	const int side = cg_shown_side(slice, &slice->states.at[state]);
	const struct cg_written_byte first = slice->states.at[state].at[side];
	const struct cg_execution root = cg_execution_of(&slice->graphs[side], first.node);
	const bool is_input = cg_reads_input(&root, first.byte);
	const bool is_shown = is_input || (root.site->is_library && cause->sites.is_varied);
	bool ok = !is_shown || add_link(&chain, state);
	for (uint32_t at = state; ok && at != 0; at = blame->states[at].effect)
		ok = offer(&chain, at);
	/* A caller that hands the result only to a library adds nothing. */
	while (chain.candidates.count > 1 &&
	       chain.candidates.at[chain.candidates.count - 1].is_copy)
		chain.candidates.count--;
	choose(&chain, is_input ? LINKS_OF_ONE_BUILD : LINKS_OF_TWO_BUILDS);
	for (size_t i = 0; ok && i < chain.candidates.count; i++) {
		cause->omitted +=
			!chain.candidates.at[i].is_chosen && !chain.candidates.at[i].is_copy;
		ok = !chain.candidates.at[i].is_chosen ||
		     add_link(&chain, chain.candidates.at[i].state);
	}
	free(chain.candidates.at);
	return ok;
}
