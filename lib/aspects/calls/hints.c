#include "aspects/calls/hints.h"

#include "aspects/calls/syscall_hints.h"

/* The allocator's path depends on all that came before, and getenv's on unrelated variables. */
static bool depends_on_history(const char *name)
{
	return cg_is_one_of(
		       cg_span_of(name),
		       "getenv malloc calloc realloc free memalign aligned_alloc posix_memalign") ||
	       cg_starts_with(cg_span_of(name), "operator new") ||
	       cg_starts_with(cg_span_of(name), "operator delete");
}

/* Another path inside these means that the machine differs, which the user can look into. */
static bool looks_something_up(const char *name)
{
	return cg_is_one_of(cg_span_of(name),
			    "fopen freopen opendir realpath dlopen setlocale newlocale iconv_open "
			    "catopen tzset "
			    "getpwnam getpwuid getgrnam getgrgid getaddrinfo gethostbyname");
}

/* The calls that the runtime made inside one that the view shows. */
struct internals {
	struct cg_lane *lane;
	struct cg_interval left;
	uint32_t depth; /* At which that one was logged. */
};

static struct internals find_internals(struct cg_lane *lane, uint64_t index,
				       const struct cg_call *call)
{
	struct internals found = { lane, cg_lane_records_after(lane, &lane->hidden, index),
				   UINT32_MAX };
	struct cg_hidden_call first;
	for (uint32_t up = CG_CALL_GAP + 1;
	     up > 0 && cg_tape_get(&lane->hidden, found.left.at, &first); up--)
		if (up < first.depth &&
		    cg_logged_mark(first.depth - up) == (call->shape & CG_CALL_LOGGED))
			found.depth = first.depth - up;
	return found;
}

/* NULL once the call has returned, after which the runtime may do more, such as exit. */
static const char *next_internal(struct internals *internals)
{
	struct cg_interval *left = &internals->left;
	struct cg_hidden_call next, inner;
	if (left->at >= left->end || !cg_tape_get(&internals->lane->hidden, left->at++, &next) ||
	    next.depth <= internals->depth)
		return NULL;
	const char *name = cg_name(internals->lane->side->names, next.name);
	while (depends_on_history(name) && left->at < left->end &&
	       cg_tape_get(&internals->lane->hidden, left->at, &inner) && inner.depth > next.depth)
		left->at++;
	return name;
}

/* Returns whether the two calls took different paths, and if so adds a hint. */
static bool compare_insides(const struct cg_stacks *stacks, uint64_t back,
			    struct cg_finding *finding)
{
	struct cg_call calls[2];
	struct internals insides[2];
	for (int side = 0; side < 2; side++) {
		const struct cg_stack *stack = &stacks->side[side];
		if (!cg_lane_get(stack->lane, stack->at - back, &calls[side]) ||
		    !cg_call_is(&calls[side], CG_CALL_RUNTIME) ||
		    cg_call_is(&calls[side], CG_CALL_CAPPED) ||
		    !looks_something_up(cg_side_name(stack->lane->side, &calls[side])))
			return false;
		insides[side] = find_internals(stack->lane, stack->at - back, &calls[side]);
	}
	const char *names[2];
	do {
		names[0] = next_internal(&insides[0]);
		names[1] = next_internal(&insides[1]);
	} while (names[0] && names[0] == names[1]);
	/* An address is no name to compare: the two C libraries may differ in their symbols. */
	for (int side = 0; side < 2; side++)
		if (names[side] && cg_starts_with(cg_span_of(names[side]), "0x") &&
		    !(names[!side] && cg_starts_with(cg_span_of(names[!side]), "0x")))
			return false;
	if (names[0] == names[1] || calls[0].name != calls[1].name)
		return false;
	const struct cgdiff_call call = cg_lane_describe(insides[0].lane, 0, &calls[0]);
	return cg_add_hint(finding, stacks->err, CG_HINT_RUNTIME_PATH,
			   .names = { call.name, call.object, names[0], names[1] });
}

static bool takes_sigchld(const struct cg_stack *stack)
{
	struct cg_call next;
	return cg_lane_get(stack->lane, stack->at, &next) && cg_call_is(&next, CG_CALL_SIGNAL) &&
	       strcmp(cg_side_name(stack->lane->side, &next), "signal SIGCHLD") == 0;
}

static bool has_input(const struct cg_stack *stack)
{
	return stack->lane && (stack->lane->side->aspects & CGDIFF_ASPECT_INPUT);
}

bool cg_find_hints(const struct cg_stacks *stacks, struct cg_finding *finding)
{
	if (takes_sigchld(&stacks->side[0]) || takes_sigchld(&stacks->side[1]))
		return cg_add_hint(finding, stacks->err, CG_HINT_SIGCHLD);
	/* A path inside the runtime is a last resort, for logs that show nothing of what it read. A
	 * system call that failed would be the reason for that path. */
	const bool is_explained = cg_hint_at_syscalls(stacks, finding) ||
				  (has_input(&stacks->side[0]) && has_input(&stacks->side[1]));
	const uint64_t recent =
		CG_MIN(CG_MIN(stacks->side[0].at, stacks->side[1].at), CG_RECENT_CALLS);
	for (uint64_t back = 1; !is_explained && back <= recent; back++)
		if (compare_insides(stacks, back, finding))
			break;
	return !cg_failed(stacks->err);
}
