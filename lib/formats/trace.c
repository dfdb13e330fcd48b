#include "formats/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/descriptor.h"
#include "trace/processes.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
	SHORTEST_HEAD = 8,
	LONGEST_HEAD = 1 << 20
};

/* In order of trial. A log may have any text above it, so it takes whatever is left. */
static const struct cg_reader_ops *const readers[] = { &cg_dump_reader, &cg_tracer_reader,
						       &cg_profile_reader, &cg_log_reader };

#define PART_OF_CTF "a part of a CTF trace; give its folder"

/* Files that are one step away from a trace. */
static const struct {
	const char *magic, *advice;
} near_misses[] = {
	{ "PERFILE2", "perf's own format; convert it with `perf data convert --to-ctf FOLDER`" },
	{ "/* CTF 1", PART_OF_CTF },
	{ "\xc1\x1f\xfc\xc1", PART_OF_CTF },
	{ "\x57\x1d\xd1\x75", PART_OF_CTF },
};

static bool recognises(const struct cg_reader_ops *ops, struct cg_input *input,
		       struct cgdiff_error *err)
{
	while (ops->needs_more && cg_input_buffered(input).length < LONGEST_HEAD &&
	       ops->needs_more(cg_input_buffered(input)) && cg_input_more(input, err))
		continue;
	return ops->recognises(cg_input_buffered(input));
}

static const struct cg_reader_ops *choose_reader(struct cg_input *input, struct cgdiff_error *err)
{
	cg_input_need(input, SHORTEST_HEAD, err);
	for (size_t i = 0; i < CG_COUNT(near_misses); i++)
		if (cg_starts_with(cg_input_buffered(input), near_misses[i].magic))
			cg_fail(err, CGDIFF_ERR_FORMAT, "%s is %s", cg_input_label(input),
				near_misses[i].advice);
	size_t i = 0;
	while (i + 1 < CG_COUNT(readers) && !cg_failed(err) && !recognises(readers[i], input, err))
		i++;
	return cg_failed(err) ? NULL : readers[i];
}

/* Takes over `input` or `folder`. Both are NULL if opening failed. */
static struct cgdiff_trace *start(struct cg_input *input, char *folder,
				  const struct cgdiff_trace_options *given,
				  struct cgdiff_error *err)
{
	struct cgdiff_trace_options options;
	struct cgdiff_trace *trace = NULL;
	if ((input || folder) && cg_copy_options(&options, sizeof(options), given, err))
		trace = cg_allocate(sizeof(*trace), err);
	if (!trace) {
		cg_input_close(input);
		free(folder);
		return NULL;
	}
	trace->source.input = input;
	trace->folder = folder;
	trace->source.label = input ? cg_input_label(input) : folder;
	trace->live = options.live;
	trace->fd = -1;
	trace->original = trace;
	trace->source.secrets = cg_secrets_new(err);
	if (options.jit_map)
		trace->jit_map_path = cg_copy_string(options.jit_map, strlen(options.jit_map), err);
	trace->ops = !input         ? (options.children ? &cg_children_reader : &cg_ctf_reader)
		     : options.live ? (options.tracer ? &cg_tracer_reader : &cg_log_reader)
				    : choose_reader(input, err);
	if (trace->ops && trace->source.secrets)
		trace->reader = trace->ops->open(&trace->source, err);
	if (trace->reader && options.jit_map) {
		trace->jit_map = cg_jit_map_attach(&trace->source.symbols, options.jit_map,
						   options.live, err);
		trace->source.has_digest = false; /* Equal dumps can differ under two maps. */
	}
	if (!cg_failed(err))
		return trace;
	cgdiff_trace_close(trace);
	return NULL;
}

/* Takes over `fd` if it `owns` it. */
static struct cgdiff_trace *start_at(int fd, bool owns, off_t offset, const char *label,
				     const struct cgdiff_trace_options *options,
				     struct cgdiff_error *err)
{
	if (offset >= 0)
		lseek(fd, offset, SEEK_SET);
	struct cgdiff_trace *trace =
		fd < 0 && owns ? NULL : start(cg_input_open_fd(fd, label, err), NULL, options, err);
	if (trace) {
		trace->fd = fd;
		trace->owns_fd = owns;
		trace->start = offset;
	} else if (owns && fd >= 0) {
		close(fd);
	}
	return trace;
}

