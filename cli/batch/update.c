/* --update: B's trace becomes the baseline, as a dump, unless that would lose something. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "batch/batch.h"

static const char *baseline_of(const struct suite_pair *pair)
{
	return pair->paths[CGDIFF_A] ? pair->paths[CGDIFF_A] : pair->dump_path;
}

/* A file that a pair reads. */
struct use {
	char *path; /* One name for it however it is spelt, if it exists. */
	struct suite_pair *pair;
	bool is_baseline;
};

static int by_path(const void *left, const void *right)
{
	return strcmp(((const struct use *)left)->path, ((const struct use *)right)->path);
}

bool refuse_shared_baselines(struct suite *suite)
{
	struct use *uses = checked(calloc(2 * suite->count + 1, sizeof(*uses)));
	bool ok = uses != NULL;
	size_t count = 0;
	for (size_t i = 0; ok && i < 2 * suite->count; i++) {
		struct suite_pair *pair = &suite->pairs[i / 2];
		const char *path = i % 2 == CGDIFF_A ? baseline_of(pair) : pair->paths[CGDIFF_B];
		if (pair->problem || !path)
			continue;
		char *resolved = realpath(path, NULL);
		uses[count] = (struct use){ resolved ? resolved : checked(strdup(path)), pair,
					    i % 2 == CGDIFF_A };
		ok = uses[count++].path != NULL;
	}
	if (ok)
		qsort(uses, count, sizeof(*uses), by_path);
	for (struct use *use = uses; ok && use < uses + count; use++)
		if (use->is_baseline && ((use > uses && by_path(use - 1, use) == 0) ||
					 (use + 1 < uses + count && by_path(use, use + 1) == 0)))
			ok = set_problem(
				use->pair,
				format_string("%s is used more than once, so it cannot be updated",
					      baseline_of(use->pair)));
	while (count > 0)
		free(uses[--count].path);
	free(uses);
	return ok;
}

/* A trace that has been compared with itself, which shows its holes as any comparison would. */
struct examined {
	struct cgdiff_trace *traces[2];
	struct cgdiff_comparison *comparison;
	const struct cgdiff_summary *summary;
	struct cgdiff_trace *trace; /* As it was read. */
	struct cgdiff_trace_info info;
};

static bool examine(struct examined *out, const char *path, struct view_settings settings,
		    struct cgdiff_error *err)
{
	settings.rules = NULL;
	const struct cgdiff_view view = view_of(&settings);
	const struct cgdiff_compare_options options = { .size = sizeof(options),
							.view = &view,
							.whole_runs = true };
	if (cgdiff_trace_open(&out->traces[0], path, NULL, err) != CGDIFF_OK ||
	    cgdiff_trace_open(&out->traces[1], path, NULL, err) != CGDIFF_OK ||
	    cgdiff_comparison_new(&out->comparison, out->traces[0], out->traces[1], &options,
				  err) != CGDIFF_OK ||
	    cgdiff_comparison_finish(out->comparison, &out->summary, err) != CGDIFF_OK)
		return false;
	out->trace = out->summary->traces[CGDIFF_A];
	out->info = *cgdiff_trace_info(out->trace);
	return true;
}

static void examined_free(const struct examined *examined)
{
	cgdiff_comparison_free(examined->comparison);
	cgdiff_trace_close(examined->traces[0]);
	cgdiff_trace_close(examined->traces[1]);
}

static const struct cgdiff_limit *find_limit(const struct examined *trace, enum cgdiff_doubt kind)
{
	const struct cgdiff_caveats *caveats = trace->summary->caveats;
	for (size_t i = 0; i < caveats->count; i++)
		if (caveats->all[i].kind == kind)
			return &caveats->all[i];
	return NULL;
}

/* A value of this fact that one trace has and the other lacks, or NULL. */
static const char *find_extra_fact(const struct examined *one, const struct examined *other,
				   const char *key)
{
	const char *value, *match;
	for (size_t at = 0; (value = cgdiff_trace_fact(one->trace, key, &at));) {
		size_t position = 0;
		while ((match = cgdiff_trace_fact(other->trace, key, &position)) &&
		       strcmp(match, value) != 0)
			continue;
		if (!match)
			return value;
	}
	return NULL;
}

