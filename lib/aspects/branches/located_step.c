#include "aspects/branches/located_step.h"

#include <stdio.h>

#include "binary/code.h"

static struct cg_statement statement_at(const struct cg_located_step *located,
					struct cgdiff_line line)
{
	struct cg_statement statement = { located->statement.elf, located->statement.binary, line,
					  0 };
	const struct cgdiff_line entry = cg_elf_line(statement.elf, located->step.function, true);
	if (entry.file && line.file && entry.number <= line.number &&
	    strcmp(entry.file, line.file) == 0)
		statement.function_line = entry.number;
	return statement;
}

bool cg_locate_step(struct cg_aspect_context *context, int side, uint32_t step,
		    struct cg_located_step *located)
{
	struct cgdiff_binaries *binaries = cg_binaries_of(context, side);
	char object[CG_MAX_PAYLOAD_BYTES];
	if (!binaries || !cg_last_step(&context->sides[side]->steps, step, &located->step))
		return false;
	snprintf(object, sizeof(object), "%.*s", (int)located->step.object.length,
		 located->step.object.at);
	const struct cgdiff_binary *binary = cgdiff_binaries_find(binaries, object);
	located->object = binary->object;
	located->identity = cg_binaries_identity(binaries, object);
	located->statement = (struct cg_statement){ .elf = cg_binaries_elf(binaries, object),
						    .binary = binary->path };
	located->statement = statement_at(
		located, cg_elf_line(located->statement.elf, located->step.address, false));
	return true;
}

struct cg_statement cg_statement_after(const struct cg_located_step *located, uint64_t address)
{
	struct cg_elf *elf = located->statement.elf;
	if (address == 0 || !located->statement.line.file)
		return statement_at(located, (struct cgdiff_line){ 0 });
	/* Optimised code often starts with an instruction that was moved there from another line.
	 */
	const struct cgdiff_line starting = cg_elf_starting_line(elf, address);
	if (starting.file && strcmp(starting.file, located->statement.line.file) == 0)
		return statement_at(located, starting);
	const struct cg_inlined_calls from = cg_elf_inlined_calls(elf, located->step.address),
				      to = cg_elf_inlined_calls(elf, address);
	size_t common = 0;
	while (common < CG_MIN(from.count, to.count) &&
	       cg_same_line(from.calls[common], to.calls[common]))
		common++;
	return statement_at(located, common < to.count ? to.calls[common]
						       : cg_elf_line(elf, address, false));
}

const char *cg_statement_text(const struct cg_statement *statement, int distance)
{
	const struct cgdiff_line line = { statement->line.file,
					  statement->line.number + (unsigned)distance };
	return cg_source_text(&statement->elf->sources, statement->binary, line);
}

static bool same_text(const struct cg_statement *a, const struct cg_statement *b, int distance)
{
	const char *text_a = cg_statement_text(a, distance),
		   *text_b = cg_statement_text(b, distance);
	return text_a && text_b && strcmp(text_a, text_b) == 0;
}

/* How many lines above it in its function have the same text, as `if (err)` may. */
static unsigned count_twins(const struct cg_statement *statement)
{
	const char *text = cg_statement_text(statement, 0);
	unsigned count = 0;
	for (int up = (int)(statement->line.number - statement->function_line); up > 0; up--) {
		const char *other = cg_statement_text(statement, -up);
		count += other && strcmp(text, other) == 0;
	}
	return count;
}

bool cg_same_statement(const struct cg_statement *a, const struct cg_statement *b)
{
	if (!a->line.file || !b->line.file)
		return false;
	const bool in_functions = a->function_line && b->function_line;
	const bool has_texts = cg_statement_text(a, 0) && cg_statement_text(b, 0);
	if (has_texts && strcmp(a->line.file, b->line.file) == 0)
		return a->line.number == b->line.number;
	/* A line that was edited is known by its neighbours. */
	if (has_texts && !same_text(a, b, 0))
		return same_text(a, b, -1) && same_text(a, b, 1);
	if (has_texts)
		return in_functions ? count_twins(a) == count_twins(b)
				    : same_text(a, b, -1) || same_text(a, b, 1);
	/* The builds may be in different folders, and an edit further up moves a whole function. */
	return strcmp(cg_base_name(a->line.file), cg_base_name(b->line.file)) == 0 &&
	       (in_functions
			? a->line.number - a->function_line == b->line.number - b->function_line
			: a->line.number == b->line.number);
}

