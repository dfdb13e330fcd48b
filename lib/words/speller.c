/* Chooses among the spellings of base/shorten.h, so that no two names of a report look the same. */
#include "base/interner.h"
#include "base/shorten.h"

enum {
	NARROWEST = 16,
	ALWAYS_WHOLE = 40,
	WIDEST = 64,
	WIDEST_PLAIN = 120, /* Without scopes or templates: a system call's path says much. */
	TAGGED = CG_DETAILS,
	WHOLE,
};
#define SHARED UINT64_MAX

struct cgdiff_speller {
	struct cgdiff_error fault;

	struct cg_interner names, spellings;
	CG_ARRAY(uint8_t) choices; /* By name: a detail, TAGGED or WHOLE, plus 1. 0 if none yet. */
	CG_ARRAY(uint64_t) owners; /* By spelling: its name's id plus 1, or SHARED. */
	struct cg_brief brief;
};

enum cgdiff_status cgdiff_speller_new(struct cgdiff_speller **out, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	*out = cg_allocate(sizeof(**out), &fault);
	return cg_report(&fault, err);
}

void cgdiff_speller_free(struct cgdiff_speller *speller)
{
	if (!speller)
		return;
	cg_interner_free(&speller->names);
	cg_interner_free(&speller->spellings);
	free(speller->choices.at);
	free(speller->owners.at);

	free(speller);
}

/* Notes that the name can be spelt as speller->brief is. Returns whether it alone can. */
static bool claim(struct cgdiff_speller *speller, uint32_t name)
{
	uint32_t id;
	if (!cg_intern(&speller->spellings, speller->brief.text, speller->brief.length, &id,
		       &speller->fault) ||
	    !CG_RESERVE(speller->owners, (size_t)id + 1, &speller->fault))
		return false;
	uint64_t *owner = &speller->owners.at[id];
	*owner = *owner == 0 || *owner == (uint64_t)name + 1 ? (uint64_t)name + 1 : SHARED;
	return *owner != SHARED;
}

static void spell(struct cg_span name, unsigned choice, size_t width, struct cg_brief *brief)
{
	cg_abridge(name, choice < CG_DETAILS ? choice : 0, brief);
	cg_cut_middle(brief, choice == TAGGED ? width - CG_TAG_LENGTH : width);
	if (choice == TAGGED)
		cg_add_tag(name, brief);
}

/* Every spelling is claimed, so that none of another name could be taken for this one. */
static unsigned choose(struct cgdiff_speller *speller, struct cg_span name, uint32_t id)
{
	unsigned choice = TAGGED;
	for (unsigned detail = CG_DETAILS; detail-- > 0;) {
		cg_abridge(name, detail, &speller->brief);
		if (claim(speller, id) && (detail == 0 || speller->brief.length <= WIDEST))
			choice = detail;
	}
	const bool is_plain =
		cg_find(name, "::") == CG_NOT_FOUND && cg_find(name, "<") == CG_NOT_FOUND;
	if (name.length <= (is_plain ? WIDEST_PLAIN : ALWAYS_WHOLE) ||
	    (choice == TAGGED && name.length <= WIDEST))
		return WHOLE;
	return choice;
}

void cgdiff_speller_announce(struct cgdiff_speller *speller, const char *name, size_t length)
{
	uint32_t id;
	if (cg_intern(&speller->names, name, length, &id, &speller->fault))
		choose(speller, (struct cg_span){ name, length }, id);
}

const char *cgdiff_speller_name(struct cgdiff_speller *speller, const char *text, size_t length,
				size_t width)
{
	const struct cg_span name = { text, length };
	struct cg_brief *brief = &speller->brief;
	uint32_t id;
	if (!cg_intern(&speller->names, name.at, name.length, &id, &speller->fault) ||
	    !CG_RESERVE(speller->choices, (size_t)id + 1, &speller->fault))
		return NULL;
	if (speller->choices.at[id] == 0)
		speller->choices.at[id] = (uint8_t)(choose(speller, name, id) + 1);
	const unsigned choice = speller->choices.at[id] - 1U;
	if (choice == WHOLE && (width == 0 || name.length <= CG_MAX(width, NARROWEST)))
		return cg_interned(&speller->names, id)->bytes;
	width = width ? CG_MIN(CG_MAX(width, NARROWEST), WIDEST) : WIDEST;
	if (choice < TAGGED) {
		cg_abridge(name, choice, brief);
		if (brief->length <= width)
			return brief->text;
	}
	if (choice != TAGGED)
		spell(name, 0, width, brief);
	if (choice == TAGGED || !claim(speller, id))
		spell(name, TAGGED, width, brief);
	return brief->text;
}
