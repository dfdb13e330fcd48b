/* The input is the flow of one run. The other has one bit changed, in the byte that the last two
 * give the offset of. The walk goes back from their first output, and from their ends. */
#include "cause/cause.h"
#include "formats/trace.h"
#include "support/fuzz.h"

static bool are_never_one(void *context, const struct cg_site *const sites[2])
{
	(void)context, (void)sites;
	return false;
}

static void walk(struct cgdiff_trace *trace, struct cg_flow_log logs[2],
		 const struct cg_symptom *symptom)
{
	struct cgdiff_error err = { 0 };
	struct cgdiff_binaries *binaries;
	fuzz_require(cgdiff_binaries_new(&binaries, trace, NULL, NULL) == CGDIFF_OK);
	const struct cg_side_sites side = { .binaries = binaries, .facts = &trace->source.facts };
	struct cg_cause cause = {
		.sites = { .err = &err, .of = { side, side }, .are_one_function = are_never_one },
		.counts_passes = true
	};
	fuzz_require(
		cg_find_cause(&cause, (struct cg_flow_log *[]){ &logs[0], &logs[1] }, symptom));
	for (size_t i = 0; i < cause.links.count; i++)
		fuzz_touch(cause.links.at[i].lent.function);
	cg_cause_free(&cause);
	cgdiff_binaries_free(binaries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char log[] = "==1== Callgrind, a call-graph generating cache profiler\n";
	if (size < sizeof(uint64_t) || size > CG_FLOW_PIECE_BYTES)
		return 0;
	struct cgdiff_error err = { 0 };
	struct cg_flow_log logs[2] = { 0 };
	uint8_t *bytes = malloc(size);
	fuzz_require(bytes);
	memcpy(bytes, data, size);
	for (int side = 0; side < 2; side++) {
		fuzz_require(cg_blobs_add_words(&logs[side].pieces, bytes, size / sizeof(uint64_t),
						&err));
		bytes[(data[size - 2] | (size_t)data[size - 1] << 8) % size] ^= 1;
	}
	const struct fuzz_file file = fuzz_file_open(log, sizeof(log) - 1);
	struct cgdiff_trace *trace;
	fuzz_require(cgdiff_trace_open(&trace, file.path, NULL, NULL) == CGDIFF_OK);
	walk(trace, logs, &(struct cg_symptom){ .names = { "stdout", "stdout" } });
	walk(trace, logs, &(struct cg_symptom){ .kind = CG_SYMPTOM_END, .died = { true, true } });
	cgdiff_trace_close(trace);
	fuzz_file_close(&file);
	cg_flow_log_free(&logs[0]);
	cg_flow_log_free(&logs[1]);
	free(bytes);
	return 0;
}
