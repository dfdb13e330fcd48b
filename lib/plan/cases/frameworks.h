/* The test frameworks whose cases can be told for certain, and what a function is to them. */
#ifndef CG_CASES_FRAMEWORKS_H
#define CG_CASES_FRAMEWORKS_H

#include "trace/symbols.h"
#include "view/rules/pattern.h"

struct cg_framework;

enum cg_test_role {
	CG_TEST_USER = 1,
	CG_TEST_FRAMEWORK,
	CG_TEST_FAILURE,  /* The framework's way to note that an assertion has failed. */
	CG_TEST_ENVELOPE, /* Its function around one case, with the fixture. */
	CG_TEST_FIXTURE,  /* The user's, and called like a body. */
	CG_TEST_BODY,
	CG_TEST_UNTITLED, /* A body that has only a number, which shifts as cases are added. */
};

/* NULL if the run has called none. */
const struct cg_framework *cg_find_framework(const struct cg_symbols *symbols);
/* Whether a run that calls this function may well use one. */
bool cg_is_framework_sign(const char *name);

/* `framework` may be NULL, here and below. */
enum cg_test_role cg_test_role_of(const struct cg_framework *framework,
				  const struct cg_spellings *name, const char *object);
/* Whether a function of the user's is a case's body just by being called from there. */
bool cg_calls_only_bodies(const struct cg_framework *framework, enum cg_test_role caller,
			  const char *object);
/* Whether it calls a body once for each of its sections. */
bool cg_repeats_bodies(const struct cg_framework *framework);
/* Replaces `name` with that of the case, as the framework prints it. */
bool cg_name_case(const struct cg_framework *framework, const struct cg_spellings *body,
		  struct cg_text *name, struct cgdiff_error *err);

#endif
