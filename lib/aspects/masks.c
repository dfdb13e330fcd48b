#include "aspects/masks.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/bytes.h"
#include "view/rules/mask.h"
#include "wire/circumstances.h"

enum {
	MOST_PAIRS = 256,
	SHORTEST_RANDOM_PART = 6,
};

enum cg_mask_kind {
	CG_MASK_PID,
	CG_MASK_TEMPORARY_NAME,
	CG_MASK_FOLDER,
	CG_MASK_PROGRAM,
	CG_MASK_CHECKOUT,
	CG_MASK_KINDS,
};

/* What must stand around a part of a path, since a short one may also be an ordinary word. */
enum form {
	WHOLE_PATH,      /* /home/old or ./a. It needs nothing. */
	RELATIVE_FOLDER, /* old, in old/data. It needs the slash, and then no digit: 0/5 is a score.
			  */
	BARE_NAME,       /* A program's, as messages have it. */
};

/* A path, or a part of one, that A has where B has the other. */
struct pair {
	struct cg_span of[2];
	uint64_t paths[2]; /* The keys of the whole paths. */
	enum cg_mask_kind kind;
	enum form form;
};

struct cg_masks {
	struct cg_aspect_context *context;
	enum cgdiff_aspect aspect;
	const struct cgdiff_rules *rules[2];
	bool has_rules;

	uint32_t taken[2];       /* Of each side's circumstances. */
	uint32_t programs[2][2]; /* By side: how many files and names of programs it has had. */
	struct cg_map
		sides; /* From the key of a pid, a name or a path to the sides that have it. */
	struct cg_map roles[2]; /* From the role of a path to the side's circumstance, plus 1. */
	CG_ARRAY(struct pair) pairs;

	struct cg_text copies[2];                  /* Of the texts being compared. */
	struct cg_text examples[CG_MASK_KINDS][2]; /* The first that was masked. */
};

struct cg_masks *cg_masks_new(struct cg_aspect_context *context, enum cgdiff_aspect aspect)
{
	struct cg_masks *masks = cg_allocate(sizeof(*masks), context->err);
	if (!masks)
		return NULL;
	masks->context = context;
	masks->aspect = aspect;
	masks->rules[0] = context->setup->view.rules;
	masks->rules[1] = context->setup->stored_for_values;
	masks->has_rules =
		cg_rules_have_masks(masks->rules[0]) || cg_rules_have_masks(masks->rules[1]);
	return masks;
}

void cg_masks_free(struct cg_masks *masks)
{
	if (!masks)
		return;
	for (int side = 0; side < 2; side++) {
		free(masks->roles[side].slots);
		free(masks->copies[side].at);
		for (size_t kind = 0; kind < CG_MASK_KINDS; kind++)
			free(masks->examples[kind][side].at);
	}
	free(masks->sides.slots);
	free(masks->pairs.at);
	free(masks);
}

static uint64_t key_of(enum cg_mask_kind kind, struct cg_span text)
{
	return XXH3_64bits_withSeed(text.at, text.length, kind);
}

