#include "aspects/calls/syscall_hints.h"

#include "trace/syscall.h"

enum {
	/* A file's content can take many calls to matter. */
	CALLS_SEARCHED = 4096,
	SHORTEST_RANDOM_PART = 4, /* Of six, the first and the last may agree. */
};

struct difference {
	const struct cg_symbol *side[2];
	uint64_t back; /* The matching call that made it, counted from the divergence; 0 if none. */
};

static const struct cg_symbol *next_syscall(struct cg_lane *lane, struct cg_interval *left)
{
	struct cg_syscall found;
	while (left->at < left->end && cg_tape_get(&lane->syscalls, left->at++, &found)) {
		const struct cg_symbol *symbol = cg_symbol(&lane->side->trace->source.symbols,
							   cg_origin_symbol(found.origin));
		if (!cg_syscall_is_housekeeping(symbol))
			return symbol;
	}
	return NULL;
}

static bool have_one_name(const struct cg_symbol *a, const struct cg_symbol *b)
{
	const struct cg_span x = cg_syscall_name(cg_span_of(a->name));
	const struct cg_span y = cg_syscall_name(cg_span_of(b->name));
	return x.length == y.length && memcmp(x.at, y.at, x.length) == 0;
}

bool cg_differ_by_chance(const char *a, const char *b)
{
	size_t start = 0, end = strlen(a);
	if (strlen(b) != end)
		return false;
	while (start < end && a[start] == b[start])
		start++;
	while (end > start && a[end - 1] == b[end - 1])
		end--;
	bool jumbled = strstr(a, "tmp") != NULL;
	for (size_t i = start; i < end; i++) {
		if (a[i] != b[i] && (strchr("/.", a[i]) || strchr("/.", b[i])))
			return false;
		jumbled |= cg_is_digit(a[i]) || cg_is_digit(b[i]) ||
			   (i > start && (a[i] ^ b[i]) & ('a' ^ 'A'));
	}
	return jumbled && end - start >= SHORTEST_RANDOM_PART;
}

/* Pairs the system calls of one matching call, and keeps the first difference of each kind. */
static void compare_syscalls(const struct cg_stack sides[2], uint64_t back,
			     struct difference *failure, struct difference *other)
{
	struct cg_interval left[2];
	for (int side = 0; side < 2; side++)
		left[side] = cg_lane_records_after(sides[side].lane, &sides[side].lane->syscalls,
						   sides[side].at - back);
	for (;;) {
		const struct cg_symbol *a = next_syscall(sides[0].lane, &left[0]),
				       *b = next_syscall(sides[1].lane, &left[1]);
		if (!a || !b || !have_one_name(a, b))
			return;
		const int64_t x = cg_syscall_outcome(a), y = cg_syscall_outcome(b);
		if (x == y &&
		    (strcmp(a->name, b->name) == 0 || cg_differ_by_chance(a->name, b->name)))
			continue;
		struct difference *kind = x != y && (x < 0 || y < 0) ? failure : other;
		if (kind->back == 0)
			*kind = (struct difference){ { a, b }, back };
		if (kind == failure)
			return; /* Whatever follows is its consequence. */
	}
}

static bool add_hint(const struct difference *found, struct cg_finding *finding,
		     struct cgdiff_error *err)
{
	return found->back == 0 ||
	       cg_add_hint(finding, err, CG_HINT_SYSCALL, .numbers = { found->back },
			   .syscalls = { found->side[0], found->side[1] });
}

static void search_back(const struct cg_stacks *stacks, struct difference *failure,
			struct difference *other)
{
	const uint64_t reach =
		CG_MIN(CG_MIN(stacks->side[0].at, stacks->side[1].at), CALLS_SEARCHED);
	for (uint64_t back = 1; back <= reach && failure->back == 0; back++)
		compare_syscalls(stacks->side, back, failure, other);
}

bool cg_hint_at_syscalls(const struct cg_stacks *stacks, struct cg_finding *finding)
{
	struct difference failure = { 0 }, other = { 0 };
	search_back(stacks, &failure, &other);
	return add_hint(&failure, finding, stacks->err) && add_hint(&other, finding, stacks->err) &&
	       failure.back > 0 && failure.back <= CG_RECENT_CALLS;
}
