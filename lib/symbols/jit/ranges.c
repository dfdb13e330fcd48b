#include "symbols/jit/ranges.h"

#include <stdlib.h>

enum {
	SHORTEST_ADDRESS = 8, /* With its "0x". */
	MOST_UNSORTED = 1024,
	MOST_OVERLAPS = 64
};

/*
 * V8 marks a function with the tier that compiled it, which depends on timing:
 *   JS:~hot h.js:1:13    JS:^hot h.js:1:13    JS:+'hot h.js:1:13    JS:*hot h.js:1:13
 */
static struct cg_span take_v8_kind(struct cg_span *name)
{
	const size_t colon = cg_find(*name, ":");
	if (colon == CG_NOT_FOUND ||
	    !cg_is_one_of(cg_span_head(*name, colon), CG_V8_FUNCTION_KINDS))
		return cg_span_head(*name, 0);
	static const char *const tiers[] = { "~", "^", "+'", "+", "*'", "*" };
	struct cg_span rest = cg_span_from(*name, colon + 1);
	for (size_t i = 0; i < CG_COUNT(tiers); i++) {
		if (cg_take(&rest, tiers[i])) {
			*name = rest;
			return cg_span_of("JS:");
		}
	}
	return cg_span_head(*name, 0);
}

/* Addresses differ between equal runs too, as in Java's Lambda/0x0000000800c01234::run. */
static bool normalise_name(struct cg_text *out, struct cg_span name, struct cgdiff_error *err)
{
	out->count = 0;
	bool ok = cg_text_append(out, take_v8_kind(&name), err);
	while (ok && name.length > 0) {
		struct cg_span rest = name;
		uint64_t address;
		const bool is_address = cg_take(&rest, "0x") &&
					cg_take_number(&rest, 16, &address) &&
					name.length - rest.length >= SHORTEST_ADDRESS;
		ok = cg_text_append(out, is_address ? cg_span_of("ADDRESS") : cg_span_head(name, 1),
				    err);
		name = is_address ? rest : cg_span_from(name, 1);
	}
	return ok;
}

bool cg_code_ranges_add(struct cg_code_ranges *ranges, uint64_t start, uint64_t size,
			struct cg_span name, struct cgdiff_error *err)
{
	struct cg_code_range range = { .start = start,
				       .last = start +
					       CG_MIN(CG_MAX(size, 1) - 1, UINT64_MAX - start),
				       .order = (uint32_t)ranges->list.count };
	return name.length == 0 || (normalise_name(&ranges->scratch, name, err) &&
				    cg_intern(&ranges->names, ranges->scratch.at,
					      ranges->scratch.count, &range.name, err) &&
				    CG_PUSH(ranges->list, range, err));
}

/* Of two ranges that cover an address, the one that sorts later is the better. */
static int by_preference(const void *a, const void *b)
{
	const struct cg_code_range *x = a, *y = b;
	return x->start != y->start ? cg_order(x->start, y->start) : cg_order(y->order, x->order);
}

static void sort(struct cg_code_ranges *ranges)
{
	struct cg_code_range *list = ranges->list.at;
	ranges->sorted = ranges->list.count;
	cg_sort(list, ranges->sorted, sizeof(*list), by_preference);
	for (uint32_t i = 0, furthest = 0; i < ranges->sorted; i++) {
		if (list[i].last >= list[furthest].last)
			furthest = i;
		list[i].furthest = furthest;
	}
}

struct range_search {
	uint64_t address;
	const struct cg_code_range *best;
	bool ambiguous;
};

static void consider(struct range_search *search, const struct cg_code_range *range)
{
	if (search->address < range->start || search->address > range->last)
		return;
	search->ambiguous |= search->best && search->best->name != range->name;
	if (!search->best || by_preference(range, search->best) > 0)
		search->best = range;
}

struct cg_code_name cg_code_ranges_find(struct cg_code_ranges *ranges, uint64_t address)
{
	if (ranges->list.count - ranges->sorted > MOST_UNSORTED)
		sort(ranges);
	const struct cg_code_range *list = ranges->list.at;
	struct range_search search = { .address = address };
	size_t low = 0;
	for (size_t high = ranges->sorted; low < high;) {
		const size_t middle = low + (high - low) / 2;
		if (list[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low - CG_MIN(low, MOST_OVERLAPS); i < low; i++)
		consider(&search, &list[i]);
	if (low > 0)
		consider(&search, &list[list[low - 1].furthest]);
	for (size_t i = ranges->sorted; i < ranges->list.count; i++)
		consider(&search, &list[i]);
	const char *name =
		search.best ? cg_interned(&ranges->names, search.best->name)->bytes : NULL;
	return (struct cg_code_name){ name, search.ambiguous };
}

void cg_code_ranges_free(struct cg_code_ranges *ranges)
{
	free(ranges->list.at);
	free(ranges->scratch.at);
	cg_interner_free(&ranges->names);
}
