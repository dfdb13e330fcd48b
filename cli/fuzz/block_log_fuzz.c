/* What the CLI reads of a log itself: block_counts, flows and backtraces. A NUL parts A from B. */
#include <stdlib.h>
#include <string.h>

#include "live/session/backtrace.h"
#include "live/why/block_counts.h"
#include "live/why/branch.h"
#include "support/fuzz.h"

static struct planned_call calls[] = { { .marked = true },
				       { .marked = true },
				       { .offset = 0x1179 } };

/* Where the pieces end must not matter. */
static struct flow *follow(const struct plan *plan, const char *log, size_t length, size_t piece)
{
	struct flow *flow = calloc(1, sizeof(*flow));
	fuzz_require(flow);
	flow->plan = plan;
	for (size_t at = 0; at < length && flow_read(flow, log + at, MIN(piece, length - at));)
		at += piece;
	flow_end(flow);
	return flow;
}

static void check_block_counts(const char *log, size_t length)
{
	static struct block_counts block_counts;
	block_counts.count = block_counts.spacing = block_counts.lines =
		block_counts.splitter.length = 0;
	block_counts_scan(&block_counts, log, length);
	fuzz_require(blocks_before(&block_counts, 1) == 0);
	fuzz_require(blocks_before(&block_counts, length / 32) <=
		     blocks_before(&block_counts, length));
}

static void check_backtrace(const char *log, size_t length)
{
	struct backtrace whole = { 0 }, halves = { 0 };
	backtrace_scan(&whole, log, length);
	backtrace_scan(&halves, log, length / 2);
	backtrace_scan(&halves, log + length / 2, length - length / 2);
	fuzz_require(strcmp(whole.text, halves.text) == 0);
}

static void compare_flows(struct flow *const flows[2])
{
	const struct cgdiff_trace_options live = { .size = sizeof(live), .live = true };
	const struct fuzz_file empty = fuzz_file_open("", 0);
	struct cgdiff_trace *trace;
	fuzz_require(cgdiff_trace_open_fd(&trace, empty.fd, "", &live, NULL) == CGDIFF_OK);
	for (int side = 0; side < 2; side++)
		fuzz_require(cgdiff_binaries_new(&flows[side]->binaries, trace, NULL, NULL) ==
			     CGDIFF_OK);
	find_branches((const struct flow *[]){ flows[0], flows[1] });
	for (int side = 0; side < 2; side++) {
		cgdiff_binaries_free(flows[side]->binaries);
		flows[side]->binaries = NULL;
	}
	cgdiff_trace_close(trace);
	fuzz_file_close(&empty);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char start[] = "step", object[] = "w";
	const struct plan plan = { .start_function = start,
				   .entries = 1,
				   .thread = 1,
				   .objects = { (char *[]){ object }, 1, 1 },
				   .own_objects = 1,
				   .calls = calls,
				   .call_count = COUNT(calls),
				   .open_ended = size % 2 };
	const char *log = size ? (const char *)data : "";
	const size_t first = strnlen(log, size), second = MIN(first + 1, size);
	struct flow *const flows[] = { follow(&plan, log, first, SIZE_MAX),
				       follow(&plan, log + second, size - second, SIZE_MAX),
				       follow(&plan, log, first, 7) };
	fuzz_require(flows[0]->state == flows[2]->state);
	fuzz_require(flows[0]->step_count == flows[2]->step_count);
	if (flows[0]->state == FLOW_COMPLETE && flows[1]->state == FLOW_COMPLETE)
		compare_flows(flows);
	for (size_t i = 0; i < COUNT(flows); i++) {
		flow_free(flows[i]);
		free(flows[i]);
	}
	check_block_counts(log, size);
	check_backtrace(log, size);
	return 0;
}
