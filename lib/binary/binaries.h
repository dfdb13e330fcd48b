/* What the library itself needs of a trace's binaries, beyond cgdiff.h. */
#ifndef CG_BINARIES_H
#define CG_BINARIES_H

#include "binary/edits.h"

/* Never NULL, but closed if no file matches the trace. */
struct cg_elf *cg_binaries_elf(struct cgdiff_binaries *binaries, const char *object);
static inline struct cg_build cg_binaries_build(struct cgdiff_binaries *binaries,
						const char *object)
{
	return (struct cg_build){ cg_binaries_elf(binaries, object),
				  cgdiff_binaries_find(binaries, object)->path };
}

/* Tells the build that was traced from any other, even if its file is gone. Empty if unknown. */
struct cg_span cg_binaries_identity(struct cgdiff_binaries *binaries, const char *object);

#endif
