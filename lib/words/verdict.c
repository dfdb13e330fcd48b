#include "words/verdict.h"

#include "words/findings.h"
#include "words/limits.h"

/* The kinds of limit that are about one trace or both. */
static const struct {
	enum cgdiff_doubt kind;
	const char *in_both, *before_side, *after_side;
} clauses[] = {
	{ CGDIFF_DOUBT_CUT_OFF, "both traces are cut off", "", " is cut off" },
	{ CGDIFF_DOUBT_CHILDREN, "their children are not recorded", "",
	  "'s children are not recorded" },
	{ CGDIFF_DOUBT_SHARED_LOG, "each log mixes two processes", "",
	  "'s log mixes two processes" },
	{ CGDIFF_DOUBT_MISSING_CALLS, "both traces lack some calls", "", " lacks some calls" },
	{ CGDIFF_DOUBT_VALGRIND, "Valgrind changed what both programs do", "Valgrind changed what ",
	  " does" },
	{ CGDIFF_DOUBT_MISSING_OUTPUT, "both traces lack some output", "", " lacks some output" },
	{ CGDIFF_DOUBT_DISTURBED, "the runs got in each other's way", "",
	  " met what the other run left behind" },
	{ CGDIFF_DOUBT_INCOMPARABLE, "the traces cannot be compared in full", "",
	  " cannot be compared in full" },
	{ CGDIFF_DOUBT_GUESSED_CALLERS, "some callers were guessed", "some callers in ",
	  " were guessed" },
	{ CGDIFF_DOUBT_DEPTH_CAP, "some calls went unseen at the depth cap", "some calls of ",
	  " went unseen at the depth cap" },
};

void cg_say_kind_of_limit(struct cg_words *words, enum cgdiff_doubt kind, uint32_t sides)
{
	const char letter = cg_letter(sides == cg_side_bit(CGDIFF_B));
	size_t i = 0;
	while (i < CG_COUNT(clauses) && clauses[i].kind != kind)
		i++;
	if (i == CG_COUNT(clauses))
		cg_say(words, "%c has a limit that only a later cgdiff can name", letter);
	else if (sides == CG_BOTH_SIDES)
		cg_say(words, "%s", clauses[i].in_both);
	else
		cg_say(words, "%s%c%s", clauses[i].before_side, letter, clauses[i].after_side);
}

void cg_say_aspects(struct cg_words *words, uint32_t aspects, const char *joint,
		    const char *last_joint)
{
	for (uint32_t left = aspects; left; left &= left - 1) {
		const uint32_t aspect = left & -left;
		cg_say(words, "%s%s",
		       left == aspects  ? ""
		       : left == aspect ? last_joint
					: joint,
		       cgdiff_aspect_name((enum cgdiff_aspect)aspect));
	}
}

void cg_say_differing(struct cg_words *words, uint32_t aspects)
{
	const uint32_t plural = CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES | CGDIFF_ASPECT_CALLS;
	cg_say(words, "their ");
	cg_say_aspects(words, aspects, ", ", " and ");
	cg_say(words, (aspects & plural) || (aspects & (aspects - 1)) ? " differ" : " differs");
}

/* The clauses that follow "but". */
struct reservations {
	struct cg_words *words;
	CG_ARRAY(const char *) list;
};

static void end_clause(struct reservations *reservations)
{
	(void)CG_PUSH(reservations->list, cg_end_sentence(reservations->words).text,
		      reservations->words->err);
}

static void list_limits(struct reservations *reservations, const struct cg_limits *limits,
			uint32_t decisive)
{
	struct cg_words *words = reservations->words;
	uint32_t unread = 0;
	for (size_t i = 0; i < limits->list.count; i++)
		if (limits->list.at[i].kind == CGDIFF_DOUBT_UNREAD)
			unread |= limits->list.at[i].aspect & decisive;
	if (unread) {
		cg_say(words, "some ");
		cg_say_aspects(words, unread, ", ", " and ");
		cg_say(words, " could not be compared");
		end_clause(reservations);
	}
	for (size_t i = 0; i < CG_COUNT(clauses); i++) {
		const uint32_t sides = cg_limited_sides(limits, clauses[i].kind);
		if (sides) {
			cg_say_kind_of_limit(words, clauses[i].kind, sides);
			end_clause(reservations);
		}
	}
	for (size_t i = 0; i < limits->list.count; i++) {
		const struct cg_limit *limit = &limits->list.at[i];
		if (limit->sides == 0 && cg_limit_narrows(limit, 0) &&
		    limit->kind != CGDIFF_DOUBT_UNCOUNTED &&
		    limit->kind != CGDIFF_DOUBT_EXIT_STATUS) {
			cg_say_limit(words, limit, NULL);
			end_clause(reservations);
		}
	}
}

/* Equal statuses go without saying where there is nothing else but calls. */
static void say_sameness(struct cg_words *words, const struct cg_sameness *sameness)
{
	const bool of_calls =
		(sameness->same & ~(uint32_t)CGDIFF_ASPECT_STATUS) == CGDIFF_ASPECT_CALLS;
	if (sameness->outcome == CGDIFF_UNKNOWN) {
		cg_say(words, "No verdict: %s",
		       sameness->is_unsure ? "the runs differ" : "no difference was seen");
	} else if (sameness->same == 0) {
		cg_say(words, "The profiles do not diverge");
	} else {
		cg_say(words, "The runs %s the same ", of_calls ? "made" : "have");
		cg_say_aspects(words, of_calls ? CGDIFF_ASPECT_CALLS : sameness->same, ", ",
			       " and ");
	}
}

struct cg_sentence cg_word_verdict(struct cg_words *words, const struct cg_sameness *sameness,
				   const struct cg_limits *limits)
{
	struct reservations reservations = { .words = words };
	if (sameness->differing) {
		cg_say_differing(words, sameness->differing);
		if (sameness->outcome != CGDIFF_DIVERGED &&
		    (sameness->differing & CGDIFF_DECISIVE_ASPECTS))
			cg_say(words, " (--compare makes that count)");
		end_clause(&reservations);
	}
	list_limits(&reservations, limits,
		    sameness->outcome != CGDIFF_DIVERGED ? sameness->decisive : 0);
	if (sameness->status) {
		cg_say_status(words, sameness->status);
		end_clause(&reservations);
	}

	say_sameness(words, sameness);
	if (sameness->compilers_differ)
		cg_say(words, ", apart from what the compilers may have changed%s",
		       sameness->compilers_count ? " (--ignore-inlining lets that pass)" : "");
	for (size_t i = 0; i < reservations.list.count; i++)
		cg_say(words, "%s%s",
		       i == 0                             ? ", but "
		       : i + 1 == reservations.list.count ? " and "
							  : ", ",
		       reservations.list.at[i]);
	free(reservations.list.at);
	return cg_end_sentence(words);
}

const char *cgdiff_outcome_name(enum cgdiff_outcome outcome)
{
	return outcome == CGDIFF_SAME       ? "same"
	       : outcome == CGDIFF_DIVERGED ? "diverged"
					    : "unknown";
}
