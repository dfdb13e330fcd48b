/* Values as people read them. */
#ifndef CG_VALUE_TEXT_H
#define CG_VALUE_TEXT_H

#include "trace/secrets.h"
#include "trace/signature.h"

struct cg_value_writer {
	const struct cg_secrets *secrets[2]; /* They are masked. Either may be NULL. */
	struct cgdiff_error *err;
};

/* Of a text, it shows about `length` bytes, starting at `from`. */
bool cg_append_value(const struct cg_value_writer *writer, struct cg_text *out,
		     const struct cg_value *value, size_t from, size_t length);
/* Stands for a long text of which only the hash differs from that of the one before it. */
bool cg_append_same_start(const struct cg_value_writer *writer, struct cg_text *out);
/* `text="x", limit=?` for arguments, of which one was not read; `-1` or `{x=1, y=2}` for a result.
 * A pointer is left out unless it is null or leads to a text. */
bool cg_append_values(const struct cg_value_writer *writer, struct cg_text *out,
		      const struct cg_values *values);

#endif