static struct cgdiff_trace *open_fd(int fd, const char *label,
				    const struct cgdiff_trace_options *given,
				    struct cgdiff_error *err)
{
	struct cgdiff_trace_options options;
	if (!cg_copy_options(&options, sizeof(options), given, err))
		return NULL;
	const off_t offset = lseek(fd, 0, SEEK_CUR);
	return offset < 0 && options.reopenable
		       ? start_at(cg_copy_to_scratch(fd, label, err), true, 0, label, given, err)
		       : start_at(fd, false, offset, label, given, err);
}

static struct cgdiff_trace *open_path(const char *path, const struct cgdiff_trace_options *options,
				      struct cgdiff_error *err)
{
	struct stat status;
	if (strcmp(path, "-") == 0)
		return open_fd(STDIN_FILENO, "standard input", options, err);
	const bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
	const int fd = is_folder ? -1 : open(path, O_RDONLY | O_CLOEXEC);
	struct cgdiff_trace *trace = NULL;
	if (is_folder)
		trace = start(NULL, cg_copy_string(path, strlen(path), err), options, err);
	else if (fd >= 0)
		trace = open_fd(fd, path, options, err);
	else
		cg_fail_errno(err, "cannot open %s", path);
	if (fd >= 0 && (!trace || trace->owns_fd))
		close(fd);
	if (trace) {
		trace->has_path = is_folder || (trace->fd == fd && trace->start >= 0);
		trace->owns_fd = !is_folder;
	}
	return trace;
}

enum cgdiff_status cgdiff_trace_open(struct cgdiff_trace **out, const char *path,
				     const struct cgdiff_trace_options *options,
				     struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = open_path(path, options, &fault);
	return cg_report(&fault, err);
}

enum cgdiff_status cgdiff_trace_open_fd(struct cgdiff_trace **out, int fd, const char *label,
					const struct cgdiff_trace_options *options,
					struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = open_fd(fd, label, options, &fault);
	return cg_report(&fault, err);
}

enum cgdiff_status cgdiff_trace_reopen(struct cgdiff_trace **out, struct cgdiff_trace *trace,
				       const char *jit_map, struct cgdiff_error *err)
{
	const struct cgdiff_trace_options options = {
		.size = sizeof(options),
		.jit_map = jit_map ? jit_map : trace->jit_map_path,
		.children = trace->ops == &cg_children_reader
	};
	const char *label = trace->source.label;
	struct cgdiff_error fault = { 0 };
	*out = NULL;
	if (trace->snapshot) {
		const int fd = cg_open_scratch(&fault);
		if (fd >= 0 && trace->snapshot(trace->reader, fd, &fault) != CGDIFF_OK)
			close(fd);
		else
			*out = start_at(fd, true, 0, label, &options, &fault);
	} else if (trace->has_path) {
		*out = open_path(label, &options, &fault);
	} else if (trace->start >= 0) {
		*out = start_at(trace->fd, false, trace->start, label, &options, &fault);
	} else {
		cg_fail(&fault, CGDIFF_ERR_USAGE, "%s can be read only once; open it as reopenable",
			label);
	}
	if (*out) {
		(*out)->original = trace->snapshot ? *out : trace;
		(*out)->stop = trace->stop;
		(*out)->source.symbols.aliases = trace->source.symbols.aliases;
		(*out)->is_snapshot = trace->snapshot && !options.jit_map;
	}
	return cg_report(&fault, err);
}

struct cgdiff_trace *cg_trace_of_part(const struct cgdiff_trace *whole, int fd,
				      struct cgdiff_error *err)
{
	struct cgdiff_trace *part = start_at(fd, true, 0, whole->source.label, NULL, err);
	if (part)
		part->stop = whole->stop;
	return part;
}

