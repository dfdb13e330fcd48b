#include "live/why/why.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "live/session/jit_maps.h"
#include "live/why/branch.h"
#include "support/aspects.h"
#include "support/system.h"

enum {
	DRIFT_BLOCKS = 20000, /* How far a second run's count of blocks may be off. */
	LEAST_TIMEOUT_MS = 10 * SECOND_MS,
	BLOCK_LOG_SLOWDOWN = 50,
};

#define NO_BRANCH                                                                                  \
	"no branch of the program's own code differs just before the "                             \
	"divergence, so the code itself does, or a side was interrupted"

struct rerun {
	const struct feed *feed;
	const char *jit_map;
	struct cgdiff_trace *trace;
	struct plan plan;
	struct process process;
	int log;
	struct flow flow;
};

PRINTF_LIKE(2) static bool give_up(struct findings *findings, const char *format, ...)
{
	char reason[1024];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	return string_list_add(&findings->notes,
			       format_string("The branch cannot be named: %s", reason));
}

static struct cgdiff_trace *reopen(void *context)
{
	struct rerun *rerun = context;
	struct cgdiff_error err;
	cgdiff_trace_close(rerun->trace);
	succeeded(cgdiff_trace_reopen(&rerun->trace, feed_trace(rerun->feed), rerun->jit_map, &err),
		  &err);
	return rerun->trace;
}

static bool start_rerun(struct rerun *rerun, const struct pair *pair, int side)
{
	const uint64_t blocks = blocks_before(&rerun->feed->block_counts, rerun->plan.first_line);
	char *announce = format_string("--ct-verbose2=%s", rerun->plan.start_function), skip[48];
	snprintf(skip, sizeof(skip), "--ct-vstart=%" PRIu64, blocks - MIN(blocks, DRIFT_BLOCKS));
	const struct valgrind_run run = { .program = &pair->programs[side],
					  .exact = true,
					  .flags = { announce, skip } };
	const bool ok = announce && pair_start(pair, run, &rerun->process, &rerun->log, NULL);
	free(announce);
	return ok;
}

static void end_rerun(struct rerun *rerun)
{
	process_end(&rerun->process);
	close_fd(&rerun->log);
}

/* A second run that differs from the first may hang, or never end. */
static void read_flows(struct rerun reruns[2], uint64_t first_runs_ms)
{
	char buffer[1 << 16];
	const uint64_t timeout = first_runs_ms + LEAST_TIMEOUT_MS;
	const uint64_t deadline = now_ms() + BLOCK_LOG_SLOWDOWN * first_runs_ms + timeout;
	while (reruns[0].log >= 0 || reruns[1].log >= 0) {
		struct pollfd fds[] = { { .fd = reruns[0].log }, { .fd = reruns[1].log } };
		if (!await_input(fds, COUNT(fds), MIN(deadline, now_ms() + timeout)))
			break;
		bool busy = false;
		for (int side = 0; side < 2; side++) {
			if (!fds[side].revents)
				continue;
			const ssize_t got = read_some(reruns[side].log, buffer, sizeof(buffer));
			busy |= got == sizeof(buffer);
			if (got <= 0 || !flow_read(&reruns[side].flow, buffer, (size_t)got))
				end_rerun(&reruns[side]);
		}
		if (!busy)
			let_log_gather();
	}
	for (int side = 0; side < 2; side++)
		end_rerun(&reruns[side]);
}

static struct cgdiff_line line_of(const struct flow *flow, const struct step *step)
{
	return cgdiff_binaries_line(flow->binaries, object_of(flow, step), step->from);
}

/* `later` is the caller's branch, if the one to name is in a call that had just returned. */
static bool set_branch(struct findings *findings, struct cgdiff_line line, const char *text,
		       bool is_call, struct cgdiff_line later)
{
	const struct source_line shown = copy_line(later);
	findings->branch = copy_line(line);
	findings->branch_text = text ? format_string("%s", text) : NULL;
	bool ok = true;
	if (is_call)
		ok = string_list_add(&findings->notes,
				     format_string("There one call leads to different functions"));
	else if (shown.file)
		ok = string_list_add(
			&findings->notes,
			format_string("That is in the call that had just returned; its "
				      "caller then branches differently at %s:%u",
				      shown.file, shown.line));
	free(shown.file);
	return ok;
}

