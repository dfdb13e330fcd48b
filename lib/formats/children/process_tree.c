#include "formats/children/process_tree.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/map.h"
#include "formats/log/decoration.h"
#include "io/input.h"
#include "trace/processes.h"

enum {
	LONGEST_BANNER = 10000, /* In lines. Each object adds some under -v. */
	INIT_PID = 1
};

#define HOW_TO_RECORD                                                                              \
	"record into an empty folder with --trace-children=yes --log-file=FOLDER/%%p.log"

/* Returns whether the banner goes on. A program starts with a thread, and a fork with a call. */
static bool read_banner_line(struct cg_logged_process *node, struct cg_span line,
			     struct cgdiff_error *err)
{
	uint64_t pid;
	if (!cg_take_pid(&line, "==", &pid)) {
		node->forked = cg_find(line, " (was 0)") == CG_NOT_FOUND;
		return node->forked && cg_find(line, "> ") == CG_NOT_FOUND;
	}
	if (!node->command && cg_take(&line, " Command: "))
		node->command = cg_copy_string(line.at, line.length, err);
	else if (cg_take(&line, " Parent PID: ") && cg_take_number(&line, 10, &node->parent_pid))
		node->pid = pid;
	return true;
}

static bool read_banner(struct cg_logged_process *node, struct cgdiff_error *err)
{
	struct stat status;
	if (stat(node->path, &status) != 0)
		return cg_fail_errno(err, "cannot open %s", node->path);
	struct cg_input *input = S_ISREG(status.st_mode) ? cg_input_open(node->path, err) : NULL;
	struct cg_span line;
	for (int lines = 0; input && lines < LONGEST_BANNER && cg_input_line(input, &line, err);
	     lines++)
		if (!read_banner_line(node, line, err))
			break;
	cg_input_close(input);
	return !cg_failed(err) &&
	       ((node->pid > 0 && node->command) ||
		cg_fail(err, CGDIFF_ERR_FORMAT,
			"%s is not a Valgrind log that names its command and its parent; move it "
			"away, or " HOW_TO_RECORD " and without -q",
			node->path));
}

/* Callgrind leaves a profile for each process, unless it is told not to. */
static int may_be_log(const struct dirent *entry)
{
	return entry->d_name[0] != '.' &&
	       !cg_starts_with(cg_span_of(entry->d_name), "callgrind.out");
}

