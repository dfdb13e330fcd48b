/*
 * Plumbing that the library and the command line both need. It is no part of the interface: this
 * header is not installed, and the shared library does not export these functions.
 */
#ifndef CG_INCLUDE_CGDIFF_SUPPORT_H
#define CG_INCLUDE_CGDIFF_SUPPORT_H

#include "cgdiff.h"

/* ---- Files ---- */

/* A file that appears under its name whole or not at all. */
struct cgdiff_output;

/* "-", a pipe or a device is written directly. */
enum cgdiff_status cgdiff_output_open(struct cgdiff_output **out, const char *path,
				      struct cgdiff_error *err);
int cgdiff_output_fd(const struct cgdiff_output *output);
enum cgdiff_status cgdiff_output_commit(struct cgdiff_output *output, struct cgdiff_error *err);
/* Without a commit, this discards what was written and leaves the old file as it was. */
void cgdiff_output_close(struct cgdiff_output *output);

/* Hands each line of a text file to `take`, until that returns false. The file may be compressed,
 * in UTF-16, or have any line ends; "-" is standard input. A line comes in UTF-8 without its end,
 * is not terminated, and is lent for the call. */
enum cgdiff_status cgdiff_read_lines(const char *path,
				     bool (*take)(void *context, const char *line, size_t length),
				     void *context, struct cgdiff_error *err);

/* Opens a file without a name under $TMPDIR, which does not survive an exec. */
enum cgdiff_status cgdiff_scratch_open(int *fd, struct cgdiff_error *err);
/* Sets errno and returns false if not all was written. */
bool cgdiff_write_all(int fd, const void *bytes, size_t length);

/* ---- The machine ---- */

/* How many this process may run on. */
size_t cgdiff_processors(void);
/* By CLOCK_MONOTONIC. */
uint64_t cgdiff_now_ms(void);

/* ---- Rules ---- */

/* A new set with those of `all` that drop no call. `all` may be NULL. */
enum cgdiff_status cgdiff_rules_of_values(struct cgdiff_rules **out, const struct cgdiff_rules *all,
					  struct cgdiff_error *err);

/* ---- Traces and their binaries ---- */

/* The name, object and offset of each distinct symbol, as logged. False past the last. */
bool cgdiff_trace_symbol(const struct cgdiff_trace *trace, size_t index,
			 struct cgdiff_call *symbol);

struct cgdiff_function {
	const char *name; /* Mangled. */
	uint64_t address, size;
};

/* The last function that starts at or before the address, or NULL. */
const struct cgdiff_function *cgdiff_binaries_function(struct cgdiff_binaries *binaries,
						       const char *object, uint64_t address);
/* How many functions have this name, or are clones of it such as name.part.0. */
size_t cgdiff_binaries_count_named(struct cgdiff_binaries *binaries, const char *object,
				   const char *name);

/* ---- Numbers and names in a report ---- */

/* Returned by value, so that several fit in one printf. */
struct cgdiff_number {
	char text[32];
};

struct cgdiff_number cgdiff_cardinal(uint64_t number); /* "1,201" */
struct cgdiff_number cgdiff_ordinal(uint64_t number);  /* "1,201st" */
/* Fits a name into `size` bytes with its NUL, giving up template arguments and parameters before
 * its middle. `size` is at least 8. Returns `buffer`. */
const char *cgdiff_shorten_name(const char *name, char *buffer, size_t size);

/* As one word of a shell command, in single quotes if need be. The caller frees it. NULL if there
 * is no memory. */
char *cgdiff_shell_word(const char *word);

/* Shortens the names of one report, so that no two look the same and a rule can use each. */
struct cgdiff_speller;

enum cgdiff_status cgdiff_speller_new(struct cgdiff_speller **out, struct cgdiff_error *err);
void cgdiff_speller_free(struct cgdiff_speller *speller);
/* Says that the report will show this name. A name keeps the spelling that it is first given, so
 * two similar names both show what sets them apart only if they are announced before that. */
void cgdiff_speller_announce(struct cgdiff_speller *speller, const char *name, size_t length);
/* In at most `width` bytes, unless that is 0; a width below 16 counts as 16. The result lasts until
 * the speller's next use. It is NULL if there is no memory. */
const char *cgdiff_speller_name(struct cgdiff_speller *speller, const char *text, size_t length,
				size_t width);

#endif
