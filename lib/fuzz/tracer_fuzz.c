/* The tracer's stream. Whatever the bytes, the events must be such as a real run could give. */
#include "formats/trace.h"
#include "support/fuzz.h"

static void check_event(const struct cg_source *source, struct cg_event event)
{
	const enum cg_event_kind kind = cg_event_kind(event);
	fuzz_require(kind < CG_EVENT_KINDS && cg_event_depth(event) <= CG_MAX_DEPTH);
	fuzz_require(kind != CG_EVENT_CALL || cg_event_depth(event) > 0);
	fuzz_require(kind != CG_EVENT_THREAD || (event.value > 0 && event.value <= CG_MAX_THREADS));
	if (!cg_event_has_symbol(event))
		return;
	fuzz_require(event.value < cg_symbols_count(&source->symbols));
	fuzz_touch(cg_symbol(&source->symbols, event.value)->name);
}

/* The other run has one bit changed, in the byte that the last two give the offset of. */
static void compare_with_twin(const char *path, const uint8_t *data, size_t size)
{
	uint8_t *changed = size > 2 ? malloc(size) : NULL;
	if (!changed)
		return;
	memcpy(changed, data, size);
	changed[(data[size - 2] | (size_t)data[size - 1] << 8) % size] ^= 1;
	const struct fuzz_file twin = fuzz_file_open(changed, size);
	fuzz_compare(path, twin.path, NULL);
	fuzz_file_close(&twin);
	free(changed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct cg_batch batch;
	const struct fuzz_file file = fuzz_file_open(data, size);
	struct cgdiff_error err = { 0 };
	struct cgdiff_trace *trace;
	if (cgdiff_trace_open(&trace, file.path, NULL, NULL) == CGDIFF_OK &&
	    trace->ops == &cg_tracer_reader) {
		for (bool more = true; more;) {
			more = cg_trace_read(trace, &batch, &err);
			fuzz_require(batch.count <= CG_COUNT(batch.events));
			for (size_t i = 0; i < batch.count; i += cg_event_size(batch.events[i]))
				check_event(&trace->source, batch.events[i]);
		}
		fuzz_read(file.path, NULL,
			  &(struct cgdiff_view){ .size = sizeof(struct cgdiff_view),
						 .all = size & 1,
						 .syscalls = size & 2 });
		compare_with_twin(file.path, data, size);
	}
	cgdiff_trace_close(trace);
	fuzz_file_close(&file);
	return 0;
}
