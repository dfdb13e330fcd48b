/* Diagnostics, exit statuses and the stream that results go to. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <stdio.h>

#include "cgdiff_support.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

/* As diff(1). */
enum exit_status {
	EXIT_SAME = CGDIFF_SAME,
	EXIT_DIVERGED = CGDIFF_DIVERGED,
	EXIT_TROUBLE = CGDIFF_UNKNOWN
};

/* One line on stderr, with whatever a trace or a file name put in it escaped. */
void complain(const char *format, ...) PRINTF_LIKE(1);
void warn_user(const char *format, ...) PRINTF_LIKE(1);
void warn_of_caveats(const struct cgdiff_caveats *caveats);
const struct cgdiff_limit *limit_of_warning(const struct cgdiff_caveats *caveats, size_t index);
/* Complains of a library call's failure. Returns whether the status is CGDIFF_OK. */
bool succeeded(enum cgdiff_status status, const struct cgdiff_error *err);
/* Complains if `memory` is NULL. Returns it. */
void *checked(void *memory);
/* How often that has happened on this thread. Those who print leave out what they cannot allocate,
 * so a report is whole only if this has not grown. */
unsigned memory_failures(void);
/* Doubles an array. On failure it complains, changes nothing and returns NULL. */
void *grow_array(void *array, size_t *capacity, size_t item_size);

enum color_choice {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
};

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_A,
	STYLE_B,
	STYLE_PLACE
};

struct sink {
	FILE *file;
	bool color;
	unsigned columns; /* 0 unless it is a terminal. */
	const char *path;
	struct cgdiff_output *output;
	struct cgdiff_speller *speller; /* Borrowed. Without one, only a terminal shortens names. */
};

/* Standard output if `path` is NULL. A file appears only when the sink is closed with `keep`. */
bool sink_open(struct sink *sink, const char *path, enum color_choice color);
/* The same, but standard error. */
bool sink_open_for_errors(struct sink *sink, const char *path, enum color_choice color);
/* Returns whether all was written. A reader that went away (| head) draws no complaint. */
bool sink_close(struct sink *sink, bool keep);
/* A scratch file, for text that is ready before what precedes it. It writes like `model`. */
bool spool_open(struct sink *spool, const struct sink *model);
/* Writes out what is buffered. False, with errno set, if any write to the file has failed. */
bool is_flushed(FILE *file);
/* Appends the spool's text to `out` and empties it. */
bool spool_drain(const struct sink *spool, const struct sink *out);
/* Complains unless all that was written has reached the file. Ask before a report starts. */
bool spool_is_whole(const struct sink *spool);
/* Complains that a write to it failed, for the reason in errno. Returns false. */
bool spool_failed(const struct sink *spool);
void spool_close(struct sink *spool);

void set_style(const struct sink *sink, enum style style);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Returned by value, so that several fit in one printf. */
struct phrase {
	char text[64];
};

/* "1 call", "1,200 calls". */
struct phrase counted(uint64_t count, const char *noun);

/* As a JSON key, or a class in HTML. */
static inline const char *side_key(int side)
{
	return side == CGDIFF_A ? "a" : "b";
}

static inline char side_letter(int side)
{
	return side == CGDIFF_A ? 'A' : 'B';
}

#endif