static bool are_equal(struct cg_span a, struct cg_span b)
{
	return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

static bool is_in_word(struct cg_span text, size_t at)
{
	return at < text.length &&
	       (cg_is_letter(text.at[at]) || cg_is_digit(text.at[at]) || text.at[at] == '_');
}

/* Each is empty unless one starts there. */
static struct cg_span word_at(struct cg_span text, size_t at)
{
	size_t end = at;
	while (is_in_word(text, end) && !is_in_word(text, at - 1))
		end++;
	return (struct cg_span){ text.at + at, end - at };
}

static struct cg_span number_at(struct cg_span text, size_t at)
{
	size_t end = at;
	while (end < text.length && cg_is_digit(text.at[end]) &&
	       (at == 0 || !cg_is_digit(text.at[at - 1])))
		end++;
	return (struct cg_span){ text.at + at, end - at };
}

static struct cg_span base_name(struct cg_span path)
{
	return cg_span_from(path, cg_find_last(path, "/") + 1);
}

static void note_side(struct cg_masks *masks, int side, uint64_t key)
{
	cg_map_set(&masks->sides, key, cg_map_get(&masks->sides, key) | cg_side_bit(side),
		   masks->context->err);
}

/* What both runs have is no circumstance of either. */
static bool is_own(const struct cg_masks *masks, int side, uint64_t key)
{
	return cg_map_get(&masks->sides, key) == cg_side_bit(side);
}

static void add_pair(struct cg_masks *masks, struct pair pair)
{
	if (masks->pairs.count == MOST_PAIRS || are_equal(pair.of[0], pair.of[1]) ||
	    CG_MIN(pair.of[0].length, pair.of[1].length) == 0)
		return;
	for (size_t i = 0; i < masks->pairs.count; i++) {
		struct pair *known = &masks->pairs.at[i];
		if (known->form == pair.form && are_equal(known->of[0], pair.of[0]) &&
		    are_equal(known->of[1], pair.of[1]) && is_own(masks, 0, known->paths[0]) &&
		    is_own(masks, 1, known->paths[1])) {
			/* A program often lies in its checkout, and runs there. */
			known->kind = CG_MAX(known->kind, pair.kind);
			return;
		}
	}
	(void)CG_PUSH(masks->pairs, pair, masks->context->err);
}

/* /home/old/src/t.c and /home/new/src/t.c give /home/old and /home/new, and old and new. */
static void pair_paths(struct cg_masks *masks, enum cg_mask_kind kind, struct cg_span a,
		       struct cg_span b)
{
	const uint64_t keys[] = { key_of(kind, a), key_of(kind, b) };
	struct pair pair = { { a, b }, { keys[0], keys[1] }, kind, WHOLE_PATH };
	if (kind == CG_MASK_PROGRAM)
		add_pair(masks, (struct pair){ { base_name(a), base_name(b) },
					       { keys[0], keys[1] },
					       kind,
					       BARE_NAME });
	if (cg_find(a, "/") == CG_NOT_FOUND || cg_find(b, "/") == CG_NOT_FOUND ||
	    CG_MIN(a.length, b.length) == 1)
		return;
	struct cg_span *of = pair.of;
	while (are_equal(base_name(of[0]), base_name(of[1])) &&
	       cg_find(of[0], "/") < cg_find_last(of[0], "/") &&
	       cg_find(of[1], "/") < cg_find_last(of[1], "/"))
		for (int side = 0; side < 2; side++)
			of[side].length = cg_find_last(of[side], "/");
	add_pair(masks, pair);
	if (kind == CG_MASK_FOLDER || !are_equal(base_name(a), base_name(b)))
		return;
	if (are_equal(base_name(of[0]), base_name(of[1]))) {
		of[0].length = cg_find_last(of[0], "/");
		of[1].length = cg_find_last(of[1], "/");
	}
	for (size_t slash; (slash = cg_find(of[0], "/")) != CG_NOT_FOUND && slash < of[1].length &&
			   memcmp(of[0].at, of[1].at, slash + 1) == 0;)
		for (int side = 0; side < 2; side++)
			of[side] = cg_span_from(of[side], slash + 1);
	pair.form = RELATIVE_FOLDER;
	add_pair(masks, pair);
}

static struct cg_span circumstance(const struct cg_masks *masks, int side, uint32_t id)
{
	const struct cg_interned *payload =
		cg_interned(&masks->context->sides[side]->circumstances, id);
	return (struct cg_span){ payload->bytes, payload->length };
}

/* The first path of each side that has a role is paired with the other's. */
static void add_path(struct cg_masks *masks, int side, enum cg_mask_kind kind, uint64_t role)
{
	const uint32_t id = masks->taken[side];
	const uint64_t other = cg_map_get(&masks->roles[!side], role);
	struct cg_span paths[2];
	paths[side] = cg_span_from(circumstance(masks, side, id), sizeof(uint64_t));
	note_side(masks, side, key_of(kind, paths[side]));
	if (cg_map_get(&masks->roles[side], role) ||
	    !cg_map_set(&masks->roles[side], role, (uint64_t)id + 1, masks->context->err) || !other)
		return;
	paths[!side] =
		cg_span_from(circumstance(masks, !side, (uint32_t)other - 1), sizeof(uint64_t));
	pair_paths(masks, kind, paths[0], paths[1]);
}

static uint64_t key_of_pid(uint64_t pid)
{
	char digits[24];
	snprintf(digits, sizeof(digits), "%" PRIu64, pid);
	return key_of(CG_MASK_PID, cg_span_of(digits));
}

static void take_circumstance(struct cg_masks *masks, int side)
{
	const struct cg_span payload = circumstance(masks, side, masks->taken[side]),
			     text = cg_span_from(payload, sizeof(uint64_t)), name = base_name(text);
	const uint64_t kind = cg_load_u64(payload.at),
		       by_name = XXH3_64bits_withSeed(name.at, name.length, kind);
	switch (kind) {
	case CG_READING_PID:
		if (text.length == sizeof(uint64_t))
			note_side(masks, side, key_of_pid(cg_load_u64(text.at)));
		break;
	case CG_READING_INVENTED_NAME:
		for (size_t at = 0; at < text.length; at++)
			if (word_at(text, at).length >= SHORTEST_RANDOM_PART)
				note_side(masks, side,
					  key_of(CG_MASK_TEMPORARY_NAME, word_at(text, at)));
		break;
	case CG_READING_FOLDER: /* Only the first counts: the program chose the others. */
		add_path(masks, side, CG_MASK_FOLDER, kind);
		break;
	case CG_READING_PROGRAM:
	case CG_READING_PROGRAM_FILE:
		add_path(masks, side, CG_MASK_PROGRAM, by_name);
		add_path(masks, side, CG_MASK_PROGRAM,
			 cg_mix(kind, ++masks->programs[side][kind == CG_READING_PROGRAM]));
		break;
	case CG_READING_SOURCE_FILE:
		add_path(masks, side, CG_MASK_CHECKOUT, by_name);
		break;
	default:
		break;
	}
}

static void catch_up(struct cg_masks *masks)
{
	for (int side = 0; side < 2; side++)
		for (; masks->taken[side] < masks->context->sides[side]->circumstances.table.count;
		     masks->taken[side]++)
			take_circumstance(masks, side);
}

/* "t: no such file", "t[4711]: started", "usage: t FILE", "t --help", or a value that is just that.
 */
static bool is_used_as_name(struct cg_span before, struct cg_span after)
{
	return before.length + after.length == 0 || cg_starts_with(after, ":") ||
	       cg_starts_with(after, "[") || cg_starts_with(after, " [") ||
	       cg_starts_with(after, " -") || cg_ends_with(cg_trim_end(before), "sage:");
}

static bool stands_at(const struct cg_masks *masks, const struct pair *pair, int side,
		      struct cg_span text, size_t at)
{
	const struct cg_span path = pair->of[side];
	const size_t end = at + path.length;
	if (end > text.length || memcmp(text.at + at, path.at, path.length) != 0 ||
	    is_in_word(text, end) || (is_in_word(path, 0) && is_in_word(text, at - 1)) ||
	    (!is_own(masks, 0, pair->paths[0]) && !is_own(masks, 1, pair->paths[1])))
		return false;
	if (pair->form == RELATIVE_FOLDER)
		return end + 1 < text.length && text.at[end] == '/' &&
		       !cg_is_digit(text.at[end + 1]);
	return pair->form == WHOLE_PATH ||
	       is_used_as_name(cg_span_head(text, at), cg_span_from(text, end));
}

/* A circumstance, as it stands in each text. Its texts are empty if there is none. */
struct found {
	enum cg_mask_kind kind;
	struct cg_span of[2];
};

static struct cg_span token_at(enum cg_mask_kind kind, struct cg_span text, size_t at)
{
	return kind == CG_MASK_PID ? number_at(text, at) : word_at(text, at);
}

static struct found find_in_both(const struct cg_masks *masks, const struct cg_span texts[2],
				 const size_t at[2])
{
	struct found longest = { 0 };
	for (size_t i = 0; i < masks->pairs.count; i++) {
		const struct pair *pair = &masks->pairs.at[i];
		if (pair->of[0].length > longest.of[0].length &&
		    stands_at(masks, pair, 0, texts[0], at[0]) &&
		    stands_at(masks, pair, 1, texts[1], at[1]))
			longest = (struct found){ pair->kind, { pair->of[0], pair->of[1] } };
	}
	for (enum cg_mask_kind kind = CG_MASK_PID; kind <= CG_MASK_TEMPORARY_NAME; kind++) {
		const struct cg_span a = token_at(kind, texts[0], at[0]),
				     b = token_at(kind, texts[1], at[1]);
		if (a.length > longest.of[0].length &&
		    (kind == CG_MASK_PID || a.length == b.length) &&
		    is_own(masks, 0, key_of(kind, a)) && is_own(masks, 1, key_of(kind, b)))
			longest = (struct found){ kind, { a, b } };
	}
	return longest;
}

/* The length of the longest circumstance of either side that stands there, or 0. */
static size_t find_in_one(const struct cg_masks *masks, struct cg_span text, size_t at)
{
	size_t longest = 0;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < masks->pairs.count; i++)
			if (stands_at(masks, &masks->pairs.at[i], side, text, at))
				longest = CG_MAX(longest, masks->pairs.at[i].of[side].length);
		for (enum cg_mask_kind kind = CG_MASK_PID; kind <= CG_MASK_TEMPORARY_NAME; kind++) {
			const struct cg_span token = token_at(kind, text, at);
			if (token.length > longest && is_own(masks, side, key_of(kind, token)))
				longest = token.length;
		}
	}
	return longest;
}

