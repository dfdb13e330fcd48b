/* Whether two runs loaded the very same files, by the identities among their facts. */
#ifndef CG_BUILDS_H
#define CG_BUILDS_H

#include "trace/facts.h"

/* Whether they loaded the same files in the same order, as far as both got. */
bool cg_are_one_build(const struct cg_facts *a, const struct cg_facts *b);
/* The identity of the file with this base name; empty if there is none. */
struct cg_span cg_identity_of(const struct cg_facts *facts, const char *object);
/* Whether two different files have one base name, by which alone calls know their object. */
bool cg_has_ambiguous_objects(const struct cg_facts *facts);
/* Adds the base name, in `own`, of each object that is the same file in both. */
bool cg_list_common_objects(const struct cg_facts *own, const struct cg_facts *other,
			    struct cg_strings *objects, struct cgdiff_error *err);

#endif
