/* A unified diff of the two trees that `cgdiff show` prints. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/text/text.h"
#include "support/escape.h"

enum {
	REMEMBERED_DEPTHS = 256,
	HEADER_FRAMES = 8
};

struct patch {
	struct report *report;
	struct sink body;  /* Of the open hunk, whose header needs its length. */
	uint64_t lines[2]; /* Taken in so far. */
	struct cgdiff_thread threads[2];
	const char *processes[2];
	const char *stacks[2][REMEMBERED_DEPTHS];

	/* Equal lines that are not yet written: a ring of twice the context, and one. */
	struct tree_line *held;
	size_t held_start, held_count, held_size;

	bool open;
	uint64_t start[2], length[2];
	const char *place[HEADER_FRAMES];
	const char *process;
	size_t place_depth;
	bool place_cut;
};

static void put_line(struct patch *patch, char mark, const struct tree_line *line)
{
	if (mark != ' ')
		set_style(&patch->body, mark == '-' ? STYLE_A : STYLE_B);
	fputc(mark, patch->body.file);
	put_tree_line(&patch->body, line);
	if (mark != ' ')
		set_style(&patch->body, STYLE_PLAIN);
	fputc('\n', patch->body.file);
	patch->length[CGDIFF_A] += mark != '+';
	patch->length[CGDIFF_B] += mark != '-';
}

/* Takes the oldest lines out of the ring, and writes them if a hunk is open. */
static void release_held(struct patch *patch, size_t count)
{
	for (; count > 0; count--, patch->held_count--) {
		if (patch->open)
			put_line(patch, ' ', &patch->held[patch->held_start]);
		patch->held_start = (patch->held_start + 1) % patch->held_size;
	}
}

static bool close_hunk(struct patch *patch)
{
	const struct sink *spool = &patch->report->spool;
	release_held(patch, MIN(patch->held_count, patch->report->settings->context));
	patch->open = false;
	set_style(spool, STYLE_PLACE);
	fputs("@@", spool->file);
	for (int side = 0; side < 2; side++)
		fprintf(spool->file, " %c%" PRIu64 ",%" PRIu64, "-+"[side],
			patch -> start[side] + (patch->length[side] > 0), patch -> length[side]);
	fputs(patch->place_cut ? " @@ ... >" : " @@", spool->file);
	set_style(spool, STYLE_PLAIN);
	for (size_t i = 0; i < patch->place_depth; i++) {
		fputs(i == 0 ? " " : " > ", spool->file);
		put_text(spool->file, patch->place[i]);
	}
	if (patch->process)
		put_process(&(struct document){ spool, &text_renderer }, patch->process);
	fputc('\n', spool->file);
	return spool_drain(&patch->body, spool);
}

static void open_hunk(struct patch *patch, int side, uint32_t depth)
{
	const size_t context = MIN(patch->held_count, patch->report->settings->context);
	release_held(patch, patch->held_count - context);
	patch->open = true;
	for (int own = 0; own < 2; own++) {
		patch->start[own] = patch->lines[own] - context;
		patch->length[own] = 0;
	}
	patch->process = patch->processes[side];
	const uint32_t frames = depth > 0 ? depth - 1 : 0;
	patch->place_depth = MIN(frames, HEADER_FRAMES);
	patch->place_cut = frames > HEADER_FRAMES;
	for (size_t i = 0; i < patch->place_depth; i++)
		patch->place[i] = patch->stacks[side][(frames - patch->place_depth + i + 1) %
						      REMEMBERED_DEPTHS];
}

static void add_change(struct patch *patch, int side, const struct tree_line *line)
{
	if (!patch->open)
		open_hunk(patch, side, line->call.depth);
	release_held(patch, patch->held_count);
	put_line(patch, "-+"[side], line);
	patch->lines[side]++;
}

static bool add_equal(struct patch *patch, const struct tree_line *line)
{
	patch->held[(patch->held_start + patch->held_count++) % patch->held_size] = *line;
	patch->lines[CGDIFF_A]++;
	patch->lines[CGDIFF_B]++;
	if (patch->open && patch->held_count == patch->held_size && !close_hunk(patch))
		return false;
	if (patch->held_count == patch->held_size)
		release_held(patch, 1);
	return true;
}

static bool in_equal_threads(const struct tree_line *a, const struct tree_line *b)
{
	if (a->process && b->process)
		return a->thread.number == b->thread.number && strcmp(a->process, b->process) == 0;
	return a->process == b->process && same_thread(a->thread, b->thread);
}

