#include "source/locate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/gdb.h"
#include "support/aspects.h"
#include "support/inputs.h"

static bool warn_once(struct findings *findings, char *warning)
{
	if (!warning || !string_list_has(&findings->warnings, warning))
		return string_list_add(&findings->warnings, warning);
	free(warning);
	return true;
}

/* The runtime's own source is of no help in finding a program's fault. */
static bool locate_call(struct findings *findings, const struct side_files *files,
			const struct cgdiff_call *call, struct source_line *out)
{
	if (call->flags & CGDIFF_CALL_RUNTIME)
		return true;
	*out = copy_line(cgdiff_binaries_entry_line(files->binaries, call->object, call->offset));
	return !cgdiff_binaries_find(files->binaries, call->object)->changed ||
	       warn_once(findings,
			 format_string("%s has changed since %s was recorded, so it does not match "
				       "and is not used for source lines",
				       call->object, cgdiff_trace_info(files->trace)->path));
}

/* Leaves the findings without frames if no line is known. `place` has the call sites, if any. */
static bool locate_stack(struct findings *findings, const struct side_files *files,
			 const struct cgdiff_point *point, const struct cgdiff_place *place)
{
	struct source_line *frames = checked(calloc(point->stack_depth + 1, sizeof(*frames)));
	bool ok = frames != NULL;
	for (size_t i = 0; ok && i < point->stack_depth; i++) {
		if (place && i < place->stack_depth && place->stack[i].source.file)
			frames[i] = copy_line(place->stack[i].source);
		else
			ok = locate_call(findings, files, &point->stack[i], &frames[i]);
		if (frames[i].file) {
			findings->frames = frames;
			findings->frame_count = point->stack_depth;
		}
	}
	if (!findings->frames)
		free(frames);
	return ok;
}

static bool warn_of_given(struct findings *findings, const struct side_files *files,
			  const char *given)
{
	const struct cgdiff_binary *binary = cgdiff_binaries_given(files->binaries);
	if (!binary)
		return warn_once(findings,
				 format_string("%s does not match %s, so it is not used", given,
					       cgdiff_trace_info(files->trace)->path));
	const char *problem = cgdiff_binaries_problem(files->binaries, binary->object);
	return !problem || warn_once(findings, format_string("%s %s", given, problem));
}

/* A frame that is about to return shows only its first line. */
static bool has_call_site(const struct cgdiff_place *place, size_t depth)
{
	return place && depth > 0 && place->stack_depth == depth && place->stack[depth - 1].site &&
	       place->stack[depth - 1].source.file;
}

static bool locate_side(struct findings *findings, const struct compare_settings *settings,
			struct cgdiff_trace *trace, const struct cgdiff_summary *summary, int side)
{
	const struct cgdiff_point *point = summary->first->side[side];
	const char *given = settings->binaries[side];
	const size_t depth = summary->first->stack_depth;
	const struct cgdiff_first *call = first_of(summary, CGDIFF_ASPECT_CALLS);
	const bool wants_stack = !findings->frames && point->stack_depth == depth &&
				 (has_call_site(call->place[side], depth) ||
				  !has_call_site(call->place[!side], depth));
	struct side_files files = { .trace = trace };
	struct cgdiff_error err;
	const bool ok =
		succeeded(cgdiff_binaries_new(&files.binaries, trace, given, &err), &err) &&
		(point->action != CGDIFF_CALLS ||
		 locate_call(findings, &files, &point->call, &findings->calls[side])) &&
		(!wants_stack || locate_stack(findings, &files, point, call->place[side])) &&
		(!given || warn_of_given(findings, &files, given)) &&
		(!settings->gdb || find_gdb_command(findings, side, summary, &files));
	cgdiff_binaries_free(files.binaries);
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