static bool add_process(struct cg_process_tree *processes, const char *folder, const char *name,
			struct cgdiff_error *err)
{
	struct cg_text path = { 0 };
	if (cg_text_printf(&path, err, "%s%s%s", folder,
			   cg_ends_with(cg_span_of(folder), "/") ? "" : "/", name) &&
	    CG_PUSH(*processes, ((struct cg_logged_process){ .path = path.at }), err))
		return read_banner(&processes->at[processes->count - 1], err);
	free(path.at);
	return false;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static bool list_processes(struct cg_process_tree *processes, const char *folder,
			   struct cgdiff_error *err)
{
	struct dirent **entries;
	const int count = scandir(folder, &entries, may_be_log, by_name);
	if (count < 0)
		return cg_fail_errno(err, "cannot read the folder %s", folder);
	if ((size_t)count > CG_MAX_PROCESSES)
		cg_fail(err, CGDIFF_ERR_LIMIT, "%s has more than %s logs, which is the limit",
			folder, cgdiff_cardinal(CG_MAX_PROCESSES).text);
	for (int i = 0; i < count; i++) {
		if (!cg_failed(err))
			add_process(processes, folder, entries[i]->d_name, err);
		free(entries[i]);
	}
	free(entries);
	return !cg_failed(err);
}

static bool mark_orphans(struct cg_process_tree *processes, struct cgdiff_error *err)
{
	struct cg_map indices = { 0 };
	for (size_t i = 0; i < processes->count && !cg_failed(err); i++) {
		const struct cg_logged_process *node = &processes->at[i];
		const uint64_t twin = cg_map_get(&indices, node->pid);
		if (twin)
			cg_fail(err, CGDIFF_ERR_FORMAT,
				"%s and %s are both of process %" PRIu64 "; keep one",
				processes->at[twin - 1].path, node->path, node->pid);
		else
			cg_map_set(&indices, node->pid, i + 1, err);
	}
	for (size_t i = 0; i < processes->count; i++)
		processes->at[i].orphan = cg_map_get(&indices, processes->at[i].parent_pid) == 0;
	free(indices.slots);
	return !cg_failed(err);
}

/* Valgrind started the first process, so it did not start at a fork. A daemon's parent, by then, is
 * init. */
static int claim_to_be_first(const struct cg_logged_process *node)
{
	return !node->orphan || node->forked ? 0 : node->parent_pid == INIT_PID ? 1 : 2;
}

static const struct cg_logged_process *find_first(const struct cg_process_tree *processes,
						  const char *folder, struct cgdiff_error *err)
{
	const struct cg_logged_process *first = processes->at, *rival = NULL;
	for (const struct cg_logged_process *node = first + 1;
	     node < processes->at + processes->count; node++) {
		if (claim_to_be_first(node) > claim_to_be_first(first)) {
			first = node;
			rival = NULL;
		} else if (!rival && claim_to_be_first(node) == claim_to_be_first(first)) {
			rival = node;
		}
	}
	if (claim_to_be_first(first) == 0)
		cg_fail(err, CGDIFF_ERR_FORMAT,
			"%s lacks the log of the first process, or its logs were made without "
			"--ct-verbose=1",
			folder);
	else if (rival)
		cg_fail(err, CGDIFF_ERR_FORMAT,
			"%s and %s have no parent among the logs, so they are of two runs, or a "
			"log "
			"is missing; " HOW_TO_RECORD,
			first->path, rival->path);
	return cg_failed(err) ? NULL : first;
}

/* Pids rise from the parent's, and start again from low numbers when they run out. */
static int by_parent_and_age(const void *left, const void *right)
{
	const struct cg_logged_process *a = left, *b = right;
	if (a->parent_pid != b->parent_pid)
		return cg_order(a->parent_pid, b->parent_pid);
	return a->orphan != b->orphan ? a->orphan - b->orphan
				      : cg_order(a->pid - a->parent_pid, b->pid - b->parent_pid);
}

/* Moves the processes, which are sorted by parent, into `tree`, one generation after another. */
static bool grow_tree(struct cg_process_tree *processes, struct cg_process_tree *tree,
		      struct cgdiff_error *err)
{
	struct cg_map first_children = { 0 }; /* By a pid: an index, plus 1. */
	bool ok = CG_RESERVE(*tree, processes->count, err);
	for (size_t i = processes->count - 1; ok && i > 0; i--)
		ok = cg_map_set(&first_children, processes->at[i].parent_pid, i + 1, err);
	if (ok) {
		tree->at[tree->count++] = processes->at[0];
		processes->at[0] = (struct cg_logged_process){ 0 };
	}
	for (uint32_t parent = 0; parent < tree->count; parent++) {
		struct cg_logged_process *own = &tree->at[parent];
		own->first_child = (uint32_t)tree->count;
		for (uint64_t i = cg_map_get(&first_children, own->pid) - 1;
		     i < processes->count && processes->at[i].parent_pid == own->pid; i++) {
			processes->at[i].parent = parent;
			tree->at[tree->count++] = processes->at[i];
			processes->at[i] = (struct cg_logged_process){ 0 };
		}
		own->end_child = (uint32_t)tree->count;
	}
	free(first_children.slots);
	return ok;
}

static bool arrange(struct cg_process_tree *processes, struct cg_process_tree *tree,
		    const char *folder, struct cgdiff_error *err)
{
	if (processes->count == 0)
		return cg_fail(err, CGDIFF_ERR_EMPTY, "%s has no logs; " HOW_TO_RECORD, folder);
	const struct cg_logged_process *found =
		mark_orphans(processes, err) ? find_first(processes, folder, err) : NULL;
	if (!found)
		return false;
	const struct cg_logged_process first = *found;
	processes->at[found - processes->at] = processes->at[0];
	processes->at[0] = first;
	for (size_t i = 1; i < processes->count; i++)
		if (processes->at[i].orphan)
			processes->at[i].parent_pid = first.pid;
	cg_sort(processes->at + 1, processes->count - 1, sizeof(*processes->at), by_parent_and_age);
	return grow_tree(processes, tree, err) &&
	       (tree->count == processes->count ||
		cg_fail(err, CGDIFF_ERR_FORMAT,
			"%s has logs that are their own ancestors, "
			"so pids were used twice; " HOW_TO_RECORD,
			folder));
}

bool cg_process_tree_read(struct cg_process_tree *processes, const char *folder,
			  struct cgdiff_error *err)
{
	struct cg_process_tree listed = { 0 };
	const bool ok =
		list_processes(&listed, folder, err) && arrange(&listed, processes, folder, err);
	cg_process_tree_free(&listed);
	return ok;
}

void cg_process_tree_free(struct cg_process_tree *processes)
{
	for (size_t i = 0; i < processes->count; i++) {
		free(processes->at[i].path);
		free(processes->at[i].command);
	}
	free(processes->at);
}
