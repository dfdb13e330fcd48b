#define _GNU_SOURCE /* memfd_create */
#include "support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_fail(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
	abort();
}

struct fuzz_file fuzz_file_open(const void *bytes, size_t length)
{
	struct fuzz_file file = { .fd = memfd_create("fuzz", MFD_CLOEXEC) };
	fuzz_require(file.fd >= 0);
	fuzz_require(length == 0 || pwrite(file.fd, bytes, length, 0) == (ssize_t)length);
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

void fuzz_file_close(const struct fuzz_file *file)
{
	fuzz_require(close(file->fd) == 0);
}

void fuzz_touch(const char *text)
{
	const volatile size_t length = text ? strlen(text) : 0;
	(void)length;
}

static void touch_all(const char *const *texts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fuzz_touch(texts[i]);
}

static void touch_call(const struct cgdiff_call *call)
{
	fuzz_touch(call->name);
	fuzz_touch(call->object);
	fuzz_touch(call->handler);
}

static void touch_caveats(const struct cgdiff_caveats *caveats)
{
	touch_all(caveats->warnings, caveats->warning_count);
	for (size_t i = 0; i < caveats->count; i++)
		fuzz_touch(caveats->all[i].text);
}

static void touch_explanation(const struct cgdiff_explanation *explanation)
{
	fuzz_require(explanation->sentence[0] != '\0');
	fuzz_touch(explanation->sentence);
	for (size_t i = 0; i < explanation->row_count; i++)
		touch_call(&explanation->rows[i].call);
}

static void touch_finding(const struct cgdiff_finding *finding)
{
	fuzz_touch(finding->sentence);
	fuzz_touch(finding->signature);
	fuzz_touch(finding->function);
	for (const struct cgdiff_span *name = finding->names; name && name->length > 0; name++)
		fuzz_require(name->start + name->length <= strlen(finding->sentence));
	for (size_t i = 0; i < finding->stack_depth; i++)
		touch_call(&finding->stack[i].call);
	for (size_t i = 0; i < finding->hint_count; i++)
		fuzz_touch(finding->hints[i].sentence);
	if (finding->hunk) {
		touch_all(finding->hunk->stack, finding->hunk->stack_depth);
		touch_explanation(finding->explanation);
	}
	for (int side = CGDIFF_A; side <= CGDIFF_B; side++)
		for (size_t i = 0; finding->side[side] && i < finding->side[side]->stack_depth; i++)
			touch_call(&finding->side[side]->stack[i].call);
}

static void touch_summary(const struct cgdiff_summary *summary)
{

	for (size_t i = 0; i < summary->group_count; i++) {
		fuzz_touch(summary->groups[i].place);
		fuzz_touch(summary->groups[i].sentence);
	}
	for (size_t i = 0; i < summary->count_count; i++)
		fuzz_touch(summary->counts[i].name);
	for (size_t i = 0; i < summary->first_count; i++)
		for (const struct cgdiff_finding *first = summary->firsts[i]; first;
		     first = first->cause)
			touch_finding(first);
	touch_caveats(summary->caveats);
}

static void close_trace(struct cgdiff_trace *trace)
{
	if (trace) {
		const struct cgdiff_trace_info *info = cgdiff_trace_info(trace);
		fuzz_touch(info->command);
		fuzz_touch(info->signal);
		fuzz_touch(info->crash_report);
	}
	cgdiff_trace_close(trace);
}

static void require_reason(enum cgdiff_status status, const struct cgdiff_error *err)
{
	fuzz_require(status <= CGDIFF_END || (err->status == status && err->message[0] != '\0'));
}

enum cgdiff_status fuzz_read(const char *path, const struct cgdiff_trace_options *options,
			     const struct cgdiff_view *view)
{
	struct cgdiff_error err = { 0 };
	struct cgdiff_trace *trace = NULL;
	struct cgdiff_cursor *cursor = NULL;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	enum cgdiff_status status = cgdiff_trace_open(&trace, path, options, &err);
	if (status == CGDIFF_OK)
		status = cgdiff_cursor_new(&cursor, trace, view, &err);
	while (status == CGDIFF_OK &&
	       (status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK) {
		fuzz_require(call.name && call.object && call.depth >= 1);
		touch_call(&call);
	}
	if (status == CGDIFF_END)
		touch_caveats(cgdiff_cursor_caveats(cursor));
	require_reason(status, &err);
	cgdiff_cursor_free(cursor);
	close_trace(trace);
	return status;
}

static enum cgdiff_status explain_all(struct cgdiff_comparison *comparison,
				      struct cgdiff_error *err)
{
	const struct cgdiff_hunk *hunk;
	const struct cgdiff_explanation *explanation;
	enum cgdiff_status status;
	while ((status = cgdiff_comparison_next(comparison, &hunk, err)) == CGDIFF_OK &&
	       (status = cgdiff_comparison_explain(comparison, &explanation, err)) == CGDIFF_OK) {
		touch_all(hunk->stack, hunk->stack_depth);
		fuzz_touch(hunk->side[CGDIFF_A].name);
		fuzz_touch(hunk->side[CGDIFF_B].name);
		touch_explanation(explanation);
	}
	return status;
}

int fuzz_compare(const char *path_a, const char *path_b,
		 const struct cgdiff_compare_options *options)
{
	struct cgdiff_error err = { 0 };
	struct cgdiff_trace *a = NULL, *b = NULL;
	struct cgdiff_comparison *comparison = NULL;
	const struct cgdiff_summary *summary;
	int verdict = 2;
	enum cgdiff_status status;
	if ((status = cgdiff_trace_open(&a, path_a, NULL, &err)) == CGDIFF_OK &&
	    (status = cgdiff_trace_open(&b, path_b, NULL, &err)) == CGDIFF_OK &&
	    (status = cgdiff_comparison_new(&comparison, a, b, options, &err)) == CGDIFF_OK &&
	    (status = explain_all(comparison, &err)) == CGDIFF_END &&
	    (status = cgdiff_comparison_finish(comparison, &summary, &err)) == CGDIFF_OK) {
		verdict = summary->same ? 0 : 1;
		if (!options || options->extent != CGDIFF_EXTENT_VERDICT) {
			bool differs = false;
			const uint64_t decisive = options && options->decisive
							  ? options->decisive
							  : CGDIFF_DECISIVE_ASPECTS;
			for (size_t i = 0; i < summary->first_count; i++) {
				fuzz_touch(summary->firsts[i]->sentence);
				differs |= summary->firsts[i]->aspect & decisive &
					   ~(uint64_t)CGDIFF_ASPECT_CALLS;
			}
			differs |= summary->first && (decisive & CGDIFF_ASPECT_CALLS);
			fuzz_require(summary->outcome == CGDIFF_DIVERGED ? differs
				     : summary->same                     ? !differs
						     : summary->limit_count > 0);
			touch_summary(summary);
		}
	}
	require_reason(status, &err);
	cgdiff_comparison_free(comparison);
	close_trace(a);
	close_trace(b);
	return verdict;
}
