#include "live/why/why.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "live/replay.h"
#include "live/why/branch.h"
#include "support/system.h"

enum {
	DRIFT_BLOCKS = 20000, /* How far a second run's count of blocks may be off. */
	LEAST_PATIENCE_MS = 10 * SECOND_MS,
	BLOCK_LOG_SLOWDOWN = 50,
	LONGEST_SHOWN_LINE = 200,
};

struct rerun {
	const struct feed *feed;
	const char *jit_map;
	struct replay replay;
	struct plan plan;
	struct process process;
	int log;
	struct trail trail;
	struct binaries binaries;
};

static bool give_up(struct findings *findings, const char *reason)
{
	return string_list_add(&findings->notes,
			       format_string("The branch cannot be named: %s", reason));
}

/* Takes `reason` over. NULL fails. */
static bool give_up_for(struct findings *findings, char *reason)
{
	const bool ok = reason && give_up(findings, reason);
	free(reason);
	return ok;
}

static struct cgdiff_trace *reopen(void *context)
{
	struct rerun *rerun = context;
	struct cgdiff_error err;
	replay_close(&rerun->replay);
	succeeded(
		replay_open(&rerun->replay, rerun->feed, rerun->feed->label, rerun->jit_map, &err),
		&err);
	return rerun->replay.trace;
}

static bool start_rerun(struct rerun *rerun, const struct pair *pair, int side)
{
	const uint64_t blocks = blocks_before(&rerun->feed->milestones, rerun->plan.first_line);
	struct string_list flags = { 0 };
	const bool ok =
		string_list_add(&flags, format_string("-v")) &&
		string_list_add(&flags, format_string("--ct-verbose=2")) &&
		string_list_add(&flags, format_string("--ct-verbose2=%s", rerun->plan.anchor)) &&
		string_list_add(&flags, format_string("--ct-vstart=%" PRIu64,
						      blocks - MIN(blocks, DRIFT_BLOCKS))) &&
		pair_start(pair, side, &flags, &rerun->process, &rerun->log, NULL);
	string_list_free(&flags);
	rerun->trail.plan = &rerun->plan;
	return ok;
}

static void end_rerun(struct rerun *rerun)
{
	process_end(&rerun->process);
	close_fd(&rerun->log);
}

/* A second run that has gone astray may hang, or never end. */
static void follow_trails(struct rerun reruns[2], uint64_t first_runs_ms)
{
	char buffer[1 << 16];
	const uint64_t patience = first_runs_ms + LEAST_PATIENCE_MS;
	const uint64_t deadline = now_ms() + BLOCK_LOG_SLOWDOWN * first_runs_ms + patience;
	while (reruns[0].log >= 0 || reruns[1].log >= 0) {
		struct pollfd fds[] = { { .fd = reruns[0].log }, { .fd = reruns[1].log } };
		if (!await_input(fds, COUNT(fds), MIN(deadline, now_ms() + patience)))
			break;
		bool busy = false;
		for (int side = 0; side < 2; side++) {
			if (!fds[side].revents)
				continue;
			const ssize_t got = read_some(reruns[side].log, buffer, sizeof(buffer));
			busy |= got == sizeof(buffer);
			if (got <= 0 || !trail_read(&reruns[side].trail, buffer, (size_t)got))
				end_rerun(&reruns[side]);
		}
		if (!busy)
			let_log_gather();
	}
	for (int side = 0; side < 2; side++) {
		end_rerun(&reruns[side]);
		trail_end(&reruns[side].trail);
	}
}

