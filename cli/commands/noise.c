#include "commands/noise.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/report.h"
#include "support/progress.h"

enum {
	MOST_ROUNDS = 64
};

static bool add_path(void *target, const struct cli_option *option, const char *value)
{
	(void)option;
	return string_list_add(&((struct noise_settings *)target)->paths,
			       format_string("%s", value));
}

const struct cli_option noise_options[] = {
	{ 0, "noise", "TRACE", "another good run: discount where it differs from A", add_path, 0 },
	{ 0, "save-rules", "FILE", "write what --noise discounts as rules", set_string,
	  offsetof(struct noise_settings, rules_output) },
	{ 0 },
};

/* A trace that is read once for each round. A pipe's bytes are kept in a scratch file for that. */
struct rereadable {
	const char *path, *jit_map;
	struct sink copy;
};

static bool keep_if_piped(struct rereadable *input)
{
	struct stat status;
	const bool is_stdin = strcmp(input->path, "-") == 0;
	if (!is_stdin &&
	    (stat(input->path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return true;
	if (!spool_open(&input->copy, &(struct sink){ 0 }))
		return false;
	FILE *from = is_stdin ? stdin : fopen(input->path, "rb");
	char bytes[1 << 16];
	for (size_t count; from && (count = fread(bytes, 1, sizeof(bytes), from)) > 0 &&
			   fwrite(bytes, 1, count, input->copy.file) == count;)
		continue;
	const bool ok =
		from && !ferror(from) && fflush(input->copy.file) == 0 && !ferror(input->copy.file);
	if (!ok)
		complain("cannot copy %s to a scratch file (TMPDIR picks the folder): %s",
			 input->path, strerror(errno));
	if (from && !is_stdin)
		fclose(from);
	return ok;
}

static bool reopen(const struct rereadable *input, struct cgdiff_trace **trace)
{
	if (!input->copy.file)
		return open_trace(trace, input->path, input->jit_map);
	const struct cgdiff_trace_options options = { .size = sizeof(options),
						      .jit_map = input->jit_map };
	struct cgdiff_error err;
	const int fd = fileno(input->copy.file);
	lseek(fd, 0, SEEK_SET);
	return succeeded(cgdiff_trace_open_fd(trace, fd, input->path, &options, &err), &err);
}

static bool learn_from(const struct view_settings *settings, const struct rereadable *good,
		       const char *path)
{
	const struct cgdiff_view view = view_of(settings);
	struct rereadable other = { .path = path };
	struct cgdiff_error err = { 0 };
	enum cgdiff_status status = CGDIFF_OK;
	bool ok = keep_if_piped(&other);
	for (int round = 0; ok && status == CGDIFF_OK && round < MOST_ROUNDS; round++) {
		struct cgdiff_trace *a = NULL, *b = NULL;
		struct progress progress;
		ok = reopen(good, &a) && reopen(&other, &b);
		if (ok) {
			progress_start(&progress, a, b);
			/* What one of them was pruned of is no noise. */
			if ((status = cgdiff_rules_inherit(settings->rules, a, &err)) ==
				    CGDIFF_OK &&
			    (status = cgdiff_rules_inherit(settings->rules, b, &err)) == CGDIFF_OK)
				status = cgdiff_rules_learn(settings->rules, a, b, &view, &err);
			progress_stop(&progress);
		}
		cgdiff_trace_close(a);
		cgdiff_trace_close(b);
	}
	spool_close(&other.copy);
	if (ok && status == CGDIFF_OK)
		warn_user("some of the noise in %s is left after %d rounds of learning", path,
			  MOST_ROUNDS);
	return ok && (status == CGDIFF_END || succeeded(status, &err));
}

static void put_rules(FILE *file, const struct cgdiff_rules *rules, bool learnt,
		      const char *heading)
{
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++) {
		if (cgdiff_rules_is_learnt(rules, i) != learnt)
			continue;
		fprintf(file, "%s%s\n", heading, cgdiff_rules_text(rules, i));
		heading = "";
	}
}

static bool save_rules(const struct cgdiff_rules *rules, const char *path)
{
	struct sink out;
	if (!sink_open(&out, path, COLOR_NEVER))
		return false;
	fputs("# Rules for cgdiff --rules; see cgdiff-rules(5).\n", out.file);
	put_rules(out.file, rules, false, "\n# Given:\n");
	put_rules(out.file, rules, true,
		  "\n# Learnt from how good runs differ. Each also hides any real change there:\n");
	return sink_close(&out, true);
}

static bool list_noise(void *context, struct report *report, const struct cgdiff_error *err)
{
	const struct cgdiff_rules *rules = context;
	const struct cgdiff_summary *summary = report->summary;
	struct findings *findings = &report->findings;
	(void)err;
	for (size_t i = 0; summary && i < cgdiff_rules_count(rules); i++)
		if (cgdiff_rules_is_learnt(rules, i) &&
		    !string_list_add(&findings->noise,
				     format_string("%s", cgdiff_rules_text(rules, i))))
			return false;
	if (findings->noise.count == 0 || !summary ||
	    summary->hidden[CGDIFF_A].by_rules <= summary->compared[CGDIFF_A])
		return true;
	return string_list_add(
		&findings->warnings,
		format_string("with the noise discounted, under half of A's calls were compared"));
}

static bool check_settings(const struct compare_settings *settings,
			   const struct noise_settings *noise, char *const paths[2])
{
	const int count = (int)noise->paths.count;
	int from_stdin = (strcmp(paths[CGDIFF_A], "-") == 0) + (strcmp(paths[CGDIFF_B], "-") == 0);
	for (int i = 0; i < count; i++)
		from_stdin += strcmp(noise->paths.at[i], "-") == 0;
	if (count == 0 || from_stdin > 1) {
		complain(count ? "only one trace can be standard input"
			       : "--save-rules needs --noise with another good run to learn from");
		return false;
	}
	return spares_inputs(settings->output, noise->paths.at, count) &&
	       spares_inputs(noise->rules_output, noise->paths.at, count) &&
	       spares_inputs(noise->rules_output, paths, 2);
}

enum exit_status compare_without_noise(struct compare_settings *settings,
				       const struct noise_settings *noise, char *const paths[2])
{
	struct rereadable good = { .path = paths[CGDIFF_A],
				   .jit_map = settings->jit_maps[CGDIFF_A] };
	struct cgdiff_trace *traces[2] = { NULL, NULL };
	bool ok = check_settings(settings, noise, paths) && need_rules(&settings->view) &&
		  open_trace(&traces[CGDIFF_B], paths[CGDIFF_B], settings->jit_maps[CGDIFF_B]) &&
		  keep_if_piped(&good);
	for (size_t i = 0; ok && i < noise->paths.count; i++)
		ok = learn_from(&settings->view, &good, noise->paths.at[i]);
	ok = ok &&
	     (!noise->rules_output || save_rules(settings->view.rules, noise->rules_output)) &&
	     reopen(&good, &traces[CGDIFF_A]);
	const struct report_hooks hooks = { .context = settings->view.rules,
					    .after_reading = list_noise };
	const enum exit_status status =
		ok ? compare_and_report(settings, traces, &hooks) : EXIT_TROUBLE;
	cgdiff_trace_close(traces[CGDIFF_A]);
	cgdiff_trace_close(traces[CGDIFF_B]);
	spool_close(&good.copy);
	return status;
}
