#include "words/cases.h"

#include "trace/builds.h"

const char *cgdiff_case_verdict_name(enum cgdiff_case_verdict verdict)
{
	return verdict == CGDIFF_CASE_NEW       ? "new"
	       : verdict == CGDIFF_CASE_MISSING ? "missing"
						: cgdiff_outcome_name((enum cgdiff_outcome)verdict);
}

struct cg_sentence cg_word_missing_cases(struct cg_words *words, const struct cgdiff_case *first,
					 size_t count)
{
	cg_say(words, "B lacks the test case %s", first->name);
	if (count > 1)
		cg_say(words, " and %s more", cgdiff_cardinal(count - 1).text);
	cg_say(words, "; the others are the same");
	return cg_end_sentence(words);
}

/* The first that `own` names and `other` does not; or failing that, its last. Start-up code of
 * gcc's is linked into every program, and comes first. */
static const char *own_compiler(const struct cg_facts *own, const struct cg_facts *other,
				bool *differs)
{
	const char *name, *match;
	for (size_t at = 0; (name = cg_facts_next(own, CG_FACT_COMPILER, &at));) {
		size_t position = 0;
		while ((match = cg_facts_next(other, CG_FACT_COMPILER, &position)) &&
		       strcmp(match, name) != 0)
			continue;
		if (!match) {
			*differs = true;
			return name;
		}
	}
	return cg_facts_get(own, CG_FACT_COMPILER);
}

/* Its loader tells. NULL if it had none. */
static const char *machine_of(const struct cg_facts *facts)
{
	return cg_identity_of(facts, "ld-linux-x86-64.so.2").length > 0    ? "x86-64"
	       : cg_identity_of(facts, "ld-linux-aarch64.so.1").length > 0 ? "arm64"
									   : NULL;
}

const char *cg_word_toolchains(struct cg_words *words, const struct cg_facts *a,
			       const struct cg_facts *b)
{
	const char *const machines[] = { machine_of(a), machine_of(b) };
	if (machines[0] && machines[1] && strcmp(machines[0], machines[1]) != 0) {
		cg_say(words,
		       "The machines differ: A ran on %s, B on %s. On arm64, char is unsigned, and "
		       "compilers fuse a multiplication with an addition",
		       machines[0], machines[1]);
		return cg_end_sentence(words).text;
	}
	bool differ = false;
	const char *const compilers[] = { own_compiler(a, b, &differ),
					  own_compiler(b, a, &differ) };
	const struct cg_span libraries[] = { cg_identity_of(a, "libc.so.6"),
					     cg_identity_of(b, "libc.so.6") };
	const bool compilers_differ = differ && compilers[0] && compilers[1],
		   libraries_differ =
			   libraries[0].length > 0 && libraries[1].length > 0 &&
			   (libraries[0].length != libraries[1].length ||
			    memcmp(libraries[0].at, libraries[1].at, libraries[0].length) != 0);
	if (compilers_differ)
		cg_say(words, "The compilers differ: A was built by %s, B by %s", compilers[0],
		       compilers[1]);
	if (libraries_differ)
		cg_say(words, compilers_differ
				      ? ". The C library differs too"
				      : "The C library differs: the runs had two builds of it");
	return compilers_differ || libraries_differ ? cg_end_sentence(words).text : NULL;
}
