/* The sentences on a finding's likely cause, and on what to try next. */
#include <inttypes.h>

#include "aspects/calls/syscall_hints.h"
#include "trace/syscall.h"
#include "words/findings.h"

#define NO_BRANCH "The branch cannot be named: "

void cg_say_departure(struct cg_words *words, const char *caller, const char *callee,
		      enum cgdiff_side side, uint64_t good_runs)
{
	cg_say(words, side == CGDIFF_B ? "B calls " : "B never calls ");
	cg_say_name(words, callee);
	if (*caller) {
		cg_say(words, " from ");
		cg_say_name(words, caller);
	}
	cg_say(words, ", which %s of the %s good runs does", side == CGDIFF_B ? "none" : "each",
	       cgdiff_cardinal(good_runs).text);
}

/* The name is to be pasted into a shell, so it is whole, and quoted if need be. */
static void say_argument(struct cg_words *words, const char *name)
{
	char *word = cgdiff_shell_word(name);
	if (word)
		cg_say(words, "%s", word);
	else
		cg_fail_memory(words->err);
	free(word);
}

static void say_outcome(struct cg_words *words, const struct cg_symbol *call, int side)
{
	const int64_t outcome = cg_syscall_outcome(call);
	const char *verb = cg_syscall_verb(cg_span_of(call->name));
	if (outcome == CG_NO_RESULT)
		cg_say(words, "did not finish");
	else if (outcome < 0)
		cg_say(words, "failed with %s", cg_syscall_error(outcome).text);
	else if (verb)
		cg_say(words, "%s %s byte%s", strcmp(call->name, verb) == 0 ? "got" : verb,
		       cgdiff_cardinal((uint64_t)outcome).text, cg_plural((uint64_t)outcome));
	else
		cg_say(words, "succeeded");
	cg_say(words, " in %c", cg_letter(side));
}

static void say_syscalls(struct cg_words *words, const struct cg_hint *hint)
{
	const struct cg_symbol *const *calls = hint->syscalls;
	if (hint->numbers[0] <= CG_RECENT_CALLS)
		cg_say(words, "Just before, ");
	else
		cg_say(words, "%s calls before, ", cgdiff_cardinal(hint->numbers[0]).text);
	if (calls[0]->offset == calls[1]->offset) {
		cg_say(words, "A called %s where B called %s", calls[0]->name, calls[1]->name);
		return;
	}
	cg_say(words, "%s%s ", calls[0]->name, strchr(calls[0]->name, '(') ? "" : "()");
	say_outcome(words, calls[0], CGDIFF_A);
	cg_say(words, " and ");
	if (strcmp(calls[0]->name, calls[1]->name) != 0)
		cg_say(words, "%s ", calls[1]->name);
	say_outcome(words, calls[1], CGDIFF_B);
}

static void say_runtime_path(struct cg_words *words, const char *const names[4])
{
	cg_say(words, "Just before, ");
	cg_say_name(words, names[0]);
	cg_say(words, " took another path inside %.*s", (int)strcspn(names[1], ".-"), names[1]);
	for (int side = 0; side < 2; side++) {
		const char *next = names[2 + side];
		cg_say(words, "%s %s", side == CGDIFF_A ? ": A" : ", B",
		       next ? "went on to " : "returned");
		if (next)
			cg_say_name(words, next);
	}
}

static void say_first_sign(struct cg_words *words, const struct cgdiff_finding *finding)
{
	cg_say(words, "It first shows in ");
	cg_say_name(words, finding->function);
	for (int side = CGDIFF_B; side >= CGDIFF_A; side--) {
		const struct cgdiff_place *place = finding->side[side];
		cg_say(words, "%s %s", side == CGDIFF_B ? ": B" : ", where A",
		       place->action == CGDIFF_CALLS     ? "calls "
		       : place->action == CGDIFF_RETURNS ? "returns"
							 : "ends");
		if (place->action == CGDIFF_CALLS)
			cg_say_name(words, place->call.name);
	}
}

static void say_jobs(struct cg_words *words, const struct cg_hint *hint)
{
	cg_say(words, "B's job is the %s call of ", cgdiff_ordinal(hint->numbers[0]).text);
	cg_say_name(words, hint->names[0]);
	cg_say(words, " in thread %" PRIu64 "; its nearest match in A is the %s in thread %" PRIu64,
	       hint->numbers[1], cgdiff_ordinal(hint->numbers[2]).text, hint->numbers[3]);
}

static void say_task(struct cg_words *words, const struct cg_hint *hint)
{
	cg_say(words, "The threads share out the same work differently;");
	for (size_t i = 0; i < hint->numbers[0]; i++) {
		cg_say(words, " --task ");
		say_argument(words, hint->jobs[i]);
	}
	cg_say(words, " compares the jobs, whichever thread did them");
}

static void say_pin(struct cg_words *words, const struct cg_hint *hint,
		    const struct cgdiff_finding *finding)
{
	cg_say(words, "%s may depend on %s (",
	       finding->hunk ? "What the runs do here" : "The first difference",
	       hint->kind == CG_HINT_CLOCK ? "the clock" : "random bytes");
	cg_say_name(words, hint->names[0]);
	cg_say(words, "); run or record them with --pin to rule that out");
}

