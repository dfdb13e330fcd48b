/* Which names mark a variable, an option or an argument as a secret. */
#ifndef CG_SECRET_NAMES_H
#define CG_SECRET_NAMES_H

#include "trace/signature.h"

/* For an environment variable or an option: API_TOKEN, PGPASSWORD, db-pass. */
bool cg_is_secret_variable(struct cg_span name);
/* Whether some value of the field could be a secret. */
bool cg_may_be_secret(const struct cg_field *field);
/* Whether all its values are: `password`, but not `token`. */
bool cg_is_surely_secret(const struct cg_field *field);
bool cg_is_secret_value(const struct cg_value *value);

/* Moves past the next secret that a command names, and sets *secret to it. The forms are
 * TOKEN=value, --token=value, --token value and scheme://user:password@host. */
bool cg_take_named_secret(struct cg_span *command, struct cg_span *secret);

#endif
