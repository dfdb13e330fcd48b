#ifndef CGDIFF_SOURCE_H
#define CGDIFF_SOURCE_H

#include "cgdiff.h"

/* ---- A trace's binaries, and source lines ---- */

/* Writes an ELF file's build id, or else a hash of its bytes. False if it is no ELF file of this
 * machine's byte order. Needs no optional library, and serves as a recorder's `identify`. */
CGDIFF_API bool cgdiff_identify_build(const char *path, char identity[CGDIFF_IDENTITY_BYTES]);

/* The files of a trace's objects. Each is opened when first asked about, and is used only if it is
 * the build that was traced. An `object` and an `address` are a call's object and offset. */
struct cgdiff_binaries;

struct cgdiff_binary {
	const char *object;
	const char *path; /* NULL unless a file matches the trace. */
	char identity[CGDIFF_IDENTITY_BYTES];
	bool changed; /* The file that the trace names is there, but is another build. */
};

struct cgdiff_function {
	const char *name; /* Mangled. */
	uint64_t address, size;
};

struct cgdiff_line {
	const char *file;
	unsigned number;
};

/* The trace is no longer being read, and outlives *out. So does `given`, which is NULL or a file
 * to try before those that the trace names. */
CGDIFF_API enum cgdiff_status cgdiff_binaries_new(struct cgdiff_binaries **out,
						  struct cgdiff_trace *trace, const char *given,
						  struct cgdiff_error *err);
CGDIFF_API void cgdiff_binaries_free(struct cgdiff_binaries *binaries);
/* Never NULL. */
CGDIFF_API const struct cgdiff_binary *cgdiff_binaries_find(struct cgdiff_binaries *binaries,
							    const char *object);
/* The one that the given file is; NULL if it matches none of the trace's objects. */
CGDIFF_API const struct cgdiff_binary *cgdiff_binaries_given(struct cgdiff_binaries *binaries);
/* Why the object has no source lines at all, in words that follow its name; else NULL. */
CGDIFF_API const char *cgdiff_binaries_problem(struct cgdiff_binaries *binaries,
					       const char *object);

/* The last function that starts at or before the address, or NULL. */
CGDIFF_API const struct cgdiff_function *
cgdiff_binaries_function(struct cgdiff_binaries *binaries, const char *object, uint64_t address);
/* How many functions have this name, or are clones of it such as name.part.0. */
CGDIFF_API size_t cgdiff_binaries_count_named(struct cgdiff_binaries *binaries, const char *object,
					      const char *name);
/* An instruction's line. The file is NULL if it is not known. */
CGDIFF_API struct cgdiff_line cgdiff_binaries_line(struct cgdiff_binaries *binaries,
						   const char *object, uint64_t address);
/* The same for a function, even if its first instruction is that of an inlined callee. */
CGDIFF_API struct cgdiff_line cgdiff_binaries_entry_line(struct cgdiff_binaries *binaries,
							 const char *object, uint64_t address);

#endif
