/*
 * Keeps an output from replacing a file that the command reads. Inputs and outputs may be named in
 * any order: the later of two that clash draws the complaint. For the main thread only.
 */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cgdiff.h"
#include <stdbool.h>

/* A file, a trace's folder, or "-". NULL is ignored. Options that name an input call this. */
bool note_input(const char *path);
/* The program and the libraries that a trace names. */
bool note_binaries(const struct cgdiff_trace *trace);
/* A folder of which every file is read. */
bool note_folder(const char *path);
/* Notes `count` more inputs, and an output, which may be NULL. Call it before the work starts. */
bool spares_inputs(const char *output, char *const *inputs, int count);

/* Whether writing one output would replace the other. Either may be NULL. */
bool are_one_file(const char *output, const char *other);

#endif