static bool has_system_calls(const struct examined *examined)
{
	struct cgdiff_call symbol;
	for (size_t i = 0; cgdiff_trace_symbol(examined->trace, i, &symbol); i++)
		if (strcmp(symbol.object, "(kernel)") == 0)
			return true;
	return false;
}

/* A trace has the same broken lines as itself, so that comparison shows no hole for them. */
static bool has_broken_lines(const struct examined *examined)
{
	const char *limit;
	for (size_t at = 0; (limit = cgdiff_trace_fact(examined->trace, "limit", &at));)
		if (strstr(limit, " BROKEN_LINES "))
			return true;
	return false;
}

#define refuse(outcome, ...) (fail_pair(outcome, format_string("not updated: " __VA_ARGS__)), false)
#define IF_MEANT "; if that is meant, store it with `cgdiff pack`"

/* `old` is NULL for a new pair. A crash may only replace the same crash, as in a death test. */
static bool is_whole(const struct examined *fresh, const struct examined *old, uint32_t accepted,
		     struct outcome *outcome)
{
	const struct cgdiff_caveats *caveats = fresh->summary->caveats;
	for (const struct cgdiff_limit *limit = caveats->all; limit < caveats->all + caveats->count;
	     limit++)
		if (limit->hole && !(accepted >> limit->kind & 1))
			return refuse(outcome, "%s; record it again, or add --accept %s",
				      limit->text, cgdiff_doubt_name(limit->kind));
	if (!(accepted >> CGDIFF_DOUBT_MISSING_CALLS & 1) && has_broken_lines(fresh))
		return refuse(outcome, "%s has broken lines; record it again, or add --accept %s",
			      fresh->info.path, cgdiff_doubt_name(CGDIFF_DOUBT_MISSING_CALLS));
	if (fresh->info.exit_status > 0 && cgdiff_trace_fact(fresh->trace, "test", &(size_t){ 0 }))
		return refuse(outcome, "%s is of a test that failed or was skipped",
			      fresh->info.path);
	const char *signal = fresh->info.signal;
	return !signal || (old && old->info.signal && strcmp(signal, old->info.signal) == 0) ||
	       refuse(outcome, "%s is of a run that crashed with %s" IF_MEANT, fresh->info.path,
		      signal);
}

static bool holds_as_much(const struct examined *fresh, const struct examined *old,
			  struct outcome *outcome)
{
	const char *path = fresh->info.path, *kept = find_extra_fact(old, fresh, "keeps"),
		   *rule = find_extra_fact(fresh, old, "rule");
	if (!kept && old->info.has_counts && !fresh->info.has_counts)
		kept = "counts";
	if (kept)
		return refuse(outcome,
			      "the baseline holds %s, which %s lacks; record it with --keep %s",
			      kept, path, kept);
	if (rule)
		return refuse(outcome, "%s was pruned by '%s', and the baseline was not" IF_MEANT,
			      path, rule);
	const char *lacking = NULL;
	if (old->info.processes > 1 && find_limit(fresh, CGDIFF_DOUBT_CHILDREN))
		lacking = "child processes";
	else if (find_limit(fresh, CGDIFF_DOUBT_CUT_OFF) && !find_limit(old, CGDIFF_DOUBT_CUT_OFF))
		lacking = "the end of the run";
	else if (find_extra_fact(fresh, old, "partial"))
		lacking = "the calls outside a scope or during a pause";
	else if (old->info.exit_status >= 0 && fresh->info.exit_status < 0)
		lacking = "the exit status";
	else if (has_system_calls(old) && !has_system_calls(fresh))
		lacking = "system calls";
	return !lacking ||
	       refuse(outcome, "the baseline holds %s, which %s lacks" IF_MEANT, lacking, path);
}

