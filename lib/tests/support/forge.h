/* Frames any blocks as a dump with the right checksums, for tests and fuzz targets. */
#ifndef TEST_FORGE_H
#define TEST_FORGE_H

#include "base/text.h"
#include "formats/dump/layout.h"

struct forged_dump {
	struct cg_text bytes;
	struct cg_text summed; /* What the file's checksum covers. */
	struct cgdiff_error err;
};

void forge_start(struct forged_dump *dump, uint32_t version);
void forge_block(struct forged_dump *dump, uint32_t type, const void *plain, size_t size);
/* Adds an empty index and the trailer. False if memory ran out at any step. */
bool forge_end(struct forged_dump *dump);
void forge_free(const struct forged_dump *dump);

#endif