void cgdiff_trace_close(struct cgdiff_trace *trace)
{
	if (!trace)
		return;
	if (trace->ops && trace->reader)
		trace->ops->close(trace->reader);
	cg_input_close(trace->source.input);
	cg_jit_map_free(trace->jit_map);
	cg_symbols_free(&trace->source.symbols);
	cg_secrets_free(trace->source.secrets);
	cg_flow_log_free(&trace->source.flow);
	free(trace->source.counts.at);
	cg_strings_free(&trace->source.facts.entries);
	cg_strings_free(&trace->source.foreseen.entries);
	cg_limits_free(&trace->pack_limits);
	if (trace->owns_fd)
		close(trace->fd);
	free(trace->jit_map_path);
	free(trace->folder);
	free(trace);
}

static void describe_ending(const struct cg_facts *facts, struct cgdiff_trace_info *info)
{
	const char *exit_status = cg_facts_get(facts, CG_FACT_EXIT_STATUS);
	info->ending = cg_facts_ending(facts);
	if (info->ending == CGDIFF_ENDING_SIGNAL) {
		const char *name = cg_facts_get(facts, CG_FACT_SIGNAL);
		info->signal = name ? name : "a signal";
	}
	info->crash_report = cg_facts_get(facts, CG_FACT_CRASH_REPORT);
	struct cg_span digits = cg_span_of(exit_status ? exit_status : "");
	uint64_t status;
	if (cg_take_number(&digits, 10, &status) && status <= UINT8_MAX)
		info->exit_status = (int)status;
}

const struct cgdiff_trace_info *cgdiff_trace_info(struct cgdiff_trace *trace)
{
	trace->info = (struct cgdiff_trace_info){
		.path = trace->source.label,
		.format = trace->ops->format,
		.command = cg_facts_get(&trace->source.facts, CG_FACT_COMMAND),
		.calls = trace->source.calls,
		.exit_status = -1,
		.processes = cg_count_processes(&trace->source.facts),
		.has_lines = !cg_facts_get(&trace->source.facts, CG_FACT_TRACER) &&
			     !cg_facts_get(&trace->source.facts, CG_FACT_LOGS),
		.has_counts = trace->source.counts.count > 0,
	};
	if (trace->ended)
		describe_ending(&trace->source.facts, &trace->info);
	trace->info.command = cg_masked(trace->source.secrets, trace->info.command);
	trace->info.crash_report = cg_masked(trace->source.secrets, trace->info.crash_report);
	return &trace->info;
}

void cgdiff_trace_progress(const struct cgdiff_trace *trace, uint64_t *done, uint64_t *total)
{
	*done = trace->done;
	*total = trace->total;
}

bool cg_trace_claim(struct cgdiff_trace *trace, struct cgdiff_error *err)
{
	if (trace->claimed)
		return cg_fail(err, CGDIFF_ERR_USAGE, "%s has been read already; open it again",
			       trace->source.label);
	trace->claimed = true;
	return true;
}

bool cg_source_learn_secrets(struct cg_source *source, const struct cg_batch *batch,
			     struct cgdiff_error *err)
{
	return cg_secrets_learn(source->secrets, &source->facts, source->aspects ? batch : NULL,
				err);
}

bool cg_trace_read(struct cgdiff_trace *trace, struct cg_batch *batch, struct cgdiff_error *err)
{
	cg_batch_clear(batch);
	trace->ended = !trace->ops->fill(trace->reader, batch, err);
	trace->ended |=
		!cg_source_learn_secrets(&trace->source, trace->reads_ahead ? NULL : batch, err);
	uint64_t done = 0, total = 0;
	if (trace->source.input)
		cg_input_progress(trace->source.input, &done, &total);
	trace->original->done = done;
	trace->original->total = total;
	if (trace->ended && !cg_failed(err))
		cg_jit_map_conclude(trace->jit_map, &trace->source.facts, err);
	return !trace->ended;
}

bool cg_trace_verify_rest(struct cgdiff_trace *trace, struct cgdiff_error *err)
{
	if (trace->ended)
		return true;
	if (trace->ops->verify_rest)
		return trace->ops->verify_rest(trace->reader, err);
	return !trace->source.input || cg_input_verify_rest(trace->source.input, err);
}

bool cg_trace_may_block(const struct cgdiff_trace *trace)
{
	return trace->source.input && !cg_input_is_file(trace->source.input);
}

void cg_trace_interrupt(struct cgdiff_trace *trace)
{
	if (trace->source.input)
		cg_input_interrupt(trace->source.input);
}
