#include "diff/locate.h"

#include "binary/binaries.h"
#include "binary/elf.h"
#include "symbols/qualified.h"

/* Gives the frame the line of its own function, and the user's functions that were inlined there.
 */
static void locate_site(struct cg_aspect_context *context, struct cg_elf *elf,
			struct cgdiff_frame *frame)
{
	const struct cg_inlined_calls calls = cg_elf_inlined_calls(elf, frame->site);
	const struct cgdiff_line innermost = cg_elf_line(elf, frame->site, false);
	frame->source = calls.count > 0 ? calls.calls[0] : innermost;
	if (calls.count == 0 ||
	    !CG_RESERVE(context->inlined, context->inlined.count + 1, context->err))
		return;
	struct cgdiff_inlined *inlined = cg_allocate(calls.count * sizeof(*inlined), context->err);
	frame->inlined = context->inlined.at[context->inlined.count++] = inlined;
	for (size_t i = 0; inlined && i < calls.count; i++) {
		const struct cgdiff_line line =
			i + 1 < calls.count ? calls.calls[i + 1] : innermost;
		if (calls.names[i] && !cg_is_library_source(line.file))
			inlined[frame->inlined_count++] =
				(struct cgdiff_inlined){ calls.names[i], line };
	}
}

/* The runtime's own source is of no help in finding a program's fault. */
void cg_locate_frame(struct cg_aspect_context *context, int side, struct cgdiff_frame *frame)
{
	const struct cgdiff_call *call = &frame->call;
	struct cgdiff_binaries *binaries = cg_binaries_of(context, side);
	frame->is_library = call->flags & CGDIFF_CALL_RUNTIME;
	if (!binaries || frame->is_library)
		return;
	if (cgdiff_binaries_find(binaries, call->object)->changed)
		cg_add_limit(context->limits, context->err, CG_LIMIT_BINARY_CHANGED,
			     .sides = cg_side_bit(side), .texts = { call->object });
	if (frame->site)
		locate_site(context, cg_binaries_elf(binaries, call->object), frame);
	if (!frame->source.file)
		frame->source = cgdiff_binaries_entry_line(binaries, call->object, call->offset);
	frame->is_library =
		frame->inlined_count == 0 && cg_is_standard_library(cg_span_of(call->name));
}

/* A call that the program makes into the runtime is still the program's own doing. */
static void find_own_frame(struct cgdiff_finding *finding)
{
	size_t own = finding->stack_depth;
	while (own > 0 && finding->stack[own - 1].is_library)
		own--;
	if (own > 0 && own < finding->stack_depth &&
	    !(finding->stack[own].call.flags & CGDIFF_CALL_RUNTIME))
		finding->own_frame = &finding->stack[own - 1];
}

static void locate_frames(struct cg_aspect_context *context, struct cg_finding *finding)
{
	for (int side = 0; side < 2; side++) {
		struct cg_place *place = &finding->places[side];
		cg_fill_frame_arguments(context->trails[side].arguments, place);
		for (size_t i = 0; i < place->lent.stack_depth; i++)
			cg_locate_frame(context, side, &place->frames.at[i]);
	}
	find_own_frame(&finding->lent);
}

/* How much a side's stack adds to the one that is shown. A frame that is about to return has no
 * call site, and shows only its first line. */
static int rank_lines(const struct cgdiff_place *place, size_t depth)
{
	int rank = 0;
	for (size_t i = 0; place->stack_depth == depth && i < depth; i++)
		if (place->stack[i].source.file)
			rank = i + 1 == depth && place->stack[i].site ? 2 : 1;
	return rank;
}

static void locate_calls(struct cg_aspect_context *context, struct cg_first *first)
{
	struct cgdiff_finding *lent = &first->finding.lent;
	const size_t depth = lent->stack_depth;
	const struct cgdiff_place *best =
		lent->side[rank_lines(lent->side[1], depth) > rank_lines(lent->side[0], depth)];
	for (size_t i = 0; best->stack_depth == depth && i < depth; i++) {
		const struct cgdiff_frame shown = first->stack.at[i];
		first->stack.at[i] = best->stack[i];
		first->stack.at[i].call = shown.call;
		first->stack.at[i].ordinal = shown.ordinal;
		if (lent->side[CGDIFF_A]->stack_depth == lent->side[CGDIFF_B]->stack_depth)
			first->stack.at[i].arguments =
				cg_arguments_of_both(context->trails[CGDIFF_A].arguments,
						     lent->side[CGDIFF_A]->stack[i].arguments,
						     lent->side[CGDIFF_B]->stack[i].arguments);
	}
	find_own_frame(lent);
	if (lent->own_frame && !context->setup->view.own && !context->setup->view.all)
		cg_add_hint(&first->finding, context->err, CG_HINT_LIBRARY);
	for (int side = 0; side < 2; side++) {
		struct cgdiff_frame callee = { .call = lent->side[side]->call };
		if (lent->side[side]->action == CGDIFF_CALLS)
			cg_locate_frame(context, side, &callee);
		lent->source[side] = callee.source;
	}
}

