/* Of the functions whose machine code differs between two builds, those that ran. */
#include "binary/code.h"
#include "aspects/aspect.h"
#include "aspects/objects.h"
#include "binary/binaries.h"
#include "binary/edits.h"

enum {
	FEWEST_OF_ALL = 3,
};

/* An object of one side, and the other's that stands in its place. */
struct objects {
	const char *name;
	bool is_known, is_same;
	struct cg_build builds[2]; /* Its own first. */
};

struct change {
	struct cgdiff_call call;
	int side;
	uint64_t entries[2];
	struct cg_build builds[2]; /* By side. */
};

struct code {
	CG_ARRAY(struct objects) objects; /* Of the side that is being looked at. */
	struct cg_map seen;               /* Names that have been judged. */
	CG_ARRAY(struct change) changes;
	CG_ARRAY(const char *) others;
	struct cg_edits edits;
	uint64_t same, lacking, unread; /* Functions in objects that differ. */
	bool knows_an_object, lacks_an_object;
	uint64_t parting_line; /* In A; 0 if the calls are the same. */
};

static const struct objects *pair_objects(struct code *code, struct cg_aspect_context *context,
					  int side, const char *name)
{
	for (size_t i = code->objects.count; i-- > 0;)
		if (code->objects.at[i].name == name || strcmp(code->objects.at[i].name, name) == 0)
			return &code->objects.at[i];
	struct cgdiff_binaries *own = cg_binaries_of(context, side),
			       *other = cg_binaries_of(context, !side);
	struct objects pair = { .name = name };
	const struct cg_span a = own ? cg_binaries_identity(own, name) : cg_span_of("");
	const char *counterpart =
		other && a.length > 0
			? cg_find_counterpart(context->sides[side], context->sides[!side], name)
			: NULL;
	if (counterpart) {
		const struct cg_span b = cg_binaries_identity(other, counterpart);
		pair.is_known = b.length > 0;
		pair.is_same = a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
	}
	code->lacks_an_object |= a.length == 0 || (counterpart && !pair.is_known);
	if (pair.is_known && !pair.is_same) {
		pair.builds[0] = cg_binaries_build(own, name);
		pair.builds[1] = cg_binaries_build(other, counterpart);
	}
	return CG_PUSH(code->objects, pair, context->err)
		       ? &code->objects.at[code->objects.count - 1]
		       : NULL;
}

/* Static functions may share a name. One that is the same will do. */
static void judge(struct code *code, struct cg_aspect_context *context,
		  const struct objects *objects, const struct cg_call *first, struct change change)
{
	struct cg_elf *const files[] = { objects->builds[0].elf, objects->builds[1].elf };
	const struct cg_elf_function *functions[2] = { cg_elf_function_before(files[0],
									      change.call.offset) };
	const int side = change.side;
	if (!functions[0] || functions[0]->lent.address != change.call.offset ||
	    !cg_elf_layout(files[1], context->err)) {
		code->unread += side == CGDIFF_A;
		return;
	}
	bool is_unknown = false;
	for (size_t at = 0;
	     (functions[1] = cg_next_namesake(files[1], functions[0]->lent.name, &at));) {
		const enum cg_code_match match = cg_compare_code(files, functions, context->err);
		if (match == CG_CODE_SAME) {
			code->same += side == CGDIFF_A;
			return;
		}
		is_unknown |= match == CG_CODE_UNKNOWN;
		change.entries[!side] = functions[1]->lent.address;
	}
	change.entries[side] = change.call.offset;
	change.builds[side] = objects->builds[0];
	change.builds[!side] = objects->builds[1];
	if (is_unknown)
		code->unread += side == CGDIFF_A;
	else if (change.entries[!side] == 0)
		code->lacking++;
	else if (!cg_map_get(&code->seen, first->name) &&
		 cg_map_set(&code->seen, first->name, 1, context->err))
		(void)CG_PUSH(code->changes, change, context->err);
}

static void find_changes(struct code *code, struct cg_aspect_context *context, int side)
{
	const struct cg_side *own = context->sides[side];
	code->objects.count = 0;
	for (size_t i = 0; i < own->first_calls.count && !cg_failed(context->err); i++) {
		const struct change change = {
			.call = cg_side_describe(own, &own->first_calls.at[i]), .side = side
		};
		const struct objects *objects =
			cg_is_programs_call(&change.call)
				? pair_objects(code, context, side, change.call.object)
				: NULL;
		if (!objects || !objects->is_known)
			continue;
		code->knows_an_object |= objects->is_same;
		if (!objects->is_same)
			judge(code, context, objects, &own->first_calls.at[i], change);
	}
}

static bool ran_before_parting(const struct code *code, const struct change *change)
{
	return change->side == CGDIFF_A &&
	       (code->parting_line == 0 || change->call.line < code->parting_line);
}

