#include "source/locate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/gdb.h"
#include "support/inputs.h"

/* The runtime's own source is of no help in finding a program's fault. */
static bool locate_call(struct binaries *binaries, const struct cgdiff_call *call,
			struct source_line *out)
{
	return HAVE_SOURCE_LINES && !(call->flags & CGDIFF_CALL_RUNTIME) &&
	       line_of_function(lines_of(find_binary(binaries, call->object)), call->offset, out);
}

/* Leaves the findings without frames if no line is known. */
static bool locate_stack(struct findings *findings, struct binaries *binaries,
			 const struct cgdiff_point *point)
{
	struct source_line *frames = checked(calloc(point->stack_depth + 1, sizeof(*frames)));
	bool any = false;
	for (size_t i = 0; frames && i < point->stack_depth; i++)
		any |= locate_call(binaries, &point->stack[i], &frames[i]);
	const bool ok = frames != NULL;
	if (any) {
		findings->frames = frames;
		findings->frame_count = point->stack_depth;
	} else {
		free(frames);
	}
	return ok;
}

static bool warn_once(struct findings *findings, char *warning)
{
	if (!warning || !string_list_has(&findings->warnings, warning))
		return string_list_add(&findings->warnings, warning);
	free(warning);
	return true;
}

static bool warn_of_binaries(struct findings *findings, struct binaries *binaries)
{
	const char *trace = cgdiff_trace_info(binaries->trace)->path;
	for (const struct binary *binary = binaries->known; binary; binary = binary->next)
		if (binary->stale &&
		    !warn_once(findings,
			       format_string("%s has changed since %s was recorded, so it does not "
					     "match and is not used for source lines",
					     binary->object, trace)))
			return false;
	if (!binaries->given)
		return true;
	const char *object = object_of_given(binaries);
	if (!object)
		return warn_once(findings, format_string("%s does not match %s, so it is not used",
							 binaries->given, trace));
	if (!HAVE_SOURCE_LINES)
		return warn_once(findings, format_string("%s", WITHOUT_LIBDW));
	struct binary *binary = find_binary(binaries, object);
	return !binary || lines_of(binary) ||
	       warn_once(findings, format_string("%s %s", binaries->given, binary->problem));
}

static bool locate_side(struct findings *findings, const struct compare_settings *settings,
			struct cgdiff_trace *trace, const struct cgdiff_summary *summary, int side)
{
	const struct cgdiff_divergence *first = summary->first;
	const struct cgdiff_point *point = first->side[side];
	struct binaries binaries = { trace, settings->binaries[side], NULL };
	if (point->action == CGDIFF_CALLS)
		locate_call(&binaries, &point->call, &findings->calls[side]);
	const bool wants_stack = !findings->frames && point->stack_depth == first->stack_depth;
	const bool ok = (!wants_stack || locate_stack(findings, &binaries, point)) &&
			warn_of_binaries(findings, &binaries) &&
			(!settings->gdb || find_gdb_command(findings, side, summary, &binaries));
	binaries_free(&binaries);
	return ok;
}

bool can_read_binaries(const struct compare_settings *settings)
{
	for (int side = 0; side < 2; side++) {
		const char *given = settings->binaries[side];
		if (given && access(given, R_OK) != 0) {
			complain("cannot read %s: %s", given, strerror(errno));
			return false;
		}
	}
	return true;
}

bool note_binaries(const struct cgdiff_trace *trace)
{
	const char *path;
	for (size_t position = 0; (path = cgdiff_trace_fact(trace, "object", &position));)
		if (!note_input(path))
			return false;
	return true;
}

bool locate_divergence(struct findings *findings, const struct compare_settings *settings,
		       struct cgdiff_trace *const traces[2], const struct cgdiff_summary *summary)
{
	return can_read_binaries(settings) && note_binaries(traces[CGDIFF_A]) &&
	       note_binaries(traces[CGDIFF_B]) &&
	       (!summary->first ||
		(locate_side(findings, settings, traces[CGDIFF_A], summary, CGDIFF_A) &&
		 locate_side(findings, settings, traces[CGDIFF_B], summary, CGDIFF_B)));
}