static bool lacks_lines(struct findings *findings, struct cgdiff_binaries *binaries,
			const char *object)
{
	const char *problem = cgdiff_binaries_problem(binaries, object);
	const struct cgdiff_binary *binary = cgdiff_binaries_find(binaries, object);
	if (!binary->path && !binary->changed)
		return give_up(
			findings,
			"the file of %s was not found; give it with --binary-a or --binary-b",
			object);
	return problem ? give_up(findings, "%s %s", object, problem)
		       : give_up(findings,
				 "the runs part in a piece of %s that has no debug information; "
				 "compile all of its files and static libraries with -g",
				 object);
}

static bool name_branch(struct findings *findings, const struct flow *const flows[2])
{
	const struct branches found = find_branches(flows);
	const struct flow *a = flows[CGDIFF_A];
	if (!found.in_frame && found.without_lines)
		return lacks_lines(findings, flows[found.side]->binaries,
				   object_of(flows[found.side], found.without_lines));
	if (!found.in_frame)
		return give_up(findings, NO_BRANCH);
	/* What a helper did differently matters only if its caller then goes another way. */
	const struct step *step = found.in_helper && line_of(a, found.in_helper).file
					  ? found.in_helper
					  : found.in_frame;
	const struct cgdiff_line line = line_of(a, step);
	if (!line.file)
		return lacks_lines(findings, a->binaries, object_of(a, step));
	return set_branch(
		findings, line, cgdiff_binaries_text(a->binaries, object_of(a, step), line),
		step->kind == STEP_CALL,
		step == found.in_frame ? (struct cgdiff_line){ 0 } : line_of(a, found.in_frame));
}

static bool compare_flows(struct findings *findings, struct rerun reruns[2])
{
	for (int side = 0; side < 2; side++) {
		if (reruns[side].flow.state == FLOW_TOO_LONG)
			return give_up(findings, "too many branches lie between the last calls");
		if (reruns[side].flow.state != FLOW_COMPLETE)
			return give_up(findings, "the second run of %c did not reproduce the first",
				       side_letter(side));
	}
	if (reruns[0].flow.mark_count != reruns[1].flow.mark_count)
		return give_up(findings, "the calls before the divergence do not pair up");
	return name_branch(findings, (const struct flow *[]){ &reruns[0].flow, &reruns[1].flow });
}

static const char *find_obstacle(const struct report *report)
{
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_point *point = report->summary->first->side[side];
		if (point->action == CGDIFF_ABSENT)
			return report->summary->first->promoted
				       ? "the call lies in noise, where the other run has no "
					 "matching place"
				       : "only one side has calls in this thread";
		if (point->call.flags & CGDIFF_CALL_SIGNAL)
			return "the runs part at a signal";
		if ((point->call.flags & CGDIFF_CALL_SYSCALL) && point->action != CGDIFF_ENDS)
			return "the runs part at a system call, not at a branch; without "
			       "--syscalls, --why looks at the first function call that differs";
	}
	return NULL;
}

/* A rule under which equal calls may be other ones, so that their branches are not kept; or NULL.
 */
static const char *find_rule_without_branches(const struct cgdiff_rules *rules)
{
	static const char *const keywords[] = { "task ", "ignore-repeats", "unordered " };
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		for (size_t k = 0; k < COUNT(keywords); k++)
			if (strncmp(cgdiff_rules_text(rules, i), keywords[k],
				    strlen(keywords[k])) == 0)
				return cgdiff_rules_text(rules, i);
	return NULL;
}

/* Says why the comparison has found no branch with a line. */
static bool explain_lack(struct report *report)
{
	bool ok = true, said = false;
	for (int side = 0; ok && !said && side < 2; side++) {
		const struct cgdiff_point *point = report->summary->first->side[side];
		if (point->stack_depth == 0)
			continue;
		const struct cgdiff_call *frame = &point->stack[point->stack_depth - 1];
		struct cgdiff_binaries *binaries;
		struct cgdiff_error err;
		if (frame->flags & CGDIFF_CALL_RUNTIME)
			return give_up(
				&report->findings,
				"the runs part inside %s, and the runtime's branches are not "
				"recorded",
				frame->name);
		if (!succeeded(cgdiff_binaries_new(&binaries, report->traces[side],
						   report->settings->binaries[side], &err),
			       &err))
			return false;
		said = is_in_file(frame) &&
		       !cgdiff_binaries_entry_line(binaries, frame->object, frame->offset).file;
		ok = !said || lacks_lines(&report->findings, binaries, frame->object);
		cgdiff_binaries_free(binaries);
	}
	if (!ok || said)
		return ok;
	const char *rule = find_rule_without_branches(report->settings->view.rules);
	return rule ? give_up(&report->findings,
			      "branches are not compared where the rule '%s' applies", rule)
		    : give_up(&report->findings, NO_BRANCH);
}

