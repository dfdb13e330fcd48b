#include "words/findings.h"

#include <inttypes.h>

#include "aspects/costs/graph.h"

enum {
	NAMED_OTHERS = 3 /* Of the changed functions. */
};

void cg_say_status(struct cg_words *words, const struct cg_finding *finding)
{
	const bool *died = finding->detail.status.died;
	if (finding->detail.status.child) {
		cg_say(words, "the process `");
		cg_say_name(words, finding->detail.status.child);
		cg_say(words, "` exits with %s in A, with %s in B", finding->lent.text[CGDIFF_A],
		       finding->lent.text[CGDIFF_B]);
		return;
	}
	for (int side = 0; side < 2; side++)
		cg_say(words, "%s %s%s %s", side == CGDIFF_A ? "A" : ", B",
		       side == CGDIFF_B && died[0] == died[1] ? ""
		       : died[side]                           ? "dies "
							      : "exits ",
		       died[side] ? "of" : "with", finding->lent.text[side]);
}

/* "the 2nd call of f". The sides count differently once one has made a call more. */
static void say_call(struct cg_words *words, const struct cgdiff_finding *lent)
{
	const struct cgdiff_place *b = lent->side[CGDIFF_B];
	cg_say_call_of(words, lent->ordinal, lent->function);
	if (b && b->stack_depth > 0 && b->stack[b->stack_depth - 1].ordinal != lent->ordinal)
		cg_say(words, " (the %s in B)",
		       cgdiff_ordinal(b->stack[b->stack_depth - 1].ordinal).text);
}

static void say_value(struct cg_words *words, const struct cg_finding *finding)
{
	struct cg_span name = cg_span_of(finding->lent.name);
	const bool returns = finding->detail.value.is_result && cg_take(&name, "return");
	say_call(words, &finding->lent);
	cg_say(words, " %s %s%s%s in A, %s in B", returns ? "returns" : "gets", name.at,
	       name.length > 0 ? " = " : "", finding->excerpts[CGDIFF_A].at,
	       finding->excerpts[CGDIFF_B].at);
}

static void say_code(struct cg_words *words, const struct cg_finding *finding)
{
	const struct cgdiff_finding *lent = &finding->lent;
	const uint64_t differing = finding->detail.code.differing, all = finding->detail.code.all;
	const size_t count = lent->other_count,
		     named = count > NAMED_OTHERS + 1 ? NAMED_OTHERS : count;
	if (!lent->function) {
		cg_say(words, "%s functions that ran were compiled differently",
		       differing == all            ? "all"
		       : differing * 10 >= all * 9 ? "nearly all"
						   : "most");
		return;
	}
	if (finding->detail.code.inlined) {
		cg_say_name(words, finding->detail.code.inlined);
		cg_say(words, ", inlined in ");
	}
	cg_say_name(words, lent->function);
	cg_say(words, "%s is the first %s function that ran%s",
	       finding->detail.code.inlined ? "," : "",
	       finding->detail.code.earlier > 0 ? "edited" : "changed",
	       finding->detail.code.side == CGDIFF_B ? " in B" : "");
	/* The others are not known to have been edited. */
	const char *opening =
		finding->detail.code.earlier > 0 ? "; machine code also differs in " : ", then ";
	for (size_t i = 0; i < named; i++) {
		cg_say(words, "%s", i == 0 ? opening : i + 1 == count ? " and " : ", ");
		cg_say_name(words, lent->others[i]);
	}
	if (named < count)
		cg_say(words, " and %s more", cgdiff_cardinal(count - named).text);
}

static void say_line(struct cg_words *words, struct cgdiff_line line, struct cgdiff_line from)
{
	cg_say(words, "line %u", line.number);
	if (strcmp(line.file, from.file) != 0)
		cg_say(words, " of %s", cg_base_name(line.file));
}

static void say_lines(struct cg_words *words, const struct cg_branch_detail *branch,
		      const struct cgdiff_line from[2])
{
	const int first = branch->side;
	cg_say(words, "%c goes from line %u to ", cg_letter(first), from[first].number);
	say_line(words, branch->next[first], from[first]);
	cg_say(words, ", %c ", cg_letter(!first));
	if (branch->other_stays) {
		cg_say(words, "goes on within the line");
		return;
	}
	if (from[0].number != from[1].number)
		cg_say(words, "from line %u ", from[1].number);
	cg_say(words, "to ");
	say_line(words, branch->next[1], from[1]);
}

static void say_jumps(struct cg_words *words, const struct cg_branch_detail *branch,
		      const struct cgdiff_finding *lent)
{
	const struct cgdiff_line line = lent->source[CGDIFF_A];
	if (branch->form == CG_BRANCH_CALLS)
		cg_say(words, "A and B reach different functions by the call ");
	else if (branch->form == CG_BRANCH_LANDINGS)
		cg_say(words, "A and B go to different places from the jump ");
	else if (line.file)
		cg_say(words, "A and B go different ways ");
	else
		cg_say(words, "only %c takes the jump ", cg_letter(branch->side));
	if (line.file) {
		cg_say(words, "on line %u", line.number);
	} else if (branch->object) {
		cg_say(words, "at 0x%" PRIx64 " in %s", branch->address, branch->object);
	} else {
		cg_say(words, "at ");
		cg_say_name(words, lent->function);
		cg_say(words, "+0x%" PRIx64, branch->address);
	}
}

