#include "aspects/values/tally.h"

#include "symbols/normalise.h"
#include "view/rules/moved.h"

#include <stdio.h>

/* The unread calls in one object. */
struct gap {
	const char *object, *problem;
	uint64_t calls;
	bool is_known;
};

static const char *find_problem(const struct cg_side *side, const char *object)
{
	const char *problem = NULL;
	for (size_t i = 0; !problem && i < side->signatures.ends.count; i++)
		problem = cg_problem_of(cg_definition(&side->signatures, i), object);
	return problem;
}

static const struct cg_symbol *symbol_of(const struct cg_aspect_context *context, int side,
					 uint32_t id)
{
	return cg_symbol(&context->sides[side]->trace->source.symbols, id);
}

static void find_gap(struct gap *gap, const struct cg_aspect_context *context,
		     const uint32_t symbols[2])
{
	gap->is_known = true;
	for (int side = 0; side < 2 && !gap->problem; side++) {
		gap->object = symbol_of(context, side, symbols[side])->object;
		gap->problem = find_problem(context->sides[side], gap->object);
	}
}

/* One limit for each kind of problem, which names the object with the most calls. */
static bool report_objects(struct cg_aspect_context *context, struct gap *gaps, size_t count)
{
	for (size_t first = 0; first < count; first++) {
		const struct gap kind = gaps[first];
		struct gap largest = kind;
		uint64_t calls = 0, others = 0;

		for (size_t i = first; kind.problem && i < count; i++) {
			if (!gaps[i].problem || strcmp(gaps[i].problem, kind.problem) != 0)
				continue;
			largest = gaps[i].calls > largest.calls ? gaps[i] : largest;
			calls += gaps[i].calls;
			others += i > first;
			gaps[i].problem = NULL;
		}
		if (calls > 0 && !cg_add_unread(context, CGDIFF_ASPECT_VALUES,
						others > 0 ? CG_LIMIT_VALUES_IN_OBJECTS
							   : CG_LIMIT_VALUES_IN_OBJECT,
						.numbers = { calls, others },
						.texts = { largest.object, kind.problem }))
			return false;
	}
	return true;
}

static bool report_calls(const struct cg_value_tally *tally, struct cg_aspect_context *context)
{
	CG_ARRAY(struct gap) gaps = { 0 }; /* By A's object. */
	uint64_t undescribed = 0, most = 0;
	const char *example = NULL;
	struct cg_moved_sums moved = { 0 }; /* Their values were read, and compared as sums. */
	cg_read_moved_sums(&moved, CGDIFF_A, &context->sides[CGDIFF_A]->trace->source.facts,
			   CGDIFF_ASPECT_VALUES, context->err);
	for (uint32_t id = 0, unused; id < tally->calls.capacity; id++) {
		const struct cg_unread_calls *calls = &tally->calls.at[id];
		const struct cg_symbol *symbol =
			calls->count > 0 ? symbol_of(context, CGDIFF_A, id) : NULL;
		if (!symbol ||
		    cg_find_interned(&moved.functions, calls->name, strlen(calls->name), &unused) ||
		    (cg_symbol_flags(symbol) & (CGDIFF_CALL_SYSCALL | CGDIFF_CALL_GENERATED)) ||
		    cg_role_of(cg_span_of(symbol->name), cg_span_of(symbol->object)) !=
			    CG_ROLE_PROGRAM ||
		    !CG_RESERVE(gaps, (size_t)symbol->object_id + 1, context->err))
			continue;
		struct gap *gap = &gaps.at[symbol->object_id];
		if (!gap->is_known)
			find_gap(gap, context, (uint32_t[]){ id, calls->partner });
		gap->calls += calls->count;
		undescribed += gap->problem ? 0 : calls->count;
		if (!gap->problem && calls->count > most) {
			most = calls->count;
			example = symbol->name;
		}
	}
	const bool ok = !cg_failed(context->err) &&
			report_objects(context, gaps.at, gaps.capacity) &&
			(undescribed == 0 ||
			 cg_add_unread(context, CGDIFF_ASPECT_VALUES, CG_LIMIT_UNDESCRIBED_VALUES,
				       .numbers = { undescribed }, .texts = { example }));
	free(gaps.at);
	cg_moved_sums_free(&moved);
	return ok;
}

/* The limit's numbers are the total, and then the count for each reason. */
static bool report_reasons(struct cg_aspect_context *context, enum cg_limit_code code,
			   const uint64_t *counts, size_t reasons)
{
	struct cg_limit limit = { code, .aspect = CGDIFF_ASPECT_VALUES };
	for (size_t i = 0; i < reasons; i++)
		limit.numbers[0] += limit.numbers[i + 1] = counts[i];
	return limit.numbers[0] == 0 || cg_limits_add(context->limits, limit, context->err);
}

static bool report_count(struct cg_aspect_context *context, enum cg_limit_code code, uint64_t count)
{
	return report_reasons(context, code, &count, 1);
}

bool cg_report_tally(const struct cg_value_tally *tally, struct cg_aspect_context *context)
{
	const uint64_t *counts = tally->equalities;
	return report_calls(tally, context) &&
	       report_reasons(context, CG_LIMIT_OMITTED_VALUES, tally->omitted, CG_OMISSIONS) &&
	       report_reasons(context, CG_LIMIT_EXCUSED_VALUES, counts + CG_DIFFER_AS_ADDRESSES,
			      CG_DIFFER_AS_LINES - CG_DIFFER_AS_ADDRESSES) &&
	       report_count(context, CG_LIMIT_SHIFTED_LINES, counts[CG_DIFFER_AS_LINES]) &&
	       report_count(context, CG_LIMIT_STALE_BYTES, counts[CG_DIFFER_AS_STALE_BYTES]) &&
	       report_count(context, CG_LIMIT_LONG_TEXTS,
			    CG_MAX(counts[CG_TEXTS_START_ALIKE], (uint64_t)tally->has_cut_texts));
}