static void say_in_helper(struct cg_words *words, struct cgdiff_line caller)
{
	cg_say(words,
	       "That is in the call that had just returned; its caller then branches differently "
	       "at %s:%u",
	       cg_base_name(caller.file), caller.number);
}

static void say_scheduling(struct cg_words *words, const char *output)
{
	if (!output) {
		cg_say(words, "Output and status are the same; if the rest is only the timing of "
			      "threads and "
			      "processes, --compare output,status leaves it out");
		return;
	}
	cg_say(words,
	       "The timing of threads and processes can also show in the output, as in the "
	       "times of a log; if that is all, --compare output,status with --mask REGEX or "
	       "--ignore-output ");
	say_argument(words, output);
	cg_say(words, " leaves it out");
}

/* Those that have no names or numbers. */
static const char *const fixed[] = {
	[CG_HINT_SIGCHLD] = "The moment at which SIGCHLD arrives varies from run to run; "
			    "--ignore 'signal SIGCHLD' leaves its handler out",
	[CG_HINT_LIBRARY] =
		"That is inside the standard library, where addresses and hash seeds can "
		"change the path; --view own compares only the program's own code",
	[CG_HINT_BY_POINTER] = "There one call leads to different functions",
	[CG_HINT_NO_BRANCHES_KEPT] = NO_BRANCH
	"that needs both runs recorded by cgdiff's own tracer, with --keep branches",
	[CG_HINT_NO_MATCHING_PLACE] =
		NO_BRANCH "the call lies in noise, where the other run has no matching place",
	[CG_HINT_LONE_THREAD] = NO_BRANCH "only one side has calls in this thread",
	[CG_HINT_AT_SIGNAL] = NO_BRANCH "the runs diverge at a signal",
	[CG_HINT_AT_SYSCALL] =
		NO_BRANCH "the runs diverge at a system call, not at a branch; without "
			  "--syscalls, --why looks at the first function call that differs",
	[CG_HINT_NO_BRANCH_DIFFERS] =
		NO_BRANCH "no branch of the program's own code differs just before the divergence, "
			  "so the code itself does, or a side was interrupted",
};

void cg_say_hint(struct cg_words *words, const struct cg_hint *hint,
		 const struct cgdiff_finding *finding)
{
	const char *const *names = hint->names;
	switch (hint->kind) {
	case CG_HINT_JOBS:
		say_jobs(words, hint);
		break;
	case CG_HINT_FIRST_SIGN:
		say_first_sign(words, finding);
		break;
	case CG_HINT_DEPARTURE:
		cg_say_departure(words, names[0], names[1], (enum cgdiff_side)hint->numbers[0],
				 hint->numbers[1]);
		break;
	case CG_HINT_SYSCALL:
		say_syscalls(words, hint);
		break;
	case CG_HINT_RUNTIME_PATH:
		say_runtime_path(words, names);
		break;
	case CG_HINT_TASK:
		say_task(words, hint);
		break;
	case CG_HINT_WAIT:
		cg_say(words, "Whether a thread has to wait is up to the scheduler; --ignore ");
		say_argument(words, names[0]);
		cg_say(words, " leaves that out");
		break;
	case CG_HINT_CLOCK:
	case CG_HINT_RANDOM:
		say_pin(words, hint, finding);
		break;
	case CG_HINT_THREADS:
		cg_say(words, "%s can make a program differ from itself; %s",
		       hint->numbers[1] ? "The timing of processes" : "Threads",
		       hint->numbers[0]
			       ? "a larger --repeat, or more runs for --noise, shows whether "
				 "this is such noise too"
			       : "`cgdiff run --repeat 3`, or --noise with more runs of A, "
				 "learns what to leave out");
		break;
	case CG_HINT_SAME_RESULT:
		say_scheduling(words, names[0]);
		break;
	case CG_HINT_RENAME:
		cg_say(words, "Most names differ only by a prefix; --rename '^%.*s=' takes it off",
		       (int)hint->numbers[0], names[0]);
		break;
	case CG_HINT_IN_HELPER:
		say_in_helper(words, finding->cause->source[CGDIFF_A]);
		break;
	case CG_HINT_IN_RUNTIME:
		cg_say(words, NO_BRANCH "the runs diverge inside ");
		cg_say_name(words, names[0]);
		cg_say(words, ", and the runtime's branches are not recorded");
		break;
	case CG_HINT_NO_BINARY:
		cg_say(words,
		       NO_BRANCH
		       "the file of %s was not found; give it with --binary-a or --binary-b",
		       names[0]);
		break;
	case CG_HINT_NO_LINES:
		if (names[1])
			cg_say(words, NO_BRANCH "%s %s", names[0], names[1]);
		else
			cg_say(words,
			       NO_BRANCH
			       "the runs diverge in a piece of %s that has no debug information; "
			       "compile all of its files and static libraries with -g",
			       names[0]);
		break;
	case CG_HINT_UNDER_RULE:
		cg_say(words, NO_BRANCH "branches are not compared where the rule '%s' applies",
		       names[0]);
		break;
	default:
		cg_say(words, "%s", fixed[hint->kind]);
	}
}
