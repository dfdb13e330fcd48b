#include "words/variation.h"

#include <inttypes.h>

static const struct {
	const char *name, *phrase;
} sources[] = {
	{ "threads", "the order of threads" },
	{ "addresses", "addresses" },
	{ "memory", "unset memory" },
	{ "random", "random bytes" },
	{ "clock", "the clock" },
	{ "listings", "the order of folder listings" },
};

const char *cgdiff_source_name(enum cgdiff_source source)
{
	for (size_t i = 0; i < CG_COUNT(sources); i++)
		if (source == 1U << i)
			return sources[i].name;
	return "";
}

static void say_sources(struct cg_words *words, uint32_t set)
{
	uint32_t left = set;
	for (size_t i = 0; i < CG_COUNT(sources); i++) {
		if (!(left >> i & 1))
			continue;
		cg_say(words, "%s%s",
		       left == set      ? ""
		       : left >> i == 1 ? " and "
					: ", ",
		       sources[i].phrase);
		left &= left - 1;
	}
}

static void say_choices(struct cg_words *words, const struct cgdiff_flakiness *found)
{
	const bool is_one = found->choice_count == 1;
	if (found->choice_count == 0)
		return;
	cg_say(words, "; %s ", is_one ? "one" : cgdiff_cardinal(found->choice_count).text);
	if (found->sources == CGDIFF_VARY_THREADS)
		cg_say(words, "switch%s", is_one ? "" : "es");
	else
		cg_say(words, "%s", is_one ? "block or frame" : "blocks or frames");
	cg_say(words, " %s enough", is_one ? "is" : "are");
}

struct cg_sentence cg_word_flakiness(struct cg_words *words, const struct cgdiff_flakiness *found)
{
	const struct cgdiff_number runs = cgdiff_cardinal(found->runs);
	switch (found->kind) {
	case CGDIFF_NOTHING_FOUND:
		cg_say(words, "The result stayed the same in %s run%s that varied ", runs.text,
		       cg_plural(found->runs));
		say_sources(words, found->sources);
		break;
	case CGDIFF_DEPENDS_ON_SOURCE:
		cg_say(words, "The result depends on ");
		say_sources(words, found->sources);
		cg_say(words, ": run %s differed", runs.text);
		say_choices(words, found);
		break;
	case CGDIFF_DEPENDS_ON_OUTSIDE:
		cg_say(words,
		       "Two runs differ though nothing was varied, so no seed repeats this. "
		       "The cause lies outside: a timer, a pid, another process, the network");
		break;
	case CGDIFF_DEPENDS_ON_LEFTOVERS:
		cg_say(words,
		       "Nothing can be told, since each run changes what the next one finds");
		break;
	case CGDIFF_ALWAYS_DEADLOCKS:
		cg_say(words, "The program deadlocked in the fixed order, and in %s varied run%s",
		       runs.text, cg_plural(found->runs));
		break;
	case CGDIFF_HAS_HOLE:
		cg_say(words, "The search has stopped, since its runs cannot be compared in full");
	}
	return cg_end_sentence(words);
}

static void say_in(struct cg_words *words, const char *function)
{
	cg_say(words, "%s", function ? " in " : "");
	if (function)
		cg_say_name(words, function);
}

static void say_access(struct cg_words *words, const struct cg_noted_incident *incident)
{
	const bool is_later = incident->kind >= CG_INCIDENT_THEN_READS;
	cg_say(words, " %s ",
	       incident->kind == CG_INCIDENT_READ || incident->kind == CG_INCIDENT_THEN_READS
		       ? "reads"
		       : "writes");
	if (incident->variable)
		cg_say_name(words, incident->variable);
	else
		cg_say(words, is_later ? "that memory" : "memory that both use");
}

static void say_wait(struct cg_words *words, const struct cg_noted_incident *incident)
{
	if (incident->kind == CG_INCIDENT_JOINS) {
		cg_say(words, " waits for thread %" PRIu32 " to end", incident->other);
		return;
	}
	cg_say(words, incident->kind == CG_INCIDENT_LOCKS ? " waits for %s mutex" : " waits",
	       incident->variable ? "the" : "a");
	if (incident->variable) {
		cg_say(words, incident->kind == CG_INCIDENT_LOCKS ? " " : " at ");
		cg_say_name(words, incident->variable);
	}
	if (incident->kind == CG_INCIDENT_LOCKS && incident->other == incident->thread)
		cg_say(words, ", which it holds itself,");
	else if (incident->kind == CG_INCIDENT_LOCKS)
		cg_say(words, ", which thread %" PRIu32 " holds,", incident->other);
	else
		say_in(words, incident->runtime_function);
	if (incident->kind == CG_INCIDENT_WAITS && incident->runtime_function)
		cg_say(words, ",");
}

/* Returns the step's kind. */
static const char *say_incident(struct cg_words *words, const struct cg_noted_incident *incident)
{
	if (incident->kind < CG_INCIDENT_BLOCK)
		cg_say(words, "thread %" PRIu32, incident->thread);
	switch (incident->kind) {
	case CG_INCIDENT_INTERRUPTED:
		cg_say(words, " is interrupted");
		return "switch";
	case CG_INCIDENT_SPLIT:
		cg_say(words, " is interrupted between the load and the store of an update");
		return "switch";
	case CG_INCIDENT_OVERTAKES:
		cg_say(words, " runs ahead of its turn");
		return "switch";
	case CG_INCIDENT_BLOCK:
		cg_say(words, "the unset bytes lie in a block that is allocated");
		return "unset";
	case CG_INCIDENT_FRAME:
		cg_say(words, "the unset bytes lie among the local variables");
		return "unset";
	default:
		(cg_is_stuck(incident->kind) ? say_wait : say_access)(words, incident);
		return cg_is_stuck(incident->kind) ? "deadlock" : "access";
	}
}

void cg_word_incident(struct cg_words *words, const struct cg_noted_incident *incident,
		      struct cgdiff_step *step)
{
	step->kind = say_incident(words, incident);
	say_in(words, step->function);
	const struct cg_sentence sentence = cg_end_sentence(words);
	step->sentence = sentence.text;
	step->names = sentence.names;
}
