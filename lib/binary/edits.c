#include "binary/edits.h"

#include <xxhash.h>

#include "base/patience.h"
#include "trace/blobs.h"

enum {
	NEAR_LINES = 2,
	KEYS_PER_LINE = 2,
};

struct cg_file_edits {
	const char *other_path;
	uint32_t count[2];  /* Of lines; 0 if a version cannot be read. */
	uint32_t *partners; /* Of each line, the number of the equal line in the other version. */
};

static const char *text_of(const struct cg_build *build, const char *path, uint32_t number)
{
	return cg_source_text(&build->elf->sources, build->path,
			      (struct cgdiff_line){ path, number });
}

/* Each line together with the next, and then alone. So of two lines that have changed places, the
 * one that has kept its neighbour counts as unchanged. */
static void hash_lines(struct cg_word_array *keys, const struct cg_build *build, const char *path,
		       struct cgdiff_error *err)
{
	uint32_t number = 1;
	for (const char *text; (text = text_of(build, path, number)); number++) {
		const uint64_t alone = XXH3_64bits(text, strlen(text));
		if (keys->count > 0) {
			uint64_t *before = keys->at + keys->count - KEYS_PER_LINE;
			before[0] = cg_mix(cg_mix(1, before[1]), alone);
		}
		if (!CG_PUSH(*keys, 0, err) || !CG_PUSH(*keys, alone, err))
			return;
	}
}

static bool compare_files(struct cg_file_edits *file, const struct cg_build builds[2],
			  const char *path, struct cgdiff_error *err)
{
	struct cg_word_array keys[2] = { { 0 } };
	struct cg_sequences lines = { .levels = KEYS_PER_LINE };
	file->other_path = cg_elf_find_source(builds[1].elf, path);
	for (int side = 0; side < 2; side++) {
		hash_lines(&keys[side], &builds[side], side ? file->other_path : path, err);
		lines.keys[side] = keys[side].at;
		lines.count[side] = (uint32_t)(keys[side].count / KEYS_PER_LINE);
	}
	if (lines.count[0] > 0 && lines.count[1] > 0 &&
	    (file->partners = cg_allocate(lines.count[0] * sizeof(*file->partners), err)) &&
	    cg_match_sequences(&lines, file->partners, err))
		memcpy(file->count, lines.count, sizeof(file->count));
	free(keys[0].at);
	free(keys[1].at);
	return !cg_failed(err);
}

/* The bytes that two lines share at their starts and at their ends. */
static size_t likeness(const char *a, const char *b)
{
	const size_t lengths[] = { strlen(a), strlen(b) }, most = CG_MIN(lengths[0], lengths[1]);
	size_t start = 0, end = 0;
	while (start < most && a[start] == b[start])
		start++;
	while (start + end < most && a[lengths[0] - 1 - end] == b[lengths[1] - 1 - end])
		end++;
	return start + end;
}

/* Of the lines that stand in its place, the likest, if it shares a third of it or is alone. */
static uint32_t find_earlier_version(const struct cg_file_edits *file,
				     const struct cg_build builds[2], struct cgdiff_line line)
{
	uint32_t before = line.number - 1, after = line.number, best = 0;
	while (before > 0 && !file->partners[before - 1])
		before--;
	while (after < file->count[0] && !file->partners[after])
		after++;
	const uint32_t first = before > 0 ? file->partners[before - 1] + 1 : 1,
		       end = after < file->count[0] ? file->partners[after] : file->count[1] + 1;
	if (end - first == 1 && after - before == 1)
		return first;
	const char *text = text_of(&builds[0], line.file, line.number);
	size_t most = strlen(text) / 3;
	for (uint32_t number = first; number < end; number++) {
		const size_t shared = likeness(text, text_of(&builds[1], file->other_path, number));
		best = shared > most ? number : best;
		most = CG_MAX(most, shared);
	}
	return best;
}

/* Both versions have the kept line before it. */
static uint32_t hash_hunk(const struct cg_file_edits *file, uint32_t number)
{
	while (number > 0 && !file->partners[number - 1])
		number--;
	const uint32_t other = number > 0 ? file->partners[number - 1] : 0;
	return (uint32_t)cg_mix(CG_MIN(number, other) + 1, CG_MAX(number, other));
}

static bool follows_edit(const struct cg_file_edits *file, uint32_t number)
{
	for (uint32_t back = 1; back <= NEAR_LINES && back < number; back++)
		if (file->partners[number - 1 - back] + back != file->partners[number - 1])
			return true;
	return false;
}

struct cg_line_edit cg_find_edit(struct cg_edits *edits, const struct cg_build builds[2],
				 struct cgdiff_line line, struct cgdiff_error *err)
{
	if (!line.file)
		return (struct cg_line_edit){ 0 };
	const uint64_t key =
		XXH3_64bits_withSeed(line.file, strlen(line.file), (uintptr_t)builds[1].elf);
	if (!cg_map_get(&edits->indexes, key) &&
	    (!CG_RESERVE(edits->files, edits->files.count + 1, err) ||
	     !compare_files(&edits->files.at[edits->files.count++], builds, line.file, err) ||
	     !cg_map_set(&edits->indexes, key, edits->files.count, err)))
		return (struct cg_line_edit){ 0 };
	const struct cg_file_edits *file = &edits->files.at[cg_map_get(&edits->indexes, key) - 1];
	if (line.number == 0 || line.number > file->count[0])
		return (struct cg_line_edit){ 0 };
	const uint32_t kept = file->partners[line.number - 1],
		       other = kept ? kept : find_earlier_version(file, builds, line);
	return (struct cg_line_edit){ kept ? CG_LINE_KEPT : CG_LINE_EDITED,
				      { other ? file->other_path : NULL, other },
				      kept ? 0 : hash_hunk(file, line.number),
				      kept && follows_edit(file, line.number) };
}

void cg_edits_free(const struct cg_edits *edits)
{
	for (size_t i = 0; i < edits->files.count; i++)
		free(edits->files.at[i].partners);
	free(edits->files.at);
	free(edits->indexes.slots);
}
