#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/codec.h"
#include "io/descriptor.h"

enum {
	READ_BYTES = 128 << 10, /* Small enough to still be in the cache when it is parsed. */
	MAX_LAYERS = 4,
};

/* Layer 0 holds the descriptor's bytes; each further layer decodes the one below. */
struct layer {
	const struct cg_encoding *encoding;
	void *state;
	bool at_rest, ended;
	CG_ARRAY(char) memory;
	size_t start, end; /* Counted from the end of the leading slack. */
};

struct cg_input {
	char *label;
	int fd;
	bool owns_fd, is_file, sniffed;
	int wake[2];
	uint64_t start, size; /* Of what there is to read in a file. */
	_Atomic uint64_t done;
	struct layer layers[MAX_LAYERS];
	size_t top;
};

static struct cg_span contents(const struct layer *layer)
{
	if (!layer->memory.at)
		return cg_span_of("");
	return (struct cg_span){ layer->memory.at + CG_INPUT_SLACK + layer->start,
				 layer->end - layer->start };
}

/* Returns where READ_BYTES more can go. */
static char *make_room(struct layer *layer, struct cgdiff_error *err)
{
	const struct cg_span kept = contents(layer);
	if (layer->start > 0) {
		memmove(layer->memory.at + CG_INPUT_SLACK, kept.at, kept.length);
		layer->start = 0;
		layer->end = kept.length;
	}
	if (!CG_RESERVE(layer->memory, layer->end + READ_BYTES + 2 * (size_t)CG_INPUT_SLACK, err))
		return NULL;
	return layer->memory.at + CG_INPUT_SLACK + layer->end;
}

static bool interrupted_while_waiting(const struct cg_input *input)
{
	struct pollfd fds[] = { { .fd = input->fd, .events = POLLIN },
				{ .fd = input->wake[0], .events = POLLIN } };
	while (poll(fds, CG_COUNT(fds), -1) < 0 && errno == EINTR)
		continue;
	return fds[1].revents != 0;
}

static size_t read_descriptor(struct cg_input *input, char *to, struct cgdiff_error *err)
{
	ssize_t got;
	do {
		if (!input->is_file && interrupted_while_waiting(input))
			return 0;
		got = read(input->fd, to, READ_BYTES);
	} while (got < 0 && (errno == EINTR || errno == EAGAIN));
	/* A peer that vanishes leaves a log that is cut off, which its reader reports. */
	if (got < 0 && errno != ECONNRESET)
		cg_fail_errno(err, "cannot read %s", input->label);
	if (got == 0 && input->done < input->size)
		cg_fail(err, CGDIFF_ERR_IO,
			"%s shrank while it was read; is something rewriting it?", input->label);
	if (got <= 0)
		return 0;
	input->done += (uint64_t)got;
	return (size_t)got;
}

static bool fill(struct cg_input *input, size_t level, struct cgdiff_error *err);

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_LAYERS. */
static size_t decode(struct cg_input *input, size_t level, char *to, struct cgdiff_error *err)
{
	struct layer *layer = &input->layers[level], *below = layer - 1;
	for (;;) {
		const struct cg_span offered = contents(below);
		struct cg_codec_io io = { .in = offered,
					  .out_size = READ_BYTES,
					  .at_rest = layer->at_rest };
		io.out = to;
		const char *problem = layer->encoding->codec->decode(layer->state, &io);
		if (problem)
			return cg_fail(err, CGDIFF_ERR_FORMAT, "%s: cannot decode its %s data: %s",
				       input->label, layer->encoding->name, problem);
		below->start += offered.length - io.in.length;
		layer->at_rest = io.at_rest;
		if (io.produced > 0)
			return io.produced;
		if (io.in.length == offered.length && !fill(input, level - 1, err))
			break;
	}
	if (!layer->at_rest)
		cg_fail(err, CGDIFF_ERR_FORMAT, "%s: its %s data stops short; copy the file again",
			input->label, layer->encoding->name);
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool fill(struct cg_input *input, size_t level, struct cgdiff_error *err)
{
	struct layer *layer = &input->layers[level];
	char *to = layer->ended ? NULL : make_room(layer, err);
	if (!to)
		return false;
	const size_t got =
		level == 0 ? read_descriptor(input, to, err) : decode(input, level, to, err);
	layer->end += got;
	layer->ended = got == 0;
	return got > 0;
}

/* Stacks a decoder for each encoding that the first bytes reveal. */
static bool sniff(struct cg_input *input, struct cgdiff_error *err)
{
	input->sniffed = true;
	for (;;) {
		struct layer *layer = &input->layers[input->top];
		while (contents(layer).length < CG_LONGEST_MAGIC && fill(input, input->top, err))
			continue;
		if (cg_failed(err))
			return false;
		const struct cg_encoding *encoding = cg_detect_encoding(contents(layer));
		if (!encoding || input->top + 1 == MAX_LAYERS) {
			if (cg_starts_with(contents(layer), CG_BYTE_ORDER_MARK))
				layer->start += strlen(CG_BYTE_ORDER_MARK);
			return contents(layer).length > 0 || fill(input, input->top, err);
		}
		if (!encoding->codec)
			return cg_fail(err, CGDIFF_ERR_UNSUPPORTED,
				       "%s is %s data, which this build does not read; pipe it "
				       "through `%s`",
				       input->label, encoding->name, encoding->tool);
		layer[1] = (struct layer){ .encoding = encoding,
					   .state = encoding->codec->open(encoding->name) };
		if (!layer[1].state)
			return errno == EINVAL ? cg_fail(err, CGDIFF_ERR_UNSUPPORTED,
							 "%s is %s text, which this system's iconv "
							 "cannot convert",
							 input->label, encoding->name)
					       : cg_fail_memory(err);
		input->top++;
	}
}

struct cg_input *cg_input_open_fd(int fd, const char *label, struct cgdiff_error *err)
{
	struct cg_input *input = cg_allocate(sizeof(*input), err);
	if (!input)
		return NULL;
	input->fd = fd;
	input->wake[0] = input->wake[1] = -1;
	input->label = cg_copy_string(label, strlen(label), err);
	struct stat status;
	if (fstat(fd, &status) != 0) {
		cg_fail_errno(err, "cannot read %s", label);
	} else if (S_ISREG(status.st_mode)) {
		const off_t at = lseek(fd, 0, SEEK_CUR);
		input->is_file = true;
		input->start = (uint64_t)at;
		input->size = at >= 0 && at < status.st_size ? (uint64_t)(status.st_size - at) : 0;
	} else {
		cg_open_pipe(input->wake, err);
	}
	if (!cg_failed(err))
		return input;
	cg_input_close(input);
	return NULL;
}

struct cg_input *cg_input_open(const char *path, struct cgdiff_error *err)
{
	if (strcmp(path, "-") == 0)
		return cg_input_open_fd(STDIN_FILENO, "standard input", err);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		cg_fail_errno(err, "cannot open %s", path);
		return NULL;
	}
	struct cg_input *input = cg_input_open_fd(fd, path, err);
	if (input)
		input->owns_fd = true;
	else
		close(fd);
	return input;
}

