/* A stream of bytes from a file, pipe or socket, decompressed and in UTF-8. */
#ifndef CG_INPUT_H
#define CG_INPUT_H

#include "base/text.h"

/* This many bytes before and after the buffered ones may be read, so vector loads need no edge. */
#define CG_INPUT_SLACK 128
#define CG_MAX_LINE (16U << 20)

struct cg_input;

/* Neither reads anything yet. "-" is standard input. A descriptor stays the caller's. */
struct cg_input *cg_input_open(const char *path, struct cgdiff_error *err);
struct cg_input *cg_input_open_fd(int fd, const char *label, struct cgdiff_error *err);
void cg_input_close(struct cg_input *input);

/* The bytes buffered and not yet consumed, valid until the next call that reads. */
struct cg_span cg_input_buffered(const struct cg_input *input);
void cg_input_consume(struct cg_input *input, size_t length);
/* Buffers at least one more byte. False at the end of the input, and on failure. */
bool cg_input_more(struct cg_input *input, struct cgdiff_error *err);
/* Buffers at least `length` bytes. False if the input ends first, and on failure. */
bool cg_input_need(struct cg_input *input, size_t length, struct cgdiff_error *err);
/* Consumes a line, which ends in LF, CR LF, CR or the end of the input. False after the last. */
bool cg_input_line(struct cg_input *input, struct cg_span *line, struct cgdiff_error *err);
/* After an early stop, decodes and drops the rest of a compressed file: only the checksum at its
 * end shows that what was read is right. A pipe is left alone, since it may never end. */
bool cg_input_verify_rest(struct cg_input *input, struct cgdiff_error *err);

const char *cg_input_label(const struct cg_input *input);
/* Whether it is a regular file: reading on never waits for another process. */
bool cg_input_is_file(const struct cg_input *input);
/* Whether reading more would have to wait for the writer. */
bool cg_input_would_block(const struct cg_input *input);
/* Copies the last bytes of an uncompressed regular file, without moving in the stream. */
bool cg_input_peek_end(const struct cg_input *input, void *bytes, size_t length);

/* These two are safe from any thread. An interrupted pipe or socket reads as ended. */
void cg_input_interrupt(struct cg_input *input);
void cg_input_progress(const struct cg_input *input, uint64_t *done, uint64_t *total);

#endif
