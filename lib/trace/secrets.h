/*
 * The secrets of a run, which are compared but never shown. A secret is the value of a variable, an
 * option or an argument whose name marks it as one. It is masked wherever it appears, with one
 * asterisk for each byte, so that columns and offsets stay right.
 *
 * A trace learns secrets from the environment of this process and from what it reads. The
 * environment of a recorded run is not stored. Instead, the recording stores a fingerprint of each
 * secret that it comes to hold, by which a later report finds it.
 *
 * The thread that reads the trace adds secrets, while one other thread may mask them.
 */
#ifndef CG_SECRETS_H
#define CG_SECRETS_H

#include "trace/event.h"
#include "trace/facts.h"

#define CG_FACT_SECRET "secret" /* A fingerprint, in hex. */

struct cg_secrets;

/* With the secrets of this process's environment. NULL on failure. */
struct cg_secrets *cg_secrets_new(struct cgdiff_error *err);
void cg_secrets_free(struct cg_secrets *secrets);
/* From now on nothing is masked. */
void cg_secrets_reveal(struct cg_secrets *secrets);

/* `setting` is NAME=value. */
bool cg_secrets_add_variable(struct cg_secrets *secrets, struct cg_span setting,
			     struct cgdiff_error *err);
/* Learns from the facts that are new since the last time, and from the batch, which may be NULL. */
bool cg_secrets_learn(struct cg_secrets *secrets, const struct cg_facts *facts,
		      const struct cg_batch *batch, struct cgdiff_error *err);
/* If not, the next function would find none there. */
bool cg_secrets_may_start_in(const struct cg_secrets *secrets, struct cg_span data);
/* The fingerprint of a secret in the data that this has not yielded before, or 0. */
uint64_t cg_secrets_new_fingerprint(struct cg_secrets *secrets, struct cg_span data);

/* These accept NULL for no secrets. */
bool cg_secrets_are_masked(const struct cg_secrets *secrets);
/* Masks in place. The bytes may have been cut out of more, so a part of a secret at either end is
 * masked too. */
void cg_mask_excerpt(const struct cg_secrets *secrets, char *bytes, size_t length);
/* The same for a text that is whole. */
void cg_mask_text(const struct cg_secrets *secrets, char *bytes, size_t length);
/* The text itself, or a masked copy that lasts as long as the secrets. What the text names as a
 * secret, as a command does with TOKEN=value, is masked too. NULL gives NULL. Getters use this and
 * cannot fail: if there is no memory for the copy, the result is a note that says so. */
const char *cg_masked(struct cg_secrets *secrets, const char *text);

#endif