static void check_given_binary(struct cg_aspect_context *context, int side)
{
	const char *given = context->options->binaries[side];
	struct cgdiff_binaries *binaries = given ? cg_binaries_of(context, side) : NULL;
	if (!binaries)
		return;
	const struct cgdiff_binary *binary = cgdiff_binaries_given(binaries);
	const char *problem = binary ? cgdiff_binaries_problem(binaries, binary->object) : NULL;
	if (!binary || problem)
		cg_add_limit(
			context->limits, context->err,
			binary ? CG_LIMIT_GIVEN_BINARY_PROBLEM : CG_LIMIT_GIVEN_BINARY_UNUSED,
			.texts = { given,
				   binary ? problem : context->sides[side]->trace->source.label });
}

/* Under these, calls that match may not be the ones that were made, so they keep no branches. */
static const char *find_rule_without_branches(const struct cgdiff_rules *rules)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action & (CG_TASK | CG_IGNORE_REPEATS | CG_UNORDERED))
			return rules->list.at[i].text;
	return NULL;
}

/* Whether the place is one at which no branch could have parted the runs. */
static bool find_obstacle(const struct cgdiff_finding *first, struct cg_hint *hint)
{
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_place *place = first->side[side];
		if (place->action == CGDIFF_ABSENT)
			hint->kind =
				first->promoted ? CG_HINT_NO_MATCHING_PLACE : CG_HINT_LONE_THREAD;
		else if (place->call.flags & CGDIFF_CALL_SIGNAL)
			hint->kind = CG_HINT_AT_SIGNAL;
		else if ((place->call.flags & CGDIFF_CALL_SYSCALL) && place->action != CGDIFF_ENDS)
			hint->kind = CG_HINT_AT_SYSCALL;
		else
			continue;
		return true;
	}
	return false;
}

static struct cg_hint explain_lack_of_branch(struct cg_pass *pass)
{
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_place *place = pass->first.finding.lent.side[side];
		struct cgdiff_binaries *binaries = cg_binaries_of(&pass->aspects.context, side);
		if (place->stack_depth == 0 || !binaries)
			continue;
		const struct cgdiff_frame *frame = &place->stack[place->stack_depth - 1];
		const char *object = frame->call.object;
		if (frame->call.flags & CGDIFF_CALL_RUNTIME)
			return (struct cg_hint){ CG_HINT_IN_RUNTIME,
						 .names = { frame->call.name } };
		if (frame->source.file || !*object ||
		    (frame->call.flags &
		     (CGDIFF_CALL_SIGNAL | CGDIFF_CALL_SYSCALL | CGDIFF_CALL_GENERATED)))
			continue;
		const struct cgdiff_binary *binary = cgdiff_binaries_find(binaries, object);
		return (struct cg_hint){
			binary->path || binary->changed ? CG_HINT_NO_LINES : CG_HINT_NO_BINARY,
			.names = { object, cgdiff_binaries_problem(binaries, object) }
		};
	}
	const char *rule = find_rule_without_branches(pass->setup.view.rules);
	return (struct cg_hint){ rule ? CG_HINT_UNDER_RULE : CG_HINT_NO_BRANCH_DIFFERS,
				 .names = { rule } };
}

static bool name_branch(struct cg_pass *pass)
{
	struct cg_finding *first = &pass->first.finding;
	const struct cgdiff_finding *cause = first->lent.cause;
	struct cg_hint hint = { .kind = CG_HINT_NO_BRANCHES_KEPT };
	if (find_obstacle(&first->lent, &hint) ||
	    !(pass->totals.summary.aspects & CGDIFF_ASPECT_BRANCHES))
		return CG_PUSH(first->hints, hint, &pass->fault);
	if (!cause || !cause->source[CGDIFF_A].file)
		return CG_PUSH(first->hints, explain_lack_of_branch(pass), &pass->fault);
	const struct cgdiff_finding *branch = first->lent.branch =
		cause->cause && cause->cause->source[CGDIFF_A].file ? cause->cause : cause;
	if (branch->aspect == CGDIFF_ASPECT_CALLS)
		return cg_add_hint(first, &pass->fault, CG_HINT_BY_POINTER);
	return branch == cause || cg_add_hint(first, &pass->fault, CG_HINT_IN_HELPER);
}

bool cg_locate_findings(struct cg_pass *pass)
{
	struct cg_aspect_context *context = &pass->aspects.context;
	for (size_t i = 0; i < pass->aspects.count; i++)
		locate_frames(context, pass->aspects.in_order[i]);
	if (!pass->totals.summary.first)
		return !cg_failed(&pass->fault);
	for (size_t i = 0; i < CG_COUNT(context->causes); i++)
		locate_frames(context, &context->causes[i]);
	locate_calls(context, &pass->first);
	check_given_binary(context, CGDIFF_A);
	check_given_binary(context, CGDIFF_B);
	return !cg_failed(&pass->fault) && (!pass->options.why || name_branch(pass));
}
