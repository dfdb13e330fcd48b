/* The secrets in the tracer's stream. */
#ifndef CG_TRACER_SECRETS_H
#define CG_TRACER_SECRETS_H

#include "formats/tracer/tracer.h"

/* Call this before a record's data is used. False with no error if the batch is full, and the
 * record must be read again. */
bool cg_tracer_note_secrets(struct cg_tracer *tracer, struct cg_span data,
			    struct cgdiff_error *err);
/* Whether the reading is a variable of the environment, which must not be stored. */
bool cg_tracer_take_variable(struct cg_tracer *tracer, struct cg_span reading,
			     struct cgdiff_error *err);

#endif
