#include "trace/builds.h"

bool cg_are_one_build(const struct cg_facts *a, const struct cg_facts *b)
{
	size_t positions[2] = { 0, 0 };
	for (size_t count = 0;; count++) {
		const char *in_a = cg_facts_next(a, CG_FACT_IDENTITY, &positions[0]),
			   *in_b = cg_facts_next(b, CG_FACT_IDENTITY, &positions[1]);
		if (!in_a || !in_b)
			return count > 0;
		if (strcmp(in_a, in_b) != 0)
			return false;
	}
}

/* A fact is an identity, a space, and a path. */
static const char *object_of(const char *fact)
{
	const char *slash = strrchr(fact, '/');
	return slash ? slash + 1 : fact + strcspn(fact, " ");
}

static bool have_one_identity(const char *a, const char *b)
{
	return strncmp(a, b, strcspn(a, " ") + 1) == 0;
}

static bool has_identity(const struct cg_facts *facts, const char *fact)
{
	const char *other;
	for (size_t position = 0; (other = cg_facts_next(facts, CG_FACT_IDENTITY, &position));)
		if (have_one_identity(fact, other))
			return true;
	return false;
}

/* Calls name their object by its base name, so of two files with one neither is known. */
static bool is_ambiguous(const struct cg_facts *facts, const char *fact)
{
	const char *own, *other;
	for (size_t i = 0; (own = cg_facts_next(facts, CG_FACT_IDENTITY, &i));)
		for (size_t j = 0; have_one_identity(fact, own) &&
				   (other = cg_facts_next(facts, CG_FACT_IDENTITY, &j));)
			if (strcmp(object_of(own), object_of(other)) == 0 &&
			    !have_one_identity(own, other))
				return true;
	return false;
}

struct cg_span cg_identity_of(const struct cg_facts *facts, const char *object)
{
	const char *fact;
	for (size_t position = 0; (fact = cg_facts_next(facts, CG_FACT_IDENTITY, &position));)
		if (strcmp(object_of(fact), object) == 0)
			return (struct cg_span){ fact, strcspn(fact, " ") };
	return cg_span_of("");
}

bool cg_has_ambiguous_objects(const struct cg_facts *facts)
{
	const char *fact;
	for (size_t position = 0; (fact = cg_facts_next(facts, CG_FACT_IDENTITY, &position));)
		if (!have_one_identity(fact, cg_identity_of(facts, object_of(fact)).at))
			return true;
	return false;
}

bool cg_list_common_objects(const struct cg_facts *own, const struct cg_facts *other,
			    struct cg_strings *objects, struct cgdiff_error *err)
{
	const char *fact;
	for (size_t position = 0; (fact = cg_facts_next(own, CG_FACT_IDENTITY, &position));)
		if (!cg_strings_have(objects, object_of(fact)) && has_identity(other, fact) &&
		    !is_ambiguous(own, fact) && !is_ambiguous(other, fact) &&
		    !cg_strings_printf(objects, err, "%s", object_of(fact)))
			return false;
	return true;
}
