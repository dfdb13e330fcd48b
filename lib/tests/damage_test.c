/* A stored trace is altered or cut at every byte. It gets the right verdict or none. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum verdict {
	SAME,
	DIVERGED,
	TROUBLE
};

struct bytes {
	char *at;
	size_t length;
};

static const struct row {
	const char *name, *path;
	bool every_byte_counts; /* A gzip header has a time in it, and a zstd frame spare bits. */
	const char *feature;
} rows[] = {
	{ "dump", TESTDATA "/damage/run.cgd", true, "zstd" },
	{ "zstd", TESTDATA "/damage/run.log.zst", false, "zstd" },
	{ "gzip", TESTDATA "/damage/run.log.gz", false, "gzip" },
};

static enum verdict compare(struct bytes stored, const char *other, enum cgdiff_extent extent)
{
	/* By name, as only then does a dump offer its digest. */
	const int fd = descriptor_of(stored.at, stored.length);
	char path[32];
	snprintf(path, sizeof(path), "/dev/fd/%d", fd);
	const struct cgdiff_compare_options options = { .size = sizeof(options), .extent = extent };
	struct cgdiff_error err = { 0 };
	struct cgdiff_trace *a = NULL, *b = NULL;
	struct cgdiff_comparison *comparison = NULL;
	const struct cgdiff_summary *summary;
	enum verdict verdict = TROUBLE;
	assert_ok(cgdiff_trace_open(&b, other, NULL, &err), err);
	if (cgdiff_trace_open(&a, path, NULL, &err) == CGDIFF_OK &&
	    cgdiff_comparison_new(&comparison, a, b, &options, &err) == CGDIFF_OK &&
	    cgdiff_comparison_finish(comparison, &summary, &err) == CGDIFF_OK)
		verdict = summary->same ? SAME : DIVERGED;
	else
		assert_contains(err.message, path);
	cgdiff_comparison_free(comparison);
	cgdiff_trace_close(a);
	cgdiff_trace_close(b);
	close(fd);
	return verdict;
}

static void check_verdicts(const struct row *row, struct bytes stored, size_t at, bool may_pass)
{
	const struct {
		const char *other;
		enum cgdiff_extent extent;
		enum verdict right;
	} cases[] = {
		{ row->path, CGDIFF_EXTENT_WHOLE, SAME },
		{ row->path, CGDIFF_EXTENT_VERDICT, SAME },
		{ TESTDATA "/damage/other.log", CGDIFF_EXTENT_FIRST, DIVERGED },
	};
	for (size_t i = 0; i < ROW_COUNT(cases); i++) {
		const enum verdict verdict = compare(stored, cases[i].other, cases[i].extent);
		if (at == SIZE_MAX)
			assert_int_equal(verdict, cases[i].right);
		else if (verdict != TROUBLE && !(may_pass && verdict == cases[i].right))
			fail_msg("damage at byte %zu gives verdict %d in case %zu", at, verdict, i);
	}
}

static void check_row(void **state)
{
	const struct row *row = *state;
	if (!strstr(cgdiff_features(), row->feature))
		skip();
	struct bytes stored;
	stored.at = read_whole(row->path, &stored.length);
	check_verdicts(row, stored, SIZE_MAX, true);
	for (size_t at = 0; at < stored.length; at++) {
		const char original = stored.at[at];
		stored.at[at] = (char)(original ^ 1 << at % 8);
		check_verdicts(row, stored, at, !row->every_byte_counts);
		stored.at[at] = (char)~original;
		check_verdicts(row, stored, at, !row->every_byte_counts);
		stored.at[at] = original;
		check_verdicts(row, (struct bytes){ stored.at, at }, at, false);
	}
	free(stored.at);
}

int main(void)
{
	return run_rows(rows, check_row);
}
