/* A batch as text: each group explained once. Or as one unified diff after another. */
#include "report/text/text.h"
#include "batch/batch.h"
#include "support/escape.h"
#include <string.h>

enum {
	WIDEST_ALIGNED_NAME = 48
};

static void put_group_heading(const struct document *doc, const struct batch *batch, size_t index)
{
	const struct group *group = &batch->groups[index];
	begin_block(doc, BLOCK_LEAD);
	say(doc, "== ");
	if (batch->group_count > 1)
		say(doc, "Group %s of %s: ", cgdiff_cardinal(index + 1).text,
		    cgdiff_cardinal(batch->group_count).text);
	say(doc, "%s diverge%s", counted(group->count, "pair").text, group->count == 1 ? "s" : "");
	if (group->members[0]->place) {
		say(doc, " in ");
		put_code(doc, group->members[0]->place, 48);
	}
	end_block(doc, BLOCK_LEAD);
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
			fprintf(file, "%*s   %s", (int)(widest - MIN(width, widest)), "",
				counted(member->differences, "difference").text);
		fputc('\n', file);
	}
	fputc('\n', file);
}

static bool put_group(const struct document *doc, const struct batch *batch, size_t index)
{
	const struct group *group = &batch->groups[index];
	put_group_heading(doc, batch, index);
	put_members(doc->out->file, batch, group);
	for (size_t i = 0; i < (batch->settings.all ? group->count : 1); i++) {
		if (!put_saved(doc->out->file, &group->members[i]->report, AS_IT_IS))
			return false;
		put_gap(doc);
	}
	return true;
}

static bool put_groups(const struct batch *batch, struct sink out)
{
	struct cgdiff_error err;
	if (!succeeded(cgdiff_speller_new(&out.speller, &err), &err))
		return false;
	for (size_t i = 0; i < batch->group_count; i++)
		if (batch->groups[i].members[0]->place)
			cgdiff_speller_announce(out.speller, batch->groups[i].members[0]->place,
						strlen(batch->groups[i].members[0]->place));
	bool ok = true;
	for (size_t i = 0; ok && i < batch->group_count; i++)
		ok = put_group(&(struct document){ &out, &text_renderer }, batch, i);
	cgdiff_speller_free(out.speller);
	return ok;
}

static void put_entry(FILE *file, const char *indent, const char *name, const char *text)
{
	fputs(indent, file);
	put_text(file, name);
	fputs(": ", file);
	put_text(file, text);
	fputc('\n', file);
}

static void put_section(const struct document *doc, const struct batch *batch, enum section section)
{
	say_block(doc, BLOCK_LEAD, "== %s", section_titles[section]);
	for (size_t i = 0; i < batch->suite.count; i++) {
		const char *text = entry_of(&batch->outcomes[i], section);
		if (text)
			put_entry(doc->out->file, "  ", batch->suite.pairs[i].name, text);
	}
	put_gap(doc);
}

static bool write_text(const struct batch *batch, const struct sink *out)
{
	const struct document doc = { out, &text_renderer };
	if (!put_groups(batch, *out))
		return false;
	for (enum section section = 0; section < SECTIONS; section++)
		if (batch->entries[section] > 0)
			put_section(&doc, batch, section);
	begin_block(&doc, BLOCK_LEAD);
	put_tally(out->file, batch);
	end_block(&doc, BLOCK_LEAD);
	return true;
}

/* As in diff -r, a line between the diffs tells of a pair that has none. */
static bool write_unified(const struct batch *batch, const struct sink *out)
{
	for (size_t i = 0; i < batch->suite.count; i++) {
		const struct outcome *outcome = &batch->outcomes[i];
		if (outcome->verdict != VERDICT_SAME || outcome->message)
			put_entry(out->file, "Pair ", batch->suite.pairs[i].name,
				  message_of(outcome));
		if (!put_saved(out->file, &outcome->report, AS_IT_IS))
			return false;
	}
	return true;
}

const struct batch_format text_batch = { .write = write_text },
			  unified_batch = { .write = write_unified };