void cg_input_close(struct cg_input *input)
{
	if (!input)
		return;
	for (size_t level = 0; level <= input->top; level++) {
		const struct layer *layer = &input->layers[level];
		if (layer->encoding)
			layer->encoding->codec->close(layer->state);
		free(layer->memory.at);
	}
	if (input->wake[0] >= 0) {
		close(input->wake[0]);
		close(input->wake[1]);
	}
	if (input->owns_fd)
		close(input->fd);
	free(input->label);
	free(input);
}

struct cg_span cg_input_buffered(const struct cg_input *input)
{
	return contents(&input->layers[input->top]);
}

void cg_input_consume(struct cg_input *input, size_t length)
{
	input->layers[input->top].start += length;
}

bool cg_input_more(struct cg_input *input, struct cgdiff_error *err)
{
	return input->sniffed ? fill(input, input->top, err) : sniff(input, err);
}

bool cg_input_need(struct cg_input *input, size_t length, struct cgdiff_error *err)
{
	while (cg_input_buffered(input).length < length)
		if (!cg_input_more(input, err))
			return false;
	return true;
}

bool cg_input_line(struct cg_input *input, struct cg_span *line, struct cgdiff_error *err)
{
	size_t length = 0;
	struct cg_span text;
	do {
		text = cg_input_buffered(input);
		while (length < text.length && text.at[length] != '\n' && text.at[length] != '\r')
			length++;
		if (length > CG_MAX_LINE)
			return cg_fail(err, CGDIFF_ERR_LIMIT,
				       "%s has a line longer than the limit of %u MiB",
				       input->label, CG_MAX_LINE >> 20);
	} while (length + 1 >= text.length && cg_input_more(input, err));
	text = cg_input_buffered(input);
	if (text.length == 0 || cg_failed(err))
		return false;
	*line = cg_span_head(text, length);
	const size_t ending = cg_starts_with(cg_span_from(text, length), "\r\n") ? 2 : 1;
	cg_input_consume(input, CG_MIN(length + ending, text.length));
	return true;
}

enum cgdiff_status cgdiff_read_lines(const char *path,
				     bool (*take)(void *context, const char *line, size_t length),
				     void *context, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cg_input *input = cg_input_open(path, &fault);
	struct cg_span line;
	while (input && cg_input_line(input, &line, &fault) && take(context, line.at, line.length))
		continue;
	cg_input_close(input);
	return cg_report(&fault, err);
}

bool cg_input_verify_rest(struct cg_input *input, struct cgdiff_error *err)
{
	if (!input->is_file || input->top == 0)
		return true;
	do
		cg_input_consume(input, cg_input_buffered(input).length);
	while (cg_input_more(input, err));
	return !cg_failed(err);
}

const char *cg_input_label(const struct cg_input *input)
{
	return input->label;
}

bool cg_input_is_file(const struct cg_input *input)
{
	return input->is_file;
}

bool cg_input_would_block(const struct cg_input *input)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };
	return !input->is_file && poll(&readable, 1, 0) == 0;
}

bool cg_input_peek_end(const struct cg_input *input, void *bytes, size_t length)
{
	return input->top == 0 && input->size >= length &&
	       pread(input->fd, bytes, length, (off_t)(input->start + input->size - length)) ==
		       (ssize_t)length;
}

void cg_input_interrupt(struct cg_input *input)
{
	while (input->wake[1] >= 0 && write(input->wake[1], "", 1) < 0 && errno == EINTR)
		continue;
}

void cg_input_progress(const struct cg_input *input, uint64_t *done, uint64_t *total)
{
	*done = input->done;
	*total = input->size;
}