/* Points the finding at the lowest edited line of the function's code, if it has one. */
static bool find_edited_line(struct code *code, const struct change *change, int side,
			     struct cg_finding *finding, struct cgdiff_error *err)
{
	const struct cg_build builds[] = { change->builds[side], change->builds[!side] };
	struct cg_elf *elf = builds[0].elf;
	const struct cg_elf_function *function = cg_elf_function_at(elf, change->entries[side]);
	struct cgdiff_finding *lent = &finding->lent;
	for (uint64_t address = change->entries[side];
	     function && address < function->lent.address + function->lent.size;
	     address = cg_elf_next_line_address(elf, address)) {
		const struct cgdiff_line line = cg_elf_line(elf, address, false);
		const struct cg_line_edit edit = cg_find_edit(&code->edits, builds, line, err);
		if (edit.state != CG_LINE_EDITED || cg_is_library_source(line.file) ||
		    (lent->code && line.number >= lent->source[side].number))
			continue;
		const struct cg_inlined_calls inlined = cg_elf_inlined_calls(elf, address);
		finding->detail.code.inlined =
			inlined.count ? inlined.names[inlined.count - 1] : NULL;
		lent->code = cg_source_text(&elf->sources, builds[0].path, line);
		lent->source[side] = line;
		lent->source[!side] = edit.other;
	}
	return lent->code != NULL;
}

/* A function whose source was edited goes before those that only came out differently. */
static const struct change *choose_change(struct code *code, struct cg_finding *finding,
					  struct cgdiff_error *err)
{
	for (size_t i = 0; i < code->changes.count; i++)
		if (find_edited_line(code, &code->changes.at[i], CGDIFF_B, finding, err) ||
		    find_edited_line(code, &code->changes.at[i], CGDIFF_A, finding, err))
			return &code->changes.at[i];
	const struct change *first = &code->changes.at[0];
	for (int side = 0; side < 2; side++)
		finding->lent.source[side] =
			cg_elf_line(first->builds[side].elf, first->entries[side], true);
	return first;
}

static bool describe_first(struct code *code, struct cg_aspect_context *context,
			   struct cg_finding *finding)
{
	cg_finding_start(finding, CG_END_OF_RUN);
	const struct change *first = choose_change(code, finding, context->err);
	if (first->side == CGDIFF_A || code->parting_line)
		finding->when =
			(struct cg_moment){ .line = first->side == CGDIFF_A ? first->call.line
									    : code->parting_line };
	for (const struct change *later = first + 1; later < code->changes.at + code->changes.count;
	     later++)
		if (ran_before_parting(code, later) &&
		    !CG_PUSH(code->others, later->call.name, context->err))
			return false;
	finding->lent.function = first->call.name;
	finding->lent.others = code->others.at;
	finding->lent.other_count = code->others.count;
	finding->detail.code.side = first->side;
	finding->detail.code.earlier = (uint64_t)(first - code->changes.at);
	return cg_text_printf(&finding->signature, context->err, "code\n%s", first->call.name);
}

static void part(void *state, struct cg_aspect_context *context,
		 const struct cgdiff_place *const places[2])
{
	struct code *code = state;
	(void)context;
	code->parting_line =
		places[CGDIFF_A]->action == CGDIFF_ABSENT
			? 0
			: places[CGDIFF_A]->call.line + (places[CGDIFF_A]->action == CGDIFF_ENDS);
}

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	struct code *code = state;
	if (context->options->extent == CGDIFF_EXTENT_VERDICT ||
	    cg_has_too_many_functions(context->sides[CGDIFF_A]) ||
	    cg_has_too_many_functions(context->sides[CGDIFF_B]))
		return false;
	find_changes(code, context, CGDIFF_A);
	find_changes(code, context, CGDIFF_B);
	const uint64_t differing = code->changes.count + code->lacking,
		       all = differing + code->same;
	if (all == 0 || cg_failed(context->err))
		return code->knows_an_object && !code->lacks_an_object && code->unread == 0;
	if (code->unread > 0 && !cg_add_unread(context, CGDIFF_ASPECT_CODE, CG_LIMIT_MACHINE_CODE,
					       .numbers = { code->unread }))
		return false;
	if (code->changes.count == 0)
		return !code->lacks_an_object;
	if (differing < FEWEST_OF_ALL || differing * 3 < all * 2)
		return describe_first(code, context, finding);
	cg_finding_start(finding, (struct cg_moment){ 0 });
	finding->detail.code.differing = differing;
	finding->detail.code.all = all;
	return cg_text_printf(&finding->signature, context->err, "code");
}

static void release(void *state)
{
	const struct code *code = state;
	free(code->objects.at);
	free(code->seen.slots);
	free(code->changes.at);
	free(code->others.at);
	cg_edits_free(&code->edits);
}

const struct cg_aspect_ops cg_code_ops = {
	.aspect = CGDIFF_ASPECT_CODE,
	.state_size = sizeof(struct code),
	.part = part,
	.finish = finish,
	.release = release,
};
