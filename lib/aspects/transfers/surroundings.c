#include "aspects/transfers/surroundings.h"

#include "aspects/ignored.h"
#include "trace/builds.h"

/* How much a difference says. Two checkouts differ in the time of every file, but not in which is
 * the older. */
enum weight {
	NOTHING,
	WEAK,
	STRONG,
};

struct suspect {
	enum weight weight;
	uint64_t line; /* In A. */
	const struct cg_file_difference *listing;
	struct cg_disagreement answers;
	const struct cg_answer *other_file; /* A's time of the file that it changes places with. */
};

struct search {
	struct cg_files *files;
	const struct cg_answers *answers;
	const struct cg_finding *effect;
	bool are_runs_alike; /* Neither the build nor the command explains the effect. */
	struct suspect best;
};

static bool is_in_time(const struct search *search, uint64_t line)
{
	const uint64_t end = search->effect->when.line;
	return line <= end && (search->are_runs_alike || end - line <= CG_CALLS_TO_REACT);
}

/* Of two that say as much, the one nearer to the effect is the likelier. */
static void offer(struct search *search, const char *name, struct suspect suspect)
{
	const struct suspect *best = &search->best;
	if (is_in_time(search, suspect.line) &&
	    !cg_ignores_file(search->files->context, CGDIFF_ASPECT_INPUT, name) &&
	    (suspect.weight != best->weight ? suspect.weight > best->weight
					    : suspect.line > best->line))
		search->best = suspect;
}

static const char *name_of(const struct search *search, const struct cg_answer *answer)
{
	return cg_answer_text(search->answers, answer->name);
}

static bool is_written(const struct search *search, const struct cg_answer *answer)
{
	return cg_is_written(search->files, cg_span_of(name_of(search, answer)));
}

static bool has_threads(const struct cg_side *side)
{
	for (size_t i = 0; i < side->lanes.count; i++)
		if (side->lanes.at[i]->thread.number > 1)
			return true;
	return false;
}

/* Threads are the likelier cause, and a hint may have named the function that read the clock. */
static bool may_blame_chance(const struct search *search)
{
	const struct cg_side *a = search->files->context->sides[CGDIFF_A],
			     *b = search->files->context->sides[CGDIFF_B];
	return search->are_runs_alike && !search->effect->clues.reader && !has_threads(a) &&
	       !(cg_facts_get(&a->trace->source.facts, CG_FACT_PIN) &&
		 cg_facts_get(&b->trace->source.facts, CG_FACT_PIN));
}

static void offer_answers(struct search *search)
{
	const bool blames_chance = may_blame_chance(search);
	for (size_t i = 0; i < search->answers->questions.count; i++) {
		struct cg_disagreement found;
		if (!cg_answers_differ(search->answers, i, &found) || !found.of[0] ||
		    !found.of[1] ||
		    (found.kind >= CG_TRANSFER_CLOCK ? !blames_chance
						     : is_written(search, found.of[0])))
			continue;
		offer(search, name_of(search, found.of[0]),
		      (struct suspect){ .weight =
						found.kind == CG_TRANSFER_FILE_SIZE ? STRONG : WEAK,
					.line = found.of[0]->line,
					.answers = found });
	}
}

static int by_time_in_a(const void *left, const void *right)
{
	const struct cg_answer *const *a = ((const struct cg_disagreement *)left)->of,
				      *const *b = ((const struct cg_disagreement *)right)->of;
	return a[0]->number != b[0]->number ? cg_order(a[0]->number, b[0]->number)
					    : cg_order(a[1]->number, b[1]->number);
}

/* Looks for two files of which one is the older in A, and the other in B. */
static void offer_changes_of_order(struct search *search)
{
	const struct cg_answers *answers = search->answers;
	CG_ARRAY(struct cg_disagreement) times = { 0 };
	for (size_t i = 0; i < answers->questions.count; i++) {
		const uint32_t *first = answers->questions.at[i].first;
		if (answers->questions.at[i].kind != CG_TRANSFER_FILE_TIME || first[0] == 0 ||
		    first[1] == 0)
			continue;
		const struct cg_disagreement time = { CG_TRANSFER_FILE_TIME,
						      { &answers->all.at[first[0] - 1],
							&answers->all.at[first[1] - 1] } };
		if (time.of[0]->line <= search->effect->when.line &&
		    !is_written(search, time.of[0]))
			(void)CG_PUSH(times, time, answers->context->err);
	}
	cg_sort(times.at, times.count, sizeof(*times.at), by_time_in_a);
	for (size_t i = 1, newest = 0; i < times.count; i++) {
		const struct cg_disagreement older = times.at[newest], newer = times.at[i];
		if (newer.of[1]->number >= older.of[1]->number) {
			newest = i;
			continue;
		}
		const bool older_moved = older.of[0]->number != older.of[1]->number;
		const struct cg_disagreement moved = older_moved ? older : newer;
		offer(search, name_of(search, moved.of[0]),
		      (struct suspect){ .weight = STRONG,
					.line = CG_MAX(older.of[0]->line, newer.of[0]->line),
					.answers = moved,
					.other_file = (older_moved ? newer : older).of[0] });
	}
	free(times.at);
}

static bool have_one_fact(const struct cg_facts *a, const struct cg_facts *b, const char *key)
{
	return cg_facts_get(a, key) && cg_facts_get(b, key) &&
	       strcmp(cg_facts_get(a, key), cg_facts_get(b, key)) == 0;
}

void cg_explain_by_surroundings(struct cg_files *files, const struct cg_answers *answers,
				const struct cg_finding *effect, struct cg_finding *finding)
{
	struct cg_aspect_context *context = files->context;
	const struct cg_facts *a = &context->sides[CGDIFF_A]->trace->source.facts,
			      *b = &context->sides[CGDIFF_B]->trace->source.facts;
	struct search search = { files,
				 answers,
				 effect,
				 cg_are_one_build(a, b) && have_one_fact(a, b, CG_FACT_COMMAND),
				 { 0 } };
	for (size_t i = 0; i < files->differences.count; i++) {
		const struct cg_file_difference *listing = &files->differences.at[i];
		const struct cg_file *folder = cg_file_of(files, listing, CGDIFF_A);
		if (folder->is_listing)
			offer(&search, cg_file_name(files, listing->names[0]),
			      (struct suspect){
				      .weight = STRONG, .line = folder->line, .listing = listing });
	}
	offer_answers(&search);
	offer_changes_of_order(&search);
	const struct suspect *best = &search.best;
	struct cg_earliest earliest = { 0 };
	if (best->weight == NOTHING)
		return;
	cg_offer_occurrence(
		&earliest,
		best->listing ? (struct cg_occurrence){ .marks = { best->listing->marks[0],
								   best->listing->marks[1] } }
			      : (struct cg_occurrence){ .marks = { best->answers.of[0]->mark,
								   best->answers.of[1]->mark } });
	if (!cg_start_at_earliest(context, &earliest, finding))
		return;
	if (best->listing) {
		cg_describe_files(files, best->listing, finding);
	} else if (cg_describe_answers(answers, best->answers, finding) && best->other_file) {
		finding->detail.lookup.other_file = name_of(&search, best->other_file);
		finding->detail.lookup.older_side =
			best->answers.of[0]->number > best->other_file->number;
	}
}
