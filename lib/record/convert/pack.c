/* Stores a trace as a dump: its events as they are, or with rules the calls that they leave. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "diff/caveats.h"
#include "formats/dump/writer.h"
#include "io/descriptor.h"
#include "io/output.h"
#include "record/convert/blanking.h"
#include "record/convert/viewed.h"

struct packer {
	struct cgdiff_trace *trace;
	struct cgdiff_error *err;
	struct cg_view_setup setup;
	bool has_rules;
	struct cgdiff_output *output;
	struct cg_dump_writer *writer;
	struct cg_blanker blanker; /* Its rules are NULL if there is nothing to blank. */
	struct cg_batch batch;

	/* For a pruned dump. */
	struct cg_pipeline *pipeline;
	struct cg_chunk_writer viewed;
};

static bool write_events(void *context, const struct cg_event *events, size_t count)
{
	struct packer *packer = context;
	return packer->blanker.rules
		       ? cg_write_blanked(&packer->blanker, packer->writer, events, count)
		       : cg_dump_write(packer->writer, events, count);
}

static bool write_batch(struct packer *packer)
{
	const struct cg_unknown_part *unknown = &packer->trace->source.unknown;
	return write_events(packer, packer->batch.events, packer->batch.count) &&
	       (!unknown->bytes.at || (cg_flush_blanked(&packer->blanker, packer->writer) &&
				       cg_dump_write_unknown(packer->writer, unknown)));
}

static bool copy_events(struct packer *packer)
{
	bool more;
	packer->trace->source.wants_unknown = true;
	/* The flow holds every value, so no rule could keep anything out of it. */
	struct cg_flow_log *flow = &packer->trace->source.flow;
	flow->is_wanted = flow->is_stored = !packer->has_rules;
	do {
		more = cg_trace_read(packer->trace, &packer->batch, packer->err);
	} while (!cg_failed(packer->err) && write_batch(packer) && more);
	flow->was_skipped &= packer->has_rules;
	return !cg_failed(packer->err) &&
	       cg_publish_caveats(&packer->trace->pack_limits, packer->trace, NULL, packer->err);
}

static bool put_chunk(void *context, const struct cg_chunk *chunk)
{
	return cg_write_chunk(context, chunk);
}

/* Rules about values prune nothing. A comparison applies those of both its dumps. */
static bool note_value_rules(struct cg_facts *facts, const struct cgdiff_rules *rules,
			     struct cgdiff_error *err)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++)
		if (rules->list.at[i].action == CG_IGNORE_VALUE &&
		    !cg_facts_add(facts, CG_FACT_VALUE_RULE, cg_span_of(rules->list.at[i].text),
				  err))
			return false;
	return true;
}

/* Sets up the pipeline if the dump is to be pruned. */
static bool prepare(struct packer *packer, const struct cgdiff_view *view)
{
	struct cgdiff_view wanted;
	if (!cg_copy_options(&wanted, sizeof(wanted), view, packer->err) ||
	    !note_value_rules(&packer->trace->source.facts, wanted.rules, packer->err))
		return false;
	packer->has_rules = cgdiff_rules_count(wanted.rules) > 0;
	packer->blanker.rules = cg_rules_blank(wanted.rules) ? wanted.rules : NULL;
	if (!cg_rules_concern_calls(wanted.rules))
		return cg_trace_claim(packer->trace, packer->err);
	if (!cg_view_setup_init(&packer->setup, view, &packer->trace, 1, packer->err))
		return false;
	packer->setup.aspects = CG_DETAILED_ASPECTS;
	if (!packer->setup.stored) {
		packer->pipeline = cg_pipeline_new(packer->trace, &packer->setup, packer->err);
		return packer->pipeline != NULL;
	}
	for (size_t i = 0; i < cgdiff_rules_count(wanted.rules); i++)
		if (wanted.rules->list.at[i].action != CG_IGNORE_VALUE &&
		    !cg_rules_contain(packer->setup.stored, cgdiff_rules_text(wanted.rules, i)))
			return cg_fail(
				packer->err, CGDIFF_ERR_USAGE,
				"%s is pruned already; pack the original trace with all the rules",
				packer->trace->source.label);
	return cg_trace_claim(packer->trace, packer->err);
}

