#include "live/why/why.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "live/jit_maps.h"
#include "live/why/branch.h"
#include "support/system.h"

enum {
	DRIFT_BLOCKS = 20000, /* How far a second run's count of blocks may be off. */
	LEAST_TIMEOUT_MS = 10 * SECOND_MS,
	BLOCK_LOG_SLOWDOWN = 50,
	CALLS_LOGGED_PER_MS = 4, /* At least, block by block. */
	LONGEST_SHOWN_LINE = 200,
};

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
	uint64_t deadline = now_ms() + BLOCK_LOG_SLOWDOWN * first_runs_ms + timeout;
	/* Without counts of blocks, a second run cannot skip ahead. */
	for (int side = 0; side < 2; side++)
		if (!reruns[side].feed->counts_blocks)
			deadline += reruns[side].plan.first_line / CALLS_LOGGED_PER_MS;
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
	for (int side = 0; side < 2; side++) {
		end_rerun(&reruns[side]);
		flow_end(&reruns[side].flow);
	}
}

/* NULL if the source may have been edited since the build. */
static char *read_source_line(const struct source_line *source, const char *binary)
{
	struct stat written, built;
	if (stat(source->file, &written) != 0 || !S_ISREG(written.st_mode) ||
	    stat(binary, &built) != 0 ||
	    (written.st_mtime != built.st_mtime ? written.st_mtime > built.st_mtime
						: written.st_mtim.tv_nsec > built.st_mtim.tv_nsec))
		return NULL;
	FILE *file = fopen(source->file, "r");
	char *line = NULL, *text = NULL;
	size_t size = 0;
	unsigned number = 0;
	while (file && number < source->line && getline(&line, &size, file) > 0)
		number++;
	if (line && number == source->line) {
		const char *start = line + strspn(line, " \t");
		text = format_string("%.*s", (int)MIN(strcspn(start, "\r\n"), LONGEST_SHOWN_LINE),
				     start);
	}
	for (char *c = text; c && (c = strchr(c, '\t'));)
		*c = ' ';
	free(line);
	if (file)
		fclose(file);
	return text;
}

static struct source_line line_of(const struct flow *flow, const struct step *step)
{
	return copy_line(cgdiff_binaries_line(flow->binaries, object_of(flow, step), step->from));
}

static bool lacks_lines(struct findings *findings, const struct flow *flow, const char *object)
{
	const char *problem = cgdiff_binaries_problem(flow->binaries, object);
	const struct cgdiff_binary *binary = cgdiff_binaries_find(flow->binaries, object);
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
		return lacks_lines(findings, flows[found.side],
				   object_of(flows[found.side], found.without_lines));
	if (!found.in_frame)
		return give_up(findings,
			       "no branch of the program's own code differs just before the "
			       "divergence, so the code itself does, or a side was interrupted");
	/* What a helper did differently matters only if its caller then goes another way. */
	const struct step *step = found.in_helper;
	if (!step || !(findings->branch = line_of(a, step)).file)
		findings->branch = line_of(a, step = found.in_frame);
	if (!findings->branch.file)
		return lacks_lines(findings, a, object_of(a, step));
	findings->branch_text = read_source_line(
		&findings->branch, cgdiff_binaries_find(a->binaries, object_of(a, step))->path);
	if (step->kind == STEP_CALL)
		return string_list_add(
			&findings->notes,
			format_string("There one call leads to different functions"));
	const struct source_line later = line_of(a, found.in_frame);
	const bool ok =
		step == found.in_frame || !later.file ||
		string_list_add(&findings->notes,
				format_string("That is in the call that had just returned; its "
					      "caller then branches differently at %s:%u",
					      later.file, later.line));
	free(later.file);
	return ok;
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
			return "only one side has calls in this thread";
		if (report->summary->first->hunk && report->summary->first->hunk->process[side])
			return "the runs part in a child process; run that program alone";
		if (cgdiff_trace_fact(report->traces[side], "exec", &(size_t){ 0 }))
			return "a second run cannot follow exec; name the program, not its wrapper";
		if (point->call.flags & CGDIFF_CALL_SIGNAL)
			return "the runs part at a signal";
		if ((point->call.flags & CGDIFF_CALL_SYSCALL) && point->action != CGDIFF_ENDS)
			return "the runs part at a system call, not at a branch; without "
			       "--syscalls, --why looks at the first function call that differs";
		if (cgdiff_trace_fact(report->traces[side], "partial", &(size_t){ 0 }))
			return "recording was paused, so a second run cannot be compared with the "
			       "first";
	}
	return NULL;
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
			return lacks_lines(&report->findings, &rerun->flow, object);
		if (rerun->plan.obstacle)
			return give_up(&report->findings, "%s", rerun->plan.obstacle);
	}
	if (!start_rerun(&reruns[CGDIFF_A], why->pair, CGDIFF_A) ||
	    !start_rerun(&reruns[CGDIFF_B], why->pair, CGDIFF_B))
		return false;
	read_flows(reruns, first_runs_ms);
	return compare_flows(&report->findings, reruns);
}

bool find_why(void *context, struct report *report, const struct session *session,
	      const char *const jit_maps[2])
{
	const char *obstacle = session->cause == STOPPED_BY_SIGNAL ? "cgdiff was interrupted"
								   : find_obstacle(report);
	if (obstacle)
		return give_up(&report->findings, "%s", obstacle);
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