bool cg_blank_masked(const struct cgdiff_rules *rules, char *text, size_t length,
		     struct cgdiff_error *err)
{
	struct cg_mask_matches matches = { 0 };
	struct cg_span line = { text, length };
	cg_take_end(&line, "\n");
	if (cg_rules_find_masked(rules, line, &matches, err))
		for (size_t i = 0; i < matches.list.count; i++)
			memset(text + (matches.list.at[i].at - text), CG_MASKED_BYTE,
			       matches.list.at[i].length);
	free(matches.list.at);
	return !cg_failed(err);
}

struct cg_span cg_masks_apply(const struct cg_masks *masks, struct cg_span text,
			      struct cg_text *copy)
{
	copy->count = 0;
	if (!masks->has_rules || !cg_text_append(copy, text, masks->context->err))
		return text;
	for (size_t set = 0; set < CG_COUNT(masks->rules); set++)
		cg_blank_masked(masks->rules[set], copy->at, copy->count, masks->context->err);
	return (struct cg_span){ copy->at, copy->count };
}

static size_t skip_masked(const struct cg_masks *masks, struct cg_span text, size_t at)
{
	while (masks->has_rules && at < text.length && text.at[at] == CG_MASKED_BYTE)
		at++;
	return at;
}

static void keep_example(struct cg_masks *masks, struct found found)
{
	for (int side = 0; side < 2; side++)
		if (found.of[side].length > 0 && !masks->examples[found.kind][side].at)
			cg_text_append(&masks->examples[found.kind][side], found.of[side],
				       masks->context->err);
}