/* NULL if the source may have been edited since the build. */
static char *read_source_line(const struct source_line *source, const char *binary)
{
	struct stat written, built;
	if (stat(source->file, &written) != 0 || !S_ISREG(written.st_mode) ||
	    stat(binary, &built) != 0 || is_later(&written, &built))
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

static bool locate_step(const struct route *route, const struct step *step, struct source_line *out)
{
	return step && line_of_instruction(lines_of(binary_of_step(route, step)), step->from, out);
}

static bool lacks_lines(struct findings *findings, struct binaries *binaries, const char *object)
{
	return give_up_for(findings, explain_missing_lines(binaries, object));
}

static bool name_branch(struct findings *findings, const struct route routes[2])
{
	const struct partings partings = find_partings(routes);
	/* What a helper did differently matters only if its caller then goes another way. */
	const struct step *step =
		partings.in_frame && partings.in_helper ? partings.in_helper : partings.in_frame;
	if (!step)
		return partings.blind_object
			       ? lacks_lines(findings, routes[partings.blind_side].binaries,
					     partings.blind_object)
			       : give_up(findings, "no branch of the program's own code differs "
						   "just before the divergence, so the code itself "
						   "does, or a side was interrupted");
	if (!locate_step(&routes[0], step, &findings->branch)) {
		step = partings.in_frame;
		if (!locate_step(&routes[0], step, &findings->branch))
			return lacks_lines(findings, routes[0].binaries,
					   routes[0].trail->plan->objects.at[step->object]);
	}
	findings->branch_text =
		read_source_line(&findings->branch, binary_of_step(&routes[0], step)->path);
	if (step->kind == STEP_CALL)
		return string_list_add(
			&findings->notes,
			format_string("There one call leads to different functions"));
	struct source_line later = { 0 };
	if (step == partings.in_frame || !locate_step(&routes[0], partings.in_frame, &later))
		return true;
	const bool ok = string_list_add(
		&findings->notes,
		format_string(
			"That is in the call that had just returned; its caller then branches "
			"differently at %s:%u",
			later.file, later.line));
	free(later.file);
	return ok;
}

static bool judge_trails(struct findings *findings, struct rerun reruns[2])
{
	for (int side = 0; side < 2; side++) {
		if (reruns[side].trail.state == TRAIL_TOO_LONG)
			return give_up(findings, "too many branches lie between the last calls");
		if (reruns[side].trail.state != TRAIL_COMPLETE)
			return give_up_for(
				findings,
				format_string("the second run of %c did not reproduce the first",
					      side_letter(side)));
	}
	if (reruns[0].trail.mark_count != reruns[1].trail.mark_count)
		return give_up(findings, "the calls before the divergence do not pair up");
	return name_branch(findings,
			   (const struct route[]){ { &reruns[0].trail, &reruns[0].binaries },
						   { &reruns[1].trail, &reruns[1].binaries } });
}

static const char *find_obstacle(const struct report *report)
{
	if (!HAVE_SOURCE_LINES)
		return WITHOUT_LIBDW;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_point *point = report->summary->first->side[side];
		if (point->action == CGDIFF_ABSENT)
			return "only one side has calls in this thread";
		if (point->call.flags & CGDIFF_CALL_SIGNAL)
			return "the runs part at a signal";
		if (is_syscall(&point->call) && point->action != CGDIFF_ENDS)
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
static const char *find_blind_object(struct rerun *rerun, const struct cgdiff_point *point)
{
	const struct plan *plan = &rerun->plan;
	for (size_t i = 0; i < plan->own_objects; i++)
		if (lines_of(find_binary(&rerun->binaries, plan->objects.at[i])))
			return NULL;
	for (size_t i = point->stack_depth; i-- > 0;)
		if (!(point->stack[i].flags & CGDIFF_CALL_RUNTIME) && is_in_file(&point->stack[i]))
			return point->stack[i].object;
	return plan->own_objects > 0 ? plan->objects.at[0] : NULL;
}

static bool investigate(const struct why *why, struct report *report, struct rerun reruns[2])
{
	const uint64_t first_runs_ms = now_ms() - why->started_ms;
	const struct cgdiff_view view = view_of(&report->settings->view);
	for (int side = 0; side < 2; side++) {
		struct rerun *rerun = &reruns[side];
		const struct first_run run = { report->traces[side], rerun, reopen };
		const struct cgdiff_point *point = report->summary->first->side[side];
		if (!make_plan(&rerun->plan, &run, &view, point))
			return false;
		const char *blind = find_blind_object(rerun, point);
		if (blind)
			return lacks_lines(&report->findings, &rerun->binaries, blind);
		if (rerun->plan.obstacle)
			return give_up(&report->findings, rerun->plan.obstacle);
	}
	if (!start_rerun(&reruns[CGDIFF_A], why->pair, CGDIFF_A) ||
	    !start_rerun(&reruns[CGDIFF_B], why->pair, CGDIFF_B))
		return false;
	follow_trails(reruns, first_runs_ms);
	return judge_trails(&report->findings, reruns);
}

bool find_why(void *context, struct report *report, const struct session *session,
	      const char *const jit_maps[2])
{
	const char *obstacle = session->cause == STOPPED_BY_SIGNAL ? "cgdiff was interrupted"
								   : find_obstacle(report);
	if (obstacle)
		return give_up(&report->findings, obstacle);
	struct rerun *reruns = checked(calloc(2, sizeof(*reruns)));
	if (!reruns)
		return false;
	for (int side = 0; side < 2; side++) {
		reruns[side].feed = &session->feeds[side];
		reruns[side].jit_map = jit_maps[side];
		reruns[side].log = -1;
		reruns[side].binaries = (struct binaries){ report->traces[side],
							   report->settings->binaries[side], NULL };
	}
	const bool ok = investigate(context, report, reruns);
	for (int side = 0; side < 2; side++) {
		end_rerun(&reruns[side]);
		replay_close(&reruns[side].replay);
		plan_free(&reruns[side].plan);
		trail_free(&reruns[side].trail);
		binaries_free(&reruns[side].binaries);
	}
	free(reruns);
	return ok;
}
