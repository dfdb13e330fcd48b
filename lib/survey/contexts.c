#include "survey/contexts.h"

#include "survey/walker.h"

struct context_frame {
	struct cg_visit visit;
	uint32_t context;
	uint64_t serial;
	uint64_t subtree, child_set, children;
};

/* Returns 0 on failure. */
static uint32_t find_context(struct cg_context_tree *tree, uint32_t parent, uint32_t name,
			     struct cgdiff_error *err)
{
	const uint64_t key = (uint64_t)parent << 32 | cg_name_id(name);
	const uint32_t known = (uint32_t)cg_map_get(&tree->by_parent, key);
	const uint32_t fresh = (uint32_t)tree->contexts.count;
	if (known)
		return known;
	if (fresh == CG_MAX_CONTEXTS)
		return cg_fail(err, CGDIFF_ERR_LIMIT,
			       "noise cannot be learnt from over %s distinct stacks; narrow the "
			       "runs with --focus or --max-depth",
			       cgdiff_cardinal(CG_MAX_CONTEXTS).text);
	const struct cg_context context = { .name = name,
					    .parent = parent,
					    .next_sibling = tree->contexts.at[parent].first_child };
	if (!CG_PUSH(tree->contexts, context, err) ||
	    !cg_map_set(&tree->by_parent, key, fresh, err))
		return 0;
	tree->contexts.at[parent].first_child = fresh;
	return fresh;
}

/* A's terms are subtracted, and B's added. */
static uint64_t sign_of(enum cgdiff_side side)
{
	return side == CGDIFF_A ? UINT64_MAX : 1;
}

static bool enter(struct cg_context_tree *tree, struct context_frame *frame, enum cgdiff_side side,
		  struct cgdiff_error *err)
{
	const struct context_frame *caller = frame - 1;
	const uint32_t name = frame->visit.call.name;
	*frame = (struct context_frame){ .visit = frame->visit,
					 .context = find_context(tree, caller->context, name, err),
					 .serial = ++tree->serial,
					 .subtree = cg_name_id(name) + 1 };
	if (frame->context == 0)
		return false;
	struct cg_context *context = &tree->contexts.at[frame->context];
	if (context->last_caller != caller->serial) {
		context->last_caller = caller->serial;
		context->last_count = 0;
		context->callers += sign_of(side);
	}
	/* The terms for one caller cancel, but for that of the final count. */
	context->counts += sign_of(side) * (cg_multiset_term(context->last_count + 1) -
					    cg_multiset_term(context->last_count));
	context->repeats |= context->last_count++ > 0;
	context->calls++;
	context->sides |= (uint8_t)(1 << side);
	return true;
}

static void leave(struct cg_context_tree *tree, struct context_frame *frame, enum cgdiff_side side)
{
	struct cg_context *context = &tree->contexts.at[frame->context];
	const uint64_t subtree = cg_multiset_term(frame->subtree);
	context->subtrees += sign_of(side) * subtree;
	context->child_sets += sign_of(side) * cg_multiset_term(frame->child_set);
	if (frame->context == 0)
		return;
	struct context_frame *caller = frame - 1;
	context->positions += sign_of(side) * cg_multiset_term(subtree + caller->children++);
	caller->subtree = cg_mix(caller->subtree, subtree);
	caller->child_set += subtree;
}

static void add_thread(struct cg_context_tree *tree, struct cg_walker *walker,
		       enum cgdiff_side side)
{
	struct context_frame *frame = cg_walker_frame(walker, 0);
	frame->serial = ++tree->serial;
	if (tree->contexts.count == 0 &&
	    !CG_PUSH(tree->contexts, (struct cg_context){ 0 }, walker->err))
		return;
	do {
		while ((frame = cg_walker_leave(walker)))
			leave(tree, frame, side);
		frame = cg_walker_enter(walker);
	} while (frame && enter(tree, frame, side, walker->err));
	leave(tree, cg_walker_frame(walker, 0), side);
}

bool cg_contexts_add_side(struct cg_context_tree *tree, struct cg_side *side,
			  enum cgdiff_side which)
{
	struct cg_walker walker = { .err = side->err,
				    .frame_size = sizeof(struct context_frame),
				    .consumes = true };
	for (size_t next = 0; cg_walker_next_thread(&walker, side, &next);)
		add_thread(tree, &walker, which);
	free(walker.frames);
	return !cg_failed(side->err);
}

bool cg_contexts_add_excerpt(struct cg_context_tree *tree, struct cg_lane *lane,
			     enum cgdiff_side which)
{
	struct cg_walker walker = { .err = lane->side->err,
				    .frame_size = sizeof(struct context_frame) };
	if (cg_walker_start(&walker, &lane->calls, lane->excerpt->index))
		add_thread(tree, &walker, which);
	free(walker.frames);
	return !cg_failed(walker.err);
}

void cg_contexts_free(struct cg_context_tree *tree)
{
	free(tree->contexts.at);
	free(tree->by_parent.slots);
}
