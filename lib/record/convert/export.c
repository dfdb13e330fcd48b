/* Writes the calls of a view as CTF, in the order in which the trace has them. */
#include "cgdiff.h"
#include "diff/caveats.h"
#include "formats/ctf/writer.h"
#include "record/convert/stamp.h"

struct exporter {
	struct cgdiff_trace *trace;
	struct cgdiff_error *err;
	struct cg_view_setup setup;
	struct cg_pipeline *pipeline;
	struct cg_ctf_writer *writer;
	struct cg_chunk chunk;
	uint64_t calls;
};

static bool put_call(struct exporter *exporter, const struct cg_call *call,
		     struct cgdiff_thread thread)
{
	struct cgdiff_call out = { .name = cg_name(exporter->setup.names, call->name),
				   .object = "",
				   .line = cg_call_line(call),
				   .depth = cg_call_depth(call),
				   .flags = call->shape & CG_CALL_FLAGS };
	if (cg_call_symbol(call) != CG_NO_SYMBOL) {
		const struct cg_symbol *symbol =
			cg_symbol(&exporter->trace->source.symbols, cg_call_symbol(call));
		out.object = symbol->object;
		out.offset = symbol->offset;
	}
	exporter->calls++;
	return cg_ctf_write(exporter->writer, &out, thread);
}

static bool put_chunk(struct exporter *exporter)
{
	const struct cg_chunk *chunk = &exporter->chunk;
	size_t at = 0;
	for (size_t i = 0; i < chunk->segments.count; i++)
		for (; at < chunk->segments.at[i].calls_end; at++)
			if (!put_call(exporter, &chunk->calls.at[at], chunk->segments.at[i].thread))
				return false;
	return true;
}

/* Having no calls is trouble, as everywhere. The folder is still one that CTF readers accept. */
static void finish_empty(const struct exporter *exporter)
{
	struct cgdiff_error *err = exporter->err;
	const struct cgdiff_error reason = *err;
	*err = (struct cgdiff_error){ 0 };
	if (cg_ctf_replaces(exporter->writer) ||
	    cg_ctf_finish(exporter->writer, &exporter->trace->source.facts))
		*err = reason;
}

static void export(struct exporter *exporter, const char *folder, const struct cgdiff_view *view)
{
	struct cgdiff_trace *trace = exporter->trace;
	struct cgdiff_error *err = exporter->err;
	if (cg_view_setup_init(&exporter->setup, view, &trace, 1, err))
		exporter->pipeline = cg_pipeline_new(trace, &exporter->setup, err);
	if (exporter->pipeline)
		exporter->writer = cg_ctf_writer_new(folder, err);
	if (!exporter->writer || !cg_stamp_view(&trace->source.facts, &exporter->setup, err))
		return;
	bool more;
	do {
		more = cg_pipeline_step(exporter->pipeline, &exporter->chunk);
	} while (put_chunk(exporter) && more);
	if (!cg_failed(err) && exporter->calls == 0)
		cg_explain_empty_view(exporter->pipeline, err);
	if (err->status == CGDIFF_ERR_EMPTY)
		finish_empty(exporter);
	else if (!cg_failed(err) && cg_stamp_hidden(exporter->pipeline, err) &&
		 cg_publish_caveats(&trace->pack_limits, trace, exporter->pipeline, err))
		cg_ctf_finish(exporter->writer, &trace->source.facts);
}

enum cgdiff_status cgdiff_export_ctf(struct cgdiff_trace *trace, const char *folder,
				     const struct cgdiff_view *view,
				     const struct cgdiff_caveats **caveats,
				     struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct exporter exporter = { .trace = trace, .err = &fault };
	if (caveats)
		*caveats = &trace->pack_limits.lent;
	export(&exporter, folder, view);
	cg_ctf_writer_free(exporter.writer);
	cg_pipeline_free(exporter.pipeline);
	cg_view_setup_free(&exporter.setup);
	cg_chunk_free(&exporter.chunk);
	return cg_report(&fault, err);
}
