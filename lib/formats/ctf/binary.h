/* The names of the functions in a program or library on disk. */
#ifndef CG_CTF_BINARY_H
#define CG_CTF_BINARY_H

#include "base/error.h"

struct cg_binary;

/* NULL, with `problem` saying why, if it cannot be read. `err` is set only if memory runs out. */
struct cg_binary *cg_binary_open(const char *path, const char **problem, struct cgdiff_error *err);
void cg_binary_close(struct cg_binary *binary);
/* `build_id` is in lower-case hex. */
bool cg_binary_is_build(const struct cg_binary *binary, const char *build_id);
/* The function that starts at a link-time address, or NULL. */
const char *cg_binary_function(const struct cg_binary *binary, uint64_t address);

#endif