/* Either line may be NULL. Partners differ as lines under a frame that only one side has. */
static bool add_lines(struct patch *patch, const struct tree_line *a, const struct tree_line *b)
{
	if (a && b && a->call.name == b->call.name && a->call.depth == b->call.depth &&
	    a->call.handler == b->call.handler && in_equal_threads(a, b))
		return add_equal(patch, a);
	if (a)
		add_change(patch, CGDIFF_A, a);
	if (b)
		add_change(patch, CGDIFF_B, b);
	return true;
}

static bool add_pair(struct patch *patch, const struct cgdiff_pair *pair)
{
	struct tree_line headings[2], calls[2];
	const struct tree_line *heading[2] = { NULL, NULL }, *call[2] = { NULL, NULL };
	for (int side = 0; side < 2; side++) {
		if (!pair->call[side].name)
			continue;
		headings[side] = (struct tree_line){ .thread = pair->thread[side],
						     .process = pair->process[side] };
		patch->processes[side] = pair->process[side];
		calls[side] = (struct tree_line){ .call = pair->call[side] };
		heading[side] = same_thread(pair->thread[side], patch->threads[side])
					? NULL
					: &headings[side];
		call[side] = pair->call[side].flags & CGDIFF_CALL_INHERITED ? NULL : &calls[side];
		patch->threads[side] = pair->thread[side];
		patch->stacks[side][pair->call[side].depth % REMEMBERED_DEPTHS] =
			pair->call[side].name;
	}
	return add_lines(patch, heading[0], heading[1]) && add_lines(patch, call[0], call[1]);
}

static bool make_patch(struct patch *patch, struct cgdiff_error *err)
{
	struct cgdiff_pair pair;
	while (has_pulled(patch->report,
			  cgdiff_comparison_next_pair(patch->report->comparison, &pair, err)))
		if (!add_pair(patch, &pair))
			return false;
	return err->status == CGDIFF_OK && (!patch->open || close_hunk(patch));
}

static bool gather(struct report *report, struct cgdiff_error *err)
{
	/* A patch must apply to whole names, even on a terminal. */
	const struct sink model = { .color = report->out.color };
	struct patch patch = { .report = report,
			       .threads = { { 1, 1 }, { 1, 1 } },
			       .held_size = 2 * (size_t)report->settings->context + 1 };
	patch.held = checked(calloc(patch.held_size, sizeof(*patch.held)));
	const bool ok = patch.held && spool_open(&report->spool, &model) &&
			spool_open(&patch.body, &model) && make_patch(&patch, err);
	spool_close(&patch.body);
	free(patch.held);
	return ok;
}

/* Such lines may stand before a patch. "-price: cents: 7" is what A has. */
static void put_finding(const struct sink *out, const struct cgdiff_finding *finding)
{
	fprintf(out->file, "%s: ", finding->kind);
	put_text(out->file, finding->sentence);
	fputc('\n', out->file);
	for (int side = 0; side < 2; side++) {
		const char *const parts[] = { finding->function, finding->name,
					      finding->text[side] };
		if (!finding->text[side])
			continue;
		set_style(out, side == CGDIFF_A ? STYLE_A : STYLE_B);
		fputc("-+"[side], out -> file);
		for (size_t i = 0; i < COUNT(parts); i++)
			if (parts[i]) {
				put_text(out->file, parts[i]);
				fputs(i + 1 < COUNT(parts) ? ": " : "", out->file);
			}
		set_style(out, STYLE_PLAIN);
		fputc('\n', out->file);
	}
}

static bool write_report(struct report *report)
{
	const struct cgdiff_summary *summary = report->summary;
	const bool has_patch = summary->first && ftello(report->spool.file) > 0;
	if (summary->verdict && (summary->limit_count > 0 || !summary->same))
		warn_user("%s", summary->verdict);
	for (size_t i = 0; i < summary->first_count; i++) {
		const struct cgdiff_finding *finding = summary->firsts[i];
		if (has_patch && finding == summary->first)
			continue;
		if (summary->lead &&
		    (finding->aspect & (CGDIFF_DECISIVE_ASPECTS | CGDIFF_ASPECT_COUNTS)))
			put_finding(&report->out, finding);
		else
			warn_user("%s", finding->sentence);
	}
	for (int side = 0; has_patch && side < 2; side++) {
		fputs(side == CGDIFF_A ? "--- " : "+++ ", report->out.file);
		put_text(report->out.file, report->inputs[side]->path);
		fputc('\n', report->out.file);
	}
	return !has_patch || spool_drain(&report->spool, &report->out);
}

const struct report_format unified_format = { .gather = gather, .write = write_report };