struct cg_agreement cg_masks_compare(struct cg_masks *masks, const struct cg_span given[2])
{
	if (are_equal(given[0], given[1]))
		return (struct cg_agreement){ true, { given[0].length, given[1].length } };
	catch_up(masks);
	const struct cg_span texts[] = { cg_masks_apply(masks, given[0], &masks->copies[0]),
					 cg_masks_apply(masks, given[1], &masks->copies[1]) };
	struct found used[CG_MASK_KINDS] = { 0 };
	size_t at[2] = { 0, 0 };
	for (;;) {
		at[0] = skip_masked(masks, texts[0], at[0]);
		at[1] = skip_masked(masks, texts[1], at[1]);
		if (at[0] == texts[0].length || at[1] == texts[1].length)
			break;
		const struct found found = find_in_both(masks, texts, at);
		if (found.of[0].length == 0 && texts[0].at[at[0]] != texts[1].at[at[1]])
			break;
		if (found.of[0].length > 0)
			used[found.kind] = found;
		at[0] += CG_MAX(found.of[0].length, 1);
		at[1] += CG_MAX(found.of[1].length, 1);
	}
	const bool is_whole = at[0] == texts[0].length && at[1] == texts[1].length;
	for (size_t kind = 0; is_whole && kind < CG_MASK_KINDS; kind++)
		keep_example(masks, used[kind]);
	return (struct cg_agreement){ is_whole, { at[0], at[1] } };
}

