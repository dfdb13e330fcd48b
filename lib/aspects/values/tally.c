#include "aspects/values/tally.h"

#include "symbols/normalise.h"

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

static const struct cg_symbol *symbol_of(const struct cg_inquiry *inquiry, int side, uint32_t id)
{
	return cg_symbol(&inquiry->sides[side]->trace->source.symbols, id);
}

static void find_gap(struct gap *gap, const struct cg_inquiry *inquiry, const uint32_t symbols[2])
{
	gap->is_known = true;
	for (int side = 0; side < 2 && !gap->problem; side++) {
		gap->object = symbol_of(inquiry, side, symbols[side])->object;
		gap->problem = find_problem(inquiry->sides[side], gap->object);
	}
}

/* One line for each kind of problem, which names the object with the most calls. */
static bool report_objects(struct cg_inquiry *inquiry, struct gap *gaps, size_t count)
{
	for (size_t first = 0; first < count; first++) {
		const struct gap kind = gaps[first];
		struct gap largest = kind;
		uint64_t calls = 0, others = 0;
		char more[64] = "";
		for (size_t i = first; kind.problem && i < count; i++) {
			if (!gaps[i].problem || strcmp(gaps[i].problem, kind.problem) != 0)
				continue;
			largest = gaps[i].calls > largest.calls ? gaps[i] : largest;
			calls += gaps[i].calls;
			others += i > first;
			gaps[i].problem = NULL;
		}
		if (others > 0)
			snprintf(more, sizeof(more), " (and %s such file%s)",
				 cgdiff_cardinal(others).text, cg_plural(others));
		if (calls > 0 && !cg_add_unread(inquiry, CGDIFF_ASPECT_VALUES, calls,
						"the values of %s call%s in %s%s, which %s",
						cgdiff_cardinal(calls).text, cg_plural(calls),
						largest.object, more, kind.problem))
			return false;
	}
	return true;
}

static bool report_undescribed(struct cg_inquiry *inquiry, uint64_t calls, const char *example)
{
	char name[64];
	return calls == 0 || cg_add_unread(inquiry, CGDIFF_ASPECT_VALUES, calls,
					   "the values of %s call%s that the debug information "
					   "does not describe, such as those of %s",
					   cgdiff_cardinal(calls).text, cg_plural(calls),
					   cgdiff_shorten_name(example, name, sizeof(name)));
}

static bool report_calls(const struct cg_value_tally *tally, struct cg_inquiry *inquiry)
{
	CG_ARRAY(struct gap) gaps = { 0 }; /* By A's object. */
	uint64_t undescribed = 0, most = 0;
	const char *example = NULL;
	for (uint32_t id = 0; id < tally->calls.capacity; id++) {
		const struct cg_unread_calls *calls = &tally->calls.at[id];
		const struct cg_symbol *symbol =
			calls->count > 0 ? symbol_of(inquiry, CGDIFF_A, id) : NULL;
		if (!symbol ||
		    (cg_symbol_flags(symbol) & (CGDIFF_CALL_SYSCALL | CGDIFF_CALL_GENERATED)) ||
		    cg_role_of(cg_span_of(symbol->name), cg_span_of(symbol->object)) !=
			    CG_ROLE_PROGRAM ||
		    !CG_RESERVE(gaps, (size_t)symbol->object_id + 1, inquiry->err))
			continue;
		struct gap *gap = &gaps.at[symbol->object_id];
		if (!gap->is_known)
			find_gap(gap, inquiry, (uint32_t[]){ id, calls->partner });
		gap->calls += calls->count;
		undescribed += gap->problem ? 0 : calls->count;
		if (!gap->problem && calls->count > most) {
			most = calls->count;
			example = symbol->name;
		}
	}
	const bool ok = !cg_failed(inquiry->err) &&
			report_objects(inquiry, gaps.at, gaps.capacity) &&
			report_undescribed(inquiry, undescribed, example);
	free(gaps.at);
	return ok;
}

/* "3 values that differ as addresses", or "5 values that differ as addresses (3) or pids (2)". */
static bool report_reasons(struct cg_inquiry *inquiry, const char *one, const char *many,
			   const uint64_t *counts, const char *const *reasons, size_t reason_count)
{
	struct cg_text list = { 0 };
	uint64_t total = 0, said = 0;
	for (size_t i = 0; i < reason_count; i++)
		total += counts[i];
	for (size_t i = 0; i < reason_count; said += counts[i++]) {
		if (counts[i] == 0)
			continue;
		cg_text_printf(&list, inquiry->err, "%s%s",
			       said == 0                  ? ""
			       : said + counts[i] < total ? ", "
							  : " or ",
			       reasons[i]);
		if (counts[i] < total)
			cg_text_printf(&list, inquiry->err, " (%s)",
				       cgdiff_cardinal(counts[i]).text);
	}
	const bool ok = !cg_failed(inquiry->err) &&
			(total == 0 || cg_add_unread(inquiry, CGDIFF_ASPECT_VALUES, total,
						     "%s %s %s", cgdiff_cardinal(total).text,
						     total == 1 ? one : many, list.at));
	free(list.at);
	return ok;
}

bool cg_report_tally(const struct cg_value_tally *tally, struct cg_inquiry *inquiry)
{
	static const char *const omissions[CG_OMISSIONS] = { "of a type that is not read",
							     "optimised out",
							     "declared otherwise in A than in B" };
	static const char *const excuses[CG_RULINGS - CG_EXCUSED_AS_ADDRESSES] = {
		"an address", "a pid", "a time", "the name of the program or of a temporary file",
		"bytes that are no text"
	};
	return report_calls(tally, inquiry) &&
	       report_reasons(inquiry, "value that is", "values that are", tally->omitted,
			      omissions, CG_OMISSIONS) &&
	       report_reasons(inquiry, "value that differs only in", "values that differ only in",
			      tally->rulings + CG_EXCUSED_AS_ADDRESSES, excuses, CG_COUNT(excuses));
}