static void say_branch(struct cg_words *words, const struct cg_finding *finding)
{
	const struct cg_branch_detail *branch = &finding->detail.branch;
	const struct cgdiff_finding *lent = &finding->lent;
	const struct cgdiff_frame *frame = &lent->stack[lent->stack_depth - 1];
	cg_say(words, "in ");
	if (frame->inlined_count > 0) {
		cg_say_name(words, frame->inlined[frame->inlined_count - 1].name);
		cg_say(words, ", inlined in ");
	}
	say_call(words, lent);
	cg_say(words, ", ");
	if (branch->form == CG_BRANCH_LOOP)
		cg_say(words, "%c runs a round of the loop on line %u where %c leaves it",
		       cg_letter(branch->side), lent->source[CGDIFF_A].number,
		       cg_letter(!branch->side));
	else if (branch->form == CG_BRANCH_LINES)
		say_lines(words, branch, lent->source);
	else
		say_jumps(words, branch, lent);
}

static void say_finding(struct cg_words *words, const struct cg_finding *finding)
{
	if (finding->lent.own_frame &&
	    (finding->lent.aspect & (CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES))) {
		cg_say(words, "under ");
		cg_say_call_of(words, finding->lent.own_frame->ordinal,
			       finding->lent.own_frame->call.name);
		cg_say(words, ", ");
	}
	switch (finding->lent.aspect) {
	case CGDIFF_ASPECT_INPUT:
	case CGDIFF_ASPECT_OUTPUT:
		if (finding->is_lookup)
			cg_say_lookup(words, &finding->detail.lookup);
		else
			cg_say_files(words, finding);
		break;
	case CGDIFF_ASPECT_CODE:
		say_code(words, finding);
		break;
	case CGDIFF_ASPECT_VALUES:
		say_value(words, finding);
		break;
	case CGDIFF_ASPECT_STATUS:
		cg_say_status(words, finding);
		break;
	default:
		say_branch(words, finding);
	}
}

bool cg_word_finding(struct cg_words *words, struct cg_finding *finding)
{
	struct cgdiff_finding *lent = &finding->lent;
	cg_mask_data(words, &finding->name);
	cg_mask_data(words, &finding->signature);
	for (int side = 0; side < 2; side++)
		cg_mask_data(words, &finding->text[side]);
	if (!lent->sentence) {
		say_finding(words, finding);
		const struct cg_sentence sentence = cg_end_sentence(words);
		lent->sentence = sentence.text;
		lent->names = sentence.names;
	}
	for (size_t i = 0; i < finding->hints.count; i++) {
		cg_say_hint(words, &finding->hints.at[i], lent);
		const struct cg_sentence hint = cg_end_sentence(words);
		if (!CG_PUSH(finding->worded_hints, ((struct cgdiff_hint){ hint.text, hint.names }),
			     words->err))
			return false;
	}
	lent->hints = finding->worded_hints.at;
	lent->hint_count = finding->worded_hints.count;
	return !cg_failed(words->err);
}

static void say_count(struct cg_words *words, uint64_t calls, int side)
{
	if (calls <= 1)
		cg_say(words, "%s in %c", calls ? "once" : "never", cg_letter(side));
	else
		cg_say(words, "%s times in %c", cgdiff_cardinal(calls).text, cg_letter(side));
}

struct cg_sentence cg_word_edge(struct cg_words *words, const struct cgdiff_edge *edge,
				uint32_t good_runs)
{
	const int lead = edge->calls[CGDIFF_A] == 0;
	const bool has_caller = strcmp(edge->caller, CG_ANY_CALLER) != 0;
	if (strcmp(edge->caller, CG_RUNTIME_CALLER) == 0)
		cg_say(words, "The runtime");
	else if (has_caller)
		cg_say_name(words, edge->caller);
	cg_say(words, "%s", has_caller ? " calls " : "");
	cg_say_name(words, edge->callee);
	cg_say(words, has_caller ? " " : " is called ");
	say_count(words, edge->calls[lead], lead);
	cg_say(words, ", but ");
	say_count(words, edge->calls[!lead], !lead);
	if (good_runs > 0)
		cg_say(words, "; %s of the %" PRIu32 " good runs makes that call",
		       lead == CGDIFF_B ? "none" : "each", good_runs);
	return cg_end_sentence(words);
}

struct cg_sentence cg_word_cost(struct cg_words *words, const struct cgdiff_event *event)
{
	const int64_t change = event->compared[CGDIFF_B] - event->compared[CGDIFF_A];
	cg_say(words, "%s is %s %s in B, which is over the limit", event->name,
	       cgdiff_cardinal((uint64_t)llabs(change)).text, change > 0 ? "higher" : "lower");
	return cg_end_sentence(words);
}