/* It is read for its facts, but need not be compressed again. */
static bool copy_snapshot(struct packer *packer, const char *path)
{
	struct cgdiff_trace *trace = packer->trace;
	const int fd = trace->fd;
	trace->source.is_copied_whole = true;
	/* The reading that follows finds the end at once, and takes in the facts. */
	if (cg_trace_verify_rest(trace, packer->err))
		cg_trace_read(trace, &packer->batch, packer->err);
	trace->source.flow.was_skipped = false;
	return !cg_failed(packer->err) &&
	       cg_publish_caveats(&trace->pack_limits, trace, NULL, packer->err) &&
	       ((lseek(fd, 0, SEEK_SET) == 0 &&
		 cg_copy_rest(fd, cgdiff_output_fd(packer->output))) ||
		cg_fail_errno(packer->err, "cannot write %s", path));
}

/* Values, input, output and variables may be secret. So may anything in a private file. */
static bool is_private(const struct cgdiff_trace *trace)
{
	const struct cg_source *source = &trace->source;
	struct stat file;
	return (source->aspects & ~(uint32_t)CGDIFF_ASPECT_BRANCHES) ||
	       cg_facts_get(&source->foreseen, CG_FACT_ENVIRONMENT) ||
	       cg_facts_get(&source->facts, CG_FACT_ENVIRONMENT) ||
	       (trace->has_path && fstat(trace->fd, &file) == 0 &&
		!(file.st_mode & (S_IRGRP | S_IROTH)));
}

static void pack(struct packer *packer, const char *path, const struct cgdiff_view *view)
{
	const struct cg_source *source = &packer->trace->source;
	if (prepare(packer, view))
		packer->output = cg_output_open(path, is_private(packer->trace), packer->err);
	if (!packer->output)
		return;
	if (packer->trace->is_snapshot && !packer->has_rules) {
		if (copy_snapshot(packer, path))
			cg_output_commit(packer->output, packer->err);
		return;
	}
	packer->viewed = (struct cg_chunk_writer){ .logged = &source->symbols,
						   .names = packer->setup.names,
						   .write = write_events,
						   .context = packer,
						   .err = packer->err };
	packer->blanker.symbols = packer->pipeline ? &packer->viewed.symbols : &source->symbols;
	packer->writer = cg_dump_writer_new(cgdiff_output_fd(packer->output), path,
					    packer->blanker.symbols, &source->facts, packer->err);
	if (!packer->writer || !(packer->pipeline ? cg_write_view(packer->pipeline, &packer->setup,
								  put_chunk, &packer->viewed)
						  : copy_events(packer)))
		return;
	/* A dump that comes through a pipe names its variables only at the end. */
	if (is_private(packer->trace))
		cg_output_restrict(packer->output);
	if (cg_flush_blanked(&packer->blanker, packer->writer) &&
	    cg_dump_finish(packer->writer, &packer->trace->source))
		cg_output_commit(packer->output, packer->err);
}

enum cgdiff_status cgdiff_pack(struct cgdiff_trace *trace, const char *path,
			       const struct cgdiff_view *view,
			       const struct cgdiff_caveats **caveats, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct packer *packer = cg_allocate(sizeof(*packer), &fault);
	if (caveats)
		*caveats = &trace->pack_limits.lent;
	if (!packer)
		return cg_report(&fault, err);
	packer->trace = trace;
	packer->err = packer->blanker.err = &fault;
	packer->blanker.place = CG_START_OF_TRACE;
	pack(packer, path, view);
	cg_dump_writer_free(packer->writer);
	cgdiff_output_close(packer->output);
	cg_pipeline_free(packer->pipeline);
	cg_view_setup_free(&packer->setup);
	cg_blanker_free(&packer->blanker);
	cg_chunk_writer_free(&packer->viewed);
	free(packer);
	return cg_report(&fault, err);
}
