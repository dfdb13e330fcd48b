/* The logs in a folder, as the tree of processes that their banners describe. */
#ifndef CG_PROCESS_TREE_H
#define CG_PROCESS_TREE_H

#include "base/text.h"

struct cg_logged_process {
	char *path, *command;
	uint64_t pid, parent_pid;
	bool forked; /* Its log starts at a fork, in frames that its parent called. */
	bool orphan; /* Its parent had ended, or left no log. It is put under the first process. */
	/* Indices in the tree. Children are in the order in which they started. */
	uint32_t parent, first_child, end_child;
};

/* Zeroed is empty. The first process comes first, and parents precede their children. */
struct cg_process_tree {
	struct cg_logged_process *at;
	size_t count, capacity;
};

/* Free the tree even on failure. */
bool cg_process_tree_read(struct cg_process_tree *processes, const char *folder,
			  struct cgdiff_error *err);
void cg_process_tree_free(struct cg_process_tree *processes);

#endif
