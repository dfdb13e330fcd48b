#include "report/model/model.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool gather_hunks(struct report *report, uint64_t most,
		  void (*keep)(struct report *, const struct cgdiff_hunk *,
			       const struct cgdiff_explanation *),
		  struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk;
	const struct cgdiff_explanation *explanation;
	while (has_pulled(report, cgdiff_comparison_next(report->comparison, &hunk, err))) {
		if (report->hunks_kept == most)
			continue;
		if (cgdiff_comparison_explain(report->comparison, &explanation, err) != CGDIFF_OK ||
		    (!report->spool.file && !spool_open(&report->spool, &report->out)))
			return false;
		keep(report, hunk, explanation);
		report->hunks_kept++;
	}
	return err->status == CGDIFF_OK;
}

const char *shown_path(const char *file)
{
	char here[PATH_MAX];
	const size_t length = file && getcwd(here, sizeof(here)) ? strlen(here) : 0;
	return length > 1 && strncmp(file, here, length) == 0 && file[length] == '/'
		       ? file + length + 1
		       : file;
}
