/* A batch as text: each group explained once. Or as one unified diff after another. */
#include "batch/batch.h"
#include "report/tree.h"
#include "support/escape.h"

enum {
	WIDEST_ALIGNED_NAME = 48
};

static void put_group_heading(const struct sink *out, const struct batch *batch, size_t index)
{
	const struct group *group = &batch->groups[index];
	set_style(out, STYLE_BOLD);
	fputs("== ", out->file);
	if (batch->group_count > 1)
		fprintf(out->file, "Group %s of %s: ", cgdiff_cardinal(index + 1).text,
			cgdiff_cardinal(batch->group_count).text);
	fprintf(out->file, "%s pair%s", cgdiff_cardinal(group->count).text,
		group->count == 1 ? " diverges" : "s diverge");
	if (group->members[0]->place) {
		fputs(" in ", out->file);
		put_name(out->file, group->members[0]->place, name_room(out, 48));
	}
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
}

/* The counts show which pairs hold more than the difference that the group shares. */
static void put_members(FILE *file, const struct batch *batch, const struct group *group)
{
	size_t widest = 0;
	for (size_t i = 0; i < group->count; i++) {
		const size_t width = put_text(NULL, pair_of(batch, group->members[i])->name);
		widest = MAX(widest, MIN(width, WIDEST_ALIGNED_NAME));
	}
	for (size_t i = 0; i < group->count; i++) {
		const struct outcome *member = group->members[i];
		fputs("  ", file);
		const size_t width = put_text(file, pair_of(batch, member)->name);
		if (member->differences > 0)
			fprintf(file, "%*s   %s difference%s", (int)(widest - MIN(width, widest)),
				"", cgdiff_cardinal(member->differences).text,
				plural(member->differences));
		fputc('\n', file);
	}
	fputc('\n', file);
}

static bool put_group(const struct sink *out, const struct batch *batch, size_t index)
{
	const struct group *group = &batch->groups[index];
	put_group_heading(out, batch, index);
	put_members(out->file, batch, group);
	for (size_t i = 0; i < (batch->settings.all ? group->count : 1); i++) {
		if (!put_excerpt(out->file, &group->members[i]->report))
			return false;
		fputc('\n', out->file);
	}
	return true;
}

static void put_heading(const struct sink *out, const char *heading)
{
	set_style(out, STYLE_BOLD);
	fprintf(out->file, "== %s", heading);
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
}

static void put_entry(FILE *file, const char *indent, const char *name, const char *text)
{
	fputs(indent, file);
	put_text(file, name);
	fputs(": ", file);
	put_text(file, text);
	fputc('\n', file);
}

static void put_failures(const struct sink *out, const struct batch *batch, enum verdict verdict,
			 const char *heading)
{
	if ((verdict == VERDICT_SAME ? batch->limited : batch->tally[verdict]) == 0)
		return;
	put_heading(out, heading);
	for (size_t i = 0; i < batch->suite.count; i++)
		if (batch->outcomes[i].verdict == verdict &&
		    (verdict != VERDICT_SAME || is_limited(&batch->outcomes[i])))
			put_entry(out->file, "  ", batch->suite.pairs[i].name,
				  message_of(&batch->outcomes[i]));
	fputc('\n', out->file);
}

static void put_updates(const struct sink *out, const struct batch *batch)
{
	if (batch->updated == 0)
		return;
	put_heading(out, "Updated");
	for (size_t i = 0; i < batch->suite.count; i++)
		if (batch->outcomes[i].updated)
			put_entry(out->file, "  ", batch->suite.pairs[i].name,
				  batch->outcomes[i].updated);
	fputc('\n', out->file);
}

static bool write_text(const struct batch *batch, const struct sink *out)
{
	for (size_t i = 0; i < batch->group_count; i++)
		if (!put_group(out, batch, i))
			return false;
	put_failures(out, batch, VERDICT_MISSING, "Missing");
	put_failures(out, batch, VERDICT_ERROR, "Errors");
	put_failures(out, batch, VERDICT_SAME, "Same, with limits");
	put_updates(out, batch);
	set_style(out, STYLE_BOLD);
	put_tally(out->file, batch);
	set_style(out, STYLE_PLAIN);
	fputc('\n', out->file);
	return true;
}

/* As in diff -r, a line between the diffs tells of a pair that has none. */
static bool write_unified(const struct batch *batch, const struct sink *out)
{
	for (size_t i = 0; i < batch->suite.count; i++) {
		const struct outcome *outcome = &batch->outcomes[i];
		if (outcome->verdict != VERDICT_SAME || is_limited(outcome))
			put_entry(out->file, "Pair ", batch->suite.pairs[i].name,
				  message_of(outcome));
		if (!put_excerpt(out->file, &outcome->report))
			return false;
	}
	return true;
}

static bool write_profile(const struct sink *out, const struct profile_report *report)
{
	put_profile_report(out, report);
	return true;
}

const struct batch_format text_batch = { .pair_writer = &text_writer,
					 .write_profile = write_profile,
					 .write = write_text };
const struct batch_format unified_batch = { .pair_writer = &unified_writer,
					    .write = write_unified };
