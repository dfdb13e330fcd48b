/* Writes the calls of a view as CTF, in the order in which the trace has them. */
#include "formats/ctf/writer.h"
#include "record/convert/viewed.h"

struct exporter {
	struct cgdiff_trace *trace;
	struct cg_view_setup setup;
	struct cg_ctf_writer *writer;
};

static bool put_call(const struct exporter *exporter, const struct cg_call *call,
		     struct cgdiff_thread thread)
{
	const struct cg_symbol logged = cg_logged_symbol(&exporter->trace->source.symbols, call);
	const struct cgdiff_call out = { .name = cg_name(exporter->setup.names, call->name),
					 .object = logged.object,
					 .offset = logged.offset,
					 .line = cg_call_line(call),
					 .depth = cg_call_depth(call),
					 .flags = call->shape & CG_CALL_FLAGS };
	return cg_ctf_write(exporter->writer, &out, thread);
}

static bool put_chunk(void *exporter, const struct cg_chunk *chunk)
{
	size_t at = 0;
	for (size_t i = 0; i < chunk->segments.count; i++)
		for (; at < chunk->segments.at[i].calls_end; at++)
			if (!put_call(exporter, &chunk->calls.at[at], chunk->segments.at[i].thread))
				return false;
	return true;
}

enum cgdiff_status cgdiff_export_ctf(struct cgdiff_trace *trace, const char *folder,
				     const struct cgdiff_view *view,
				     const struct cgdiff_caveats **caveats,
				     struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct exporter exporter = { .trace = trace };
	struct cg_pipeline *pipeline = NULL;
	if (caveats)
		*caveats = &trace->pack_limits.lent;
	if (cg_view_setup_init(&exporter.setup, view, &trace, 1, &fault))
		pipeline = cg_pipeline_new(trace, &exporter.setup, &fault);
	if (pipeline)
		exporter.writer = cg_ctf_writer_new(folder, &fault);
	/* Having no calls is an error. Even so, a new folder becomes one that CTF readers accept.
	 */
	if (exporter.writer &&
	    (cg_write_view(pipeline, &exporter.setup, put_chunk, &exporter) ||
	     (fault.status == CGDIFF_ERR_EMPTY && !cg_ctf_replaces(exporter.writer))))
		cg_ctf_finish(exporter.writer, &trace->source.facts);
	cg_ctf_writer_free(exporter.writer);
	cg_pipeline_free(pipeline);
	cg_view_setup_free(&exporter.setup);
	return cg_report(&fault, err);
}