/* The first runs have recorded their branches. */
static bool name_recorded_branch(struct report *report)
{
	const struct cgdiff_first *in_frame = first_of(report->summary, CGDIFF_ASPECT_CALLS)->cause;
	if (!in_frame || !in_frame->source[CGDIFF_A].file)
		return explain_lack(report);
	const struct cgdiff_first *branch =
		in_frame->cause && in_frame->cause->source[CGDIFF_A].file ? in_frame->cause
									  : in_frame;
	return set_branch(&report->findings, branch->source[CGDIFF_A], branch->code,
			  branch->aspect == CGDIFF_ASPECT_CALLS,
			  branch == in_frame ? (struct cgdiff_line){ 0 }
					     : in_frame->source[CGDIFF_A]);
}

/* NULL if any of the program's objects has line numbers, without which a second run is in vain.
 * Otherwise the one in which the runs part. */
static const char *find_object_without_lines(struct rerun *rerun, const struct cgdiff_point *point)
{
	const struct plan *plan = &rerun->plan;
	for (size_t i = 0; i < plan->own_objects; i++)
		if (!cgdiff_binaries_problem(rerun->flow.binaries, plan->objects.at[i]))
			return NULL;
	for (size_t i = point->stack_depth; i-- > 0;)
		if (!(point->stack[i].flags & CGDIFF_CALL_RUNTIME) && is_in_file(&point->stack[i]))
			return point->stack[i].object;
	return plan->own_objects > 0 ? plan->objects.at[0] : NULL;
}

static bool rerun_and_compare(const struct why *why, struct report *report, struct rerun reruns[2])
{
	const uint64_t first_runs_ms = now_ms() - why->started_ms;
	const struct cgdiff_view view = view_of(&report->settings->view);
	for (int side = 0; side < 2; side++) {
		struct rerun *rerun = &reruns[side];
		const struct first_run run = { report->traces[side], rerun, reopen };
		const struct cgdiff_point *point = report->summary->first->side[side];
		struct cgdiff_error err;
		if (!succeeded(cgdiff_binaries_new(&rerun->flow.binaries, report->traces[side],
						   report->settings->binaries[side], &err),
			       &err) ||
		    !make_plan(&rerun->plan, &run, &view, point))
			return false;
		const char *object = find_object_without_lines(rerun, point);
		if (object)
			return lacks_lines(&report->findings, rerun->flow.binaries, object);
		if (rerun->plan.obstacle)
			return give_up(&report->findings, "%s", rerun->plan.obstacle);
	}
	for (int side = 0; side < 2; side++) {
		if (!start_rerun(&reruns[side], why->pair, side))
			return false;
		if (why->pair->in_turn || side == CGDIFF_B)
			read_flows(reruns, first_runs_ms);
	}
	for (int side = 0; side < 2; side++)
		flow_end(&reruns[side].flow);
	return compare_flows(&report->findings, reruns);
}

bool find_why(void *context, struct report *report, const struct session *session,
	      const char *const jit_maps[2])
{
	const char *obstacle = session->cause == STOPPED_BY_SIGNAL ? "cgdiff was interrupted"
								   : find_obstacle(report);
	if (obstacle)
		return give_up(&report->findings, "%s", obstacle);
	if (report->summary->aspects & CGDIFF_ASPECT_BRANCHES)
		return name_recorded_branch(report);
	for (int side = 0; side < 2; side++)
		if (cgdiff_trace_fact(report->traces[side], "partial", &(size_t){ 0 }))
			return give_up(
				&report->findings,
				"recording was paused, so a second run cannot be compared with "
				"the first");
	if (!session->feeds[CGDIFF_A].counts_blocks || !session->feeds[CGDIFF_B].counts_blocks)
		return give_up(&report->findings, "the branches were not recorded");
	struct rerun *reruns = checked(calloc(2, sizeof(*reruns)));
	if (!reruns)
		return false;
	for (int side = 0; side < 2; side++) {
		reruns[side].feed = &session->feeds[side];
		reruns[side].jit_map = jit_maps[side];
		reruns[side].log = -1;
		reruns[side].flow.plan = &reruns[side].plan;
	}
	const bool ok = rerun_and_compare(context, report, reruns);
	for (int side = 0; side < 2; side++) {
		end_rerun(&reruns[side]);
		cgdiff_trace_close(reruns[side].trace);
		plan_free(&reruns[side].plan);
		flow_free(&reruns[side].flow);
	}
	free(reruns);
	return ok;
}
