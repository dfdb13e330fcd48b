/* A suite, what became of each of its pairs, and the steps from the one to the other. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include <pthread.h>

#include "batch/saved_report.h"
#include "batch/suite.h"
#include "report/report.h"

enum verdict {
	VERDICT_SAME = CGDIFF_SAME,
	VERDICT_DIVERGED = CGDIFF_DIVERGED,
	VERDICT_UNKNOWN = CGDIFF_UNKNOWN,
	VERDICT_MISSING,
	VERDICT_ERROR,
	VERDICTS
};

struct outcome {
	enum verdict verdict;
	char *message;   /* One sentence on why it is not the same, or on the limits of a "same". */
	char *new_cases; /* Likewise, on its new test cases; or NULL. */
	char *short_message; /* The same with its names shortened, if the pair diverged. */
	const char *updated; /* The baseline that was written, or NULL. The pair owns it. */
	bool was_pruned;
	struct cgdiff_case *cases; /* Their texts are in `case_texts`. */
	size_t case_count;
	struct string_list case_texts;
	struct string_list warnings;
	struct saved_report report; /* In the batch's format. */
	struct saved_report plain;  /* As text, for JUnit. */

	/* For a pair that diverged. */
	const char *kind;
	char *place;          /* The function around its first difference, or NULL. */
	char *signature;      /* Equal for the pairs of one group. */
	uint64_t differences; /* 0 if they were not counted. */
	size_t group;
};

/* Pairs that first diverge at one place, in the suite's order. */
struct group {
	const struct outcome *const *members;
	size_t count;
};

/* A rule counts as idle only if it is so in every pair. */
struct idle_rule {
	size_t pairs;
	size_t first_pair;
	char *message; /* The first pair's. */
};

/* The lists that follow the groups in a report. */
enum section {
	SECTION_MISSING,
	SECTION_ERRORS,
	SECTION_UNKNOWN,
	SECTION_LIMITED,
	SECTION_NEW_CASES,
	SECTION_UPDATED,
	SECTION_PRUNED,
	SECTIONS
};

extern const char *const section_titles[SECTIONS];
/* What a section says of a pair, or NULL if it does not list it. */
const char *entry_of(const struct outcome *outcome, enum section section);

size_t count_cases(const struct outcome *outcome, enum cgdiff_case_verdict verdict);
const char *what_was_accepted(const struct outcome *outcome);

/* The baselines are now as the fresh traces, so the pair fails nothing. */
static inline bool is_settled(const struct outcome *outcome)
{
	return outcome->updated || outcome->was_pruned;
}

struct batch;

struct batch_format {
	bool (*write)(const struct batch *batch, const struct sink *out);
	bool reports_same_pairs;
};

extern const struct batch_format text_batch, json_batch, unified_batch, html_batch;
bool write_junit(const struct batch *batch, const struct sink *out);

struct batch {
	struct compare_settings settings;
	const struct batch_format *format; /* NULL if no report is wanted. */
	bool junit, update, prune;
	bool has_single_reports; /* Each is whole, and no part of a page. */
	struct suite suite;

	struct outcome *outcomes;     /* One for each pair. */
	struct idle_rule *idle_rules; /* One for each rule. */
	pthread_mutex_t lock;         /* Guards those. */
	struct sink *spools;          /* Hold the saved reports: one for each job. */
	size_t spool_count;
	bool would_replace_binary; /* An output is a program that some trace names. */

	size_t tally[VERDICTS], entries[SECTIONS];
	size_t open_tally[VERDICTS];     /* Of those that are not settled. */
	const struct outcome **diverged; /* Backs the groups. */
	struct group *groups;            /* Largest first. */
	size_t group_count;
};

/* Fills in every outcome, on `jobs` threads or with 0 one for each core. The pairs' reports are
 * written like `model`. */
bool compare_pairs(struct batch *batch, size_t jobs, const struct sink *model);
/* Fills in one outcome. Whatever goes wrong becomes its verdict. */
void compare_pair_at(struct batch *batch, size_t index, const struct sink *spool);
/* Makes the outcome an error. Takes `message` over. */
void fail_pair(struct outcome *outcome, char *message);
/* Adds the warnings that the outcome does not have yet. */
bool keep_warnings(struct outcome *outcome, const struct cgdiff_caveats *caveats);

/* For --update. Gives a problem to each pair whose baseline another pair reads too. */
bool refuse_shared_baselines(struct suite *suite);
/* Stores B's trace as the baseline, unless the pair is the same and has no new case. With `prune`,
 * removes a baseline that has no such trace. A refusal makes the pair an error. */
void update_baseline(const struct batch *batch, size_t index);

/* Tallies the outcomes and groups them. */
bool sum_up(struct batch *batch);
void batch_free(struct batch *batch);

static inline const struct suite_pair *pair_of(const struct batch *batch,
					       const struct outcome *outcome)
{
	return &batch->suite.pairs[outcome - batch->outcomes];
}

/* Stands in for a message that there was no memory for. */
static inline const char *message_of(const struct outcome *outcome)
{
	return outcome->message ? outcome->message : "out of memory";
}

/* "12 pairs: 7 same (2 with limits), 4 diverged in 2 groups, 1 missing." */
void put_tally(FILE *file, const struct batch *batch);

#endif
