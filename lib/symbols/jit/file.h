/* The files in which a JIT compiler names its code: a perf map, a jitdump, an OProfile dump. */
#ifndef CG_JIT_FILE_H
#define CG_JIT_FILE_H

#include "io/input.h"
#include "symbols/jit/ranges.h"

/* How far a file has been read. Zeroed is at its start. */
struct cg_jit_file {
	const struct cg_jit_layout *layout; /* NULL for a perf map. */
	uint64_t offset, lines;
	bool in_v8_name; /* The last entry was V8's, so the next line may go on with its name. */
	bool growing;    /* Its writer still runs, so a last line with no newline may be partial. */
};

/* Adds the whole entries of `input`, which stands at the file's offset. */
bool cg_jit_file_read(struct cg_jit_file *file, struct cg_input *input,
		      struct cg_code_ranges *ranges, struct cgdiff_error *err);

#endif
