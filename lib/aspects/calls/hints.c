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

static void say_path(const struct cg_writer *writer, int side, const char *name)
{
	cg_say(writer, "%c %s", cg_letter(side), name ? "went on to " : "returned");
	if (name)
		cg_say_name(writer, name);
}

/* Returns whether the two calls took different paths, and if so says it. */
static bool compare_insides(const struct cg_stacks *stacks, uint64_t back,
			    const struct cg_writer *writer)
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
	writer->text->count = 0;
	cg_say(writer, "Just before, ");
	cg_say_name(writer, call.name);
	cg_say(writer, " took another path inside %.*s: ", (int)strcspn(call.object, ".-"),
	       call.object);
	say_path(writer, 0, names[0]);
	cg_say(writer, ", ");
	say_path(writer, 1, names[1]);
	return true;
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

bool cg_find_hints(const struct cg_stacks *stacks, const struct cg_writer *writer,
		   struct cg_strings *hints, size_t *of_syscalls)
{
	const size_t before = hints->count;
	*of_syscalls = 0;
	if (takes_sigchld(&stacks->side[0]) || takes_sigchld(&stacks->side[1]))
		return cg_strings_printf(
			hints, writer->err,
			"The moment at which SIGCHLD arrives varies from run to run; "
			"--ignore 'signal SIGCHLD' leaves its handler out");
	bool failed;
	if (!cg_hint_at_syscalls(stacks, writer, hints, &failed))
		return false;
	/* A path inside the runtime is a last resort, for logs that show nothing of what it read.
	 */
	if (has_input(&stacks->side[0]) && has_input(&stacks->side[1])) {
		*of_syscalls = hints->count - before;
		return true;
	}
	if (failed)
		return true; /* That is why the runtime took another path. */
	const uint64_t recent =
		CG_MIN(CG_MIN(stacks->side[0].at, stacks->side[1].at), CG_RECENT_CALLS);
	for (uint64_t back = 1; back <= recent; back++)
		if (compare_insides(stacks, back, writer))
			return !cg_failed(writer->err) &&
			       cg_strings_printf(hints, writer->err, "%s", writer->text->at);
	return !cg_failed(writer->err);
}
