/* Call trees for tests, written as "main(load(read) run)", and comparisons of them. */
#ifndef TEST_TREE_H
#define TEST_TREE_H

#include "support/check.h"

struct tree_call {
	char name[24];
	uint32_t depth; /* From 1. */
};

/* Zeroed is empty; free `at` to release it. */
struct tree {
	struct tree_call *at;
	size_t count, capacity;
};

void tree_insert(struct tree *tree, size_t index, const char *name, uint32_t depth);
/* Appends calls below `depth`. "3*f(g)" is three calls of f. */
void tree_append(struct tree *tree, const char *text, uint32_t depth);
struct tree tree_of(const char *text);
/* The index after the call's last callee. */
size_t tree_end(const struct tree *tree, size_t index);
/* The caller frees it. */
char *tree_text(const struct tree *tree);

/* A level 1 log of a tree: call i stands on line i + TREE_FIRST_LINE. */
#define TREE_FIRST_LINE 3
struct tree_trace {
	int fd;
	struct cgdiff_trace *trace;
};

struct tree_trace tree_open(const struct tree *tree);
void tree_close(struct tree_trace opened);

struct tree_comparison {
	struct tree_trace sides[2];
	struct cgdiff_comparison *comparison;
};

struct tree_comparison tree_compare(const struct tree *a, const struct tree *b,
				    struct cgdiff_compare_options options);
const struct cgdiff_summary *tree_summary(const struct tree_comparison *run);
void tree_comparison_free(const struct tree_comparison *run);

#endif