/* The new dump is pruned as the old trace was, if there is one. */
static bool pack_like(struct view_settings settings, const struct examined *old, const char *source,
		      char *target, struct outcome *outcome)
{
	struct cgdiff_trace *trace = NULL;
	const struct cgdiff_caveats *caveats;
	struct cgdiff_error err;
	make_parent_folders(target);
	bool ok = cgdiff_rules_new(&settings.rules, &err) == CGDIFF_OK &&
		  (!old || cgdiff_rules_inherit(settings.rules, old->trace, &err) == CGDIFF_OK) &&
		  cgdiff_trace_open(&trace, source, NULL, &err) == CGDIFF_OK;
	const struct cgdiff_view view = view_of(&settings);
	ok = (ok && cgdiff_pack(trace, target, &view, &caveats, &err) == CGDIFF_OK) ||
	     refuse(outcome, "%s", err.message);
	if (ok && !keep_warnings(outcome, caveats))
		fail_pair(outcome, NULL);
	cgdiff_trace_close(trace);
	cgdiff_rules_free(settings.rules);
	return ok;
}

static void replace_baseline(const struct batch *batch, const struct suite_pair *pair,
			     const struct examined *fresh, const struct examined *old,
			     struct outcome *outcome)
{
	const bool replaces = old && old->info.format == CGDIFF_FORMAT_DUMP;
	char *target = replaces ? pair->paths[CGDIFF_A] : pair->dump_path;
	struct stat file;
	if (!replaces && lstat(target, &file) == 0) {
		(void)refuse(outcome, "%s is not a dump, so it is left as it is; move it away",
			     target);
		return;
	}
	if (!is_whole(fresh, old, batch->settings.accepted, outcome) ||
	    (old && !holds_as_much(fresh, old, outcome)) ||
	    !pack_like(batch->settings.view, old, pair->paths[CGDIFF_B], target, outcome))
		return;
	outcome->updated = target;
	const int status = fresh->info.exit_status;
	if (status > 0 && !(old && old->info.exit_status == status))
		string_list_add(
			&outcome->warnings,
			format_string("%s now holds a run that exits with %d", target, status));
}

/* Only a dump is ours to remove. */
static void prune_baseline(const char *path, struct outcome *outcome)
{
	struct cgdiff_trace *trace = NULL;
	char reason[128] = "it is not a dump";
	const bool is_dump = cgdiff_trace_open(&trace, path, NULL, NULL) == CGDIFF_OK &&
			     cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_DUMP;
	cgdiff_trace_close(trace);
	outcome->was_pruned = is_dump && unlink(path) == 0;
	if (is_dump && !outcome->was_pruned)
		strerror_r(errno, reason, sizeof(reason));
	if (!outcome->was_pruned)
		fail_pair(outcome, format_string("%s is not removed: %s", path, reason));
}

void update_baseline(const struct batch *batch, size_t index)
{
	const struct suite_pair *pair = &batch->suite.pairs[index];
	struct outcome *outcome = &batch->outcomes[index];
	if (batch->prune && outcome->verdict == VERDICT_MISSING && !pair->paths[CGDIFF_B])
		prune_baseline(pair->paths[CGDIFF_A], outcome);
	if ((outcome->verdict == VERDICT_SAME && !outcome->new_cases) ||
	    outcome->verdict == VERDICT_ERROR || !pair->paths[CGDIFF_B])
		return;
	struct examined sides[2] = { 0 };
	struct cgdiff_error err;
	bool ok = true;
	for (int side = 0; ok && side < 2; side++) {
		const char *path = pair->paths[side];
		if (path && is_special_file(path))
			ok = refuse(outcome, "%s can be read only once", path);
		else if (path && !examine(&sides[side], path, batch->settings.view, &err))
			ok = refuse(outcome, "%s", err.message);
	}
	if (ok)
		replace_baseline(batch, pair, &sides[CGDIFF_B],
				 pair->paths[CGDIFF_A] ? &sides[CGDIFF_A] : NULL, outcome);
	examined_free(&sides[CGDIFF_A]);
	examined_free(&sides[CGDIFF_B]);
}