/* NULL unless the binary has the function that the tracer saw. */
static const struct cg_elf_function *function_of(const struct cg_located_step *located)
{
	const struct cg_elf_function *function =
		cg_elf_function_before(located->statement.elf, located->step.address);
	return function && function->lent.address == located->step.function ? function : NULL;
}

bool cg_same_code(struct cg_aspect_context *context, const struct cg_located_step located[2])
{
	const struct cg_span a = located[0].identity, b = located[1].identity;
	if (a.length == 0 || b.length == 0
		    ? strcmp(located[0].object, located[1].object) == 0
		    : a.length == b.length && memcmp(a.at, b.at, a.length) == 0)
		return located[0].step.function == located[1].step.function;
	struct cg_elf *const builds[] = { located[0].statement.elf, located[1].statement.elf };
	const struct cg_elf_function *const functions[] = { function_of(&located[0]),
							    function_of(&located[1]) };
	if (!functions[0] || !functions[1] || functions[0]->lent.size != functions[1]->lent.size)
		return false;
	const uint64_t key = cg_mix(cg_mix(0, (uintptr_t)functions[0]), (uintptr_t)functions[1]);
	uint64_t match = cg_map_get(&context->code_matches, key);
	if (match == 0) {
		match = cg_compare_code(builds, functions, context->err) + 1U;
		cg_map_set(&context->code_matches, key, match, context->err);
	}
	return match == CG_CODE_SAME + 1U;
}

static uint64_t size_of_function(const struct cg_located_step *located)
{
	const struct cg_elf_function *function = function_of(located);
	return function ? function->lent.size : 0;
}

/*
 * In other code a jump that is taken may mean what one that is not taken means here. So a side must
 * have gone to the line that the other passed by. Where all ways stay on one line, it takes code
 * that is laid out alike, as after a change of a constant.
 */
bool cg_went_two_ways(struct cg_aspect_context *context, const struct cg_located_step located[2])
{
	const struct cg_step *a = &located[0].step, *b = &located[1].step;
	const bool by_offset =
		cg_same_offset(a, b) &&
		(a->way != b->way || (a->way == CG_WAY_LANDING &&
				      a->destination - a->address != b->destination - b->address));
	if (cg_same_code(context, located))
		return by_offset;
	if (a->way == CG_WAY_CALL || b->way == CG_WAY_CALL ||
	    !cg_same_statement(&located[0].statement, &located[1].statement))
		return false;
	struct cg_statement taken[2], passed[2];
	for (int side = 0; side < 2; side++) {
		taken[side] = cg_statement_after(&located[side], located[side].step.destination);
		passed[side] = cg_statement_after(&located[side], located[side].step.alternative);
	}
	const bool alike = by_offset &&
			   size_of_function(&located[0]) == size_of_function(&located[1]),
		   a_as_b_passed = cg_same_statement(&taken[0], &passed[1]),
		   b_as_a_passed = cg_same_statement(&passed[0], &taken[1]);
	if (cg_same_statement(&taken[0], &taken[1]) || cg_same_statement(&passed[0], &passed[1]))
		return alike && a_as_b_passed && b_as_a_passed &&
		       same_text(&located[0].statement, &located[1].statement, 0);
	if (a->way == CG_WAY_LANDING || b->way == CG_WAY_LANDING)
		return alike && taken[0].line.file && taken[1].line.file;
	/* A way that stays on the line may be the next part of one condition. */
	return (a_as_b_passed && b_as_a_passed) ||
	       ((a_as_b_passed || b_as_a_passed) &&
		!cg_same_line(taken[0].line, located[0].statement.line) &&
		!cg_same_line(taken[1].line, located[1].statement.line));
}
