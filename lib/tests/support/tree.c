#include "support/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void tree_insert(struct tree *tree, size_t index, const char *name, uint32_t depth)
{
	struct tree_call call = { .depth = depth };
	snprintf(call.name, sizeof(call.name), "%.*s", (int)strcspn(name, " ()"), name);
	if (tree->count == tree->capacity) {
		tree->capacity = tree->capacity * 2 + 16;
		struct tree_call *grown = realloc(tree->at, tree->capacity * sizeof(*tree->at));
		if (!grown)
			abort();
		tree->at = grown;
	}
	memmove(tree->at + index + 1, tree->at + index,
		(tree->count++ - index) * sizeof(*tree->at));
	tree->at[index] = call;
}

void tree_append(struct tree *tree, const char *text, uint32_t depth)
{
	struct {
		size_t start;
		unsigned long times;
	} open[128] = { { 0 } };
	for (uint32_t level = 0; *(text += strspn(text, " "));) {
		if (*text == ')') {
			level--;
			text++;
		} else {
			char *name;
			const unsigned long times = strtoul(text, &name, 10);
			text = *name == '*' ? name + 1 : text;
			open[level].start = tree->count;
			open[level].times = *name == '*' ? times : 1;
			tree_insert(tree, tree->count, text, depth + level + 1);
			text += strcspn(text, " ()");
			if (*text == '(') {
				level++;
				text++;
				continue;
			}
		}
		const size_t start = open[level].start, size = tree->count - start;
		for (size_t i = 0; i < (open[level].times - 1) * size; i++)
			tree_insert(tree, tree->count, tree->at[start + i].name,
				    tree->at[start + i].depth);
	}
}

struct tree tree_of(const char *text)
{
	struct tree tree = { 0 };
	tree_append(&tree, text, 0);
	return tree;
}

size_t tree_end(const struct tree *tree, size_t index)
{
	size_t end = index + 1;
	while (end < tree->count && tree->at[end].depth > tree->at[index].depth)
		end++;
	return end;
}

char *tree_text(const struct tree *tree)
{
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	assert_non_null(out);
	for (size_t i = 0; i < tree->count; i++) {
		const uint32_t depth = tree->at[i].depth;
		const uint32_t next = i + 1 < tree->count ? tree->at[i + 1].depth : 1;
		fputs(tree->at[i].name, out);
		for (uint32_t open = depth; open > next; open--)
			fputc(')', out);
		if (i + 1 < tree->count)
			fputc(next > depth ? '(' : ' ', out);
	}
	fclose(out);
	return text;
}

struct tree_trace tree_open(const struct tree *tree)
{
	static const char indent[] = "   .   .   .   .   .   .   .   .   .   .";
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	assert_non_null(out);
	fputs("==1== Callgrind, a call-graph generating cache profiler\n==1== Command: ./demo\n",
	      out);
	for (size_t i = 0; i < tree->count; i++)
		fprintf(out, "%.*s> %s(0x0, 0x0, ...) [demo / 0x1000]\n", (int)tree->at[i].depth,
			indent, tree->at[i].name);
	fputs("==1== Events    : Ir\n==1== Collected : 1\n", out);
	fclose(out);
	struct tree_trace opened = { descriptor_of(text, length), NULL };
	struct cgdiff_error err;
	free(text);
	assert_ok(cgdiff_trace_open_fd(&opened.trace, opened.fd, "tree", NULL, &err), err);
	return opened;
}

void tree_close(struct tree_trace opened)
{
	cgdiff_trace_close(opened.trace);
	close(opened.fd);
}

struct tree_comparison tree_compare(const struct tree *a, const struct tree *b,
				    struct cgdiff_compare_options options)
{
	struct tree_comparison run = { { tree_open(a), tree_open(b) }, NULL };
	struct cgdiff_error err;
	options.size = sizeof(options);
	assert_ok(cgdiff_comparison_new(&run.comparison, run.sides[0].trace, run.sides[1].trace,
					&options, &err),
		  err);
	return run;
}

const struct cgdiff_summary *tree_summary(const struct tree_comparison *run)
{
	const struct cgdiff_summary *summary;
	struct cgdiff_error err;
	assert_ok(cgdiff_comparison_finish(run->comparison, &summary, &err), err);
	return summary;
}

void tree_comparison_free(const struct tree_comparison *run)
{
	cgdiff_comparison_free(run->comparison);
	tree_close(run->sides[0]);
	tree_close(run->sides[1]);
}
