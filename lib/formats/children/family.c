#include "formats/children/family.h"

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
static bool read_banner_line(struct cg_logged_process *member, struct cg_span line,
			     struct cgdiff_error *err)
{
	uint64_t pid;
	if (!cg_take_pid(&line, "==", &pid)) {
		member->forked = cg_find(line, " (was 0)") == CG_NOT_FOUND;
		return member->forked && cg_find(line, "> ") == CG_NOT_FOUND;
	}
	if (!member->command && cg_take(&line, " Command: "))
		member->command = cg_copy_string(line.at, line.length, err);
	else if (cg_take(&line, " Parent PID: ") && cg_take_number(&line, 10, &member->parent_pid))
		member->pid = pid;
	return true;
}

static bool read_banner(struct cg_logged_process *member, struct cgdiff_error *err)
{
	struct stat status;
	if (stat(member->path, &status) != 0)
		return cg_fail_errno(err, "cannot open %s", member->path);
	struct cg_input *input = S_ISREG(status.st_mode) ? cg_input_open(member->path, err) : NULL;
	struct cg_span line;
	for (int lines = 0; input && lines < LONGEST_BANNER && cg_input_line(input, &line, err);
	     lines++)
		if (!read_banner_line(member, line, err))
			break;
	cg_input_close(input);
	return !cg_failed(err) &&
	       ((member->pid > 0 && member->command) ||
		cg_fail(err, CGDIFF_ERR_FORMAT,
			"%s is not a Valgrind log that names its command and its parent; move it "
			"away, or " HOW_TO_RECORD " and without -q",
			member->path));
}

/* Callgrind leaves a profile for each process, unless it is told not to. */
static int may_be_log(const struct dirent *entry)
{
	return entry->d_name[0] != '.' &&
	       !cg_starts_with(cg_span_of(entry->d_name), "callgrind.out");
}

static bool add_member(struct cg_family *family, const char *folder, const char *name,
		       struct cgdiff_error *err)
{
	struct cg_text path = { 0 };
	if (cg_text_printf(&path, err, "%s%s%s", folder,
			   cg_ends_with(cg_span_of(folder), "/") ? "" : "/", name) &&
	    CG_PUSH(*family, ((struct cg_logged_process){ .path = path.at }), err))
		return read_banner(&family->at[family->count - 1], err);
	free(path.at);
	return false;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static bool list_members(struct cg_family *family, const char *folder, struct cgdiff_error *err)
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
			add_member(family, folder, entries[i]->d_name, err);
		free(entries[i]);
	}
	free(entries);
	return !cg_failed(err);
}

static bool mark_orphans(struct cg_family *family, struct cgdiff_error *err)
{
	struct cg_map indices = { 0 };
	for (size_t i = 0; i < family->count && !cg_failed(err); i++) {
		const struct cg_logged_process *member = &family->at[i];
		const uint64_t twin = cg_map_get(&indices, member->pid);
		if (twin)
			cg_fail(err, CGDIFF_ERR_FORMAT,
				"%s and %s are both of process %" PRIu64 "; keep one",
				family->at[twin - 1].path, member->path, member->pid);
		else
			cg_map_set(&indices, member->pid, i + 1, err);
	}
	for (size_t i = 0; i < family->count; i++)
		family->at[i].orphan = cg_map_get(&indices, family->at[i].parent_pid) == 0;
	free(indices.slots);
	return !cg_failed(err);
}

/* Valgrind started the first process, so it is no fork. A daemon's parent, by then, is init. */
static int claim_to_be_first(const struct cg_logged_process *member)
{
	return !member->orphan || member->forked ? 0 : member->parent_pid == INIT_PID ? 1 : 2;
}

static const struct cg_logged_process *find_first(const struct cg_family *family,
						  const char *folder, struct cgdiff_error *err)
{
	const struct cg_logged_process *first = family->at, *rival = NULL;
	for (const struct cg_logged_process *member = first + 1;
	     member < family->at + family->count; member++) {
		if (claim_to_be_first(member) > claim_to_be_first(first)) {
			first = member;
			rival = NULL;
		} else if (!rival && claim_to_be_first(member) == claim_to_be_first(first)) {
			rival = member;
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

/* Moves the members, which are sorted by parent, into `tree`, one generation after another. */
static bool grow_tree(struct cg_family *family, struct cg_family *tree, struct cgdiff_error *err)
{
	struct cg_map first_children = { 0 }; /* By a pid: an index, plus 1. */
	bool ok = CG_RESERVE(*tree, family->count, err);
	for (size_t i = family->count - 1; ok && i > 0; i--)
		ok = cg_map_set(&first_children, family->at[i].parent_pid, i + 1, err);
	if (ok) {
		tree->at[tree->count++] = family->at[0];
		family->at[0] = (struct cg_logged_process){ 0 };
	}
	for (uint32_t parent = 0; parent < tree->count; parent++) {
		struct cg_logged_process *own = &tree->at[parent];
		own->first_child = (uint32_t)tree->count;
		for (uint64_t i = cg_map_get(&first_children, own->pid) - 1;
		     i < family->count && family->at[i].parent_pid == own->pid; i++) {
			family->at[i].parent = parent;
			tree->at[tree->count++] = family->at[i];
			family->at[i] = (struct cg_logged_process){ 0 };
		}
		own->end_child = (uint32_t)tree->count;
	}
	free(first_children.slots);
	return ok;
}

static bool arrange(struct cg_family *family, struct cg_family *tree, const char *folder,
		    struct cgdiff_error *err)
{
	if (family->count == 0)
		return cg_fail(err, CGDIFF_ERR_EMPTY, "%s has no logs; " HOW_TO_RECORD, folder);
	const struct cg_logged_process *found =
		mark_orphans(family, err) ? find_first(family, folder, err) : NULL;
	if (!found)
		return false;
	const struct cg_logged_process first = *found;
	family->at[found - family->at] = family->at[0];
	family->at[0] = first;
	for (size_t i = 1; i < family->count; i++)
		if (family->at[i].orphan)
			family->at[i].parent_pid = first.pid;
	cg_sort(family->at + 1, family->count - 1, sizeof(*family->at), by_parent_and_age);
	return grow_tree(family, tree, err) &&
	       (tree->count == family->count || cg_fail(err, CGDIFF_ERR_FORMAT,
							"%s has logs that are their own ancestors, "
							"so pids were used twice; " HOW_TO_RECORD,
							folder));
}

bool cg_family_read(struct cg_family *family, const char *folder, struct cgdiff_error *err)
{
	struct cg_family listed = { 0 };
	const bool ok = list_members(&listed, folder, err) && arrange(&listed, family, folder, err);
	cg_family_free(&listed);
	return ok;
}

void cg_family_free(struct cg_family *family)
{
	for (size_t i = 0; i < family->count; i++) {
		free(family->at[i].path);
		free(family->at[i].command);
	}
	free(family->at);
}