bool cg_masks_are_pids(struct cg_masks *masks, const int64_t numbers[2])
{
	struct found found = { .kind = CG_MASK_PID };
	char digits[2][24];
	catch_up(masks);
	for (int side = 0; side < 2; side++) {
		const uint64_t pid =
			numbers[0] < 0 ? -(uint64_t)numbers[side] : (uint64_t)numbers[side];
		if (!is_own(masks, side, key_of_pid(pid)))
			return false;
		snprintf(digits[side], sizeof(digits[side]), "%" PRIu64, pid);
		found.of[side] = cg_span_of(digits[side]);
	}
	keep_example(masks, found);
	return true;
}

bool cg_masks_hide_line(struct cg_masks *masks, struct cg_span line)
{
	cg_take_end(&line, "\n");
	return masks->has_rules && line.length > 0 &&
	       skip_masked(masks, cg_masks_apply(masks, line, &masks->copies[0]), 0) == line.length;
}

/* It skips the circumstances of both sides, since one side's pid may be a plain number in both. */
uint64_t cg_masks_hash(struct cg_masks *masks, struct cg_span text)
{
	uint64_t hash = 0;
	catch_up(masks);
	text = cg_masks_apply(masks, text, &masks->copies[0]);
	for (size_t at = 0; (at = skip_masked(masks, text, at)) < text.length;) {
		const size_t length = find_in_one(masks, text, at);
		hash = cg_mix(hash, length > 0 ? UINT8_MAX + 2 : (uint8_t)text.at[at] + 1U);
		at += CG_MAX(length, 1);
	}
	return hash;
}

bool cg_masks_report(const struct cg_masks *masks)
{
	static const enum cg_limit_code codes[CG_MASK_KINDS] = {
		[CG_MASK_PID] = CG_LIMIT_MASKED_PID,
		[CG_MASK_TEMPORARY_NAME] = CG_LIMIT_MASKED_TEMPORARY_NAME,
		[CG_MASK_FOLDER] = CG_LIMIT_MASKED_FOLDER,
		[CG_MASK_PROGRAM] = CG_LIMIT_MASKED_PROGRAM,
		[CG_MASK_CHECKOUT] = CG_LIMIT_MASKED_CHECKOUT,
	};
	for (size_t kind = 0; kind < CG_MASK_KINDS; kind++) {
		const struct cg_text *example = masks->examples[kind];
		if (example[0].at && example[1].at &&
		    !cg_add_unread(masks->context, masks->aspect, codes[kind], .numbers = { 1 },
				   .texts = { example[0].at, example[1].at }))
			return false;
	}
	return true;
}
