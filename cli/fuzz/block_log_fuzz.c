/* What the CLI reads of a log itself: milestones, trails and backtraces. A NUL parts A from B. */
#include <stdlib.h>
#include <string.h>

#include "live/backtrace.h"
#include "live/why/branch.h"
#include "live/why/milestones.h"
#include "support/fuzz.h"

static struct planned_call calls[] = { { .marked = true },
				       { .marked = true },
				       { .offset = 0x1179 } };

/* Where the pieces end must not matter. */
static struct trail *follow(const struct plan *plan, const char *log, size_t length, size_t piece)
{
	struct trail *trail = calloc(1, sizeof(*trail));
	fuzz_require(trail);
	trail->plan = plan;
	for (size_t at = 0; at < length && trail_read(trail, log + at, MIN(piece, length - at));)
		at += piece;
	trail_end(trail);
	return trail;
}

static void check_milestones(const char *log, size_t length)
{
	static struct milestones milestones;
	milestones.count = milestones.spacing = milestones.lines = milestones.splitter.length = 0;
	milestones_scan(&milestones, log, length);
	fuzz_require(blocks_before(&milestones, 1) == 0);
	fuzz_require(blocks_before(&milestones, length / 32) <= blocks_before(&milestones, length));
}

static void check_backtrace(const char *log, size_t length)
{
	struct backtrace whole = { 0 }, halves = { 0 };
	backtrace_scan(&whole, log, length);
	backtrace_scan(&halves, log, length / 2);
	backtrace_scan(&halves, log + length / 2, length - length / 2);
	fuzz_require(strcmp(whole.text, halves.text) == 0);
}

static void compare_trails(struct trail *const trails[2])
{
	const struct cgdiff_trace_options live = { .size = sizeof(live), .live = true };
	const struct fuzz_file empty = fuzz_file_open("", 0);
	struct binaries binaries = { 0 };
	fuzz_require(cgdiff_trace_open_fd(&binaries.trace, empty.fd, "", &live, NULL) == CGDIFF_OK);
	const struct partings partings = find_partings(
		(const struct route[]){ { trails[0], &binaries }, { trails[1], &binaries } });
	fuzz_touch(partings.blind_object);
	binaries_free(&binaries);
	cgdiff_trace_close(binaries.trace);
	fuzz_file_close(&empty);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char anchor[] = "step", object[] = "w";
	const struct plan plan = { .anchor = anchor,
				   .entries = 1,
				   .thread = 1,
				   .objects = { (char *[]){ object }, 1, 1 },
				   .own_objects = 1,
				   .calls = calls,
				   .call_count = COUNT(calls),
				   .open_ended = size % 2 };
	const char *log = size ? (const char *)data : "";
	const size_t first = strnlen(log, size), second = MIN(first + 1, size);
	struct trail *const trails[] = { follow(&plan, log, first, SIZE_MAX),
					 follow(&plan, log + second, size - second, SIZE_MAX),
					 follow(&plan, log, first, 7) };
	fuzz_require(trails[0]->state == trails[2]->state);
	fuzz_require(trails[0]->step_count == trails[2]->step_count);
	if (trails[0]->state == TRAIL_COMPLETE && trails[1]->state == TRAIL_COMPLETE)
		compare_trails(trails);
	for (size_t i = 0; i < COUNT(trails); i++) {
		trail_free(trails[i]);
		free(trails[i]);
	}
	check_milestones(log, size);
	check_backtrace(log, size);
	return 0;
}
