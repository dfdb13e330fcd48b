/* The logs in a folder, as the tree of processes that their banners describe. */
#ifndef CG_FAMILY_H
#define CG_FAMILY_H

#include "base/text.h"

struct cg_logged_process {
	char *path, *command;
	uint64_t pid, parent_pid;
	bool forked; /* Its log starts at a fork, in frames that its parent called. */
	bool orphan; /* Its parent had ended, or left no log. The first process stands in. */
	/* Indices of members. A member's children are in the order in which they started. */
	uint32_t parent, first_child, end_child;
};

/* Zeroed is empty. The first member is the first process, and parents precede their children. */
struct cg_family {
	struct cg_logged_process *at;
	size_t count, capacity;
};

/* Free the family either way. */
bool cg_family_read(struct cg_family *family, const char *folder, struct cgdiff_error *err);
void cg_family_free(struct cg_family *family);

#endif
